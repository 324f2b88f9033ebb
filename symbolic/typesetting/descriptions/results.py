"""Which description a result gets."""

from numbers import Number
from typing import Any

import mpmath
import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.expressions import exact
from gamenoise.game import Game
from gamenoise.processes.process import Process
from gamenoise.symbolic.typesetting.boxes import EMPTY
from gamenoise.symbolic.typesetting.descriptions.games import describe_game
from gamenoise.symbolic.typesetting.descriptions.models import describe_model
from gamenoise.symbolic.typesetting.writer import Writer


def describe(out: Writer, result: Any) -> None:
    match result:
        case Game():
            describe_game(out, result)
        case Process():
            describe_model(out, result)
        case sympy.MatrixBase() | np.ndarray(ndim=2):
            out.matrix(EMPTY, result)
        case sympy.Basic() | Number() | mpmath.mpf():
            out.statements([result])
        case str():
            out.statements([exact(result, "A formula")])
        case list() | tuple() | np.ndarray():
            for item in result:
                describe(out, item)
        case _:
            raise InputError(
                f"Only formulas, games, models and results of gamenoise.symbolic can be typeset, "
                f"not a {type(result).__name__}. Pass one of its parts, such as a matrix."
            )
