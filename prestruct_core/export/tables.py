"""Tables as CSV that a spreadsheet opens safely."""

import re
from pathlib import Path

import pandas as pd

from prestruct_core.atomic import atomic_path
from prestruct_core.steps import Progress, Steps

CELLS_PER_STEP = 400_000
_FORMULA = re.compile(r"\s*[=+\-@]\s*\S")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)


def inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula.

    >>> inert("=1+1"), inert("-2.5"), inert("-")
    ("'=1+1", '-2.5', '-')
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def cell_text(value: object) -> str:
    return inert(", ".join(map(str, value)) if isinstance(value, tuple) else str(value))


def write_csv(table: pd.DataFrame, path: Path) -> Steps[None]:
    import pyarrow as pa
    from pyarrow import csv

    def arrow_column(cells: pd.Series) -> pa.Array:
        if cells.dtype.kind in "iufb":
            return pa.array(cells)
        codes, values = pd.factorize(cells)
        texts = values.astype(str) if cells.dtype.kind == "M" else map(cell_text, values)
        return pa.array(list(texts), pa.large_string()).take(pa.array(codes, mask=codes < 0))

    message, columns = f"Writing {path.name}", []
    for _, cells in table.items():
        yield Progress(message)
        columns.append(arrow_column(cells))
    whole = pa.table(columns, [cell_text(name) for name in table.columns])
    step = max(CELLS_PER_STEP // max(len(columns), 1), 1)
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        file.write("\ufeff".encode())  # without the mark, Excel garbles non-Latin letters
        with csv.CSVWriter(file, whole.schema) as writer:
            for start in range(0, len(table), step):
                yield Progress(message, start / len(table))
                writer.write(whole.slice(start, step))


def clipboard_text(table: pd.DataFrame) -> str:
    """Tab-separated, as spreadsheets paste it."""
    safe = table.rename(columns=cell_text)
    for position, (_, cells) in enumerate(table.items()):
        if cells.dtype.kind not in "iufbM":
            safe.isetitem(position, cells.astype(object).map(cell_text, na_action="ignore"))
    return safe.to_csv(sep="\t", index=False, lineterminator="\n")
