"""Text with a separator between its cells, or with its columns aligned by blanks."""

import re
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise, zip_longest
from typing import BinaryIO

import numpy as np

from prestruct_core.data.limits import check_size
from prestruct_core.data.reading.assemble import assemble, file_decimal
from prestruct_core.data.reading.blocks import Dialect, read_rows
from prestruct_core.data.reading.cells import LABEL_GAPS
from prestruct_core.data.reading.header import HEAD_LINES, find_header, marked, unique_names
from prestruct_core.data.reading.orange import Flags, orange_header
from prestruct_core.data.reading.result import Findings, Line, Reading
from prestruct_core.steps import Progress, Steps

SEPARATORS = (",", ";", "\t", "|", " ")
HEAD_CELLS = 100_000
_PLAIN = re.compile(r"\s*[-+]?(\d{1,15}|\d*[.,]\d*)([eE][-+]?\d+)?\s*")
_COMMA_DECIMAL = re.compile(r"\s*-?\d+(,\d+)?\s*")


def read_delimited(stream: BinaryIO, size: int, start: str, found: Findings) -> Steps[Reading]:
    """`stream` gives the whole text as UTF-8, and `start` is its first lines."""
    wanted = HEAD_LINES + (found.options.header_row or 0)
    lines = re.split(r"\r\n?|\n", start.replace("\0", ""), maxsplit=wanted)[:wanted]
    dialect = _find_dialect(lines, found)
    yield Progress("Finding the header")
    head: list[Line] = []
    for line in dialect.lines(dialect.rewrite("\n".join(lines).encode()).decode()):
        check_size(0, len(line.cells))
        head.append(line)
        if len(head) > 20 + wanted - HEAD_LINES and len(head) * len(line.cells) > HEAD_CELLS:
            break
    header, declared = orange_header(head, found) or (find_header(head, found), Flags())
    found.decimal = found.decimal or file_decimal(head, header.data_from)
    rows = [line.cells for line in head if line.number >= header.data_from]
    as_text = {*declared.nominal, *found.options.labels}
    names = unique_names(header.names, Findings(found.options)) if as_text else header.names
    # Between semicolons 1.234 may be a thousand and more, so it is no plain number until the mark is known.
    settled = found.decimal is not None or dialect.separator != ";"
    samples = zip_longest(*islice(filter(any, rows), 5), fillvalue="")
    numeric = [
        name not in as_text and _look_plain(cells or (), settled)
        for name, cells in islice(zip_longest(names, samples), len(names))
    ]
    columns = yield from read_rows(stream, size, dialect, header.data_from, numeric, found)
    table = yield from assemble(header.names, columns, found, declared.nominal)
    return Reading(
        table,
        options=replace(found.options, separator=found.separator, header_row=header.line),
        head=marked(head, header),
        outputs=declared.outputs,
        ignored=declared.ignored,
        weights=declared.weights,
    )


def _look_plain(cells: tuple[str, ...], settled: bool) -> bool:
    known = [cell for cell in cells if cell.strip() not in LABEL_GAPS]
    plain = [cell for cell in known if _PLAIN.fullmatch(cell) and (settled or "." not in cell)]
    return 2 * len(plain) > len(known)


def _find_dialect(lines: list[str], found: Findings) -> Dialect:
    separator, quote = found.options.separator, '"'
    if separator is None and (hint := re.fullmatch(r'"?sep=([ -~\t])"?', lines[0])):
        separator = hint[1]
    if separator is None:
        from clevercsv import Detector

        filled = [line for line in lines if line.strip() and not line.startswith(("#", "```"))] or lines
        sample = [_unaligned(line[:1_000]) for line in filled[-max(4, 2_000 // (len(filled[-1]) + 1)) :]]
        dialect = Detector().detect("\n".join(sample[-30:]), delimiters=list(SEPARATORS))
        separator = (dialect and dialect.delimiter) or ","
        if separator == " " and 2 * sum(" " in line for line in sample) <= len(sample):
            separator = ","  # one column, with a blank in its name
        elif separator == "," and _is_one_column(filled):
            separator = ";"
        quote = "'" if dialect and dialect.quotechar == "'" else quote
    found.separator = separator
    if separator != " ":
        return Dialect(separator, quote)
    cuts = _aligned_columns(lines)
    return Dialect("\t", quote, partial(_cut_at, cuts)) if cuts else Dialect(" ", quote, _single_blanks)


def _is_one_column(lines: list[str]) -> bool:
    """Whether one name stands over numbers with decimal commas."""
    name, *rows = lines
    return "," not in name and "," in "".join(rows) and all(map(_COMMA_DECIMAL.fullmatch, rows))


def _unaligned(line: str) -> str:
    """Where runs of blanks part the cells, a tab is just one more blank."""
    return " ".join(line.split()) if re.search(r"\S  +\S", line) else line.strip(" ")


def _single_blanks(text: bytes) -> bytes:
    return b"".join([b" ".join(line.split()) + b"\n" for line in text.splitlines()])


def _cut_at(cuts: list[int], text: bytes) -> bytes:
    spans = [slice(start, end) for start, end in pairwise([0, *cuts, None])]
    lines = (line.decode() for line in text.splitlines())
    return "".join("\t".join(line[span].strip() for span in spans) + "\n" for line in lines).encode()


def _aligned_columns(lines: list[str]) -> list[int]:
    """Where the columns part, if only their alignment shows it: some cells are empty, or hold blanks."""
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    if len({len(line.split()) for line in lines}) < 2 or any('"' in line or "\t" in line for line in lines):
        return []
    longest = max(map(len, lines))
    ink = np.array([line.ljust(longest) for line in lines]).view(np.uint32).reshape(len(lines), -1) != ord(
        " "
    )
    inked = ink.any(axis=0)
    starts, ends = (np.flatnonzero(np.diff(inked, prepend=False, append=False))[i::2] for i in (0, 1))
    # One blank parts two columns only if each side has a name and cells of its own.
    share = np.array([ink[1:, start:end].any(axis=1).mean() for start, end in zip(starts, ends, strict=True)])
    cuts = [
        int(ends[i])
        for i in range(len(starts) - 1)
        if starts[i + 1] - ends[i] > 1
        or (
            share[i] > 0
            and ink[0, starts[i + 1] : ends[i + 1]].any()
            and (share[i + 1] > 0 or _ends_late(ink, ends, i))
        )
    ]
    usual = np.median([len(line.split()) for line in lines])
    return cuts if len(cuts) + 1 > usual / 2 and any("  " in line for line in lines) else []


def _ends_late(ink: np.ndarray, ends: np.ndarray, column: int) -> bool:
    """Whether the rows reach the column's end, as they do when it is aligned to the right."""
    return bool(ink[1:, ends[column] - 1].all())
