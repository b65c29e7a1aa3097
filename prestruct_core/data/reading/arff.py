"""Weka's ARFF: declared attributes, then rows that are dense or sparse."""

import re
from dataclasses import replace
from functools import partial
from typing import BinaryIO

from prestruct_core.data.limits import check_size
from prestruct_core.data.reading.assemble import assemble
from prestruct_core.data.reading.blocks import Dialect, read_rows
from prestruct_core.data.reading.header import unique_names
from prestruct_core.data.reading.result import Findings, Reading, quoted
from prestruct_core.errors import UserError
from prestruct_core.steps import Steps

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_CELL = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*(?:,|%.*$|$)")
_SPARSE_CELL = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*)")


def is_arff(start: str) -> bool:
    return bool(re.match(r"(?i)(?:\s*+%[^\r\n]*+)*+\s*@relation\b", start))


def read_arff(stream: BinaryIO, size: int, start: str, found: Findings) -> Steps[Reading]:
    data = re.search(r"(?i)[\r\n][ \t]*@data\b", start)
    lines = re.split(r"\r\n?|\n", start[: data.end() if data else 0])
    attributes = [match for line in lines if (match := _ATTRIBUTE.match(line))]
    if not attributes:
        raise UserError("An ARFF file needs @attribute lines, and then a @data line.")
    check_size(0, len(attributes))
    names = unique_names([_unquoted(match[1]) for match in attributes], found)
    kinds = {name: match[2].strip() for name, match in zip(names, attributes, strict=True)}
    if nested := [name for name, kind in kinds.items() if kind.lower().startswith("relational")]:
        raise UserError(
            f"{quoted(nested[0])} is a relational attribute, a table in each cell. Flatten it in Weka."
        )
    nominal = {name: _CELL.findall(kind.strip("{} \t"))[0] for name, kind in kinds.items() if kind[:1] == "{"}
    omitted = [
        _unquoted(nominal.get(name, "0")) for name in names
    ]  # what a sparse row means by leaving a cell out
    numeric = [kind.lower().startswith(("numeric", "real", "integer")) for kind in kinds.values()]
    found.decimal, found.separator = ".", ","
    dialect = Dialect(",", "'", partial(_as_csv, omitted))
    columns = yield from read_rows(stream, size, dialect, len(lines) + 1, numeric, found)
    table = yield from assemble(names, columns, found, nominal)
    return Reading(table, options=replace(found.options, separator=None, header_row=None))


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if re.fullmatch(_QUOTED, cell) else cell.strip()


def _as_csv(omitted: list[str], text: bytes) -> bytes:
    """Dense rows between single quotes, without comments and escapes. Most files are that already."""
    if not any(mark in text for mark in (b'"', b"{", b"%", b"\\", b" '", b"\t'")):
        return text
    lines = []
    for line in (line.decode().strip() for line in text.splitlines()):
        if line.startswith("{"):
            given = {int(index): _unquoted(cell) for index, cell in _SPARSE_CELL.findall(line)}
            cells = [given.pop(i, cell) for i, cell in enumerate(omitted)] + list(given.values())
        else:
            cells = [] if line[:1] in "%" else [_unquoted(cell) for cell in _CELL.findall(line)[:-1]]
        lines.append(",".join("'" + cell.replace("'", "''") + "'" for cell in cells))
    return "\n".join([*lines, ""]).encode()
