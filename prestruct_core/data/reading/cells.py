"""A column's cells as its file gave them, and the spellings of a gap."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prestruct_core.data.reading.result import Findings, counted, quoted
from prestruct_core.data.values import label_text

_ERRORS = (
    "#N/A",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
    "#NV",
    "#WERT!",
)
LABEL_GAPS = ("", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "null", "\\N", "?", ".", "-", *_ERRORS)
# Among labels these could be meant; among numbers they cannot.
_WORDS = ("na", "n.a.", "nat", "none", "nil", "missing", "unknown", "--", "---", "–", "—", "...", "*")
NUMBER_GAPS = frozenset(gap.lower() for gap in (*LABEL_GAPS, *_WORDS, "inf", "-inf", "infinity", "-infinity"))
GLANCE = 300  # different texts that show whether a column is worth reading as numbers or times


@dataclass(frozen=True, eq=False)
class Cells:
    """A column as its file gave it. A cell is in one of the two; it is NaN or null in the other."""

    numbers: np.ndarray | None = None
    texts: pa.ChunkedArray | None = None

    def take(self, keep: np.ndarray) -> "Cells":
        return Cells(
            None if self.numbers is None else self.numbers[keep],
            None if self.texts is None else self.texts.filter(keep),
        )

    def text_at(self, row: int) -> str:
        text = "" if self.texts is None else (self.texts[row].as_py() or "").strip()
        return text or (
            "" if self.numbers is None or np.isnan(self.numbers[row]) else label_text(self.numbers[row])
        )


def tidy(texts: pa.Array) -> pa.Array:
    """Texts that look the same made the same: one Unicode form, single blanks, no invisible characters."""
    if not pc.any(pc.match_substring_regex(texts, r"[^ -~]|  |^ | $")).as_py():
        return texts
    visible = pc.replace_substring_regex(texts, r"\x1b\[[\d;]*m|[\x00\x{200b}\x{feff}]", "")
    spaced = pc.utf8_trim(pc.replace_substring_regex(visible, r"[\s\pZ]+", " "), " ")
    return pa.array(spaced.to_pandas().str.normalize("NFC"), pa.string())


@dataclass(frozen=True, eq=False)
class Distinct:
    """A column's different texts, so that each is read once."""

    texts: pa.Array
    codes: np.ndarray  # for each row; one past the texts where it has none
    counts: np.ndarray  # 0 for a text that would be a gap among numbers
    numbers: np.ndarray  # the cells that came as numbers

    @classmethod
    def of(cls, cells: Cells, found: Findings) -> "Distinct":
        rows = len(cells.texts if cells.numbers is None else cells.numbers)  # type: ignore[arg-type]
        encoded = pa.nulls(rows, pa.string()) if cells.texts is None else cells.texts.combine_chunks()
        encoded = encoded.dictionary_encode()
        texts = tidy(encoded.dictionary)
        codes = (encoded.indices.fill_null(len(texts)) if encoded.null_count else encoded.indices).to_numpy()
        gaps = pa.array([*NUMBER_GAPS, *(code.lower() for code in found.options.gap_codes)], pa.string())
        known = ~pc.is_in(pc.utf8_lower(texts), gaps).to_numpy(zero_copy_only=False)
        counts = np.bincount(codes, minlength=len(texts) + 1)[:-1] * known
        return cls(texts, codes, counts, np.full(rows, np.nan) if cells.numbers is None else cells.numbers)

    @cached_property
    def given_numbers(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.numbers)))

    @cached_property
    def glance(self) -> list[str]:
        known = np.flatnonzero(self.counts)
        return self.texts.take(known[:: len(known) // GLANCE + 1]).to_pylist()

    def example(self, among: np.ndarray) -> str:
        first = int(among.argmax())
        return f"{quoted(self.texts[first].as_py())} in row {int((self.codes == first).argmax()) + 1:,}"

    def note_strays(self, name: str, strays: np.ndarray, wanted: str, found: Findings) -> None:
        if count := int(self.counts[strays].sum()):
            found.notes.append(
                f"{quoted(name)}: {counted(count, 'cell')} with no {wanted} read as missing, "
                f"such as {self.example(strays & (self.counts > 0))}."
            )
