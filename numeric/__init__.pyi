from .simulation.ensemble import Ensemble as Ensemble
from .simulation.ensemble import simulate as simulate
from .simulation.passage_result import PassageTime as PassageTime
