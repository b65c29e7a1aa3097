"""Which of a file's first lines holds the names, and where the data start."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

import numpy as np
import pyarrow as pa

from prestruct_core.data.reading.cells import NUMBER_GAPS, tidy
from prestruct_core.data.reading.result import Findings, Line, listed, quoted
from prestruct_core.data.reading.times import TIME
from prestruct_core.errors import UserError

HEAD_LINES = 200
SEEN_COLUMNS = 60  # of a wide table, so many are enough to find its header
_VALUE = re.compile(
    r"[-+−(<>~ ]*[$€£¥]? ?[-(]?[.,]?\d[\d.,' \xa0\u202f]*([eE][-+]?\d+)?[-)]?( [^\d ]{1,8}|[%€°].?)?"
)
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–%$€£#]|°.?|[kcmµn]?(m|g|s|l|L|Pa|W|Wh|J|N|V|Hz|mol)[23²³]?(/\w+)?|h|min|deg ?C?"
)


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]  # as written; empty where the file gives none
    line: int  # 0 if there are no names
    data_from: int  # the first line that may hold data


def find_header(head: Sequence[Line], found: Findings) -> Header:
    """Titles, comments, group names and units around the names are skipped, with a note."""
    lines = [Line(line.number, [cell.strip() for cell in line.cells]) for line in head]
    lines = [line for line in lines if any(line.cells)]
    if not lines:
        raise UserError("There is no table: every line is empty.")
    body = _Body(lines)
    wide = body.past_details([line for line in lines if body.spans(line)] or lines)
    start = next((i for i, line in enumerate(wide) if body.holds_data(line)), len(wide))
    if (wanted := found.options.header_row) == 0:
        names = None
    elif wanted:
        names = next((line for line in lines if line.number == wanted), None)
        if names is None:
            raise UserError(f"Line {wanted} is empty or past the end, so it cannot hold the columns' names.")
    elif not body.valued:
        names = next((line for line in wide[:10] if _filled(line) >= body.filled), wide[0])
        names = None if body.recurs(names) else names
    elif start and start < len(wide):
        names = _best_names(wide[:start])
        if (
            start < len(wide) - 1
            and _filled(names) < _filled(wide[start])
            and body.names_are_values(wide[start])
        ):
            names = wide[start]
        elif body.has_measured_names(names):
            message = f"Line {names.number} mixes words and measurements, so it could be names or data."
            found.doubt("header_row", f"{message} Give the header row, or 0 for none.")
    else:
        names = wide[0] if start or body.names_are_values(wide[0]) else None
    if names is None:
        header = Header(("",) * body.width, 0, wide[0].number)
    else:
        data_line = wide[start].number if start < len(wide) else 0
        between = [line for line in lines if names.number < line.number < data_line]
        units = list(takewhile(body.holds_units, between[:3]))
        above = next((line for line in lines if line.number == names.number - 1), None)
        header = Header(
            _names(names, above, body), names.number, max(names.number, *(u.number for u in units), 0) + 1
        )
        if units:
            found.notes.append(
                f"Skipped line {listed([u.number for u in units])}, below the names, as units."
            )
    if before := [line for line in lines if line.number < (header.line or header.data_from)]:
        first = quoted(next(cell for cell in before[0].cells if cell))
        found.notes.append(
            f"Skipped line {listed([line.number for line in before])} above the table: {first}."
        )
        if wanted is None:
            _doubt_skipping(before, header, body, found)
    if names is None:
        found.notes.append("No line holds names, so the columns are numbered.")
    return header


def _doubt_skipping(before: list[Line], header: Header, body: "_Body", found: Findings) -> None:
    """What lies above the table may be no title: another table, or names over numbers split at commas."""
    rows = [line for line in before if _filled(line) > 1 and all(map(is_value, filter(None, line.cells)))]
    last = before[-1]
    if len(rows) > 1:
        found.doubt(
            "header_row",
            f"Line {listed([row.number for row in rows])}: data above the names, as of another table. "
            "Keep one table in the file, or give the header row.",
        )
    elif (
        not header.line
        and found.separator == ","
        and not _is_comment(last)
        and len(last.cells) < body.width <= 2 * len(last.cells)
        and not any("." in cell for row in body.rows for cell in row.cells)
    ):
        found.doubt(
            "header_row",
            f"Line {last.number} has fewer cells than the rows below it. If their commas mark decimals, "
            "put semicolons between the cells. If it is a title, give 0 as the header row.",
        )


def marked(head: Sequence[Line], header: Header) -> tuple[Line, ...]:
    """The lines with what each was taken for, cut to what a preview can show."""
    return tuple(
        Line(
            n,
            cells[:SEEN_COLUMNS],
            "names" if n == header.line else "data" if n >= header.data_from else "skipped",
        )
        for n, cells, _ in head
    )


def unique_names(names: Sequence[str], found: Findings) -> list[str]:
    """Tidy names, with one for each column that has none, and a number after a repeated one."""
    given = tidy(pa.array(names, pa.string())).to_pylist()
    taken, unique, renamed = set(given), {}, []
    for position, written in enumerate(given, 1):
        name = base = written or f"column {position}"
        copy = 1
        while name in unique or (name != written and name in taken):
            copy += 1
            name = f"{base} ({copy})"
        unique[name] = position
        if written and name != written:
            renamed.append(quoted(name))
    if renamed:
        found.notes.append(f"Repeated names were numbered: {listed(renamed)}.")
    return list(unique)


def is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell) or TIME.fullmatch(cell))


def _is_word(cell: str) -> bool:
    return cell.lower() not in NUMBER_GAPS and not is_value(cell) and bool(cell.strip("-=:"))


def _filled(line: Line) -> int:
    return len(line.cells) - line.cells.count("")


def _extent(line: Line) -> int:
    return next(i for i in range(len(line.cells), 0, -1) if line.cells[i - 1])


def _cell(line: Line, column: int) -> str:
    return line.cells[column] if column < len(line.cells) else ""


class _Body:
    """What the rows of data look like, judged by the later of the first lines."""

    def __init__(self, lines: list[Line]) -> None:
        lines = [line for line in lines if not _is_comment(line)] or lines
        several = [line for line in lines if _filled(line) > 1]
        rows = several if len(several) > min(1, len(lines) - 3) and several else lines
        self.rows = rows[len(rows) // 2 :]
        self.lines = lines
        self.length = Counter(len(row.cells) for row in self.rows).most_common(1)[0][0]
        self.filled = sorted(map(_filled, self.rows))[len(self.rows) // 2]
        self.width = max(self.length, sorted(map(_extent, self.rows))[len(self.rows) // 2])
        ends = {*range(min(self.width, SEEN_COLUMNS // 2)), *range(self.width)[-SEEN_COLUMNS // 2 :]}
        self.valued: list[int] = []  # the columns of numbers or times
        self.worded: list[int] = []
        for column in sorted(ends):
            cells = [
                cell for row in self.rows[:40] if (cell := _cell(row, column)).lower() not in NUMBER_GAPS
            ]
            if cells:
                (self.valued if 2 * sum(map(is_value, cells)) > len(cells) else self.worded).append(column)

    def spans(self, line: Line) -> bool:
        """Whether a line is wide enough to be the names or a row, rather than a title."""
        if _is_comment(line) and (len(line.cells) != self.length or self.length == 1):
            return False
        if _filled(line) == 1 and self.filled > 1:
            beside_blank = self.width == 2 and not line.cells[0]
            return beside_blank or (len(line.cells) == self.length and self.holds_data(line))
        return 2 * len(line.cells) > self.length and not (line.cells[0].endswith(":") and _filled(line) == 2)

    def past_details(self, lines: list[Line]) -> list[Line]:
        """Without lines such as "Exported, 2024-01-05" at the top, which would pass for data."""
        for i, (before, line) in enumerate(pairwise(lines[:40]), 1):
            if _filled(line) >= self.filled and all(_is_word(_cell(line, c)) for c in self.valued):
                apart = line.number > before.number + 1 or all(
                    _filled(top) < _filled(line) for top in lines[:i]
                )
                details = any(map(self.holds_data, lines[:i])) and all(_filled(top) <= 3 for top in lines[:i])
                return lines[i:] if apart and details and any(map(self.holds_data, lines[i:])) else lines
        return lines

    def holds_data(self, line: Line) -> bool:
        cells = [_cell(line, column) for column in self.valued]
        values, words = sum(map(is_value, cells)), sum(map(_is_word, cells))
        if (
            self.worded
            and self.recurs(line)
            and (values or not words or any(map(str.isdigit, "".join(cells))))
        ):
            return values + words < len(cells) or values >= words or len(cells) == 1
        return values > 0 and not words and (2 * _filled(line) > self.filled or not self.worded)

    def holds_units(self, line: Line) -> bool:
        cells = [_cell(line, column) for column in self.valued]
        words = [cell for cell in cells if _is_word(cell) and not re.search(r"(?<![\w^-])\d(?!/)", cell)]
        units = len(words) > sum(map(is_value, cells)) or not "".join(line.cells).strip("-=:")
        return units and not (self.worded and self.recurs(line))

    def recurs(self, line: Line) -> bool:
        """Whether most of a line's labels appear again in their columns, as no name would."""
        later = [row for row in self.lines if row.number > line.number and row.cells != line.cells]
        again = [any(_cell(row, c) == _cell(line, c) != "" for row in later) for c in self.worded]
        return 2 * sum(again) > len(again)

    def _numbers(self, line: Line) -> np.ndarray:
        cells = [_cell(line, column).replace(",", ".") for column in self.valued]
        return np.array(
            [float(cell) if re.fullmatch(r"-?\d{1,15}(\.\d+)?", cell) else np.nan for cell in cells]
        )

    def names_are_values(self, line: Line) -> bool:
        """Whether a line such as 0, 1, 2 or 2019, 2020, 2021 is names, being unlike the rows below it."""
        names = self._numbers(line)[: SEEN_COLUMNS // 2]
        steps = np.diff(names)
        years = ((names >= 1900) & (names <= 2100)).all()
        if not len(steps) or steps[0] <= 0 or (steps != steps[0]).any() or (names % 1).any():
            return False
        below = np.array([self._numbers(row)[: len(names)] for row in self.rows[:20] if row is not line])
        if not len(below) or (len(names) < 3 and not years and names.tolist() != [0, 1]):
            return False
        if (np.diff(below) == steps[0]).all(axis=1).any():
            return False
        spread = np.fmax.reduce(below) - np.fmin.reduce(below)
        apart = np.fmin.reduce(np.abs(below - names)) > 3 * spread
        return bool(((below % 1 > 0).mean(axis=0) > 0.8).all() or (len(below) > 2 and apart.all()))

    def has_measured_names(self, line: Line) -> bool:
        numbers = self._numbers(line)
        numbers = numbers[~np.isnan(numbers)]
        ordered = len(numbers) > 2 and len({a < b for a, b in pairwise(numbers)}) == 1
        return 2 * len(numbers) >= len(self.valued) and bool((numbers % 1).any()) and not ordered


def _is_comment(line: Line) -> bool:
    return line.cells[0].startswith(("#", "%", "```", "//")) and line.cells[0].lower() not in NUMBER_GAPS


def _best_names(lines: list[Line]) -> Line:
    """The fullest line above the data that is not units; of equals, the first after any empty line."""
    breaks = [after.number for before, after in pairwise(lines) if after.number > before.number + 1]

    def merit(line: Line) -> tuple[int, int, bool]:
        names = [cell for cell in line.cells if cell and not _UNIT.fullmatch(cell)]
        units = 2 * len(names) <= _filled(line) and line is not lines[0]
        plain = _filled(line) - (line is not lines[0]) * sum(map(is_value, line.cells))
        return (0 if units else plain), len(set(line.cells)), line.number >= max(breaks, default=0)

    return max(lines, key=merit)


def _names(line: Line, above: Line | None, body: _Body) -> tuple[str, ...]:
    names = list(line.cells)
    if _is_comment(line) and re.match(r"#+ ?[^\W\d]", names[0]) and not re.match("# ?of ", names[0]):
        names[0] = names[0].lstrip("# ")  # as numpy.savetxt writes it
    first = [_cell(row, 0) for row in body.rows]
    if (
        len(names) == body.length - 1 == max(map(_extent, body.rows)) - 1
        and len(set(first)) == len(first) > 1
    ):
        counts = all(cell.isdigit() for cell in first) and int(first[-1]) - int(first[0]) == len(first) - 1
        if counts or 0 in body.worded:
            names.insert(0, "")  # R gives its row names no heading
    if above and _filled(above) > 1 and len(above.cells) == len(names):
        counts_of, group = Counter(names), ""
        for i, name in enumerate(names):
            group = above.cells[i] or group
            if not name or counts_of[name] > 1:
                names[i] = f"{group} {name}".strip() if name else above.cells[i]
    return tuple(names)
