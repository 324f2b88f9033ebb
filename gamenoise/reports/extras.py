"""The parts of a derivation that only some models have."""

from gamenoise import symbolic
from gamenoise.processes.population import JumpProcess
from gamenoise.processes.process import Process
from gamenoise.symbolic.networks.homogeneous import HomogeneousTheory
from gamenoise.symbolic.networks.thresholds import CriticalRatio
from gamenoise.symbolic.typesetting.descriptions.notation import fixation_letter
from gamenoise.symbolic.typesetting.descriptions.results import describe
from gamenoise.symbolic.typesetting.writer import Writer

# Sums over the counts are written out for a given N, and past this they fill pages.
_MOST_WRITTEN_OUT = 6


def describe_regular_graph(out: Writer, theory: HomogeneousTheory) -> None:
    with out.section("Players who are alike"):
        describe(out, theory)
        with out.unless_refused():
            describe(out, critical_ratios(theory) or [])


def critical_ratios(theory: HomogeneousTheory) -> list[CriticalRatio] | None:
    """None unless the game has two strategies and numbers for payoffs."""
    is_solvable = len(theory.variables) == 1 and not theory.model.game.symbols
    return theory.critical_ratios() if is_solvable else None


def describe_fixation(out: Writer, model: Process) -> None:
    """Of the first strategy among the second, in one population that has no mutation."""
    if not isinstance(model, JumpProcess) or len(model.shape) > 1 or not model.imitative:
        return
    mutant, resident = model.strategies[0][:2]
    with out.section("Fixation"), out.unless_refused():
        out.say(
            f"A mutant that plays {mutant} takes over residents that play {resident} with "
            "the probability"
        )
        is_small = model.size.is_number and model.size <= _MOST_WRITTEN_OUT
        general = model if is_small else model.free("N")
        out.equations([(fixation_letter(out), symbolic.fixation_probability(general, 0, 1))])
        with out.unless_refused():
            describe(out, symbolic.weak_selection(model, 0, 1))
