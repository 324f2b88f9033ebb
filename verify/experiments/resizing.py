"""The same model at another N."""

import sympy

from gamenoise.errors import GameNoiseError
from gamenoise.processes.process import Process

_LARGEST = 10**9


def resized(model: Process, factor: sympy.Rational | int) -> Process | None:
    """The model with every N times `factor`, or None if there is no such model."""
    sizes = model.given["N"]
    if not max(model.exact("N")) * factor <= _LARGEST:
        return None
    try:
        for name, value in sizes.values.items():
            # An N that was given by a symbol keeps it, because a formula may use that name.
            scaled = model.subs({name: sympy.floor(value * factor)})
            if scaled.size == sympy.floor(model.size * factor):
                return scaled
        whole = [sympy.floor(size * factor) for size in model.exact("N")]
        return model.subs(N=whole if sizes.shape else whole[0])
    except GameNoiseError:
        return None


def largest_factor(model: Process) -> int:
    """The one that leads to an N so large that it stands for the limit."""
    return max(_LARGEST // int(max(model.exact("N"))), 1)


def untied(model: Process) -> Process:
    """The model in which keywords such as selection="1/N" keep their values when N changes."""
    names = {"N", *model.given["N"].names}
    keywords = [name for name in model.parameters if name in model.given and name != "N"]
    tied = [name for name in keywords if names & model.given[name].names.keys()]
    return model.subs({name: model.table(name).exact.tolist() for name in tied})
