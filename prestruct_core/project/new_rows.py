"""A trained project applied to rows that it has not seen."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Literal

import numpy as np
import pandas as pd

from prestruct_core.data.encoding import Encoding, GapFeature, LabelFeature
from prestruct_core.data.reading.result import listed, quoted
from prestruct_core.data.roles import row_weights
from prestruct_core.data.spelling import other_spellings
from prestruct_core.data.values import GAP, as_labels, as_numbers, gaps
from prestruct_core.errors import UserError
from prestruct_core.network.model import Model
from prestruct_core.project.predictions import score_predictions
from prestruct_core.project.project import Project
from prestruct_core.project.results import Score
from prestruct_core.steps import Progress, Steps

NetworkName = Literal["prestructured", "dense"]
FLAG_COLUMN = "outside training range"
CELLS_PER_STEP = 500_000


@dataclass(frozen=True, eq=False)
class Predictions:
    table: pd.DataFrame  # predictions, flag, probabilities, then the new table's own columns
    probabilities: tuple[str, ...]  # the names of those columns
    n_outside: int
    scores: tuple[Score, ...]  # for the outputs that the new table has
    renamed: dict[str, str]  # the new table's names that were taken for the project's

    @property
    def summary(self) -> list[str]:
        lines = [f"Predicted {len(self.table):,} row{'s' * (len(self.table) != 1)}."]
        if self.n_outside:
            lines[0] += f" Outside the training range, and so less sure: {self.n_outside:,}."
        if self.renamed:
            pairs = [f"{quoted(written)} as {quoted(name)}" for written, name in self.renamed.items()]
            lines.append(f"Read {listed(pairs)}.")
        for score in self.scores:
            if score.accuracy is not None:
                lines.append(f"{score.output}: {score.accuracy:.1%} right.")
            elif score.r2 is not None:
                lines.append(f"{score.output}: RMSE {score.rmse:.4g}, R² {score.r2:.3f}.")
            else:
                lines.append(f"{score.output}: RMSE {score.rmse:.4g}.")
        return lines


def trained_model(project: Project, network: NetworkName = "prestructured") -> Model:
    if project.comparison is None:
        raise UserError("This project has no trained network. Train it first.")
    return project.comparison.dense if network == "dense" else project.comparison.prestructured


def known_labels(encoding: Encoding, column: str) -> tuple[str, ...]:
    """The labels of an input in the training rows, GAP among them if it had gaps. Empty for numbers."""
    features = (encoding.features[i] for i in encoding.features_of[column])
    return tuple(label for f in features if isinstance(f, LabelFeature) for label in f.labels)


def gap_codes(project: Project) -> tuple[str, ...]:
    """The cells, such as -200, that the user declared to be gaps when the table was read."""
    return project.read_options.gap_codes if project.read_options else ()


def label_columns(project: Project) -> tuple[str, ...]:
    """To be read as text in a new file too, where a few rows may look like numbers or gaps."""
    nominal = (column.name for column in project.columns if column.kind == "nominal")
    return tuple(name for name in nominal if project.table[name].dtype.kind == "O")


def gap_numbers(codes: tuple[str, ...]) -> list[float]:
    numbers = as_numbers(pd.Series([code.replace(",", ".") for code in codes], dtype="str"))
    return numbers[~np.isnan(numbers)].tolist()


def predict_rows(
    project: Project, table: pd.DataFrame, network: NetworkName = "prestructured", *, sampled: bool = False
) -> Steps[Predictions]:
    """Columns are matched by name, and only the inputs that the network uses are needed."""
    model = trained_model(project, network)
    used = model.structure.used_inputs
    renamed = other_spellings(table, [column.name for column in project.columns])
    renamed = {written: name for written, name in renamed.items() if name in {*used, *project.outputs}}
    table = table.rename(columns=renamed)
    if missing := [f"“{name}”" for name in used if name not in table]:
        more = f" and {len(missing) - 20} more" if len(missing) > 20 else ""
        raise UserError(f"The network needs columns that this table lacks: {', '.join(missing[:20])}{more}.")
    if not len(table):
        raise UserError("This table has no rows to predict.")
    table = table.reset_index(drop=True)
    answered = [name for name in project.outputs if name in table and table[name].notna().any()]
    columns, kinds = {}, {column.name: column.kind for column in project.columns}
    for name in (*used, *answered):
        yield Progress("Matching the columns")
        columns[name] = _as_in_training(table[name], kinds[name], project, model.encoding)
    matched = pd.DataFrame(columns, index=table.index, copy=False)

    parts, flags, step = [], [], max(CELLS_PER_STEP // max(len(used), 10), 1000)
    for start in range(0, len(table), step):
        yield Progress("Predicting", start / len(table))
        rows = matched.iloc[start : start + step]
        parts.append(model.sample(rows, project.settings.seed + start) if sampled else model.predict(rows))
        flags.append(_outside(model.encoding, rows[list(used)]))
    predicted = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    flag = pd.Series(np.concatenate(flags), dtype="str")
    answers = _prediction_table(project, model.encoding, predicted)
    answers.insert(len(project.outputs), FLAG_COLUMN, flag, allow_duplicates=True)
    yield Progress("Scoring")
    weights = row_weights(table, [c for c in project.columns if c.name in table]) if answered else None
    scores = score_predictions(predicted, model.encoding, matched, network, weights)
    own = table.rename(columns={name: f"{name} (actual)" for name in project.outputs})
    return Predictions(
        pd.concat([answers, own.drop(columns=list(answers), errors="ignore")], axis=1),
        tuple(answers.columns[len(project.outputs) + 1 :]),
        int((flag != "").sum()),
        scores,
        renamed,
    )


def _prediction_table(project: Project, encoding: Encoding, predicted: dict[str, np.ndarray]) -> pd.DataFrame:
    """A column for each output, under its name; then each label's probability."""
    times = {column.name for column in project.columns if column.kind == "time"}
    answers: dict[str, object] = {}
    probabilities: dict[str, np.ndarray] = {}
    for target, values in zip(encoding.targets, predicted.values(), strict=True):
        if target.labels:
            answers[target.column] = pd.Categorical.from_codes(values.argmax(axis=1), target.labels)
            probabilities |= {
                f"P({target.column} = {label})": values[:, i] for i, label in enumerate(target.labels)
            }
        elif target.column in times:
            answers[target.column] = (values * 86_400).round().astype("datetime64[s]")
        else:
            answers[target.column] = values
    return pd.DataFrame(answers | probabilities)


def _as_in_training(cells: pd.Series, kind: str, project: Project, encoding: Encoding) -> pd.Series:
    """The same cells may be read another way in another file: "01" as a number, or -200 as no gap."""
    name = str(cells.name)
    if codes := gap_codes(project):
        cells = cells.mask(cells.isin(gap_numbers(codes) if cells.dtype.kind in "iuf" else codes))
    if kind == "nominal":
        labels = next((t.labels for t in encoding.targets if t.column == name), None)
        return _respelled(cells, labels or known_labels(encoding, name))
    if cells.dtype.kind in ("M" if kind == "time" else "iufb"):
        return cells
    if kind == "time":
        converted = pd.to_datetime(cells.astype("str"), format="ISO8601", errors="coerce", utc=True)
    else:
        converted = pd.to_numeric(cells.astype("str"), errors="coerce")
    if name in project.inputs and len(wrong := np.flatnonzero(converted.isna() & ~gaps(cells))):
        raise UserError(
            f"“{name}” held {'dates' if kind == 'time' else 'numbers'} in training, "
            f"but row {wrong[0] + 1:,} of this table has {quoted(str(cells.iloc[wrong[0]]))}."
        )
    return converted


def _respelled(cells: pd.Series, known: tuple[str, ...]) -> pd.Series:
    """An unknown label becomes the one known spelling of its number or word: 7 is 007, MALE is male."""
    codes, labels = as_labels(cells)
    if not (unknown := set(labels) - set(known)):
        return cells
    meanings = Counter(map(_meaning, known))
    spellings = {_meaning(label): label for label in known if meanings[_meaning(label)] == 1}
    respelled = [spellings.get(_meaning(label), label) if label in unknown else label for label in labels]
    return pd.Series(np.array([*respelled, None], object)[codes], name=cells.name)


def _meaning(label: str) -> object:
    with suppress(InvalidOperation):
        if (number := Decimal(label)).is_finite():
            return number
    return label.casefold() if len(label) > 2 else label  # AA and Aa are two genotypes


def _outside(encoding: Encoding, rows: pd.DataFrame) -> np.ndarray:
    """For each row, the inputs with a number, a label or a gap that the training rows did not have."""
    ranges = {seen.column: seen for seen in encoding.ranges}
    notes = np.full(len(rows), "", object)
    for name, cells in rows.items():
        if known := known_labels(encoding, name):
            codes, labels = as_labels(cells)
            outside = ~pd.Index([*labels, GAP]).isin(known)[codes]
        else:
            numbers = as_numbers(cells)
            outside = (numbers < ranges[name].low) | (numbers > ranges[name].high)
            if not any(isinstance(encoding.features[i], GapFeature) for i in encoding.features_of[name]):
                outside |= np.isnan(numbers)
        notes[outside] += f"{name}; "
    flagged = notes != ""
    notes[flagged] = [note[:-2] for note in notes[flagged]]
    return notes
