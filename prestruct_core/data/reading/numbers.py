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
    ".": r"^(?:\d+\.?\d*|\.\d+|[1-9]\d{0,2}(?:(?:[,' ]\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d*)?)$",
    ",": r"^(?:\d+|\d*,\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+(?:,\d+)?)$",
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
    texts = pc.replace_substring(pc.replace_substring_regex(texts, "[−–]", "-"), "’", "'")
    parts = pc.extract_regex(texts, _WRITTEN)
    part = {field.name: pc.struct_field(parts, field.name).fill_null("") for field in parts.type}

    def has(name: str, mark: str) -> np.ndarray:
        return pc.equal(part[name], mark).to_numpy(zero_copy_only=False)

    bracket = has("open", "(") | has("inner", "(")
    negative = bracket | has("sign", "-") | has("inner", "-") | has("minus", "-")
    sign = np.where(bracket != has("close", ")"), np.nan, np.where(negative, -1.0, 1.0))
    readings = []
    for mark, grammar in _GRAMMARS.items():
        digits = pc.if_else(pc.match_substring_regex(part["digits"], grammar), part["digits"], None)
        for thousands in {".", ",", "'", " "} - {mark}:
            digits = pc.replace_substring(digits, thousands, "")
        plain = pc.binary_join_element_wise(pc.replace_substring(digits, ",", "."), part["exponent"], "")
        readings.append(sign * plain.cast(pa.float64()).to_numpy(zero_copy_only=False))
    return Written(readings[0], readings[1], pc.binary_join_element_wise(part["currency"], part["unit"], ""))
