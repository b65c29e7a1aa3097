"""From a file's cells to its table: rows that are no data are dropped, and each column gets its type."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prestruct_core.data.reading.cells import LABEL_GAPS, NUMBER_GAPS, Cells, tidy
from prestruct_core.data.reading.header import SEEN_COLUMNS, is_value, unique_names
from prestruct_core.data.reading.interpret import interpret
from prestruct_core.data.reading.numbers import read_numbers
from prestruct_core.data.reading.result import Findings, Line, counted, listed, quoted
from prestruct_core.data.values import is_counter, label_text
from prestruct_core.errors import UserError
from prestruct_core.steps import Progress, Steps

FOOTER_ROWS = 12
_NOTHING = pa.array([None, *(gap for gap in LABEL_GAPS if gap != "-")])  # "-" may be a factor's low level
_SUMMARY = re.compile(
    r"(?i)((grand |sub-?)?totals?|sum(me)?|gesamt|totaal|totale|somme|итого|合计|合計|mean|average|avg|median"
    r"|mittelwert|moyenne|min(imum)?|max(imum)?|std\.?( ?dev)?|stdev|standard deviation|count)\s*:?"
)


def file_decimal(head: Sequence[Line], data_from: int) -> str | None:
    """The decimal mark that the first rows' unambiguous numbers use, if any."""
    rows = [line.cells[:SEEN_COLUMNS] for line in head if line.number >= data_from]
    marked = [cell for cells in rows[:50] for cell in cells if "," in cell or "." in cell]
    return read_numbers(tidy(pa.array(marked, pa.string()))).decimal


def assemble(
    written: Sequence[str], columns: list[Cells], found: Findings, nominal: Collection[str] = ()
) -> Steps[pd.DataFrame]:
    """Empties `columns` as it goes, so that a large table is not held twice."""
    names = list(written)
    unused = [i for i, name in enumerate(names) if not name.strip() and _blank(columns[i]).all()]
    for i in reversed(unused):
        del names[i], columns[i]
    if unused:
        found.notes.append(f"Skipped {counted(len(unused), 'empty column')}.")
    keep = (yield from _data_rows(names, columns, found)) if columns else np.zeros(0, bool)
    if not keep.any():
        raise UserError(
            "There are names but no rows of data." if any(names) else "There are no rows of data."
        )
    row_numbers = not names[0] and any(names)
    names, values, whole = unique_names(names, found), {}, keep.all()
    suspects: dict[str, list[str]] = {}
    columns.reverse()
    for i, name in enumerate(names):
        yield Progress("Finding what each column holds", i / len(names))
        cells = columns.pop() if whole else columns.pop().take(keep)
        values[name] = interpret(name, cells, found, nominal=name in nominal or name in found.options.labels)
        if name in nominal:
            values[name] = values[name].astype("category")
        elif isinstance(values[name], np.ndarray) and (code := _likely_gap_code(values[name])):
            suspects.setdefault(code, []).append(quoted(name))
    table = pd.DataFrame(values, copy=False)
    first = table.iloc[:, 0]
    if row_numbers and "row" not in names and first.dtype.kind == "i" and is_counter(np.sort(first)):
        table.columns = ["row", *names[1:]]
    _note_gap_codes(suspects, found)
    return table


def _blank(cells: Cells) -> np.ndarray:
    blank = True if cells.numbers is None else np.isnan(cells.numbers)
    if cells.texts is not None:
        blank &= pc.is_in(pc.utf8_trim_whitespace(cells.texts), _NOTHING).to_numpy()
    return np.asarray(blank)


def _data_rows(names: list[str], columns: list[Cells], found: Findings) -> Steps[np.ndarray]:
    """False for empty rows, repeats of the header, subtotals, and totals and notes below the table."""
    empty = _blank(columns[0])
    for cells in columns[1:]:
        if empty.any():
            yield Progress("Looking for empty rows")
            empty &= _blank(cells)
    if empty.any():
        found.notes.append(f"Skipped {counted(int(empty.sum()), 'empty row')}.")
    keep = ~empty
    named = [
        (name, cells.texts) for name, cells in zip(names, columns, strict=True) if name and not is_value(name)
    ]
    if len(named) > 1 and all(texts is not None for _, texts in named):
        again = keep.copy()
        for name, texts in named:
            if again.any():
                again &= pc.equal(pc.utf8_trim_whitespace(texts), name).fill_null(False).to_numpy()
        if again.any():
            found.notes.append(f"Skipped {counted(int(again.sum()), 'row')} repeating the names.")
            keep &= ~again
    if columns[0].texts is not None:
        subtotal = (
            pc.match_substring_regex(columns[0].texts, r"(?i)^\s*sub-?total\b").fill_null(False).to_numpy()
        )
        if subtotal.any():
            found.notes.append(f"Skipped {counted(int(subtotal.sum()), 'row')} of subtotals.")
            keep &= ~subtotal
    rows = np.flatnonzero(keep)
    for last in range(len(rows) - 1, max(len(rows) - 1 - FOOTER_ROWS, 0), -1):
        footer = _footer(columns[:SEEN_COLUMNS], int(rows[last]), rows[:last])
        if not footer:
            break
        found.notes.append(f"Skipped a row below the table: {footer}.")
        keep[rows[last]] = False
    return keep


def _footer(columns: list[Cells], row: int, above: np.ndarray) -> str:
    """What a last row is, if it is no row of data."""
    filled = [(cells, text) for cells in columns if (text := cells.text_at(row))]
    if not filled:
        return ""
    cells, text = filled[0]
    if cells.texts is not None and not is_value(text) and text.lower() not in NUMBER_GAPS:
        once = text == "```" or pc.sum(pc.equal(pc.utf8_trim_whitespace(cells.texts), text)).as_py() == 1
        among_values = is_value(cells.text_at(int(above[0])))
        remark = (
            len(filled) == 1 and len(columns) > 1 and (among_values or not re.fullmatch(r"[\w.-]+", text))
        )
        level = text.lower() in ("min", "max", "average", "count") and len(above) < 10  # as in low, mid, max
        if once and (remark or (_SUMMARY.fullmatch(text) and not level)):
            return quoted(text)
    amounts = [
        cells.numbers for cells, _ in filled if cells.numbers is not None and abs(cells.numbers[row]) > 0
    ]
    # One column can add up by chance (1, 2, 3), so it takes two sums, or one and a cell left empty.
    if len(above) > 4 and len(amounts) >= (1 if len(filled) < len(columns) else 2):
        sums = (np.nansum(numbers[above]) for numbers in amounts)
        if all(np.isclose(total, n[row], 1e-6, 0) for total, n in zip(sums, amounts, strict=True)):
            several = all(np.count_nonzero(np.nan_to_num(numbers[above])) > 4 for numbers in amounts)
            return "the sums of the rows above" if several else ""
    return ""


def _likely_gap_code(values: np.ndarray) -> str:
    """A repeated value, such as -999, that lies far below all others."""
    if values.dtype.kind not in "if" or not ((low := np.fmin.reduce(values)) <= -99 and low % 1 == 0):
        return ""
    return label_text(low) if np.count_nonzero(values < low / 2) == (values == low).sum() > 1 else ""


def _note_gap_codes(suspects: dict[str, list[str]], found: Findings) -> None:
    for code, names in suspects.items():
        if len(names) > 1 or set(code) == {"-", "9"}:
            found.likely_gap_codes.append(code)
            found.notes.insert(
                0,
                f"If {code} means “missing”, give it as a gap code: "
                f"it lies far below all other values of {listed(names)}.",
            )
