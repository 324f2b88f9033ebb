"""The command line, and LaTeX export.

Each command runs in a new process, so its time includes start-up.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx
import numpy as np
import sympy

from benchmarks.harness import Case, Peer
from gamenoise import Game, Learning, symbolic, write_game

INCONCLUSIVE = 3
LEARNING = "--alpha 0.3 --beta 0.1 -N 100 --seed 0"
EVOLUTION = "--selection 0.1 --mutation 0.05 -N 300 --seed 0"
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

    _write_inputs(rng, folder)
    game = shlex.quote(str(rng.integers(-5, 6, (2, 2)).tolist()))
    yield once("--help", "--help", 0.2)
    yield once("games", "games")
    yield once("derive, a random 2x2 game", f"derive {game}", 1.5)
    yield once("derive, the general 2x2 game", "derive [[R,S],[T,P]]", 1.5)
    yield once("derive, the same as JSON and files", "derive [[R,S],[T,P]] --json --out d", 1.5)
    yield once("derive, the same by the Moran rule", "derive [[R,S],[T,P]] --rule moran", 1.5)
    yield once("derive, rock-paper-scissors with w and l", f"derive {CYCLE}", 1.5)
    yield once("derive, three players from a file", "derive three.nfg")
    yield once("derive, a regular graph of 1000 nodes", "derive best-shot --graph regular.txt")
    yield once("simulate, cold", f"simulate {game} {LEARNING}", 10)
    yield once("simulate, cached", f"simulate {game} {LEARNING}", 1.5)
    yield once("simulate, 100 runs as JSON", f"simulate {game} {LEARNING} --runs 100 --json")
    yield once("simulate, 100 runs as CSV", f"simulate {game} {LEARNING} --runs 100 --out s")
    yield once("simulate, a 100x100 game from a file", f"simulate large.csv {LEARNING}")
    for name, text in {
        "simulate, an irregular graph": f"simulate best-shot --graph irregular.txt {LEARNING}",
        "simulate, the Fermi rule": f"simulate {game} --rule fermi {EVOLUTION}",
        "simulate, Wright-Fisher": f"simulate {game} --rule wright-fisher {EVOLUTION}",
    }.items():
        yield once(f"{name}, first use", text, 10)
        yield once(f"{name}, cached", text)
    for name, text in {
        "check": f"check {game} {LEARNING}",
        "check, the Fermi rule": f"check {game} --rule fermi {EVOLUTION}",
    }.items():
        yield once(f"{name}, first use", text)
        yield once(f"{name}, cached", text)
    yield once("check, a 100x100 game as JSON", f"check large.csv {LEARNING} --json")
    yield once("sweep, 100 points", f"sweep {game} --beta 0.1 --vary alpha=0.01:1:100")
    fixation = "--rule fermi -N 100 --vary selection=0:1:100 --quantity fixation-probability"
    yield once("sweep, 100 fixation probabilities", f"sweep {game} {fixation}")
    yield once("report, cold", REPORT, 30, cache="fresh")
    yield once("report, cached", REPORT, 8, cache="fresh")
    yield once("report, a 100x100 game", f"report large.csv {LEARNING} --out large")
    yield once("reproduce, one figure", "reproduce noise-1 --seed 0")


def _write_inputs(rng, folder):
    np.savetxt(folder / "large.csv", rng.normal(size=(100, 100)), delimiter=",")
    write_game(Game.from_arrays(*rng.integers(-5, 6, (3, 2, 2, 2))), folder / "three.nfg")
    seed = int(rng.integers(2**31))
    for name, graph in {
        "regular.txt": networkx.random_regular_graph(3, 1000, seed),
        "irregular.txt": networkx.barabasi_albert_graph(200, 2, seed),
    }.items():
        networkx.write_edgelist(graph, folder / name, data=False)


def _exports(rng):
    symbols = sympy.symbols("alpha beta a b c d")

    def polynomial(terms):
        powers, factors = rng.integers(0, 5, (terms, 6)).tolist(), rng.integers(-99, 99, terms)
        monomials = (sympy.Mul(*map(sympy.Pow, symbols, row)) for row in powers)
        return sympy.Add(*(int(c) * m for c, m in zip(factors, monomials, strict=True)))

    point = symbolic.derive(Learning(Game.symmetric([["R", "S"], ["T", "P"]]))).at()
    alpha, beta, x = sympy.symbols("alpha beta x")
    formulas = {
        "a symbol over a number": beta / 4,
        "a single term": alpha * beta / 4,
        "a 2x2 matrix of symbols": sympy.Matrix(2, 2, symbols[2:]),
        "a 2x2 Jacobian": sympy.Matrix([[1 - alpha, -beta / 4], [-beta / 4, 1 - alpha]]),
        "a short formula": alpha * beta**2 / (2 * (alpha**2 - beta**2 * x)),
        "a covariance matrix in 8 symbols": point.covariance,
        "a fraction of 100 terms": polynomial(50) / polynomial(50),
        "a fraction of 1000 terms": polynomial(500) / polynomial(500),
        "a 30x30 matrix of fractions": sympy.Matrix(rng.integers(-999, 999, (30, 30))) / 7,
        "a 30x30 matrix of floats": sympy.Matrix(rng.normal(size=(30, 30))),
    }
    for name, formula in formulas.items():
        peer = Peer("sympy.latex, which breaks no lines", lambda f=formula: sympy.latex(f))
        yield Case(f"LaTeX, {name}", lambda f=formula: symbolic.latex(f), [peer])
    yield Case("LaTeX, a whole point", lambda: symbolic.latex(point, document=True))
