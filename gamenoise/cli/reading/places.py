"""From what was typed to a state or a region."""

from typing import Any

from gamenoise import regions
from gamenoise.cli.reading import lists
from gamenoise.errors import InputError, unknown_name
from gamenoise.processes.process import Process

_REGIONS: dict[str, type[regions.Region]] = {
    "ball": regions.Ball,
    "slab": regions.Slab,
    "slowest-mode": regions.SlowestMode,
    "fixation": regions.Fixation,
    "extinction": regions.Extinction,
}


def read_start(text: str | None) -> list[Any] | None:
    return None if text is None else lists.bare_list(text, "The state")


def or_uniform(state: list[Any] | None, model: Process) -> list[Any]:
    return [[f"1/{count}"] * count for count in model.shape] if state is None else state


def read_region(text: str | None) -> regions.Region | None:
    """KIND, then the arguments of its class, separated by colons."""
    if text is None:
        return None
    kind, *arguments = (part.strip() for part in text.split(":"))
    if kind.lower() not in _REGIONS:
        raise unknown_name("region", kind, _REGIONS)
    values = [lists.value(part, "A region's list") if part else None for part in arguments]
    try:
        return _REGIONS[kind.lower()](*values)
    except TypeError:
        raise InputError(
            "--escape takes ball:R, ball:R:[STRATEGIES], slowest-mode:R, slab:R:DIRECTION, "
            f"fixation[:THRESHOLD] or extinction[:THRESHOLD[:[STRATEGIES]]], not {text!r}."
        ) from None
