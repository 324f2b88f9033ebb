"""The command line, and LaTeX export.

Each command runs in a new process, so its time includes start-up, and --cpu does not count it.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import sympy

from benchmarks.harness import Case, Peer
from gamenoise import Game, Learning, symbolic

INCONCLUSIVE = 3
CYCLE = "[[0,-l,w],[w,0,-l],[-l,w,0]]"
REPORT = f"report {CYCLE} --set w=2 --set l=1 --alpha 0.05 --beta 0.1 -N 100 --seed 0"


def cases(rng):
    with tempfile.TemporaryDirectory() as folder:
        yield from _commands(rng, Path(folder))
    yield from _exports(rng)


def _commands(rng, folder):
    def command(text, cache="cache"):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / cache)}
        arguments = [sys.executable, "-m", "gamenoise", *shlex.split(text)]

        def run():
            done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True)
            if done.returncode not in (0, INCONCLUSIVE):
                raise RuntimeError(f"gamenoise {text} failed: {done.stderr.decode()}")

        return run

    def once(name, text, seconds=None, cache="cache"):
        return Case(name, command(text, cache), seconds=seconds, repeat=False)

    game = shlex.quote(str(rng.integers(-5, 6, (2, 2)).tolist()))
    learning = f"{game} --alpha 0.3 --beta 0.1 -N 100 --seed 0"
    yield once("--help", "--help", 0.2)
    yield once("games", "games")
    yield once("derive, a random 2x2 game", f"derive {game}", 1.5)
    yield once("derive, the general 2x2 game", "derive [[R,S],[T,P]]", 1.5)
    yield once("derive, rock-paper-scissors with w and l", f"derive {CYCLE}", 1.5)
    yield once("simulate, cold", f"simulate {learning}", 10)
    yield once("simulate, cached", f"simulate {learning}", 1.5)
    yield once("check, cached", f"check {learning}")
    yield once("sweep, 100 points", f"sweep {game} --beta 0.1 --vary alpha=0.01:1:100")
    yield once("report, cold", REPORT, 30, cache="fresh")
    yield once("report, cached", REPORT, 8, cache="fresh")


def _exports(rng):
    symbols = sympy.symbols("alpha beta a b c d")

    def polynomial(terms):
        powers, factors = rng.integers(0, 5, (terms, 6)).tolist(), rng.integers(-99, 99, terms)
        monomials = (sympy.Mul(*map(sympy.Pow, symbols, row)) for row in powers)
        return sympy.Add(*(int(c) * m for c, m in zip(factors, monomials, strict=True)))

    point = symbolic.derive(Learning(Game.symmetric([["R", "S"], ["T", "P"]]))).at()
    formulas = {
        "a covariance matrix in 8 symbols": point.covariance,
        "a fraction of 100 terms": polynomial(50) / polynomial(50),
        "a fraction of 1000 terms": polynomial(500) / polynomial(500),
        "a 30x30 matrix of fractions": sympy.Matrix(rng.integers(-999, 999, (30, 30))) / 7,
    }
    for name, formula in formulas.items():
        peer = Peer("sympy.latex, which breaks no lines", lambda f=formula: sympy.latex(f))
        yield Case(f"LaTeX, {name}", lambda f=formula: symbolic.latex(f), [peer])
    yield Case("LaTeX, a whole point", lambda: symbolic.latex(point, document=True))
