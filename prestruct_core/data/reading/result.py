"""What the user may say about a file, and what was made of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import pandas as pd

from prestruct_core.errors import UserError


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
    labels: tuple[str, ...] = ()  # columns whose cells stay text, whatever they look like

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise UserError(f"The decimal mark must be “.” or “,”, not “{self.decimal}”.")
        if self.separator is not None and not (
            len(self.separator.encode()) == 1 and self.separator not in '"\r\n'
        ):
            raise UserError(f"The separator must be one character, such as “;”, not “{self.separator}”.")
        if self.header_row is not None and self.header_row < 0:
            raise UserError("The header row is a line number from 1, or 0 for a table without names.")
        for name in ("gap_codes", "labels"):
            given = getattr(self, name)
            texts = (given,) if isinstance(given, str | int | float) else given
            object.__setattr__(self, name, tuple(str(text).strip() for text in texts))


@dataclass(frozen=True)
class Doubt:
    """Something that the file leaves open, and the field of `ReadOptions` that settles it."""

    option: str
    message: str


class Line(NamedTuple):
    """One of the first lines of a file, and what it was taken for."""

    number: int
    cells: Sequence[str]
    use: Literal["names", "data", "skipped"] = "data"


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, and how it was read. Numbers that the file declares nominal have the category dtype."""

    table: pd.DataFrame
    name: str = ""
    notes: tuple[str, ...] = ()  # what was skipped or mended
    options: ReadOptions = field(default_factory=ReadOptions)  # as understood; None where one does not apply
    given: ReadOptions = field(default_factory=ReadOptions)  # the user's own
    doubts: tuple[Doubt, ...] = ()  # with any, the table is a guess that the user has to confirm
    likely_gap_codes: tuple[str, ...] = ()  # kept as numbers, and pointed out in the first notes
    head: tuple[Line, ...] = ()
    sheets: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()  # this and the rest are what the file itself declares
    ignored: tuple[str, ...] = ()
    weights: str | None = None
    test_rows: int = 0  # the table's last rows

    def confirmed(self) -> "Reading":
        """This reading, for a caller with no user to ask: a doubt is raised as an error."""
        if self.doubts:
            raise UserError(
                " ".join(f"{doubt.message} (Option: {doubt.option}.)" for doubt in self.doubts[:3])
            )
        return self


@dataclass
class Findings:
    """What the stages of one reading have found so far."""

    options: ReadOptions  # the user's
    decimal: str | None = None  # as the user, or else the file's own cells, settled them
    day_first: bool | None = None
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    likely_gap_codes: list[str] = field(default_factory=list)

    def doubt(self, option: str, message: str) -> None:
        if all(doubt.option != option for doubt in self.doubts):
            self.doubts.append(Doubt(option, message))


def quoted(text: str) -> str:
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"


def listed(items: Sequence[object]) -> str:
    """
    >>> listed([4, 7]), listed(range(9))
    ('4, 7', '0, 1, 2, 3 and 5 more')
    """
    return ", ".join(map(str, items[:4])) + (f" and {len(items) - 4:,} more" if len(items) > 4 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
