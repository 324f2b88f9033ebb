"""A table read from decimals, whose exact entries are worked out only if somebody asks."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from gamenoise.table import Array, Floats, Table


class DeferredTable(Table):
    """Numerical work needs only the nearest `floats`, and exact entries take far longer to read."""

    _read_template: Callable[[], Array]

    def __init__(self, floats: Floats, read_template: Callable[[], Array]) -> None:
        floats.setflags(write=False)
        vars(self).update(floats=floats, names={}, values={}, _read_template=read_template)

    @cached_property
    def template(self) -> Array:
        return Table(self._read_template()).template

    @property
    def shape(self) -> tuple[int, ...]:
        return self.floats.shape

    def rearranged(self, move: Callable[[Array], Array]) -> Table:
        return DeferredTable(
            np.ascontiguousarray(move(self.floats)), lambda: np.array(move(self.template))
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.template,)
