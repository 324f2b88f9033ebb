"""What befalls one fixed point as a parameter moves away from its value."""

from collections.abc import Iterator

from gamenoise.errors import UndefinedError
from gamenoise.solvers.bifurcations import Crossing, Watcher, without_repeats
from gamenoise.solvers.continuation import Curves, Node
from gamenoise.table import Floats

# The start is moved by this share of its value, which is no round number: those are often special.
_NUDGE = 1.37e-5
# If a probability then moves further than this, another point has been reached.
_NEAR = 0.02


def thresholds(watcher: Watcher, place: Floats, name: str) -> list[Crossing]:
    """The changes of stability on both sides of a place, and the turns in which its point ends.

    Sparse equations are followed to the first threshold each way only.
    """
    start = _entry(watcher.curves, place, name)
    found = [*_along(watcher, start), *_along(watcher, start.turned())]
    return without_repeats(watcher.curves, found)


def _along(watcher: Watcher, start: Node) -> Iterator[Crossing]:
    earlier, before = None, watcher.sample(start)
    for node in watcher.follow(start):
        after = watcher.sample(node)
        # Beyond a turn the curve is that of another point.
        turns = before.node.turns_before(node)
        stays_unstable = before.unstable and after.unstable
        if watcher.sparse and stays_unstable and after.growth[0] > before.growth[0]:
            return
        is_quiet = stays_unstable and not turns and not watcher.may_dip(earlier, before, after, 0)
        crossings = () if is_quiet else watcher.crossings(earlier, before, after)
        for crossing in crossings:
            matters = crossing.changes_stability or crossing.is_turn
            if matters and watcher.curves.holds(crossing.place):
                yield crossing
                if crossing.is_turn or watcher.sparse:
                    return
        if turns:
            return
        earlier, before = before, after


def _entry(curves: Curves, place: Floats, name: str) -> Node:
    """A node beside the point, which may itself be a bifurcation or lie at an end of the range."""
    value, state = place[-1], curves.state(place)
    nudge = _NUDGE * max(abs(value), curves.unit)
    for nearby in (value + nudge, value - nudge, value):
        node = curves.start(place[:-1], nearby, patient=True)
        if (
            node
            and curves.holds(node.place)
            and abs(curves.state(node.place) - state).max() < _NEAR
        ):
            return node
    raise UndefinedError(
        f"No single branch of fixed points passes through this one as {name} changes. "
        f"Start from a nearby value of {name}, or use numeric.branches."
    )
