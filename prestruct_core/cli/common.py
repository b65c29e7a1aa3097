"""What the commands share: naming a table and its columns, progress, and printing."""

import csv
import json
import math
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import TypeVar

import pandas as pd
from tqdm import tqdm

from prestruct_core.data.binning import BINNINGS
from prestruct_core.data.reading.read import read_source
from prestruct_core.data.reading.result import Reading, ReadOptions
from prestruct_core.data.spelling import as_spelled_in
from prestruct_core.errors import UserError
from prestruct_core.steps import Progress, Steps, finish

T = TypeVar("T")

_FLAGS = {"day_first": "--day-first or --no-day-first", "gap_codes": "--gap"}


def add_table_arguments(parser: ArgumentParser, outputs: bool = True) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a table, or an OCCAM input file")
    if outputs:
        parser.add_argument("--outputs", metavar="A,B", help="the output columns (default: the file's own)")
        parser.add_argument("--weights", metavar="COLUMN", help="how many times each row counts")
    group = parser.add_argument_group("reading (each is worked out from the file unless given)")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    group.add_argument("--separator", metavar="CHARACTER", help="' ' stands for any run of blanks")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    group.add_argument("--header-row", type=int, metavar="N", help="the line with the names; 0 for none")
    group.add_argument("--day-first", action=BooleanOptionalAction, help="whether 01/02/2024 is in February")
    group.add_argument(
        "--gap",
        dest="gap_codes",
        action="append",
        default=[],
        metavar="CELL",
        help="means missing, like -200",
    )
    group.add_argument(
        "--labels",
        action="append",
        default=[],
        metavar="COLUMN",
        help="holds labels, even if they are numbers",
    )


def add_counting_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--inputs", metavar="A,B", help="the input columns (default: all that are usable)")
    parser.add_argument(
        "--bins", type=int, default=5, metavar="N", help="for columns of numbers (default: 5)"
    )
    parser.add_argument("--binning", choices=BINNINGS, default="auto", help="uniform is the paper's")
    parser.add_argument("--json", action="store_true", help="print a JSON list with an object for each row")


def read(arguments: Namespace) -> Reading:
    """The table in FILE. What was skipped or mended goes to standard error."""
    options = {field.name: getattr(arguments, field.name) for field in fields(ReadOptions)}
    reading = run_steps(read_source(arguments.file, ReadOptions(**options)))
    for doubt in reading.doubts:
        flag = _FLAGS.get(doubt.option, "--" + doubt.option.replace("_", "-"))
        raise UserError(f"{doubt.message} Settle it with {flag}.")
    tell(reading.notes)
    return reading


def column_names(text: str | None, table: pd.DataFrame) -> tuple[str, ...] | None:
    """Names between commas. One that holds a comma stands alone, or in double quotes."""
    if text is None or text in table:
        return None if text is None else (text,)
    names = next(csv.reader([text], skipinitialspace=True), [])
    return as_spelled_in(table, (name if name in table else name.strip() for name in names if name.strip()))


def outputs_of(arguments: Namespace, reading: Reading, required: bool = True) -> tuple[str, ...]:
    named = column_names(arguments.outputs, reading.table)
    outputs = reading.outputs if named is None else named
    if required and not outputs:
        listed = ", ".join(map(str, reading.table.columns[:20]))
        raise UserError(f"Name the output columns with --outputs. The columns include: {listed}.")
    return outputs


def run_steps(steps: Steps[T]) -> T:
    """Finish long work, with a progress bar where standard error is a terminal."""
    with tqdm(
        total=1,
        miniters=0,
        leave=False,
        disable=None,
        delay=0.3,
        bar_format="{desc} {percentage:3.0f}% |{bar}|",
    ) as bar:

        def show(step: object) -> None:
            if isinstance(step, Progress):
                bar.set_description_str(step.message, refresh=False)
                bar.n = min(step.fraction or 0, 1)
                bar.update(0)

        return finish(steps, show)


def tell(notes: Iterable[str]) -> None:
    for note in filter(None, notes):
        print(note, file=sys.stderr)


def tell_set_aside(reasons: dict[str, str]) -> None:
    tell(f"Set aside “{name}”. {reason}." for name, reason in reasons.items())


def print_table(frame: pd.DataFrame, as_json: bool) -> None:
    if as_json:
        records = frame.to_dict("records")
        print("[" + ",\n ".join(json.dumps({k: _plain(v) for k, v in row.items()}) for row in records) + "]")
        return
    columns = []
    for name, values in frame.items():
        cells = [str(name), *map(_text, values.tolist())]
        width, align = max(map(len, cells)), str.rjust if values.dtype.kind in "iuf" else str.ljust
        columns.append([align(cell, width) for cell in cells])
    print("\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True)))


def _plain(value: object) -> object:
    """JSON has no NaN, and counts read better without ".0"."""
    if isinstance(value, float):
        return (
            None
            if not math.isfinite(value)
            else int(value)
            if value.is_integer() and abs(value) < 1e15
            else value
        )
    return value


def _text(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case tuple():
            return " + ".join(map(str, value))
        case float():
            return "" if math.isnan(value) else f"{value:.4f}" if abs(value) < 1e12 else f"{value:.4e}"
    return "".join(letter if letter.isprintable() else " " for letter in str(value))
