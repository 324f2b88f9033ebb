"""The values that a parameter of a process may take."""

import math
from dataclasses import dataclass

import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.errors import InputError
from gamenoise.table import Table


@dataclass(frozen=True)
class Parameter:
    """What a keyword such as `alpha` means, and its closed range."""

    meaning: str
    low: int = 0
    high: int | None = None
    whole: bool = False
    per_player: bool = False
    # What a paper writes for a keyword that is a word: the first of these that is free.
    letters: tuple[str, ...] = ()

    def check(self, name: str, table: Table, players: int) -> None:
        """Refuse values of the wrong shape, and numbers outside the range."""
        if table.shape != () and not (self.per_player and table.shape == (players,)):
            each = f" or one for each of the {players} players" if self.per_player else ""
            raise InputError(
                f"{name} must be one value{each}, not an array of shape {table.shape}."
            )
        plain = table.template.dtype != object
        numbers = dict.fromkeys((table.template if plain else table.exact).ravel().tolist())
        high = math.inf if self.high is None else self.high
        for number in numbers:
            if (plain or number.is_number) and (
                not self.low <= number <= high or (self.whole and number % 1 != 0)
            ):
                kind = "a whole number " if self.whole else ""
                span = f"at least {self.low}" if self.high is None else f"in [{self.low}, {high}]"
                raise InputError(
                    f"{name}, the {self.meaning}, must be {kind}{span}, not {float(number):.15g}. "
                    "Choose such a value, or leave it out to keep it a symbol."
                )

    def condition(self, value: sympy.Expr) -> Boolean:
        """That `value` is in the range."""
        return sympy.And(value >= self.low, True if self.high is None else value <= self.high)
