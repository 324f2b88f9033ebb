"""The cells of an .xlsx workbook."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from gamenoise.errors import GameNoiseError, InputError, LimitError, abridged, unknown_name
from gamenoise.readers.cells import is_numeric
from gamenoise.readers.sheets import Sheet

MAX_UNPACKED_BYTES = 200_000_000
MAX_CELLS = 4_000_000


def load(content: bytes, name: str | None) -> Sheet:
    """The sheet of that name, or else the only one that looks like a table."""
    try:
        sheets = _sheets(content, name)
    except GameNoiseError:
        raise
    except Exception as error:  # a damaged archive can fail in any layer of zip, XML and openpyxl
        raise InputError(
            f"This is not a readable .xlsx workbook ({error}). Save it again as .xlsx or .csv."
        ) from None
    tables = [n for n, sheet in sheets.items() if sum(len(r.cells) > 1 for r in sheet.rows) > 1]
    numeric = [n for n in tables if any(is_numeric(row.cells[-1]) for row in sheets[n].rows)]
    # Sheets of notes have no numbers, but neither has a table of symbols.
    candidates = numeric if numeric == tables[:1] else tables
    if len(candidates) > 1:
        raise InputError(
            f"Several sheets hold a table: {abridged(candidates)}. "
            f"Choose one with the option sheet={candidates[0]!r}."
        )
    return sheets[candidates[0]] if candidates else next(iter(sheets.values()), Sheet([]))


def _sheets(content: bytes, name: str | None) -> dict[str, Sheet]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"A workbook may unpack to {MAX_UNPACKED_BYTES // 10**6} MB, not {size // 10**6}. "
            "Save the table alone, as .csv."
        )
    with warnings.catch_warnings(action="ignore"):  # about styles, which play no part here
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        pages = {page.title: page for page in book.worksheets}
        if name is not None and name not in pages:
            raise unknown_name("sheet", name, pages)
        return {title: Sheet.of(_rows(pages[title])) for title in ([name] if name else pages)}


def _rows(page: Any) -> Iterator[list[str]]:
    page.reset_dimensions()  # some programs declare a wrong size, which would cut the table short
    cells = 0
    for row in page.iter_rows(values_only=True):
        cells += len(row) + 1
        if cells > MAX_CELLS:
            raise LimitError(f"A sheet may span {MAX_CELLS:,} cells. Save the table as .csv.")
        yield ["" if value is None else str(value) for value in row]
