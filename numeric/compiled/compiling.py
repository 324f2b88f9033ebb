"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counts, which cost more than a step.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_ENTRY_OPTIONS: dict[str, Any] = _OPTIONS | {"nogil": True, "no_cfunc_wrapper": True}


def inlined(function: Function) -> Function:
    """A part of a kernel that is copied into its callers."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def spliced(function: Function) -> Function:
    """`inlined`, for a short function that calls long ones.

    It is copied before it is compiled, which spares LLVM a pass over all that it calls.
    """
    return cast(Function, numba.njit(function, inline="always", **_OPTIONS))


def kernel(function: Function, variant: str = "") -> Function:
    """An entry point that releases the GIL and is cached on disk, under its name and `variant`.

    It may be made of this folder and of the subpackage of `numeric` that it is in.
    """
    subpackage = function.__module__.removeprefix("gamenoise.numeric.").partition(".")[0]
    folders = subpackage, _HERE.name
    sources = [_SOURCES_AT_IMPORT.get(folder, b"") for folder in folders]
    # Numba watches only the file of the entry point, so the name stands for all the others.
    digest = hashlib.sha256(b"".join(sources)).hexdigest()[:12]
    function.__qualname__ = f"{function.__name__}_{variant}_{digest}"
    dispatcher: Any = numba.njit(function, **_ENTRY_OPTIONS)
    # After an edit or an upgrade, this process may hold some old modules and some new ones.
    if sources == [_source(_HERE.parent / folder) for folder in folders]:
        with suppress(RuntimeError):  # neither the install nor the user's cache folder is writable
            dispatcher.enable_caching()
    return cast(Function, dispatcher)


def _source(folder: Path) -> bytes:
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))


_HERE = Path(__file__).parent
_SOURCES_AT_IMPORT = {folder.name: _source(folder) for folder in _HERE.parent.iterdir()}
