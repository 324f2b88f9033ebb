from . import figures as figures
from . import games as games
from . import numeric as numeric
from . import plot as plot
from . import reports as reports
from . import symbolic as symbolic
from . import verify as verify
from .errors import GameNoiseError as GameNoiseError
from .game import Game as Game
from .processes.evolution import Evolution as Evolution
from .processes.experience_weighted import ExperienceWeighted as ExperienceWeighted
from .processes.learning import Learning as Learning
from .processes.wright_fisher import WrightFisher as WrightFisher
from .readers.files import read_game as read_game
from .readers.files import read_graph as read_graph
from .readers.files import write_game as write_game
from .readers.objects import as_game as as_game
from .regions import Ball as Ball
from .regions import Extinction as Extinction
from .regions import Fixation as Fixation
from .regions import Slab as Slab
from .regions import SlowestMode as SlowestMode

__version__: str
