"""A fitted model as a rule that predicts one output: its conditional table and confusion matrices."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from prestruct_core.information.fit import Fit
from prestruct_core.information.states import cross_counts, joint_states
from prestruct_core.information.tables import state_index
from prestruct_core.steps import Steps
from prestruct_core.structure.components import Components, linked_groups, union
from prestruct_core.structure.system import System, weights_of

_TIE = 1e-7  # probabilities this close are equal, but for what IPF left undone


@dataclass(frozen=True, eq=False)
class FitTables:
    output: str
    conditional: pd.DataFrame  # a row for each joint state of the predicting inputs
    confusion: pd.DataFrame  # actual states down, predicted states across
    test_confusion: pd.DataFrame | None
    pct_correct: float
    pct_correct_test: float | None


def predicting_group(system: System, model: Components, output: int) -> Components:
    """The components that decide the output's distribution, given the inputs."""
    for group in linked_groups(model, system.inputs):
        if union(group) >> output & 1:
            return group if len(group) > 1 else frozenset({union(group) & system.inputs | 1 << output})
    return frozenset({1 << output})


class Rule:
    """Predicts the most probable state. Ties, and inputs never seen, go to the commoner state."""

    def __init__(self, system: System, fit: Fit, output: int) -> None:
        self._system, self._fit, self._output = system, fit, output
        self.observed, self.fitted = self._by_state(fit.observed), self._by_state(fit.fitted)
        self._preference = np.argsort(-self.observed.sum(axis=0), kind="stable")
        self.predicted = self._choose(self.fitted)

    def confusion(self) -> np.ndarray:
        size = self.observed.shape[1]
        return np.array([np.bincount(self.predicted, counts, size) for counts in self.observed.T])

    def test_confusion(self) -> np.ndarray | None:
        """With a last row for states that the training rows lack."""
        test, size = self._system.test, self.observed.shape[1]
        if test is None:
            return None
        numbers, firsts = joint_states(test.codes, test.states + 1, self._fit.inputs)
        odds = self._fit.odds_for(test.codes[self._fit.inputs][:, firsts])
        predicted = self._choose(self._by_state(odds)).astype(np.uint32)[numbers]
        actual = np.minimum(test.codes[self._output], size)
        return cross_counts(predicted, size, actual, size + 1, weights_of(test)).T

    def _by_state(self, table: np.ndarray) -> np.ndarray:
        if len(self._fit.outputs) == 1:
            return table
        states = self._fit.output_states[self._fit.outputs.index(self._output)]
        return table @ np.eye(self._system.train.states[self._output])[states]

    def _choose(self, odds: np.ndarray) -> np.ndarray:
        ranked = odds.T[self._preference]
        return self._preference[(ranked >= ranked.max(axis=0) * (1 - _TIE)).argmax(axis=0)]


def pct_correct(confusion: np.ndarray) -> float:
    return float(100 * confusion.trace() / confusion.sum())


def fit_tables(system: System, model: Components, output: str) -> Steps[FitTables]:
    variable = system.train.index[output]
    fit = yield from system.fit(predicting_group(system, model, variable))
    rule, labels = Rule(system, fit, variable), system.train.labels[variable]
    rows = rule.observed.sum(axis=1)
    columns = {
        "rows": _whole(rows),
        "prediction": np.array(labels, object)[rule.predicted],
        "% correct": 100 * rule.observed[np.arange(len(rows)), rule.predicted] / rows,
    }
    for source, counts in (("model", rule.fitted), ("data", rule.observed)):
        columns |= {f"{source} % {label}": 100 * counts[:, z] / rows for z, label in enumerate(labels)}
    conditional = pd.DataFrame(columns)
    if fit.inputs:
        conditional.index = state_index(system.train, fit.inputs, fit.input_states)
        conditional = conditional.iloc[np.lexsort(fit.input_states[::-1])]
    else:
        conditional.index = pd.Index(["any"], name="inputs")

    def labelled(confusion: np.ndarray) -> pd.DataFrame:
        confusion = confusion if confusion[len(labels) :].any() else confusion[: len(labels)]
        actual = pd.Index([*labels, "(never seen)"][: len(confusion)], name="actual")
        return pd.DataFrame(_whole(confusion), actual, pd.Index(labels, name="predicted"))

    train, test = rule.confusion(), rule.test_confusion()
    if test is None:
        return FitTables(output, conditional, labelled(train), None, pct_correct(train), None)
    return FitTables(
        output, conditional, labelled(train), labelled(test), pct_correct(train), pct_correct(test)
    )


def _whole(counts: np.ndarray) -> np.ndarray:
    return counts if (counts % 1).any() else counts.astype(np.int64)
