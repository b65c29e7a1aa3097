"""How a network's predictions for one output agree with the held-out rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from prestruct_core.data.values import as_labels, as_numbers
from prestruct_core.network.model import Model
from prestruct_core.project.project import Project


@dataclass(frozen=True, eq=False)
class Agreement:
    """Pairs of numbers, or for classes a confusion matrix."""

    rows: int  # looked at
    available: int
    held_out: bool  # False where none is, and the training rows stand in
    actual: np.ndarray | None = None
    predicted: np.ndarray | None = None
    confusion: pd.DataFrame | None = None  # counts; actual classes down, predicted ones across


def agreement(project: Project, model: Model, output: str, max_rows: int, sampled: bool = False) -> Agreement:
    """Of more rows than `max_rows`, an evenly spread sample. `sampled` draws a Potts network's outputs."""
    assert project.analysis
    held_out = len(project.analysis.test_rows) > 0
    available = project.analysis.test_rows if held_out else project.analysis.train_rows
    rows = available[np.linspace(0, len(available) - 1, min(max_rows, len(available))).astype(int)]
    table = project.table[[*model.structure.used_inputs, output]].iloc[rows]
    predicted = (model.sample(table, project.settings.seed) if sampled else model.predict(table))[output]
    counts = (len(rows), len(available), held_out)
    if predicted.ndim == 1:
        actual = as_numbers(table[output])
        known = np.isfinite(actual) & np.isfinite(predicted)
        return Agreement(*counts, actual[known], predicted[known])
    classes = next(target.labels for target in model.encoding.targets if target.column == output)
    codes, labels = as_labels(table[output])
    confusion = np.zeros((len(labels), len(classes)), int)
    np.add.at(confusion, (codes[codes >= 0], predicted.argmax(axis=1)[codes >= 0]), 1)
    every_label = list(dict.fromkeys((*classes, *labels)))
    frame = pd.DataFrame(confusion, list(labels), list(classes)).reindex(every_label, fill_value=0)
    return Agreement(*counts, confusion=frame)
