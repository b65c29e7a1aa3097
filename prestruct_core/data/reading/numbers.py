"""Numbers as people write them: 1.234,5 and (12) and $7 and 3 kg."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY)"
_UNIT = (
    r"(?:(?:[%$A-Za-z]|[^ -~])(?:[%A-Za-z/^.23]|[^ -~]){0,9})"  # the class of all letters is slow to compile
)
_WRITTEN = (
    rf"^(?P<open>\(?)(?P<sign>[-+]?) ?(?P<currency>{_CURRENCY}?) ?(?P<inner>[-(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.])?)(?P<exponent>(?:[eE][-+]?\d+)?)(?P<minus>-?)"
    rf" ?(?P<unit>{_UNIT}?)(?P<close>\)?)$"
)
_GRAMMARS = {
    ".": r"\d+\.?\d*|\.\d+|[1-9]\d{0,2}(?:(?:[,' ]\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d*)?",
    ",": r"\d+|\d*,\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+(?:,\d+)?",
}


@dataclass(frozen=True, eq=False)
class Written:
    """Texts read with each decimal mark; NaN where a text is no number with that mark."""

    with_point: np.ndarray
    with_comma: np.ndarray
    units: pa.Array

    @property
    def valid(self) -> np.ndarray:
        return ~(np.isnan(self.with_point) & np.isnan(self.with_comma))

    @property
    def ambiguous(self) -> np.ndarray:
        """True for the likes of 1,234."""
        return (self.with_point < self.with_comma) | (self.with_point > self.with_comma)

    @property
    def decimal(self) -> str | None:
        """The mark that more of the unambiguous texts use, if any."""
        lead = np.isnan(self.with_comma).sum() - np.isnan(self.with_point).sum()
        return None if lead == 0 else "." if lead > 0 else ","

    def values(self, decimal: str) -> np.ndarray:
        first, second = (self.with_point, self.with_comma)[:: 1 if decimal == "." else -1]
        return np.where(np.isnan(first), second, first)


def read_numbers(texts: pa.Array) -> Written:
    if not is_ascii(texts):
        texts = pc.replace_substring(pc.replace_substring_regex(texts, "[−–]", "-"), "’", "'")
    # Taking a text apart costs ten times as much as matching it, and most have only a sign and digits.
    bare = pc.match_substring_regex(texts, r"^-?[\d.,]*\d$").fill_null(False)
    dressed = pc.invert(bare)
    parts = pc.extract_regex(texts.filter(dressed), _WRITTEN)
    part = {field.name: pc.struct_field(parts, field.name).fill_null("") for field in parts.type}

    def has(name: str, mark: str) -> np.ndarray:
        return pc.equal(part[name], mark).to_numpy(zero_copy_only=False)

    bracket = has("open", "(") | has("inner", "(")
    negative = bracket | has("sign", "-") | has("inner", "-") | has("minus", "-")
    sign = np.where(pc.starts_with(texts, "-").fill_null(False), -1.0, 1.0)
    sign[np.asarray(dressed)] = np.where(bracket != has("close", ")"), np.nan, np.where(negative, -1, 1))
    written = pc.binary_join_element_wise(part["digits"], part["exponent"], "")
    written = pc.replace_with_mask(pc.ascii_ltrim(texts, "-"), dressed, written)
    with_point, with_comma = (sign * _unsigned(written, mark) for mark in ".,")
    units = pc.binary_join_element_wise(part["currency"], part["unit"], "")
    return Written(with_point, with_comma, pc.replace_with_mask(pa.repeat("", len(texts)), dressed, units))


def is_ascii(texts: pa.Array) -> bool:
    return pc.all(pc.string_is_ascii(texts), min_count=0).as_py()


def _unsigned(texts: pa.Array, decimal: str) -> np.ndarray:
    valid = pc.match_substring_regex(texts, rf"^(?:{_GRAMMARS[decimal]})(?:[eE][-+]?\d+)?$").fill_null(False)
    digits = texts.filter(valid)
    letters = bytes(digits.buffers()[2] or b"")
    for thousands in {".", ",", "'", " "} - {decimal}:
        if thousands.encode() in letters:
            digits = pc.replace_substring(digits, thousands, "")
    if decimal == ",":
        digits = pc.replace_substring(digits, ",", ".")
    values = np.full(len(texts), np.nan)
    values[np.asarray(valid)] = digits.cast(pa.float64())
    return values
