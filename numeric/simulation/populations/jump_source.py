"""The code of one structure's events: Gillespie's direct method, without branches."""

from collections import Counter
from functools import partial
from itertools import accumulate

import sympy

from gamenoise.numeric.compiled.packs import PACK
from gamenoise.numeric.formulas import Formulas
from gamenoise.numeric.simulation.populations.program import Program
from gamenoise.numeric.simulation.populations.tape import Tape, block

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
                total, lowest = {total}, smaller(lowest, {lowest})
                choice = load(draws, event * spacing + lane) * total
                wait = load(draws, event * spacing + lane + {WAITS})
                # A run stays where its rate is infinite or NaN, so that this is noticed.
                jump = (wait < (until - clock) * total) & (total < inf)
                used = where(clock < until, used + 1.0, used)
                waited = where(total > 0.0, until, clock)
                clock = where(jump, smaller(clock + wait / total, until), waited)
{moves}
            store(clocks, lane, clock)
            store(tallies, {TOTAL} * row + lane, total)
            store(tallies, {LOWEST} * row + lane, lowest)
            store(tallies, {USED} * row + lane, used)
"""


def jump_source(rules: Formulas, program: Program) -> str:
    """Where the next event would come after `until`, the clock stops there and nothing happens."""
    tape, sums = program.tape, _running_sums(rules, program)
    lowest = tape.fold("smaller", program.results)
    counts = [f"n{s} = load(counts, {s} * row + lane)" for s in range(len(rules.frequencies))]
    moves = _moves_written_out if tape.written_out else _moves_in_a_loop
    return _TEMPLATE.format(
        loads=block(counts if tape.written_out else [], 3),
        rates=block(tape.code(counts_in_variables=True), 4),
        total=tape.result(sums[-1]),
        lowest=tape.result(lowest),
        moves=block(moves(rules, tape, sums), 4),
        PACK=PACK,
        TOTAL=TOTAL,
        LOWEST=LOWEST,
        USED=USED,
        WAITS=WAITS,
    )


def _running_sums(rules: Formulas, program: Program) -> list[int]:
    tape, rates = program.tape, []
    for (source, _), formula, result in zip(
        rules.moves, rules.values, program.results, strict=True
    ):
        # In this order a NaN is kept, and spoils the total, where it is noticed.
        rate = tape.add("larger", tape.constant(0), result)
        terms = map(sympy.Mul.make_args, sympy.Add.make_args(formula))
        if not all(rules.frequencies[source] in factors for factors in terms):
            # Rounding must not let an individual go that is not there.
            rate = tape.add("if positive", tape.add("count", source), rate)
        rates.append(rate)
    return list(accumulate(rates, partial(tape.add, "Add")))


def _moves_written_out(rules: Formulas, tape: Tape, sums: list[int]) -> list[str]:
    """Take the first move, and trade it for the next as long as the choice is past its sum."""
    (source, target), entries = rules.moves[0], range(len(rules.frequencies))
    lines = [f"m{s} = n{s} + {(s == target) - (s == source)}.0" for s in entries]
    for old, new, limit in zip(rules.moves, rules.moves[1:], sums, strict=False):
        change = Counter((new[1], old[0]))
        change.subtract((new[0], old[1]))
        lines.append(f"past = choice >= {tape.result(limit)}")
        lines += [f"m{s} = where(past, m{s} + {by}.0, m{s})" for s, by in change.items() if by]
    for s in entries:
        lines += [f"n{s} = where(jump, m{s}, n{s})", f"store(counts, {s} * row + lane, n{s})"]
    return lines


def _moves_in_a_loop(rules: Formulas, tape: Tape, sums: list[int]) -> list[str]:
    """Take the first move whose sum is above the choice."""
    table = [n for move, limit in zip(rules.moves, sums, strict=True) for n in (*move, limit)]
    start = tape.table(table)
    return [
        f"for at in range({start}, {start + len(table)}, 3):",
        f"    taken = jump & (choice < {tape.result('int(k[at + 2])')})",
        "    if flags(taken):",
        "        jump, one = jump ^ taken, where(taken, 1.0, 0.0)",
        "        source, target = int(k[at]) * row + lane, int(k[at + 1]) * row + lane",
        "        store(counts, source, load(counts, source) - one)",
        "        store(counts, target, load(counts, target) + one)",
    ]
