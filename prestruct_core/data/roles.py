"""Each column's kind and role. An input is judged by its own name and cells, never by the outputs."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from prestruct_core.data.columns import Column, Kind, Role, names_with_role
from prestruct_core.data.limits import MAX_CLASSES
from prestruct_core.data.pooling import FEW_LABELS, RARE_ROWS
from prestruct_core.data.values import as_numbers, factorized, gaps, holds_times, is_counter
from prestruct_core.errors import UserError

GLANCE = 1_000  # rows that settle most questions about a column

# Whole numbers alone cannot tell an identifier from a time step or a count, so the name has to say it.
_NUMBER = r"(no|nr|num|number|#)"
_THING = r"(row|record|case|serial|sample|patient|subject|customer|account|order|invoice|ticket|sl|sr|s)"
_IDENTIFIER = re.compile(rf"(.* )?(id|uid|uuid|identifier)|id .*|{_THING}(id| ?{_NUMBER})")
_COUNTER = re.compile(rf"{_NUMBER}|{_THING}(?<!sample)(?<!^s)|index|idx|instance|obs|rownames|unnamed 0")
_CLASS = re.compile(r"class|label|category|species|type|group|cultivar|variety|digit")


def describe_columns(
    table: pd.DataFrame, outputs: Iterable[str] = (), weights: str | None = None, ignored: Iterable[str] = ()
) -> tuple[Column, ...]:
    """A kind and a role for every column. Constants, identifiers and free text are set aside."""
    outputs = (outputs,) if isinstance(outputs, str) else tuple(outputs)
    if table.columns.has_duplicates:
        raise UserError(
            f"Two columns are named “{table.columns[table.columns.duplicated()][0]}”. Rename one."
        )
    check_names(table, outputs if weights is None else (*outputs, weights))
    if weights in outputs:
        raise UserError(f"“{weights}” cannot be both an output and the rows' weights.")
    roles: dict[str | None, Role] = dict.fromkeys(ignored, "ignored")
    roles[weights] = "weight"
    roles.update(dict.fromkeys(outputs, "output"))
    return tuple(describe_column(name, cells, roles.get(name)) for name, cells in table.items())


def describe_column(name: str, cells: pd.Series, role: Role | None = None) -> Column:
    """One column in the given role; with none, an input unless there is a reason to set it aside."""
    kind = stored_kind(cells)
    if role == "weight":
        return Column(name, "continuous", role)
    if kind == "continuous" and _names_things(_words(name), cells, role):
        kind = "nominal"
    reason = "" if role else _reason_to_set_aside(cells, kind)
    return Column(name, kind, role or ("ignored" if reason else "input"), reason)


def with_role(column: Column, table: pd.DataFrame, role: Role) -> Column:
    """The column in another role. Its kind follows, unless the user chose the kind or placed bin edges."""
    if column.edges is None and {column.role, role} & {"output", "weight"}:
        cells = table[column.name]
        if column.kind == describe_column(column.name, cells, column.role).kind:
            return describe_column(column.name, cells, role)
    if column.reason.startswith("Identifier"):  # as labels, its numbers would all be pooled into one
        column = replace(column, kind=stored_kind(table[column.name]))
    return replace(column, role=role, reason="")


def with_inputs(columns: Iterable[Column], table: pd.DataFrame, inputs: Iterable[str]) -> tuple[Column, ...]:
    """The columns with exactly these as the inputs. Outputs and weights stay."""
    columns, wanted = tuple(columns), set(inputs)
    check_names(table, wanted)
    fixed = {column.name for column in columns if column.role in ("output", "weight")}
    if taken := wanted & fixed:
        raise UserError(f"“{min(taken)}” is an output or the rows' weights, so it cannot be an input.")
    return tuple(
        c if c.name in fixed else with_role(c, table, "input" if c.name in wanted else "ignored")
        for c in columns
    )


def stored_kind(cells: pd.Series) -> Kind:
    if holds_times(cells):
        return "time"
    if cells.dtype.kind in "iufm":
        return "continuous"
    if cells.dtype.kind == "b" or isinstance(cells.dtype, pd.CategoricalDtype):
        return "nominal"
    if pd.api.types.infer_dtype(cells) in ("integer", "floating", "mixed-integer-float", "decimal"):
        return "continuous"
    # An array of texts stores its measurements as texts too. Codes are few, or start with a zero.
    first = cells.iloc[:GLANCE].dropna().drop_duplicates()
    measured = len(first) > FEW_LABELS and not np.isnan(as_numbers(first)).any()
    return "continuous" if measured and not first.astype(str).str.match(r"0\d").any() else "nominal"


def possible_kinds(cells: pd.Series) -> tuple[Kind, ...]:
    if holds_times(cells):
        return ("time", "nominal")
    first = cells.iloc[:GLANCE].dropna()
    return (
        ("nominal",)
        if np.isnan(as_numbers(first)).any() and cells.dtype.kind != "f"
        else ("continuous", "nominal")
    )


def check_names(table: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if name not in table.columns:
            known = [str(column) for column in table.columns]
            folded = {column.casefold(): column for column in known}
            close = difflib.get_close_matches(str(name).casefold(), folded, n=1)
            listed = ", ".join(known[:20]) + (", …" if len(known) > 20 else "")
            hint = f"Did you mean “{folded[close[0]]}”? " if close else ""
            raise UserError(f"There is no column “{name}”. {hint}The columns are: {listed}.")


def check_classes(table: pd.DataFrame, columns: Iterable[Column]) -> None:
    """Refuse an output with more classes than a network can tell apart."""
    for column in columns:
        if (column.role, column.kind) == ("output", "nominal"):
            classes = table[column.name].nunique()
            if classes > MAX_CLASSES:
                raise UserError(
                    f"The output “{column.name}” has {classes:,} different labels; "
                    f"the limit is {MAX_CLASSES}. Choose another output, or treat this one as a number."
                )


def row_weights(table: pd.DataFrame, columns: Iterable[Column]) -> np.ndarray | None:
    """How many times each row counts, or None where every row counts once."""
    names = names_with_role(columns, "weight")
    if not names:
        return None
    if len(names) > 1:
        raise UserError(f"Both “{names[0]}” and “{names[1]}” are marked as the rows' weights. Keep one.")
    weights = as_numbers(table[names[0]])
    if not (valid := weights >= 0).all():
        row = int(valid.argmin())
        cell = table[names[0]].iloc[row]
        raise UserError(
            f"The weights in “{names[0]}” must be numbers of 0 or more, "
            f"but row {row + 1:,} {'is empty' if pd.isna(cell) else f'holds “{cell}”'}."
        )
    if not weights.any():
        raise UserError(f"The weights in “{names[0]}” are all 0, so no row counts.")
    return weights


def rows_without_output(table: pd.DataFrame, columns: Iterable[Column]) -> np.ndarray:
    """True for each row in which every output is missing."""
    outputs = [column for column in columns if column.role == "output"]
    empty = np.full(len(table), bool(outputs))
    for column in outputs:
        if empty.any():
            cells = table[column.name]
            empty &= gaps(cells) if column.kind == "nominal" else np.isnan(as_numbers(cells))
    return empty


def _words(name: str) -> str:
    """`PassengerId` and `passenger_id` are both "passenger id"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()))


def _names_things(words: str, cells: pd.Series, role: Role | None) -> bool:
    """Whether a column's numbers are classes or identifiers rather than amounts."""
    if role == "output":
        most = FEW_LABELS if _CLASS.fullmatch(words) else 2
        return (
            len(pd.unique(cells.array[:GLANCE])) <= most + 1
            and 2 <= cells.nunique() <= most
            and _is_whole(cells)
        )
    if _IDENTIFIER.fullmatch(words):
        return _is_whole(cells)
    return bool(_COUNTER.fullmatch(words)) and is_counter(np.sort(as_numbers(cells)))


def _is_whole(cells: pd.Series) -> bool:
    values = as_numbers(cells)
    return not (np.floor(values) < values).any()


def _reason_to_set_aside(cells: pd.Series, kind: Kind) -> str:
    if kind != "nominal":
        first = as_numbers(cells.iloc[:GLANCE])
        if np.fmin.reduce(first, initial=np.inf) < np.fmax.reduce(first, initial=-np.inf):
            return ""
        cells = pd.Series(as_numbers(cells))
    codes, distinct = factorized(cells)
    counts = np.bincount(codes + 1, minlength=1)
    missing, counts = counts[0], counts[1:]
    if not len(counts):
        return "Empty: no row has a value"
    if len(counts) == 1 and not missing:
        return "Constant: every row has the same value"
    if kind != "nominal":
        return ""
    rare = counts < RARE_ROWS
    wordy = sum(len(str(label).split()) for label in distinct[:50]) >= 4 * len(distinct[:50])
    scattered = len(counts) > FEW_LABELS and counts[rare].sum() >= 0.8 * counts.sum()
    if wordy and (scattered or (missing > counts.sum() and rare.mean() > 0.5)):
        return "Free text: sentences that seldom repeat"
    if scattered or len(counts) == len(cells) >= 2 * RARE_ROWS:
        return f"Identifier: {len(counts):,} different values in {len(cells):,} rows"
    return ""
