"""The network's answer for one made-up row."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from prestruct_core.data.values import time_text
from prestruct_core.network.model import Model
from prestruct_core.project.new_rows import known_labels
from prestruct_core.project.project import Project

MOST_LABELS = 4
LONGEST_LABEL = 24


@dataclass(frozen=True)
class Answer:
    text: str
    detail: str = ""  # for a class, the likeliest labels with their probabilities


def what_if(project: Project, model: Model, values: Mapping[str, float | str]) -> dict[str, Answer]:
    """Inputs that are not given take their median, or their first label."""
    medians = {seen.column: seen.median for seen in model.encoding.ranges}
    used = model.structure.used_inputs
    row = {name: (known_labels(model.encoding, name) or [medians[name]])[0] for name in used} | dict(values)
    predicted = model.predict(pd.DataFrame(row, index=[0]))
    times = {column.name for column in project.columns if column.kind == "time"}
    answers = {}
    for target in model.encoding.targets:
        value = predicted[target.column][0]
        if target.labels:
            ranked = np.argsort(-value)[:MOST_LABELS]
            detail = "   ".join(f"{value[i]:.0%} {_short(target.labels[i])}" for i in ranked)
            answers[target.column] = Answer(_short(target.labels[ranked[0]]), detail)
        elif target.column in times:
            answers[target.column] = Answer(time_text(value))
        else:
            # The digits that the output's spread bears.
            decimals = 2 - math.floor(math.log10(target.scale or abs(target.mean) or 1))
            answers[target.column] = Answer(
                f"{value:z,.{max(decimals, 0)}f}" if abs(decimals) < 9 else f"{value:.4g}"
            )
    return answers


def _short(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"
