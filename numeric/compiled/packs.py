"""Packs: `PACK` numbers that compiled code treats as one, with the processor's vector instructions.

A pack holds floats, 64-bit words or truth values. The usual operators work entry by entry, and
a plain number on either side stands for a pack full of it. On words `>>` shifts in zeros and
comparisons are signed. LLVM splits packs to fit the processor, so any processor will do.

Unlike a loop left to the vectoriser, a pack gives every entry the same instructions. That is why
a run does not depend, even in its last bit, on which runs are beside it.
"""

import ctypes
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike

from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.table import Array

PACK = 8
# Two packs of words can also be read as so many unsigned digits of 16 bits.
DIGITS = 2 * 4 * PACK
_CACHE_LINE = 64

# Packs exist only inside compiled code.
Pack: TypeAlias = Any


@inlined
def padded(count: int) -> int:
    """The least whole number of packs that holds `count` entries, in entries."""
    return -(-count // PACK) * PACK


def buffer(count: int, dtype: DTypeLike = np.float64) -> Array:
    """Zeros that start on a cache line, with room for a pack that begins at the last of them."""
    return _aligned_zeros(count + PACK, dtype)


def rows(count: int, length: int, dtype: DTypeLike = np.float64) -> Array:
    """A matrix of zeros whose rows are each like a `buffer` of this length."""
    stride = padded(length) + PACK
    return _aligned_zeros(count * stride, dtype).reshape(count, stride)


def _aligned_zeros(count: int, dtype: DTypeLike) -> Array:
    spare = np.zeros(count + _CACHE_LINE // 8, dtype)
    # NumPy's own ways to the address take several times as long as the allocation.
    start = -ctypes.addressof(ctypes.c_char.from_buffer(spare.data)) % _CACHE_LINE // 8
    return spare[start : start + count]


class _PackType(types.Type):
    def __init__(self, entry: Any, element: Any, code: str) -> None:
        self.entry, self.vector, self.code = entry, ir.VectorType(element, PACK), f"v{PACK}{code}"
        super().__init__(f"Pack({entry})")


_FLOATS = _PackType(types.float64, ir.DoubleType(), "f64")
_WORDS = _PackType(types.int64, ir.IntType(64), "i64")
_TRUTHS = _PackType(types.boolean, ir.IntType(1), "i1")

register_model(_PackType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))

_instruction: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def _common(*kinds: Any) -> _PackType:
    """The pack that these packs or numbers are all turned into."""
    packs = [kind for kind in kinds if isinstance(kind, _PackType)]
    return packs[0] if packs else _FLOATS if isinstance(kinds[0], types.Float) else _WORDS


def _spread(context: Any, builder: Any, value: Any, kind: Any, pack: _PackType) -> Any:
    if isinstance(kind, _PackType):
        return value
    return _repeated(builder, context.cast(builder, value, kind, pack.entry), pack.vector)


def _repeated(builder: Any, entry: Any, vector: Any) -> Any:
    index = ir.IntType(32)
    first = builder.insert_element(vector(ir.Undefined), entry, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, vector.count)(None))


def _as_number(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), ir.IntType(64))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, target: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), target.as_pointer())


def _define_operator(function: Any, emit: Callable[..., Any], result: Any = None) -> None:
    def typer(left: Any, right: Any) -> Any:
        packs = {kind for kind in (left, right) if isinstance(kind, _PackType)}
        return (result or packs.pop()) if len(packs) == 1 else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pack = _common(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, pack == _FLOATS, *(_spread(context, builder, *p, pack) for p in pairs))

    type_callable(function)(lambda _: typer)
    for kinds in (_PackType, _PackType), (_PackType, types.Number), (types.Number, _PackType):
        lower_builtin(function, *kinds)(lower)


def _define_arithmetic(name: str, on_floats: str, on_words: str) -> None:
    def emit(builder: Any, floats: bool, left: Any, right: Any) -> Any:
        if floats:
            return getattr(builder, on_floats)(left, right, flags=["contract"])
        return getattr(builder, on_words)(left, right)

    _define_operator(getattr(operator, f"__{name}__"), emit)
    _define_operator(getattr(operator, f"__i{name}__"), emit)


def _define_comparison(function: Any, sign: str) -> None:
    def emit(builder: Any, floats: bool, left: Any, right: Any) -> Any:
        return (builder.fcmp_ordered if floats else builder.icmp_signed)(sign, left, right)

    _define_operator(function, emit, _TRUTHS)


for _arithmetic in (
    ("add", "fadd", "add"),
    ("sub", "fsub", "sub"),
    ("mul", "fmul", "mul"),
    ("truediv", "fdiv", ""),
    ("and", "", "and_"),
    ("or", "", "or_"),
    ("xor", "", "xor"),
    ("lshift", "", "shl"),
    ("rshift", "", "lshr"),
):
    _define_arithmetic(*_arithmetic)
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define_comparison(getattr(operator, _name), _sign)


def _unary(result: _PackType, emit: Callable[[Any, Any], Any]) -> Callable[[Pack], Pack]:
    def typer(_: Any, pack: Any) -> Any:
        return result(pack), lambda _, builder, __, values: emit(builder, values[0])

    return _instruction(typer)


def _native(name: str, pack: _PackType) -> Callable[[Pack], Pack]:
    return _unary(pack, lambda b, value: _call(b, f"llvm.{name}.{pack.code}", pack.vector, value))


sqrt = _native("sqrt", _FLOATS)
floor = _native("floor", _FLOATS)
absolute = _native("fabs", _FLOATS)
count_ones = _native("ctpop", _WORDS)
negated = _unary(_TRUTHS, lambda builder, value: builder.not_(value))
from_bits = _unary(_FLOATS, lambda builder, value: builder.bitcast(value, _FLOATS.vector))
to_bits = _unary(_WORDS, lambda builder, value: builder.bitcast(value, _WORDS.vector))
to_floats = _unary(_FLOATS, lambda builder, value: builder.sitofp(value, _FLOATS.vector))
to_words = _unary(_WORDS, lambda builder, value: builder.fptosi(value, _WORDS.vector))


@_instruction
def largest(_: Any, pack: Any) -> Any:
    """The largest of some floats."""
    name, result = f"llvm.vector.reduce.fmax.{pack.code}", pack.vector.element
    return types.float64(pack), lambda _, b, __, values: _call(b, name, result, values[0])


@_instruction
def summed(_: Any, pack: Any) -> Any:
    """The sum of some floats."""
    name, result = f"llvm.vector.reduce.fadd.{pack.code}", pack.vector.element
    return types.float64(pack), lambda _, b, __, values: _call(
        b, name, result, result(0), values[0]
    )


@_instruction
def spread(_: Any, number: Any) -> Any:
    """A pack full of one number."""
    pack = _common(number)
    return pack(number), lambda context, b, _, values: _spread(context, b, values[0], number, pack)


@_instruction
def where(_: Any, truths: Any, yes: Any, no: Any) -> Any:
    """Entry by entry, `yes` or `no`, each of which is a pack or a number."""
    pack = _common(yes, no)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values[1:], signature.args[1:], strict=True)
        return builder.select(values[0], *(_spread(context, builder, *p, pack) for p in pairs))

    return pack(truths, yes, no), emit


@_instruction
def flags(_: Any, truths: Any) -> Any:
    """A number whose bit i is entry i: true if any entry is."""
    return types.int64(truths), lambda _, builder, __, values: _as_number(builder, values[0])


def _digit_comparison(sign: str) -> Callable[[Pack, Pack, int], int]:
    """A function that compares the `DIGITS` of two packs with one digit: a bit for each."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        digit, order = ir.IntType(16), ir.VectorType(ir.IntType(32), 2 * PACK)
        vector = ir.VectorType(digit, DIGITS)
        joined = builder.shuffle_vector(values[0], values[1], order(list(range(2 * PACK))))
        others = _repeated(builder, builder.trunc(values[2], digit), vector)
        truths = builder.icmp_unsigned(sign, builder.bitcast(joined, vector), others)
        return _as_number(builder, truths)

    return _instruction(lambda _, low, high, digit: (types.int64(low, high, types.int64), emit))


digits_below = _digit_comparison("<")
digits_equal = _digit_comparison("==")


@_instruction
def count_flags(_: Any, bits: Any) -> Any:
    """How many entries are true among some `flags`."""
    return bits(bits), lambda _, builder, __, values: builder.ctpop(values[0])


@_instruction
def lowest_flag(_: Any, bits: Any) -> Any:
    """The first entry that is true among some `flags`."""
    return bits(bits), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


@_instruction
def load(_: Any, array: Any, start: Any) -> Any:
    """The pack that begins at a flat position of a contiguous array. Bounds are not checked."""
    pack = _common(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(
            _address(context, builder, array, values[0], values[1], pack.vector), align=8
        )

    return pack(array, types.intp), emit


@_instruction
def store(_: Any, array: Any, start: Any, pack: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], pack.vector)
        builder.store(values[2], address, align=8)

    return (types.void(array, types.intp, pack), emit) if pack == _common(array.dtype) else None


@_instruction
def prefetch(_: Any, array: Any, start: Any) -> Any:
    """Have the processor fetch a pack that is going to be written, while it does other work."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], ir.IntType(8))
        for_writing, keep_close, is_data = map(ir.IntType(32), (1, 3, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_writing, keep_close, is_data)

    return types.void(array, types.intp), emit


def _can_compress(context: Any) -> bool:
    _, _, features = context.codegen().magic_tuple()
    return "+avx512f" in features


@_instruction
def append(_: Any, array: Any, start: Any, pack: Any, truths: Any) -> Any:
    """Store the chosen entries side by side, and give the next position. A pack may be spoilt."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _address(context, builder, array, values[0], values[1], pack.vector.element)
        chosen = _as_number(builder, values[3])
        if _can_compress(context):
            name = f"llvm.x86.avx512.mask.compress.{pack.code}"
            packed = _call(builder, name, pack.vector, values[2], values[2], values[3])
            builder.store(packed, builder.bitcast(first, pack.vector.as_pointer()), align=8)
        else:
            # LLVM's own substitute branches on every entry.
            for entry in range(PACK):
                earlier = builder.ctpop(builder.and_(chosen, chosen.type((1 << entry) - 1)))
                value = builder.extract_element(values[2], ir.IntType(32)(entry))
                builder.store(value, builder.gep(first, [earlier]))
        return builder.add(values[1], builder.ctpop(chosen))

    return types.intp(array, types.intp, pack, truths), emit


@_instruction
def gather(_: Any, array: Any, positions: Any) -> Any:
    """The entries of a contiguous array at a pack of flat positions, which are not checked."""
    pack = _common(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = pack.vector(ir.Undefined)
        for entry in map(ir.IntType(32), range(PACK)):
            position = builder.extract_element(values[1], entry)
            address = _address(context, builder, array, values[0], position, pack.vector.element)
            result = builder.insert_element(result, builder.load(address), entry)
        return result

    return pack(array, _WORDS), emit
