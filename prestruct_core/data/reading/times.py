"""Dates and times of day, as people write them."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_CLOCK = (
    r"(?P<hour>\d{1,2})[:.](?P<minute>[0-5]\d)(?:[:.](?P<second>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<half>(?:[AaPp][Mm])?)"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_ISO = r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|[-+]\d\d:?\d\d)?)?)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
    rf"|\d\d?\.?[- ]?{_MONTH}[- ,]*(?:\d{{4}}|\d\d)|{_MONTH}[- ](?:\d\d?,? )?\d{{4}}"
)
TIME = re.compile(rf"{_ISO}|(?:{_DAY})(?:,?[T ]\d.*)?|\d\d?(?::\d\d|\.\d\d\.\d\d).*")
_PLAIN_ORDERS = ("%Y %m %d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %Y")


def exact_dates(texts: pa.ChunkedArray) -> np.ndarray | None:
    """The quick way for a column that holds ISO dates without a zone, and nothing else."""
    if not re.fullmatch(_ISO, texts[0].as_py() or ""):
        return None
    try:
        return np.array(pc.if_else(pc.equal(texts, ""), None, texts).cast(pa.timestamp("us")))
    except pa.ArrowInvalid:
        return None


def numbered_dates(values: np.ndarray) -> np.ndarray | None:
    """Dates, if all the numbers are a spreadsheet's, such as 45322, or all are written like 20240131."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if low > 20_000 and high < 70_000:
        return np.datetime64("1899-12-30", "us") + np.round(values * 86_400).astype("m8[s]")
    if low > 1900_00_00 and high < 2100_00_00:
        texts = pa.array(values, from_pandas=True).cast(pa.string()).to_pandas()
        dates = pd.to_datetime(texts, format="%Y%m%d", errors="coerce").to_numpy("M8[us]")
        return dates if (np.isnat(dates) == np.isnan(values)).all() else None
    return None


def read_dates(texts: pa.Array, day_first: bool) -> np.ndarray:
    """Datetime64 values, with NaT where a text is no date. Times with a zone become UTC."""
    iso = pc.match_substring_regex(texts, f"^{_ISO}$").to_numpy(zero_copy_only=False)
    moments = np.full(len(texts), np.datetime64("NaT"), "M8[us]")
    exact = pd.to_datetime(texts.filter(iso).to_pandas(), format="ISO8601", utc=True, errors="coerce")
    moments[iso] = exact.dt.tz_localize(None).to_numpy("M8[us]")
    if iso.all():
        return moments
    parts = pc.extract_regex(texts.filter(~iso), rf"^(?P<day>{_DAY})(?:,?[T ](?P<clock>\d.*))?$")
    days = pc.struct_field(parts, "day").fill_null("").dictionary_encode()
    words = days.dictionary.to_pandas().str.replace(r"([A-Za-z]{3})[a-z]*", r" \1 ", regex=True)
    words = words.str.replace(r"[-/., ]+", " ", regex=True).str.strip()
    found = np.full(len(words), np.datetime64("NaT"), "M8[us]")
    order = "%d %m" if day_first else "%m %d"
    for pattern in (f"{order} %Y", f"{order} %y", *_PLAIN_ORDERS):
        left = np.isnat(found)
        found[left] = pd.to_datetime(words[left], format=pattern, errors="coerce").to_numpy("M8[us]")
    clocks = pc.struct_field(parts, "clock").fill_null("")
    hours = read_hours(pc.if_else(pc.equal(clocks, ""), "0:00", clocks))
    moments[~iso] = found[days.indices.to_numpy()] + np.round(hours * 3.6e9).astype("m8[us]")
    return moments


def read_hours(texts: pa.Array) -> np.ndarray:
    """Hours since midnight, with NaN where a text is no time of day.

    >>> read_hours(pa.array(["18:30", "12:15:00 AM", "noon"])).tolist()
    [18.5, 0.25, nan]
    """
    parts = pc.extract_regex(texts, f"^{_CLOCK}$")

    def number(name: str) -> np.ndarray:
        return (
            pc.utf8_lpad(pc.struct_field(parts, name), 1, "0")
            .cast(pa.float64())
            .to_numpy(zero_copy_only=False)
        )

    half = pc.utf8_lower(pc.struct_field(parts, "half").fill_null("")).to_numpy(zero_copy_only=False)
    hours = np.where(half == "", number("hour"), number("hour") % 12 + 12 * (half == "pm"))
    return hours + number("minute") / 60 + number("second") / 3600
