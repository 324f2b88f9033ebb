"""The code of one structure's events: Gillespie's direct method, without branches."""

from collections import Counter

from gamenoise.numeric.formulas import Formulas
from gamenoise.numeric.simulation.packs import PACK
from gamenoise.numeric.simulation.populations.program import Program, block

# Rows of `tallies`: the total rate T, the least single rate so far, and the draws that were used.
TOTAL, LOWEST, USED = range(3)

# The uniform draws that choose the events fill this much of `draws`, and the waits follow.
WAITS = 1024

# Each pack takes `burst` events in a row, in each of `rounds` rounds. Many packs overlap best
# with one event each in turn, and a lone pack is fastest if it stays in the registers.
_TEMPLATE = """
def generated(k, counts, clocks, untils, tallies, draws, spare, width, row, spacing, rounds, burst):
    for first in range(rounds):
        for lane in range(0, width, {PACK}):
            clock, until, total = load(clocks, lane), load(untils, lane), spread(0.0)
            lowest = load(tallies, {LOWEST} * row + lane)
            used = load(tallies, {USED} * row + lane)
{loads}
            for event in range(first, first + burst):
{rates}
                choice = load(draws, event * spacing + lane) * total
                wait = load(draws, event * spacing + lane + {WAITS})
                jump = wait < (until - clock) * total
                used = where(clock < until, used + 1.0, used)
                waited = where(total > 0.0, until, clock)
                clock = where(jump, smaller(clock + wait / total, until), waited)
{moves}
{stores}
            store(clocks, lane, clock)
            store(tallies, {TOTAL} * row + lane, total)
            store(tallies, {LOWEST} * row + lane, lowest)
            store(tallies, {USED} * row + lane, used)
"""


def jump_source(rules: Formulas, program: Program) -> str:
    """Where the next event would come after `until`, the clock stops there and nothing happens."""
    entries = range(len(rules.frequencies))
    return _TEMPLATE.format(
        loads=block(program.loads, 3),
        rates=block(program.lines + _sums(rules, program), 4),
        moves=block(_moves(rules), 4),
        stores=block([f"store(counts, {s} * row + lane, n{s})" for s in entries], 4),
        PACK=PACK,
        TOTAL=TOTAL,
        LOWEST=LOWEST,
        USED=USED,
        WAITS=WAITS,
    )


def _sums(rules: Formulas, program: Program) -> list[str]:
    """The running sums s0, s1, ... of the rates, and their total."""
    lines = []
    for move, name in enumerate(program.results):
        source, rate = rules.moves[move][0], f"larger({name}, 0.0)"
        if rules.values[move].xreplace({rules.frequencies[source]: 0}) != 0:
            # Rounding must not let an individual go that is not there.
            rate = f"where(n{source} > 0.0, {rate}, 0.0)"
        lines += [
            f"lowest = smaller(lowest, {name})",
            f"s{move} = {f's{move - 1} + ' * (move > 0)}{rate}",
        ]
    return [*lines, f"total = s{len(program.results) - 1}"]


def _moves(rules: Formulas) -> list[str]:
    """Take the first move, and trade it for the next as long as the choice is past its sum."""
    (source, target), entries = rules.moves[0], range(len(rules.frequencies))
    lines = [f"m{s} = n{s} + {(s == target) - (s == source)}.0" for s in entries]
    for move, (old, new) in enumerate(zip(rules.moves, rules.moves[1:], strict=False)):
        change = Counter((new[1], old[0]))
        change.subtract((new[0], old[1]))
        lines.append(f"past = choice >= s{move}")
        lines += [f"m{s} = where(past, m{s} + {by}.0, m{s})" for s, by in change.items() if by]
    return lines + [f"n{s} = where(jump, m{s}, n{s})" for s in entries]
