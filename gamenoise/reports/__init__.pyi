from .derivation import Derivation as Derivation
from .files import require_room as require_room
from .files import write_report as write_report
from .study import Study as Study
