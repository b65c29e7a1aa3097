"""From a caller's table and column names to binned rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prestruct_core.data.binning import Binned, LabelBins, bin_table
from prestruct_core.data.columns import Column, names_with_role
from prestruct_core.data.reading.declared import Declared
from prestruct_core.data.roles import describe_columns, row_weights, with_inputs
from prestruct_core.data.values import label_text
from prestruct_core.errors import UserError
from prestruct_core.steps import Steps

Names = Iterable[str] | str | None
_MOST_STATES = 255  # codes are bytes, and one more stands for a state never seen


@dataclass(frozen=True, eq=False)
class Sample:
    """Binned rows with each variable's role, and perhaps test rows in the same bins."""

    binned: Binned
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    abbreviations: dict[str, str]  # those that the file declares
    set_aside: dict[str, str]  # column: reason
    test: Binned | None = None  # a code equal to the variable's number of states is one never seen


def choose_columns(
    table: pd.DataFrame, outputs: Names, inputs: Names, weights: str | None
) -> tuple[Column, ...]:
    """Whatever is None follows the table's file. Inputs that are named or declared are never set aside."""
    if not isinstance(table, pd.DataFrame):
        raise UserError("The table must be a pandas DataFrame, such as `read_table` returns.")
    declared = Declared.of(table)
    if weights is None and declared.weights in table:
        weights = declared.weights
    outputs = declared.outputs if outputs is None else _as_tuple(outputs)
    # What the file declares or ignores is not judged.
    columns = describe_columns(table, outputs, weights, (*declared.abbreviations, *declared.ignored))
    if inputs is not None:
        return with_inputs(columns, table, _as_tuple(inputs))
    return tuple(
        replace(column, role="input") if column.role == "ignored" and column.name in declared.abbreviations
        else column
        for column in columns
    )  # fmt: skip


def take_sample(
    table: pd.DataFrame,
    columns: tuple[Column, ...],
    bins: int,
    binning: str,
    split: tuple[np.ndarray, np.ndarray] | None = None,
) -> Steps[Sample]:
    """`split` holds the positions of the training and the test rows. Without it, the table's file decides."""
    declared = Declared.of(table)
    train_rows, test_rows = split or declared.split(table)
    binned = yield from bin_table(table, columns, train_rows, bins, binning)
    if declared.abbreviations:
        binned = _with_all_states(binned, table, train_rows)
    test = None
    if test_rows is not None and len(test_rows):
        weights = row_weights(table, columns)
        test_weights = None if weights is None else weights[test_rows]
        test = replace(binned, codes=binned.apply(table, test_rows), weights=test_weights)
    inputs, outputs = names_with_role(columns, "input"), names_with_role(columns, "output")
    set_aside = {column.name: column.reason for column in columns if column.reason}
    return Sample(binned, inputs, outputs, declared.abbreviations, set_aside, test)


def _with_all_states(binned: Binned, table: pd.DataFrame, rows: np.ndarray | None) -> Binned:
    """OCCAM's degrees of freedom count every state: rare ones, and those that only test rows have."""
    rules = list(binned.rules)
    for i, name in enumerate(binned.names):
        dtype = table[name].dtype
        if (
            isinstance(rules[i], LabelBins)
            and isinstance(dtype, pd.CategoricalDtype)
            and binned.gap_state[i] < 0
        ):
            labels = tuple(map(label_text, dtype.categories))
            if binned.states[i] < len(labels) <= _MOST_STATES:
                rules[i] = LabelBins(labels, labels, -1)
                binned.codes[i] = rules[i].apply(table[name] if rows is None else table[name].iloc[rows])
    return replace(binned, rules=tuple(rules), labels=tuple(rule.labels for rule in rules))


def _as_tuple(names: Iterable[str] | str) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
