"""An immutable array of payoffs or parameters that remembers which symbols were given values."""

import math
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias, cast

import numpy as np
import sympy
from numpy.typing import NDArray

from gamenoise.errors import InputError, LimitError, abridged
from gamenoise.expressions import Value, exact, not_real, substitute, symbols_of

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
# Of SymPy expressions (dtype object), floats or complex numbers; the same code serves each.
Array: TypeAlias = NDArray[Any]

MAX_ENTRIES = 20_000_000
MAX_AXES = 24

_ROW_TYPES = (list, tuple, range)


@dataclass(frozen=True, eq=False)
class Table:
    """Entries as typed (`template`) and the numbers that their symbols stand for (`values`).

    A template of plain numbers stays a numeric array until `exact` is asked for, because making
    SymPy numbers would take longer than most simulations of a large game.
    """

    template: Array
    values: Mapping[str, sympy.Expr] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.template.setflags(write=False)

    @classmethod
    def read(cls, entries: Value, what: str) -> "Table":
        """A copy of the user's number, nested lists or array. `what` names it in messages."""
        if isinstance(entries, sympy.Symbol):
            return cls(np.array(entries, object))
        if _is_plain(entries) and math.isfinite(entries):
            return cls(np.array(entries, float))
        if np.ma.is_masked(entries):
            raise InputError(f"{what} has masked entries. Fill them in.")
        if isinstance(entries, sympy.MatrixBase | sympy.NDimArray):
            entries = cast(Any, entries).tolist()
        elif hasattr(entries, "__array__"):
            entries = np.asarray(entries)[()]
        array = _gather(entries, what)
        if array.dtype != object:
            if not np.isfinite(array).all():
                index = tuple(np.argwhere(~np.isfinite(array))[0])
                raise not_real(float(array[index]), _place(what, index))
            return cls(array)
        for place, entry in np.ndenumerate(array):
            array[place] = exact(entry, _place(what, place))
        return cls(_substituted(array, symbols_of(array.flat)))

    @classmethod
    def stack(cls, tables: "list[Table]") -> "Table":
        """Tables of one shape along a new first axis."""
        if {table.template.dtype for table in tables} in ({np.dtype(float)}, {np.dtype(np.int64)}):
            return cls(np.stack([table.template for table in tables]))
        array = np.stack([table.exact for table in tables])
        return cls(_substituted(array, symbols_of(array.flat)))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.template.shape

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def names(self) -> dict[str, sympy.Symbol]:
        """Every symbol of the template, with or without a value."""
        return symbols_of(self.template.flat) if self.template.dtype == object else {}

    @cached_property
    def symbols(self) -> dict[str, sympy.Symbol]:
        """The symbols that have no value."""
        return {name: symbol for name, symbol in self.names.items() if name not in self.values}

    @cached_property
    def exact(self) -> Array:
        """The entries as SymPy expressions."""
        if self.template.dtype == object:
            return _substituted(self.template, self.values)
        return _mapped(exact, self.template)

    @cached_property
    def first(self) -> sympy.Expr:
        """The only entry, or the first player's."""
        return cast(sympy.Expr, self.exact.item(0))

    @cached_property
    def floats(self) -> Floats:
        """The entries as floats."""
        require_values(self.symbols)
        if self.template.dtype == float:
            return self.template
        result = (self.exact if self.template.dtype == object else self.template).astype(float)
        if not np.isfinite(result).all():
            raise InputError("Numerical work needs numbers below 1e308. Rescale the quantity.")
        result.setflags(write=False)
        return result

    def like(self, state: Array) -> Array:
        """Exact entries for a state of SymPy expressions, and floats for any other."""
        return self.exact if state.dtype == object else self.floats

    def rearranged(self, move: Callable[[Array], Array]) -> "Table":
        """The same symbols and values in the array that `move` makes of the template."""
        return Table(np.array(move(self.template)), self.values)

    def subs(self, values: Mapping[str, sympy.Expr]) -> "Table":
        """Give symbols values, or new ones. Names that do not occur are passed over."""
        if values.keys().isdisjoint(self.names):
            return self
        formulas = {n: v for n, v in values.items() if not v.is_number}
        # In subs(b="c", c=2) the c that comes in is not the c that is replaced.
        incoming = symbols_of(formulas.values())
        replaced = {n: v for n, v in values.items() if n in formulas or n in incoming}
        template = _substituted(self.template, replaced) if formulas else self.template
        numbers = {n: v for n, v in {**self.values, **values}.items() if n not in replaced}
        if formulas:
            template = _substituted(template, symbols_of(template.flat))
        names = Table(template).names if formulas else self.names
        result = Table(template, {n: v for n, v in numbers.items() if n in names and v.is_number})
        if result.values:
            _ = result.exact  # refuse 1/0 now, where the user can see its cause
        return result

    def free(self, name: str) -> "Table":
        """Take a symbol's value away again."""
        return Table(self.template, {n: v for n, v in self.values.items() if n != name})

    def forgetting(self, names: Container[str]) -> "Table":
        """The same entries, in which the values of these names are plain numbers."""
        fixed = {n: v for n, v in self.values.items() if n in names}
        kept = {n: v for n, v in self.values.items() if n not in names}
        return Table(_substituted(self.template, fixed), kept) if fixed else self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and np.array_equal(self.exact, other.exact)

    def __hash__(self) -> int:
        return hash((self.shape, *self.exact.flat))


def is_row(item: object) -> bool:
    """Whether the user gave several things in order, and not one."""
    return isinstance(item, _ROW_TYPES) or (isinstance(item, np.ndarray) and item.ndim > 0)


def require_values(symbols: Mapping[str, sympy.Symbol]) -> None:
    """Refuse numerical work while any of these symbols has no value."""
    if symbols:
        first = next(iter(symbols))
        raise InputError(
            f"Numerical work needs a value for every symbol, and there is none for "
            f"{abridged(symbols)}. Use model.subs({first}=...), or --set {first}=VALUE."
        )


def _gather(entries: Value, what: str) -> Array:
    """Nested lists as a rectangular array: numeric if nothing is lost by that, else of objects."""
    if isinstance(entries, np.ndarray) and entries.dtype.kind in "iuf":
        _check_size(entries.size, what)
        if np.can_cast(entries.dtype, np.int64):
            return entries.astype(np.int64)
        if entries.dtype == np.float64:
            return entries.copy()
    level, shape = [entries], list[int]()
    while any(nested := list(map(is_row, level))):
        lengths = [len(item) if row else None for item, row in zip(level, nested, strict=True)]
        if len(set(lengths)) > 1:
            found = abridged("a single value" if n is None else n for n in lengths)
            raise InputError(f"{what} must have rows of equal length, not {found}. Fill each row.")
        shape.append(len(level[0]))
        _check_size(len(level) * shape[-1], what)
        if len(shape) > MAX_AXES:
            raise LimitError(f"{what} may be nested {MAX_AXES} deep, and is nested deeper.")
        level = [inner for item in level for inner in item]
    kind = float if all(map(_is_plain, level)) else object
    return np.fromiter(level, kind, len(level)).reshape(shape)


def _is_plain(entry: object) -> bool:
    """Whether a float holds the entry without loss."""
    return isinstance(entry, float) or (type(entry) is int and abs(entry) < 10**15)


def _check_size(size: int, what: str) -> None:
    if size > MAX_ENTRIES:
        raise LimitError(f"{what} may have {MAX_ENTRIES:,} entries, not {size:,}.")


def _place(what: str, index: tuple[int, ...]) -> str:
    return f"{what} at {''.join(f'[{i}]' for i in index)}" if index else what


def _substituted(array: Array, values: Mapping[str, sympy.Expr]) -> Array:
    return _mapped(lambda entry: substitute(entry, values), array) if values else array


def _mapped(function: Callable[[Any], sympy.Expr], array: Array) -> Array:
    """`function` of every entry, worked out once for entries that are equal."""
    entries = array.ravel().tolist()
    results = {entry: function(entry) for entry in dict.fromkeys(entries)}
    result = np.fromiter(map(results.__getitem__, entries), object, array.size).reshape(array.shape)
    result.setflags(write=False)
    return result
