"""What a column is: numbers, times or labels."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prestruct_core.data.pooling import FEW_LABELS, RARE_ROWS
from prestruct_core.data.reading.cells import Cells, Distinct
from prestruct_core.data.reading.labels import read_labels, respelled
from prestruct_core.data.reading.numbers import Written, is_ascii, read_numbers
from prestruct_core.data.reading.result import Findings, quoted
from prestruct_core.data.reading.times import TIME, exact_dates, numbered_dates, read_dates, read_hours

STRAY_SHARE = 0.05
_NUMBER_START = re.compile(r"\W*([A-Z]{1,2}\$|USD|EUR|GBP|CHF|JPY)?\W*\d")
_DATE_NAME = re.compile(r"(?i)^(date|datum)[ _]|(\b|_)(date|datum)$")


def interpret(name: str, cells: Cells, found: Findings, *, nominal: bool = False) -> np.ndarray | pd.Series:
    """The column's values. A few cells that do not fit the rest become gaps, with a note."""
    if cells.texts is None and not nominal:
        assert cells.numbers is not None
        return _finished(name, cells.numbers, found)
    plain = cells.numbers is None and not nominal and not found.options.gap_codes
    if plain and (dates := exact_dates(cells.texts)) is not None:
        return dates
    column = Distinct.of(cells, found)
    if not nominal:
        for reader in (_as_times, _as_numbers):
            if (values := reader(name, column, found)) is not None:
                return values
    return read_labels(column if nominal else respelled(name, column, found), found)


def without_gap_codes(values: np.ndarray, found: Findings) -> np.ndarray:
    if not found.options.gap_codes:
        return values
    codes = read_numbers(pa.array(found.options.gap_codes)).values(found.decimal or ".")
    return np.where(np.isin(values, codes), np.nan, values)


def _as_times(name: str, column: Distinct, found: Findings) -> np.ndarray | None:
    glance = column.glance
    if 2 * sum(bool(TIME.fullmatch(text)) for text in glance) < max(len(glance), 1):
        return None
    needed = (column.counts.sum() + column.given_numbers) * 0.75
    by_day, by_month = (read_dates(column.texts, day_first) for day_first in (True, False))
    with_day, with_month = (column.counts[~np.isnat(dates)].sum() for dates in (by_day, by_month))
    hours = read_hours(column.texts)
    if (with_hours := column.counts[~np.isnan(hours)].sum()) > max(
        with_day, with_month
    ) and with_hours >= needed:
        column.note_strays(name, np.isnan(hours), "time", found)
        found.notes.append(f"{quoted(name)}: times of day are read as hours, so 18:30 is 18.5.")
        return np.append(hours, np.nan)[column.codes]
    if max(with_day, with_month) < needed:
        return None
    day_first = found.options.day_first
    differ = (by_day < by_month) | (by_day > by_month)
    if day_first is None and with_day != with_month:
        day_first = found.day_first = bool(with_day > with_month)
    elif day_first is None and differ.any():
        dotted = (
            "." in column.texts[int(differ.argmax())].as_py()[:3]
        )  # nobody puts the month first with dots
        day_first = dotted or found.day_first
        if day_first is None:
            message = f"In {quoted(name)}, {column.example(differ)} could start with the day or the month."
            found.doubt("day_first", message)
    dates = by_month if day_first is False else by_day
    dates[column.counts == 0] = np.datetime64("NaT")
    column.note_strays(name, np.isnat(dates), "date", found)
    return np.append(dates, np.datetime64("NaT"))[column.codes]


def _as_numbers(name: str, column: Distinct, found: Findings) -> np.ndarray | None:
    given, counts, glance = column.given_numbers, column.counts, column.glance
    if not given and 10 * sum(bool(_NUMBER_START.match(text)) for text in glance) < len(glance):
        return None
    if (
        not given and not glance
    ):  # gaps alone, or words such as "None" and "Unknown" that are labels after all
        return None if read_labels(column, found).notna().any() else column.numbers
    if sum(bool(re.fullmatch(r"\d{16,}", text)) for text in glance) > len(glance) / 2 > given:
        return None  # account numbers and the like, whose last digits a float would lose
    texts = column.texts
    if not is_ascii(texts):
        texts = pa.array(texts.to_pandas().str.normalize("NFKC"), pa.string())  # full-width digits
    written = read_numbers(texts)
    unit, valid = _common_unit(written, counts, given)
    strays = ~valid & (counts > 0)
    values = np.append(np.where(valid, written.values("."), np.nan), np.nan)[column.codes]
    if strays.any() and not _are_strays(column, strays, np.where(np.isnan(values), column.numbers, values)):
        return None
    values = np.append(
        np.where(valid, written.values(_decimal(name, column, written, found)), np.nan), np.nan
    )
    column.note_strays(name, strays, f"number in {unit}" if unit else "number", found)
    if unit:
        found.notes.append(f"{quoted(name)}: the numbers are read without their {quoted(unit)}.")
    return _finished(name, np.where(np.isnan(column.numbers), values[column.codes], column.numbers), found)


def _common_unit(written: Written, counts: np.ndarray, bare: int) -> tuple[str, np.ndarray]:
    """The unit that most cells carry, and which texts are numbers in that unit or in none."""
    valid = written.valid & (counts > 0)
    units = written.units.dictionary_encode()
    names, codes = units.dictionary.to_pylist(), units.indices.to_numpy()
    cells = {
        unit: count for unit, count in zip(names, np.bincount(codes, counts * valid), strict=True) if unit
    }
    unit = max(cells, key=cells.__getitem__, default="")
    # "5more" and "3rd" end in letters too, so letters are a unit only where nearly every cell has them.
    if unit and cells[unit] < (0.8 * (counts.sum() + bare) if unit.isalpha() else 1):
        unit = ""
    return unit, valid & np.array([name in ("", unit) for name in names], bool)[codes]


def _are_strays(column: Distinct, strays: np.ndarray, values: np.ndarray) -> bool:
    """Whether the texts are slips in a column of numbers, and not labels such as 2, 3, 4, 5more."""
    values = values[~np.isnan(values)]
    count, different = column.counts[strays].sum(), len(pd.unique(values))
    if count >= len(values):
        return False
    if different > FEW_LABELS or (np.floor(values) < values).any() or 2 * different > len(values) > 2 * count:
        return True
    levels = column.texts.filter(strays & (column.counts >= RARE_ROWS))
    if pc.any(pc.match_substring_regex(levels, r"\d")).as_py():
        return False
    return count <= max(STRAY_SHARE * len(values), min(3, len(values) / 4))


def _decimal(name: str, column: Distinct, written: Written, found: Findings) -> str:
    decimal = found.options.decimal or written.decimal or found.decimal
    if decimal is None and (open_texts := written.ambiguous & (column.counts > 0)).any():
        comma = "," in column.texts[int(open_texts.argmax())].as_py()
        if found.separator == ";" or (comma and found.separator != ","):
            found.doubt(
                "decimal",
                f"In {quoted(name)}, the mark in {column.example(open_texts)} could set off decimals or "
                "thousands. Choose the decimal mark.",
            )
        elif comma:
            found.notes.append(
                f"{quoted(name)}: commas set off thousands, as in {column.example(open_texts)}."
            )
    found.decimal = found.decimal or decimal
    return decimal or "."


def _finished(name: str, values: np.ndarray, found: Findings) -> np.ndarray:
    values = without_gap_codes(values, found)
    if np.isinf(values).any():
        found.notes.append(f"{quoted(name)}: infinite values are read as missing.")
        values = np.where(np.isinf(values), np.nan, values)
    if _DATE_NAME.search(name) and (dates := numbered_dates(values)) is not None:
        found.notes.append(f"{quoted(name)}: the numbers are read as dates.")
        return dates
    whole = all(
        (np.floor(part) == part).all() and np.abs(part).max() < 2**53 for part in (values[:50], values)
    )
    return values.astype(np.int64) if whole else values
