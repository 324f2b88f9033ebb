"""A digest of a model or a function that is the same in every session."""

import dataclasses
import functools
import hashlib
import re
from collections.abc import Iterator, Mapping, Set
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from gamenoise.processes.process import Process


def fingerprint(value: object) -> str:
    """For a function this covers its code, the values that it uses and its module's helpers."""
    return _Walk().digest(value)


class _Walk:
    def __init__(self) -> None:
        self.ancestors: set[int] = set()
        self.module: str | None = None

    def digest(self, value: object) -> str:
        if id(value) in self.ancestors:
            return "recursion"
        self.ancestors.add(id(value))
        text = f"{type(value).__name__}({self._content(value)})"
        self.ancestors.remove(id(value))
        return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()

    def _content(self, value: Any) -> str:
        if isinstance(value, np.ndarray) and value.dtype != object:
            return f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
        if isinstance(value, Mapping | Set):
            items = value.items() if isinstance(value, Mapping) else value
            return " ".join(sorted(map(self.digest, items)))
        if isinstance(value, ModuleType):
            return value.__name__
        parts = self._parts(value)
        if parts is None:
            return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
        return " ".join(map(self.digest, parts))

    def _parts(self, value: Any) -> list[Any] | None:
        match value:
            case list() | tuple():
                return list(value)
            case np.ndarray():
                return [value.shape, *value.flat]
            case Process():
                return [value.game, value.given, value.options]
            case functools.partial():
                return [value.func, value.args, value.keywords]
            case MethodType():
                return [value.__func__, value.__self__]
            case CodeType():
                return [value.co_code, value.co_consts, value.co_names]
            case FunctionType():
                return self._function_parts(value)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return [getattr(value, field.name) for field in dataclasses.fields(value)]
        if repr(value) == object.__repr__(value):
            return [getattr(value, "__dict__", None), type(value).__dict__.get("__call__")]
        return None

    def _function_parts(self, function: FunctionType) -> list[Any]:
        self.module = self.module or function.__module__
        if function.__module__ != self.module:
            return [function.__module__, function.__qualname__]
        names = set(_names(function.__code__)) & function.__globals__.keys()
        return [
            function.__code__,
            function.__defaults__,
            function.__kwdefaults__,
            [cell.cell_contents for cell in function.__closure__ or ()],
            {name: function.__globals__[name] for name in names},
        ]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
