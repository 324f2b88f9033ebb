"""Print one Markdown table a topic. The exit status is 1 if a target was missed."""

import importlib
import os
import pkgutil
import secrets
import sys
import time

import click

from benchmarks import cases
from benchmarks.harness import Measurement, measure

TOPICS = [module.name for module in pkgutil.iter_modules(cases.__path__)]
HEADER = "| Case | Time | Peak MB | Fastest peer | Its time | Ratio | Target |\n" + "|---" * 7 + "|"


@click.command(help=__doc__)
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
@click.option("--only", default="", help="Run the cases whose name contains this text.")
@click.option("--seed", type=int, help="Repeat the inputs of an earlier run.")
@click.option("--cpu", is_flag=True, help="Count processor time, for a busy machine.")
def main(topics: tuple[str, ...], only: str, seed: int | None, cpu: bool) -> None:
    # Set before NumPy loads, so that every case and peer has one thread unless it asks for more.
    for library in ("OMP", "OPENBLAS", "MKL", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    import numpy as np

    seed = secrets.randbelow(10**6) if seed is None else seed
    print(f"Inputs drawn with seed {seed}.")
    missed = False
    for topic in topics or TOPICS:
        module = importlib.import_module(f"benchmarks.cases.{topic}")
        title, *method = str(module.__doc__).strip().split("\n\n")
        print(f"\n### {title.rstrip('.')}", *method, HEADER, sep="\n\n")
        for case in module.cases(np.random.default_rng(seed)):
            if only in case.name:
                result = measure(case, processor_time if cpu else time.perf_counter)
                missed |= result.missed
                print(row(result), flush=True)
    sys.exit(missed)


def processor_time() -> float:
    """That of this process, and of the commands that it has run."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def row(result: Measurement) -> str:
    case = result.case
    targets = [
        f"{case.ratio:g}x" if case.peers else "",
        duration(case.seconds),
        f"{case.megabytes:g} MB" if case.megabytes else "",
        "**missed**" if result.missed else "",
    ]
    cells = [
        case.name,
        duration(result.seconds),
        "" if result.megabytes is None else f"{result.megabytes:.1f}",
        result.peer or "",
        duration(result.peer_seconds),
        "" if result.ratio is None else f"{result.ratio:.1f}x",
        ", ".join(filter(None, targets)),
    ]
    return f"| {' | '.join(cells)} |"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


if __name__ == "__main__":
    main()
