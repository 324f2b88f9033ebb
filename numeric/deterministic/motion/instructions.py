"""The steps of a `Calculation` in compiled code, which is thus compiled once for all models."""

import math
from enum import IntEnum
from typing import Any

import numpy as np

from gamenoise.numeric.compiled import elementary
from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.packs import PACK, Pack, load, spread, store, where
from gamenoise.numeric.deterministic.equations.calculation import LARGEST_EXPONENT
from gamenoise.table import Floats

# A matrix in memory. Its `stride` from row to row, or `step` from column to column, is 0 where it
# is broadcast. An entry that is broadcast along a row fills a pack.
MATRIX = np.dtype([(name, np.int32) for name in ("start", "rows", "columns", "stride", "step")])
INSTRUCTION = np.dtype([("code", np.int32), ("result", MATRIX), ("a", MATRIX), ("b", MATRIX)])


class Code(IntEnum):
    """The operations: on packs up to `exp`, then on numbers, and from `Others` on whole arrays."""

    Add, subtract, Mul, divide, exp = range(5)
    Pow, Min, Max, Abs, log, sqrt, sin, cos, tan, atan, sinh, cosh, tanh = range(5, 18)
    Others, OverSources, OverTargets, ExpOfSum = range(18, 22)


@inlined
def carry_out_in_lanes(instructions: Any, memory: Floats, lanes: int) -> None:
    """Instructions without arrays, on packs that have an orbit in each of the first `lanes`."""
    done = 0
    while done < len(instructions):
        code, left = instructions[done].code, instructions[done:]
        # With a constant for the code, each loop is compiled for its operation alone.
        if code == Code.Add:
            done += _run_of(Code.Add, left, memory)
        elif code == Code.Mul:
            done += _run_of(Code.Mul, left, memory)
        elif code <= Code.exp:
            done += _run_of(code, left, memory)
        else:
            out, a, b = left[0].result.start, left[0].a.start, left[0].b.start
            for lane in range(lanes):
                memory[out + lane] = _on_numbers(code, memory[a + lane], memory[b + lane])
            done += 1


@inlined
def _run_of(code: int, instructions: Any, memory: Floats) -> int:
    """Carry out the first instructions, as long as they have this code, and count them."""
    for done in range(len(instructions)):
        instruction = instructions[done]
        if instruction.code != code:
            return done
        a, b = load(memory, instruction.a.start), load(memory, instruction.b.start)
        store(memory, instruction.result.start, _on_packs(code, a, b))
    return len(instructions)


@inlined
def carry_out(instructions: Any, memory: Floats) -> None:
    """Instructions for one orbit, with the packs along the rows of its arrays."""
    for instruction in instructions:
        code, result, a, b = instruction.code, instruction.result, instruction.a, instruction.b
        if code == Code.Add:
            _pack_by_pack(Code.Add, result, a, b, memory)
        elif code == Code.subtract:
            _pack_by_pack(Code.subtract, result, a, b, memory)
        elif code == Code.Mul:
            _pack_by_pack(Code.Mul, result, a, b, memory)
        elif code <= Code.exp:
            _pack_by_pack(code, result, a, b, memory)
        elif code < Code.Others:
            _entry_by_entry(code, result, a, b, memory)
        elif code == Code.Others:
            _others(memory[result.start :][: result.columns], memory[a.start :])
        elif code == Code.OverSources:
            _over_sources(result.start, a, b, memory)
        elif code == Code.OverTargets:
            _over_targets(result.start, a, b, memory)
        else:
            _exp_of_sum(result, a, b, memory)


@inlined
def _pack_by_pack(code: int, result: Any, a: Any, b: Any, memory: Floats) -> None:
    out, first, second = result.start, a.start, b.start
    columns, a_step, b_step = result.columns, a.step, b.step
    for _ in range(result.rows):
        for k in range(0, columns, PACK):
            left, right = load(memory, first + k * a_step), load(memory, second + k * b_step)
            store(memory, out + k, _on_packs(code, left, right))
        out, first, second = out + result.stride, first + a.stride, second + b.stride


@inlined
def _entry_by_entry(code: int, result: Any, a: Any, b: Any, memory: Floats) -> None:
    out, first, second = result.start, a.start, b.start
    for _ in range(result.rows):
        for k in range(result.columns):
            left, right = memory[first + k * a.step], memory[second + k * b.step]
            memory[out + k] = _on_numbers(code, left, right)
        if not result.step:
            store(memory, out, spread(memory[out]))
        out, first, second = out + result.stride, first + a.stride, second + b.stride


@inlined
def _exp_of_sum(result: Any, column: Any, vector: Any, memory: Floats) -> None:
    out, count, stride = result.start, result.columns, result.stride
    shift, largest = memory[column.start], 0.0
    for k in range(count):
        down, along = memory[column.start + k * PACK] - shift, memory[vector.start + k] + shift
        largest = max(largest, max(abs(down), abs(along)))
    if largest > LARGEST_EXPONENT / 2:
        _pack_by_pack(Code.Add, result, column, vector, memory)
        _pack_by_pack(Code.exp, result, result, result, memory)
        return
    # With this shift the first row's factor is 1, and the other rows are multiples of that row.
    for k in range(0, count, PACK):
        store(memory, out + k, elementary.exp(load(memory, vector.start + k) + shift))
    for row in range(1, count):
        factor = elementary.exp(load(memory, column.start + row * PACK) - shift)
        for k in range(0, count, PACK):
            store(memory, out + row * stride + k, factor * load(memory, out + k))


@inlined
def _others(sums: Floats, vector: Floats) -> None:
    before = after = 0.0
    for k in range(len(sums)):
        sums[k] = before
        before += vector[k]
    for k in range(len(sums) - 1, -1, -1):
        sums[k] += after
        after += vector[k]


@inlined
def _over_sources(out: int, column: Any, matrix: Any, memory: Floats) -> None:
    for k in range(0, matrix.columns, PACK):
        sums, targets = spread(0.0), elementary.entries() + k
        for row in range(matrix.rows):
            factor = load(memory, column.start + row * column.stride)
            terms = load(memory, matrix.start + row * matrix.stride + k) * factor
            sums += where(targets != row, terms, 0.0)
        store(memory, out + k, sums)


@inlined
def _over_targets(out: int, vector: Any, matrix: Any, memory: Floats) -> None:
    """The last pack of the memory is spare."""
    spare = memory[-PACK:]
    for row in range(matrix.rows):
        sums, start = spread(0.0), matrix.start + row * matrix.stride
        for k in range(0, matrix.columns, PACK):
            terms = load(memory, start + k) * load(memory, vector.start + k * vector.step)
            targets = elementary.entries() + k
            sums += where((targets != row) & (targets < matrix.columns), terms, 0.0)
        store(spare, 0, sums)
        total = 0.0
        for lane in range(PACK):
            total += spare[lane]
        memory[out + row] = total


@inlined
def _on_packs(code: int, a: Pack, b: Pack) -> Pack:
    if code == Code.Add:
        return a + b
    if code == Code.subtract:
        return a - b
    if code == Code.Mul:
        return a * b
    if code == Code.divide:
        return a / b
    return elementary.exp(elementary.smaller(a, spread(LARGEST_EXPONENT)))


@inlined
def _on_numbers(code: int, a: float, b: float) -> float:
    if code == Code.Pow:
        return math.pow(a, b)
    if code == Code.Min:
        return min(a, b)
    if code == Code.Max:
        return max(a, b)
    if code == Code.Abs:
        return abs(a)
    if code == Code.log:
        return math.log(a)
    if code == Code.sqrt:
        return math.sqrt(a)
    if code == Code.sin:
        return math.sin(a)
    if code == Code.cos:
        return math.cos(a)
    if code == Code.tan:
        return math.tan(a)
    if code == Code.atan:
        return math.atan(a)
    if code == Code.sinh:
        return math.sinh(a)
    return math.cosh(a) if code == Code.cosh else math.tanh(a)
