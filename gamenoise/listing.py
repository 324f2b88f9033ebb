"""Results that are sequences of others."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TypeVar, overload

Item = TypeVar("Item")

_SHOWN = 12


class Listing(Sequence[Item]):
    """The sequence of a subclass's `_items`."""

    @property
    @abstractmethod
    def _items(self) -> Sequence[Item]: ...

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)


def listed(heading: str, items: Sequence[object]) -> str:
    """The heading, and under it the first few items."""
    lines = [heading, *map(repr, items[:_SHOWN])]
    return "\n  ".join([*lines, "..."] if len(items) > _SHOWN else lines)
