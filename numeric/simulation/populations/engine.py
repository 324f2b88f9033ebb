"""What the engines of populations share."""

from abc import abstractmethod
from functools import lru_cache

from gamenoise.errors import LimitError
from gamenoise.numeric.compiled.sampling import MOST_TRIALS
from gamenoise.numeric.formulas import Formulas, formulas
from gamenoise.numeric.simulation.engine import Engine
from gamenoise.numeric.simulation.populations.generated import Generated
from gamenoise.numeric.simulation.populations.program import Program
from gamenoise.processes.population import Population


class PopulationEngine(Engine):
    """The internal state is the counts. `code` is compiled once for each structure."""

    def __init__(self, model: Population) -> None:
        if model.size > MOST_TRIALS:
            raise LimitError(
                f"A simulated population may have {MOST_TRIALS:.0e} members, not "
                f"{float(model.size):.3g}. Use numeric.trajectory for the limit of large N."
            )
        self.program, self.code = self._compiled(formulas(model))
        self.constants = self.program.constants(model.constants)
        self.size, self.shape = float(model.size), model.shape

    @staticmethod
    @abstractmethod
    def generate(rules: Formulas, program: Program) -> Generated:
        """The function that the engine's step calls."""

    @classmethod
    @lru_cache(maxsize=64)
    def _compiled(cls, rules: Formulas) -> tuple[Program, Generated]:
        program = Program(rules)
        return program, cls.generate(rules, program)
