"""The engine and the units of each family of processes."""

from typing import TYPE_CHECKING

from gamenoise.errors import InputError
from gamenoise.expressions import Value
from gamenoise.processes.learning import Learning
from gamenoise.processes.population import GenerationProcess, JumpProcess, Population
from gamenoise.processes.process import Process, require_process
from gamenoise.regions import unit
from gamenoise.states import nearest_counts, read_state
from gamenoise.table import Array, Floats

if TYPE_CHECKING:
    from gamenoise.numeric.simulation.engine import Engine


def engine_for(model: Process) -> "Engine":
    """The simulator of a model. Each family's kernels are imported when first needed."""
    model.require_values()
    if isinstance(model, Learning):
        from gamenoise.numeric.simulation.learning.engine import LearningEngine

        return LearningEngine(model)
    if isinstance(model, JumpProcess):
        from gamenoise.numeric.simulation.populations.jumps import JumpEngine

        return JumpEngine(model)
    if isinstance(model, GenerationProcess):
        from gamenoise.numeric.simulation.populations.generations import GenerationEngine

        return GenerationEngine(model)
    raise InputError(f"There is no simulator for a {type(model).__name__}.")


def estimated_work(model: Process, engine: "Engine") -> float:
    """Roughly the nanoseconds that one run takes for a unit of time, the same on any machine."""
    per_entry = unit(model) / 4 if model.time == "continuous" else 2
    return max(engine.nanoseconds, per_entry * sum(model.shape))


def reinforces_by_payoffs(model: Learning) -> bool:
    """Whether the payoffs and the weight on forgone ones are all that a rule's rewards rest on."""
    return type(model).reinforcement is Learning.reinforcement


def as_probabilities(model: Process, points: Floats) -> Floats:
    """Points in the units of a run, converted in place."""
    if isinstance(model, Population):
        points /= unit(model)
    return points


def starting_point(model: Process, start: Value) -> Array:
    """The user's start, flat and in the units of a run."""
    require_process(model, "A simulation").require_values()
    flat = read_state(start, model.shape, "The start")
    return nearest_counts(flat, model.shape, unit(model)) if isinstance(model, Population) else flat
