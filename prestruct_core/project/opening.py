"""The start of a project, the same for the window, the command line and the API."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from prestruct_core.data.reading.declared import Declared
from prestruct_core.data.reading.result import Reading
from prestruct_core.data.roles import describe_columns
from prestruct_core.data.spelling import as_spelled_in
from prestruct_core.project.project import Project, Settings


def new_project(
    table: pd.DataFrame,
    outputs: Iterable[str] = (),
    *,
    name: str = "",
    weights: str | None = None,
    settings: Settings | None = None,
) -> Project:
    """A project on a table, with a kind and a role for each column.

    What the table's file declares holds (outputs, weights, ignored columns, test rows and gap codes),
    unless outputs or weights are given.
    """
    declared, settings = Declared.of(table), settings or Settings()
    table = table.rename(columns=str)
    train_rows, test_rows = declared.split(table)
    if train_rows is not None and test_rows is not None:
        table = table.iloc[np.concatenate([train_rows, test_rows])]  # the caller may have shuffled them
        settings = replace(settings, test_rows=len(test_rows))
    outputs = (outputs,) if isinstance(outputs, str) else tuple(outputs)
    outputs = outputs or tuple(output for output in declared.outputs if output in table)
    if weights is None and declared.weights in table and declared.weights not in outputs:
        weights = declared.weights
    columns = describe_columns(table, outputs, weights, declared.ignored)
    return Project(name, table, columns, settings, read_options=declared.options)


def start_project(reading: Reading, outputs: Iterable[str] = (), weights: str | None = None) -> Project:
    """`outputs` are as the user typed them."""
    outputs = as_spelled_in(reading.table, outputs)
    return new_project(reading.table, outputs, name=reading.name, weights=weights)
