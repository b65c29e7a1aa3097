"""The rows of a text file, split into cells a block at a time on every core."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from prestruct_core.data.limits import check_size
from prestruct_core.data.reading.cells import LABEL_GAPS, Cells
from prestruct_core.data.reading.header import is_value
from prestruct_core.data.reading.result import Findings, Line, listed
from prestruct_core.errors import UserError
from prestruct_core.parallel import map_threads
from prestruct_core.steps import Progress, Steps

BLOCK_BYTES = 1 << 20  # larger blocks fall out of the cache
LINE_END = re.compile(rb"\r\n?|\n")


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    rewrite: Callable[[bytes], bytes] = bytes  # turns whole lines into that form, line for line

    def lines(self, text: str) -> Iterator[Line]:
        source = io.StringIO(text.replace("\0", ""), newline="")
        reader = csv.reader(source, delimiter=self.separator, quotechar=self.quote, skipinitialspace=True)
        number = 1
        try:
            for cells in reader:
                yield Line(number, cells)
                number = reader.line_num + 1
        except csv.Error:  # a cell past the module's size limit: a quote has swallowed the rest
            yield Line(number, [text])


@dataclass
class _Block:
    columns: list[pa.ChunkedArray]
    lines: int
    short: list[int] = field(default_factory=list)  # these three are lines, counted within the block
    long: list[int] = field(default_factory=list)
    unclosed: list[int] = field(default_factory=list)


def read_rows(
    stream: BinaryIO, size: int, dialect: Dialect, first_line: int, numeric: list[bool], found: Findings
) -> Steps[list[Cells]]:
    """The cells from `first_line` on. `numeric` says of each column whether to try it as plain numbers."""
    parser = _Parser(dialect, numeric, found)
    chunks: list[list[pa.Array]] = [[] for _ in numeric]
    short: list[int] = []
    long: list[int] = []
    line, rows, done = first_line - 1, 0, 0
    texts = _blocks(stream, first_line, dialect.quote.encode(), max(BLOCK_BYTES, 2_000 * len(numeric)))
    for length, block in map_threads(lambda text: (len(text), parser.parse(text)), texts):
        if block.unclosed:
            raise UserError(
                f"A quote that opens in line {line + block.unclosed[0]:,} is not closed. Mend that line."
            )
        short += [line + number for number in block.short]
        long += [line + number for number in block.long]
        line, rows, done = line + block.lines, rows + len(block.columns[0]), done + length
        check_size(max(rows, int(0.8 * rows * size / done) if done >= BLOCK_BYTES / 2 else 0), len(numeric))
        for parts, column in zip(chunks, block.columns, strict=True):
            parts += column.chunks
        yield Progress("Reading rows", min(done / size, 1))
    if long:
        found.doubt(
            "separator",
            f"Line {listed(long)}: more cells than the {len(numeric):,} columns, so left out. "
            "Put quotes around a cell that holds the separator, or choose another separator or header row.",
        )
    if short and dialect.separator == " ":
        found.doubt(
            "separator", f"Line {listed(short)}: too few cells, and blanks do not show which is missing."
        )
    elif short:
        found.notes.append(f"Too few cells in line {listed(short)}: the last ones are read as missing.")
    columns = []
    for i, parts in enumerate(chunks):
        yield Progress("Gathering the columns", i / len(chunks))
        columns.append(_joined(parts))
        parts.clear()
    pa.default_memory_pool().release_unused()
    return columns


def _blocks(stream: BinaryIO, first_line: int, quote: bytes, size: int) -> Iterator[bytes]:
    """Pieces that end where a row ends."""
    text, more = stream.read(size), stream.read(size)
    start = 0
    for _ in range(first_line - 1):
        while not (end := LINE_END.search(text, start)) and more:
            text, more = text + more, stream.read(size)
        start = end.end() if end else len(text)
    text = text[start:]
    while more:
        mark = b"\n" if b"\n" in text else b"\r"
        cut = text.rfind(mark) + 1
        if quote in text and text.count(quote, 0, cut) % 2:
            cut = _before_open_quote(text, cut, mark, quote)
        if cut:
            yield text[:cut]
        text, more = text[cut:] + more, stream.read(size)
    if text:
        yield text


def _before_open_quote(text: bytes, end: int, mark: bytes, quote: bytes) -> int:
    """The start of the row whose quoted cell is still open at `end`; `end`, if a lone quote means inches."""
    cut = end
    for _ in range(100):
        cut = text.rfind(mark, 0, max(cut - 1, 0)) + 1
        if text.count(quote, cut, end) % 2:
            return cut
    return end


def _joined(parts: list[pa.Array]) -> Cells:
    is_number = [part.type == pa.float64() for part in parts]
    if not any(is_number):
        return Cells(texts=pa.chunked_array(parts, pa.string()))
    if all(is_number):
        return Cells(np.require(pa.chunked_array(parts).to_numpy(), requirements="W"))
    numbers, texts = (
        pa.chunked_array(part if part.type == kind else pa.nulls(len(part), kind) for part in parts)
        for kind in (pa.float64(), pa.string())
    )
    return Cells(numbers.to_numpy(), texts)


class _Parser:
    """Arrow splits a regular block. Python's csv module takes any other, since it can name the lines."""

    def __init__(self, dialect: Dialect, numeric: list[bool], found: Findings) -> None:
        self.dialect, self.numeric, self.decimal = dialect, numeric, found.decimal or "."
        self.names = [str(i) for i in range(len(numeric))]
        self.gaps = [*LABEL_GAPS, *found.options.gap_codes]
        types = {
            name: pa.float64() if plain else pa.string()
            for name, plain in zip(self.names, numeric, strict=True)
        }
        self.typed = arrow_csv.ConvertOptions(
            column_types=types, null_values=self.gaps, decimal_point=self.decimal
        )
        self.untyped = arrow_csv.ConvertOptions(column_types=dict.fromkeys(self.names, pa.string()))

    def parse(self, text: bytes) -> _Block:
        lines = int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))) or text.count(b"\r")
        text = self.dialect.rewrite(text)
        separator, quote = self.dialect.separator, self.dialect.quote
        quoted = quote.encode() in text
        regular = not quoted or (separator + " " + quote).encode() not in text
        for conversion in (self.typed, self.untyped) if regular else ():
            try:
                table = arrow_csv.read_csv(
                    pa.BufferReader(text),
                    arrow_csv.ReadOptions(
                        use_threads=False, block_size=len(text) + 1, column_names=self.names
                    ),
                    arrow_csv.ParseOptions(delimiter=separator, quote_char=quote),
                    conversion,
                )
            except pa.ArrowInvalid:
                continue
            if quoted and table.num_rows < lines + (text[-1:] not in b"\r\n") and self._swallowed_rows(table):
                break
            return _Block(table.columns if conversion is self.typed else self._cast(table.columns), lines)
        return self._parse_irregular(text, lines)

    def _cast(self, columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
        """Numbers for the columns that are plain in this block, so that one stray cell slows one column."""
        return [
            plain_numbers(c, self.decimal, self.gaps) if n else c
            for c, n in zip(columns, self.numeric, strict=True)
        ]

    def _parse_irregular(self, text: bytes, lines: int) -> _Block:
        block, width, rows = _Block([], lines), len(self.names), []
        for number, written, _ in self.dialect.lines(text.decode()):
            cells = list(written)
            if any("\n" in cell and self._holds_rows(cell) for cell in cells):
                block.unclosed.append(number)
            elif len(cells) != width:
                filled = [cell for cell in cells if cell.strip()]
                if not filled or (cells[0].startswith(("#", "```")) and cells[0] not in LABEL_GAPS):
                    continue
                if any(cell.strip() for cell in cells[width:]):
                    block.long.append(number)
                    continue
                if len(cells) < width and (len(filled) > 1 or is_value(filled[0]) or filled[0].isalnum()):
                    block.short.append(number)
            rows.append((cells + [""] * (width - len(cells)))[:width])
        by_column = zip(*rows, strict=True) if rows else [()] * width
        block.columns = self._cast([pa.chunked_array([pa.array(cells, pa.string())]) for cells in by_column])
        return block

    def _swallowed_rows(self, table: pa.Table) -> bool:
        """Whether a cell that spans lines is a quote left open, and no mere line break in a text."""
        texts = (cells for cells in table.columns if cells.type == pa.string())
        spanning = (cells.filter(pc.match_substring(cells, self.dialect.separator)) for cells in texts)
        return any(self._holds_rows(cell) for cells in spanning for cell in cells.unique().to_pylist())

    def _holds_rows(self, cell: str) -> bool:
        separators = len(self.names) - 1
        later = [line.count(self.dialect.separator) for line in cell.splitlines()[1:]]
        return separators > 0 and later.count(separators) >= max(1 if separators > 2 else 2, len(later) - 1)


def plain_numbers(texts: pa.ChunkedArray, decimal: str, gaps: list[str]) -> pa.ChunkedArray:
    """The texts as numbers if every one is a plain number or a gap; else as they are."""
    trimmed = pc.ascii_trim_whitespace(texts)
    known = pc.if_else(pc.is_in(trimmed, pa.array(gaps)), None, trimmed)
    if decimal == ",":
        known = pc.replace_substring(pc.replace_substring(known, ".", "?"), ",", ".")
    try:
        return known.cast(pa.float64())
    except pa.ArrowInvalid:
        return texts
