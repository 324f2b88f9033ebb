"""What `seed=None` and `workers=None` stand for: fresh entropy and all cores, but in a sweep."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from gamenoise.limits import whole_number

Seed: TypeAlias = int | np.random.SeedSequence | np.random.Generator | None


@dataclass(frozen=True)
class _Defaults:
    seed: int
    threads: int

    @cached_property
    def sequence(self) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.seed)


_CURRENT: ContextVar[_Defaults | None] = ContextVar("defaults", default=None)


@contextmanager
def defaults(seed: int, threads: int) -> Iterator[None]:
    """In this thread, the n-th call without a seed gets the n-th child of `seed`."""
    token = _CURRENT.set(_Defaults(seed, threads))
    try:
        yield
    finally:
        _CURRENT.reset(token)


def generator(seed: Seed) -> np.random.Generator:
    """The generator for a user's seed. A generator is passed through."""
    given: Any = seed
    if seed is None and (current := _CURRENT.get()):
        (given,) = current.sequence.spawn(1)
    if not isinstance(seed, Real):
        with suppress(TypeError, ValueError):
            return np.random.default_rng(given)
    return np.random.default_rng(whole_number(seed, "The seed", least=0))


def whole_seed(seed: int | None) -> int:
    """The user's seed, or a new one that is short enough to type again."""
    if seed is None:
        return int(generator(None).integers(10**9))
    return whole_number(seed, "The seed", least=0)


def worker_count(workers: int | None) -> int:
    """The number of threads or processes: as asked, or the cores that this work may use."""
    if workers is not None:
        return whole_number(workers, "workers")
    if current := _CURRENT.get():
        return current.threads
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
