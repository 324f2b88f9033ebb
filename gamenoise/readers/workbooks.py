"""The cells of an .xlsx workbook."""

import io
import re
import zipfile

from python_calamine import CalamineWorkbook, SheetTypeEnum

from gamenoise.errors import GameNoiseError, InputError, LimitError, abridged, unknown_name
from gamenoise.readers.cells import is_numeric
from gamenoise.readers.sheets import Sheet

MAX_UNPACKED_BYTES = 200_000_000
MAX_CELLS = 4_000_000

# Programs that write formulas without calculating them store nothing, or 0, as the result.
_UNCALCULATED = re.compile(rb'<c r="(\w+)"[^>]*><f[^>]*>[^<]*</f>(?:<v>0?</v>|<v ?/>)?</c>')


def load(content: bytes, name: str | None) -> Sheet:
    """The sheet of that name, or else the only one that looks like a table."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _require_size(archive)
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            titles = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            if name is not None and name not in titles:
                raise unknown_name("sheet", name, titles)
            sheets = {title: _sheet(book, title) for title in ([name] if name else titles)}
            if not sheets:
                return Sheet([])
            chosen = _only_table(sheets)
            _require_calculated(archive, titles.index(chosen) + 1)
    except GameNoiseError:
        raise
    except Exception as error:  # a damaged archive can fail in any layer of zip and XML
        raise InputError(
            f"This is not a readable .xlsx workbook ({error}). Save it again as .xlsx or .csv."
        ) from None
    return sheets[chosen]


def _only_table(sheets: dict[str, Sheet]) -> str:
    tables = [n for n, sheet in sheets.items() if sum(row.width > 1 for row in sheet.rows) > 1]
    numeric = [n for n in tables if any(is_numeric(row.last) for row in sheets[n].rows)]
    # Sheets of notes have no numbers, but neither has a table of symbols.
    candidates = numeric if numeric == tables[:1] else tables
    if len(candidates) > 1:
        raise InputError(
            f"Several sheets hold a table: {abridged(candidates)}. "
            f"Choose one with the option sheet={candidates[0]!r}."
        )
    return next(iter(candidates or sheets))


def _sheet(book: CalamineWorkbook, title: str) -> Sheet:
    page = book.get_sheet_by_name(title, load_merged_cells=False)
    last_row, last_column = page.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MAX_CELLS:
        raise LimitError(f"A sheet may span {MAX_CELLS:,} cells. Save the table as .csv.")
    return Sheet.of(page.to_python(skip_empty_area=False, preserve_errors=True))


def _require_size(archive: zipfile.ZipFile) -> None:
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"A workbook may unpack to {MAX_UNPACKED_BYTES // 10**6} MB, not {size // 10**6}. "
            "Save the table alone, as .csv."
        )


def _require_calculated(archive: zipfile.ZipFile, sheet_number: int) -> None:
    """Such programs ask for a calculation on loading, and number the sheets in order."""
    index, page = "xl/workbook.xml", f"xl/worksheets/sheet{sheet_number}.xml"
    if {index, page} <= set(archive.namelist()) and b'fullCalcOnLoad="1"' in archive.read(index):
        cells = archive.read(page)
        if b"</f>" in cells and (formula := _UNCALCULATED.search(cells)):
            raise InputError(
                f"The formula in cell {formula[1].decode()} has not been calculated. Open the "
                "workbook in a spreadsheet program, recalculate it and save it."
            )
