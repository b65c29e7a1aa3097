"""What the user may say about a file, and what was made of it."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class ReadOptions:
    """Overrides. Whatever is None is worked out from the file."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # " " stands for any run of blanks
    decimal: str | None = None  # "." or ","
    header_row: int | None = None  # the line with the names, counted from 1; 0 if there is none
    day_first: bool | None = None  # whether 01/02/2024 is in February
    gap_codes: tuple[str, ...] = ()  # further cells that mean "missing", such as "-200"


@dataclass(frozen=True)
class Doubt:
    """Something that the file leaves open, and the field of `ReadOptions` that settles it."""

    option: str
    message: str


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, and how it was read. Numbers that the file declares nominal have the category dtype."""

    table: pd.DataFrame
    name: str = ""
    notes: tuple[str, ...] = ()  # what was skipped or mended
    options: ReadOptions = field(default_factory=ReadOptions)  # as understood; None where one does not apply
    doubts: tuple[Doubt, ...] = ()  # with any, the table is a guess that the user has to confirm
    sheets: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()  # this and the rest are what the file itself declares
    ignored: tuple[str, ...] = ()
    weights: str | None = None
    test_rows: int = 0  # the table's last rows
