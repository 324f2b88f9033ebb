"""A sweep's dataset as a NetCDF or CSV file."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mpmath
import numpy as np

from gamenoise.errors import InputError, require_known
from gamenoise.outputs import Location, as_path, writing

if TYPE_CHECKING:
    import xarray

SUFFIXES = (".nc", ".csv")
# A spreadsheet takes text that starts with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def write_sweep(dataset: "xarray.Dataset", path: Location) -> Path:
    """Write the result of `sweep` to a .nc or .csv file, which has one row for each point.

    A complex variable x becomes x_real and x_imag. CSV holds numbers of any size. In NetCDF those
    beyond the range of a float are NaN in x, and x_log10 and x_sign hold every value of x.
    """
    suffix = as_path(path).suffix.lower()
    require_known("format for a sweep", [suffix], SUFFIXES)
    for name, variable in dataset.data_vars.items():
        if variable.dtype.kind == "c":
            parts = {f"{name}_real": variable.real, f"{name}_imag": variable.imag}
            dataset = _with(dataset.drop_vars([name]), parts)
    with writing(path) as draft:
        (_write_csv if suffix == ".csv" else _write_netcdf)(dataset, draft)
    return Path(path)


def _write_netcdf(dataset: "xarray.Dataset", path: Path) -> None:
    for name, variable in dataset.data_vars.items():
        if variable.dtype == object and not isinstance(variable.values.flat[0], str):
            triples = list(map(_float_log_and_sign, variable.values.flat))
            parts = np.transpose(triples).reshape(3, *variable.shape)
            named = zip(("", "_log10", "_sign"), parts, strict=True)
            floats = {f"{name}{end}": variable.copy(data=part) for end, part in named}
            dataset = _with(dataset.drop_vars([name]), floats)
    try:
        dataset.to_netcdf(path, engine="netcdf4")
    except (ValueError, RuntimeError) as error:
        raise InputError(f"NetCDF cannot hold this ({error}). Rename it, or write .csv.") from None


def _float_log_and_sign(number: Any) -> tuple[float, float, float]:
    plain = np.nan if isinstance(number, mpmath.mpf) else number
    return plain, float(mpmath.log10(abs(number))), float(mpmath.sign(number))


def _with(dataset: "xarray.Dataset", new: dict[str, "xarray.DataArray"]) -> "xarray.Dataset":
    if taken := [name for name in new if name in dataset.variables]:
        raise InputError(
            f"The file needs the name {taken[0]} for a part of another result. Rename it."
        )
    return dataset.assign(new)


def _write_csv(dataset: "xarray.Dataset", path: Path) -> None:
    axes = [name for name in dataset.sizes if name in dataset.coords]
    sizes = {name: dataset.sizes[name] for name in axes}
    columns = {}
    for name in (*dataset.coords, *dataset.data_vars):
        variable = dataset[name].variable
        inner = {axis: size for axis, size in variable.sizes.items() if axis not in axes}
        values = variable.set_dims(sizes | inner).values.reshape(-1, *inner.values())
        for index in np.ndindex(values.shape[1:]):
            columns[f"{name}{list(index) or ''}"] = values[(slice(None), *index)].tolist()
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, columns))
        writer.writerows(map(_cell, row) for row in zip(*columns.values(), strict=True))


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip(" ").startswith(_FORMULA_STARTS) else value
    return mpmath.nstr(value, 17) if isinstance(value, mpmath.mpf) else value
