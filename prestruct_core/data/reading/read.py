"""The way in for every kind of file. Its content, not its name, says which kind it is."""

import codecs
import io
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from prestruct_core.data.limits import MAX_TEXT_BYTES
from prestruct_core.data.reading.arff import is_arff, read_arff
from prestruct_core.data.reading.declared import Declared
from prestruct_core.data.reading.delimited import read_delimited
from prestruct_core.data.reading.occam import is_occam, read_occam
from prestruct_core.data.reading.result import Findings, Reading, ReadOptions
from prestruct_core.errors import UserError
from prestruct_core.steps import Progress, Steps, finish

AUTOMATIC = ReadOptions()
START_BYTES = 1 << 23
# Left to choose among all code pages, the detector takes a few Western accents for Baltic or Thai.
ENCODINGS = ("utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp1251", "cp932", "gb18030", "cp949")
MOST_NOTES = 30


def read_table(path: str | Path, **options: Any) -> pd.DataFrame:
    """Read a table from text, a workbook, Parquet, ARFF, Orange's .tab or OCCAM's .in.

    Numbers come as numbers, dates as datetime64, labels as text, and whatever is missing as NA. What was
    skipped or mended is listed in `table.attrs["notes"]`. A file that can be read in two ways raises a
    `UserError` that names the option which settles it. The options are the fields of `ReadOptions`:
    sheet, encoding, separator, decimal, header_row, day_first, gap_codes and labels.
    """
    reading = finish(read_source(path, ReadOptions(**options))).confirmed()
    if reading.notes:
        reading.table.attrs["notes"] = reading.notes
    return reading.table


def read_source(path: str | Path, options: ReadOptions = AUTOMATIC) -> Steps[Reading]:
    path = Path(path)
    yield Progress(f"Reading {path.name}")
    found = Findings(options, options.decimal, options.day_first)
    try:
        reading = yield from _read_file(path, found)
    except OSError as error:
        raise UserError(f"Cannot open {path}: {error.strerror or error}.") from error
    except UserError as error:
        raise UserError(f"Cannot read {path.name}. {error}") from error
    return _with_findings(reading, path.stem, found, options)


def read_pasted(text: str, options: ReadOptions = AUTOMATIC) -> Steps[Reading]:
    """Cells copied from a spreadsheet, or any other table as text."""
    yield Progress("Reading the pasted table")
    if not text.strip():
        raise UserError("There is no table to paste. Copy some cells first, with their column names.")
    found = Findings(replace(options, encoding=None), options.decimal, options.day_first)
    data = text.encode(errors="replace")
    reading = yield from _read_text(
        io.BytesIO(data), len(data), data[:START_BYTES].decode(errors="ignore"), found
    )
    return _with_findings(reading, "Pasted table", found, options)


def _read_file(path: Path, found: Findings) -> Steps[Reading]:
    with path.open("rb") as file:
        start, size = file.read(START_BYTES), path.stat().st_size
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            from prestruct_core.data.reading.workbook import read_workbook

            return (yield from read_workbook(path, found))
        if start.startswith(b"PAR1\x15") or (start.startswith(b"PAR1") and path.suffix.lower() == ".parquet"):
            from prestruct_core.data.reading.parquet import read_parquet

            return (yield from read_parquet(path, found))
        if size > MAX_TEXT_BYTES:
            raise UserError(
                f"It has {size / 1e9:.1f} GB; the limit is {MAX_TEXT_BYTES / 1e9:g} GB. Open a sample."
            )
        if size > START_BYTES:  # end on a whole character: before a line end, at an even byte for UTF-16
            start = start[: 2 * start[::2].rfind(b"\n")]
        encoding = found.options.encoding or _encoding(start)
        try:
            encoding, text = codecs.lookup(encoding).name, start.decode(encoding)
            found.options = replace(found.options, encoding=encoding)
            if not encoding.startswith("utf"):
                found.notes.append(
                    f"The text is read as {encoding}. If letters look wrong, choose its encoding."
                )
            file.seek(len(codecs.BOM_UTF8) if start.startswith(codecs.BOM_UTF8) else 0)
            stream = file
            if not encoding.startswith("utf-8"):
                stream = pa.transcoding_input_stream(pa.PythonFile(file, "r"), encoding, "utf-8")
            return (yield from _read_text(stream, max(size, 1), text, found))
        except UnicodeError as error:
            raise UserError(
                f"Not all of its text is {encoding}. Choose its encoding, such as cp1252."
            ) from error
        except LookupError as error:
            if type(error) is not LookupError:
                raise
            raise UserError(f"There is no encoding “{encoding}”. Try utf-8 or cp1252.") from error


def _encoding(start: bytes) -> str:
    from charset_normalizer import CharsetMatch, from_bytes

    def doubt(match: CharsetMatch) -> tuple[float, ...]:
        """Bytes are never valid UTF-8 by chance. Tables have few words, so ties go by our order."""
        other = match.encoding != "utf_8" or match.chaos > 2
        return other, round(match.chaos, 1), -match.coherence, ENCODINGS.index(match.encoding)

    matches = from_bytes(start, cp_isolation=list(ENCODINGS), threshold=10, preemptive_behaviour=False)
    if not matches:
        raise UserError(
            "It holds no text, workbook or Parquet table. Save it as CSV, or choose its encoding."
        )
    return min(matches, key=doubt).encoding


def _read_text(stream: BinaryIO, size: int, start: str, found: Findings) -> Steps[Reading]:
    start = start.removeprefix("\ufeff")
    first = start[:2_000]
    if not start.strip():
        raise UserError("The file is empty.")
    if 50 * sum(letter < "\t" and letter != "\0" for letter in first) > len(first) or first.startswith(
        "%PDF"
    ):
        raise UserError("It holds no text, workbook or Parquet table. Save the table as CSV.")
    if first.lstrip().lower().startswith(("<!doctype", "<html", "<?xml", "<table", "{", "[{", "[\n", "[[")):
        raise UserError("It holds a web page, XML or JSON. Save the table as CSV or as a workbook.")
    if is_arff(start):
        return (yield from read_arff(stream, size, start, found))
    if is_occam(start[:65_536]):
        reading = yield from read_occam(stream.read().decode())
        return replace(reading, options=ReadOptions(encoding=found.options.encoding))
    return (yield from read_delimited(stream, size, start, found))


def _with_findings(reading: Reading, name: str, found: Findings, given: ReadOptions) -> Reading:
    notes = [*found.notes, *reading.notes]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"And {len(notes) - MOST_NOTES:,} more notes like these."]
    options = replace(reading.options, decimal=found.decimal, day_first=found.day_first)
    roles: dict[str, Any] = {role: getattr(reading, role) for role in ("outputs", "ignored", "weights")}
    replace(Declared.of(reading.table), options=options, **roles).attach(reading.table)
    return replace(
        reading,
        name=name,
        notes=tuple(notes),
        doubts=tuple(found.doubts),
        options=options,
        given=given,
        likely_gap_codes=tuple(found.likely_gap_codes),
    )
