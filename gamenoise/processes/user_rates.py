"""A jump process given by its rates, without a game."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import sympy

from gamenoise.errors import InputError, UndefinedError, abridged, require_known
from gamenoise.expressions import NAME, Value, exact, substitute
from gamenoise.game import listed_labels
from gamenoise.processes.population import Block, JumpProcess
from gamenoise.processes.probes import probe_states
from gamenoise.states import nearest_counts, owners
from gamenoise.table import Array, Floats, Table, is_row

_ROUNDING = 1e-13


class UserRates(JumpProcess):
    """What `Evolution.from_rates` builds."""

    game: None

    def __init__(
        self, strategies: Sequence[Any], rates: Mapping[tuple[str, str], Value], N: Value = None
    ) -> None:
        labels = _read_strategies(strategies)
        flat = [label for own in labels for label in own]
        if not isinstance(rates, Mapping) or not rates:
            raise InputError(
                f'The rates must be a dict such as {{("D", "H"): "H*D"}}, not {rates}.'
            )
        moves = tuple(_read_move(key, flat, owners(tuple(map(len, labels)))) for key in rates)
        if len(set(moves)) < len(moves):
            raise InputError(f"Each pair may have one rate, not {abridged(rates)}. Add them up.")
        formulas = [exact(rate, f"The rate of {key}") for key, rate in rates.items()]
        super().__init__(None, {"N": N, "rates": formulas}, {"strategies": labels, "moves": moves})

    @property
    def name(self) -> str:
        return "a jump process with given rates"

    @property
    def strategies(self) -> tuple[tuple[str, ...], ...]:
        labels: tuple[tuple[str, ...], ...] = self.options["strategies"]
        return labels

    @property
    def imitative(self) -> bool:
        return False

    @cached_property
    def variables(self) -> tuple[tuple[sympy.Symbol, ...], ...]:
        return tuple(tuple(map(sympy.Symbol, own[:-1])) for own in self.strategies)

    @property
    def names(self) -> list[str]:
        return [name for name in super().names if name not in self._frequencies]

    @cached_property
    def symbols(self) -> dict[str, sympy.Symbol]:
        found = self.table("N").symbols | self.table("rates").symbols
        return {name: found[name] for name in sorted(found) if name not in self._frequencies}

    def blocks(self, state: Array, payoffs: Array) -> list[Block]:
        frequencies = dict(zip(self._frequencies, map(sympy.sympify, state), strict=True))

        def alone(move: tuple[int, int], rate: sympy.Expr) -> Block:
            sources, targets = (range(end, end + 1) for end in move)
            return Block(sources, targets, lambda *_: substitute(rate, frequencies))

        return list(map(alone, self.options["moves"], self.table("rates").exact))

    @cached_property
    def infinite(self) -> Self:
        rates = self.given["rates"]
        size = self.given["N"]
        growing = next((rates.names[n] for n in size.names if n in rates.names), None)
        if growing is None and "N" not in rates.names:
            return self
        # Rates may mention both N and a symbol that N is written with.
        tied = {} if growing is None else {"N": size.template.item()}
        limits = [
            sympy.limit(substitute(rate, tied), growing or rates.names["N"], sympy.oo)
            for rate in rates.template
        ]
        if any(limit.has(sympy.oo, -sympy.oo, sympy.Limit) for limit in limits):
            raise UndefinedError(
                f"The rates need a finite limit as N grows, not {abridged(limits)}. "
                "Give T, the rate of events divided by N."
            )
        table = Table(np.array(limits, object)).subs(rates.values)
        return self._with(None, {**self.given, "rates": table})

    @property
    def structure(self) -> Hashable:
        return type(self), *self.given["rates"].template, *sorted(self.options.items())

    @property
    def constants(self) -> Floats:
        self.require_values(size=False)
        return np.array([self._float_size, *map(self.values.get, self._constant_names)], float)

    def generic(self) -> tuple[Self, tuple[sympy.Symbol, ...]]:
        model = self._with(None, {"N": None, "rates": Table(self.given["rates"].template)})
        return model, tuple(model.symbols[name] for name in ("N", *self._constant_names))

    @property
    def _frequencies(self) -> list[str]:
        return [label for own in self.strategies for label in own]

    @property
    def _constant_names(self) -> list[str]:
        return [n for n in self.given["rates"].names if n not in ("N", *self._frequencies)]

    def _check(self) -> None:
        super()._check()
        rates = self.table("rates")
        if rates.symbols.keys() - set(self._frequencies):
            return
        states = probe_states(self.shape, None)
        if self.size.is_number and "N" in self.given["rates"].names:
            size = int(self.size)
            states = np.array([nearest_counts(s, self.shape, size) for s in states]) / size
        arguments = [rates.names.get(name, sympy.Dummy()) for name in self._frequencies]
        try:
            function = sympy.lambdify(arguments, list(rates.exact), "numpy", dummify=True)
            with np.errstate(all="ignore"):
                results = function(*states.T)
        except (NameError, NotImplementedError, TypeError):
            raise InputError(
                f"NumPy must know every function in the rates {abridged(rates.exact)}. Write them "
                "with arithmetic and functions such as exp, log, abs, min and max."
            ) from None
        for (source, target), result in zip(self.options["moves"], results, strict=True):
            self._check_rate(source, target, states, np.broadcast_to(result, len(states)))

    def _check_rate(self, source: int, target: int, states: Floats, rate: Floats) -> None:
        origin, destination = self._frequencies[source], self._frequencies[target]
        faults = {
            "be finite and at least 0 in every state": ~np.isfinite(rate) | (rate < -_ROUNDING),
            f"vanish when no {origin} is left": (states[:, source] == 0) & (rate > _ROUNDING),
        }
        for demand, wrong in faults.items():
            if wrong.any():
                row = wrong.argmax()
                pairs = zip(self._frequencies, states[row], strict=True)
                raise InputError(
                    f"The rate from {origin} to {destination} must {demand}, but it is "
                    f"{rate[row]:.3g} at {abridged(f'{n} = {x:.3g}' for n, x in pairs)}. "
                    "Change the rate or its parameters."
                )


def _read_strategies(strategies: Sequence[Any]) -> tuple[tuple[str, ...], ...]:
    strategies = listed_labels(strategies, "strategies")
    several = all(map(is_row, strategies))
    labels = tuple(tuple(map(str, own)) for own in (strategies if several else [strategies]))
    flat = [label for own in labels for label in own]
    usable = all(NAME.fullmatch(label) and label != "N" for label in flat)
    if not usable or len(set(flat)) < len(flat) or min(map(len, labels), default=0) < 2:
        raise InputError(
            "Each population needs at least two strategies, whose names differ, are not N and can "
            f'stand in a formula, like ["H", "D"]; these are {abridged(flat)}.'
        )
    return labels


def _read_move(key: Any, labels: list[str], owner: Array) -> tuple[int, int]:
    if not isinstance(key, tuple) or len(key) != 2:
        raise InputError(f"A rate's key must be a pair (from, to), not {key!r}.")
    require_known("strategy", map(str, key), labels)
    source, target = (labels.index(str(label)) for label in key)
    if source == target or owner[source] != owner[target]:
        raise InputError(f"A rate must join two strategies of one population, not {key!r}.")
    return source, target
