"""The way in for every kind of file."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from prestruct_core.data.reading.result import Reading, ReadOptions
from prestruct_core.steps import Progress, Steps, finish

AUTOMATIC = ReadOptions()


def read_table(path: str | Path, **options: Any) -> pd.DataFrame:
    return finish(read_source(path, ReadOptions(**options))).table


def read_source(path: str | Path, options: ReadOptions = AUTOMATIC) -> Steps[Reading]:
    path = Path(path)
    yield Progress(f"Reading {path.name}")
    workbook = path.suffix.lower() in (".xlsx", ".xls", ".ods")
    table = pd.read_excel(path, engine="calamine") if workbook else pd.read_csv(path)
    return Reading(table.dropna(how="all").dropna(how="all", axis=1), path.stem, options=options)


def read_pasted(text: str, options: ReadOptions = AUTOMATIC) -> Steps[Reading]:
    yield Progress("Reading the pasted table")
    return Reading(pd.read_csv(io.StringIO(text), sep="\t"), "Pasted table", options=options)
