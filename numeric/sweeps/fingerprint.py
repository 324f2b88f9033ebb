"""A digest of a model or a function that is the same in every session and every release.

Checkpoints store it, so it depends on what a model means and not on how gamenoise keeps it.
"""

import dataclasses
import functools
import hashlib
import json
import re
import sys
from collections.abc import Iterator, Mapping, Set
from decimal import Decimal
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import sympy

from gamenoise.forms import BestShot, Pairwise
from gamenoise.game import Game
from gamenoise.processes.process import Process
from gamenoise.processes.rules import RULES, Rule
from gamenoise.table import Table


def fingerprint(value: object) -> str:
    """For a function this covers its code, the values that it uses and its module's helpers."""
    return _Walk().digest(value)


class _Walk:
    """`home` is the module of the first function or class of the user's that is met."""

    def __init__(self) -> None:
        self.ancestors: set[int] = set()
        self.home: str | None = None

    def digest(self, value: object) -> str:
        if id(value) in self.ancestors:
            return "recursion"
        self.ancestors.add(id(value))
        kind = Table if isinstance(value, Table) else type(value)
        text = f"{kind.__name__}({self._content(value)})"
        self.ancestors.remove(id(value))
        return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()

    def _content(self, value: Any) -> str:
        match value:
            case np.ndarray() if value.dtype != object:
                return f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
            case Mapping():
                return " ".join(sorted(map(self.digest, value.items())))
            case Set():
                return " ".join(sorted(map(self.digest, value)))
            case ModuleType():
                return value.__name__
            case Table():
                return _table_text(value)
            case Rule() if value in RULES.values():
                return str(value)
        parts = self._parts(value)
        if parts is None:
            return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
        return " ".join(map(self.digest, parts))

    def _parts(self, value: Any) -> list[Any] | None:
        """What a value is made of, or None if its `repr` says all."""
        match value:
            case list() | tuple():
                return list(value)
            case np.ndarray():
                return [value.shape, *value.flat]
            case Process():
                return [value.game, dict(value.given), dict(value.options)]
            case Game():
                return _game_parts(value)
            case functools.partial():
                return [value.func, value.args, value.keywords]
            case MethodType():
                return [value.__func__, value.__self__]
            case CodeType():
                return [value.co_code, value.co_consts, value.co_names]
            case FunctionType() | type():
                return self._definition_parts(value)
        if hasattr(value, "__array__"):  # a data frame's repr leaves out its middle
            return [np.asarray(value), repr(value)]
        if dataclasses.is_dataclass(value):
            return [type(value), *(getattr(value, f.name) for f in dataclasses.fields(value))]
        if repr(value) == object.__repr__(value):
            return [type(value), getattr(value, "__dict__", None)]
        return None

    def _definition_parts(self, definition: FunctionType | type) -> list[Any]:
        module = str(definition.__module__)
        if module.partition(".")[0] == "gamenoise":
            return [definition.__name__]
        if self.home is None and module not in sys.stdlib_module_names:
            self.home = module
        if module != self.home:
            return [module, definition.__qualname__]
        if isinstance(definition, type):
            members = vars(definition).items()
            return [definition.__bases__, {n: m for n, m in members if _is_written(n, m)}]
        names = set(_names(definition.__code__)) & definition.__globals__.keys()
        return [
            definition.__code__,
            definition.__defaults__,
            definition.__kwdefaults__,
            [cell.cell_contents for cell in definition.__closure__ or ()],
            {name: definition.__globals__[name] for name in names},
        ]


def _game_parts(game: Game) -> list[Any]:
    form = game.form
    edges = form.graph.edges.tolist() if isinstance(form, Pairwise | BestShot) else None
    return [type(form).__name__, json.dumps([game.strategies, game.players, edges]), game.table]


def _table_text(table: Table) -> str:
    """The entries in terms of their symbols, and the symbols' values."""
    entries = list(map(_entry_text, table.template.ravel().tolist()))
    values = {name: _entry_text(value) for name, value in table.values.items()}
    return json.dumps([table.shape, entries, values], sort_keys=True)


def _entry_text(entry: float | sympy.Expr) -> str:
    """The same for 0.5 and 1/2."""
    if isinstance(entry, sympy.Expr):
        return str(entry)
    numerator, denominator = Decimal(str(entry)).as_integer_ratio()
    return str(numerator) if denominator == 1 else f"{numerator}/{denominator}"


def _is_written(name: str, member: object) -> bool:
    """Whether a member of a class is the user's, and not Python's own bookkeeping."""
    return isinstance(member, FunctionType) or not name.startswith(("__", "_abc"))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
