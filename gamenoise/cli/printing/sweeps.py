"""The first results of a sweep as a table."""

from itertools import islice, product
from typing import TYPE_CHECKING, Any

from gamenoise.errors import abridged
from gamenoise.symbolic.typesetting.writer import Writer

if TYPE_CHECKING:
    import xarray

_MOST_ROWS, _MOST_ENTRIES = 30, 6


def describe_sweep(out: Writer, dataset: "xarray.Dataset") -> None:
    axes = dataset["error"].dims
    names = [name for name in dataset.data_vars if name != "error"]
    places = islice(product(*map(range, dataset["error"].shape)), _MOST_ROWS)
    points = (dataset.isel(dict(zip(axes, place, strict=True))) for place in places)
    out.table(
        list(map(str, (*axes, *names))),
        ([_cell(point[name].values) for name in (*axes, *names)] for point in points),
    )
    out.note_cut(_MOST_ROWS, dataset["error"].size, "points")
    if dataset.attrs["failed"]:
        first = next(filter(None, dataset["error"].values.flat))
        out.say(f"{dataset.attrs['failed']:,} of the points failed, the first with {first}")


def _cell(values: Any) -> str:
    shown = [
        f"{x:.5g}" if isinstance(x, float | complex) else str(x)
        for x in values.flat[: _MOST_ENTRIES + 1].tolist()
    ]
    return abridged(shown, _MOST_ENTRIES) if any(shown) else ""
