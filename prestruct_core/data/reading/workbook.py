"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from prestruct_core.data.limits import MAX_CELLS, MAX_WORKBOOK_BYTES, check_size
from prestruct_core.data.reading.assemble import assemble, file_decimal
from prestruct_core.data.reading.cells import Cells
from prestruct_core.data.reading.header import HEAD_LINES, find_header, marked
from prestruct_core.data.reading.result import Findings, Line, Reading, listed, quoted
from prestruct_core.data.values import label_text
from prestruct_core.errors import UserError
from prestruct_core.steps import Progress, Steps

BATCH_CELLS = 50_000
Merges = dict[int, dict[int, int]]  # for the row where cells start, and each one's column, its last row


def read_workbook(path: Path, found: Findings) -> Steps[Reading]:
    try:
        _check_unpacked(path)
        with path.open("rb") as file:  # by its content, whatever its name ends in
            book = CalamineWorkbook.from_filelike(file)
        sheet, sheets = yield from _choose_sheet(book, found)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(
            f"It is damaged, locked by a password or no workbook ({error}). Save it again as .xlsx or .csv."
        ) from error
    check_size(sheet.height, sheet.width)
    rows = _rows(sheet)
    top = list(
        islice(rows, min(HEAD_LINES, 20 + BATCH_CELLS // sheet.width) + (found.options.header_row or 0))
    )
    head = [Line(number, [_text(cell) for cell in cells]) for number, cells in top]
    header = find_header(head, found)
    typed = [Line(number, [cell for cell in cells if isinstance(cell, str)]) for number, cells in top]
    found.decimal = found.decimal or file_decimal(typed, header.data_from)
    merges = _merges(book, sheet, head, header.data_from)
    if merges:
        found.notes.append("A cell that is merged over several rows holds for each of them.")
    body = _unmerged((row for row in chain(top, rows) if row[0] >= header.data_from), merges)
    parts: list[list[Cells]] = [[] for _ in header.names]
    size = BATCH_CELLS // sheet.width + 20
    while batch := list(islice(body, size)):
        for column, cells in zip(parts, zip(*batch, strict=True), strict=True):
            column.append(_cells(cells))
        yield Progress("Reading rows", min(len(parts[0]) * size / sheet.height, 1))
    table = yield from assemble(header.names, [_joined(column) for column in parts], found)
    options = replace(found.options, sheet=sheet.name, header_row=header.line, encoding=None, separator=None)
    return Reading(table, options=options, head=marked(head, header), sheets=sheets)


def _check_unpacked(path: Path) -> None:
    """Calamine holds a sheet's whole rectangle in memory, so its size has to be known beforehand."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if (unpacked := sum(part.file_size for part in archive.infolist())) > MAX_WORKBOOK_BYTES:
            raise UserError(
                f"The workbook unpacks to {unpacked / 1e9:.1f} GB; "
                f"the limit is {MAX_WORKBOOK_BYTES / 1e9:g} GB. Save the sheet as CSV."
            )
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as part:
                    stated = _extent(re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(2_000)))
                if stated[0] * stated[1] > MAX_CELLS:  # formatting alone can stretch what a sheet states
                    check_size(*_extent(re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', archive.read(name))))


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    letters = max((column for column, _ in cells), key=lambda column: (len(column), column), default=b"")
    columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
    return max((int(row) for _, row in cells), default=0), columns


def _choose_sheet(book: CalamineWorkbook, found: Findings) -> Steps[tuple[CalamineSheet, tuple[str, ...]]]:
    """The first visible sheet that holds numbers and is no mere cover; failing that, the largest."""
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names, wanted = tuple(sheet.name for sheet in worksheets), found.options.sheet
    if wanted is not None and wanted not in names:
        raise UserError(f"There is no sheet {quoted(wanted)}. The sheets are: {', '.join(names)}.")
    visible = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    filled = []
    for name in [wanted] if wanted else visible:
        yield Progress(f"Reading the sheet {name}")
        if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height:
            filled.append(sheet)
    if not filled:
        raise UserError(f"The sheet {quoted(wanted)} is empty." if wanted else "Every sheet is empty.")
    largest = max(filled, key=lambda sheet: sheet.height * sheet.width)
    sizeable = (
        sheet for sheet in filled if 10 * sheet.height * sheet.width >= largest.height * largest.width
    )
    chosen = next((sheet for sheet in sizeable if sheet is largest or _holds_numbers(sheet)), largest)
    if others := [quoted(sheet.name) for sheet in filled if sheet is not chosen]:
        found.notes.append(f"Read the sheet {quoted(chosen.name)}, and not {listed(others)}.")
    return chosen, names


def _holds_numbers(sheet: CalamineSheet) -> bool:
    cells = [cell for _, row in islice(_rows(sheet), 50) for cell in row[:100] if cell != ""]
    return 3 * sum(isinstance(cell, int | float) for cell in cells) > len(cells)


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    """Each row with the number that the spreadsheet shows for it."""
    return islice(enumerate(sheet.iter_rows(), 1), (sheet.start or (0, 0))[0], None)


def _merges(book: CalamineWorkbook, sheet: CalamineSheet, head: list[Line], data_from: int) -> Merges:
    """Finding them reads the sheet again, so only if its first rows have an empty cell under a filled one."""
    rows = [line.cells for line in head if line.number >= data_from and any(line.cells)]
    if not any(a and not b for above, below in pairwise(rows) for a, b in zip(above, below, strict=True)):
        return {}
    merges: Merges = {}
    with suppress(MergedCellsNotSupported):
        ranges = book.get_sheet_by_name(sheet.name, load_merged_cells=True).merged_cell_ranges
        for (top, left), (bottom, _) in ranges:
            column = left - (sheet.start or (0, 0))[1]
            if data_from <= top + 1 <= bottom and 0 <= column < sheet.width:
                merges.setdefault(top + 1, {})[column] = bottom + 1
    return merges


def _unmerged(rows: Iterable[tuple[int, list[Any]]], merges: Merges) -> Iterator[list[Any]]:
    ends: dict[int, int] = {}
    above: list[Any] = []
    for number, cells in rows:
        for column, end in ends.items():
            if number <= end:
                cells[column] = above[column]
        ends |= merges.get(number, {})
        above = cells
        yield cells


def _text(cell: object) -> str:
    return label_text(cell / timedelta(hours=1) if isinstance(cell, timedelta) else cell)


def _cells(cells: Sequence[Any]) -> Cells:
    if set(map(type, cells)) <= {int, float}:
        return Cells(np.array(cells, np.float64))
    numbers = np.array([cell if type(cell) in (int, float) else np.nan for cell in cells], np.float64)
    texts = pa.array([None if type(cell) in (int, float) else _text(cell) for cell in cells], pa.string())
    return Cells(numbers, pa.chunked_array([texts]))


def _joined(parts: list[Cells]) -> Cells:
    numbers = [part.numbers for part in parts if part.numbers is not None]
    texts = [
        pa.nulls(len(values), pa.string()) if part.texts is None else part.texts.chunk(0)
        for part, values in zip(parts, numbers, strict=True)
    ]
    written = any(part.texts is not None for part in parts)
    return Cells(np.concatenate([np.zeros(0), *numbers]), pa.chunked_array(texts) if written else None)
