"""The columns of OCCAM's report, for any model."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from prestruct_core.information.fit import Fit
from prestruct_core.information.sample import Names, Sample, choose_columns, take_sample
from prestruct_core.information.significance import ROWS_PER_CELL, chi_square_tail
from prestruct_core.information.states import joint_states
from prestruct_core.steps import Progress, Steps, finish
from prestruct_core.structure.components import Components, members, peel, union
from prestruct_core.structure.notation import Notation
from prestruct_core.structure.rules import Rule, pct_correct, predicting_group
from prestruct_core.structure.search_options import Reference, SearchOptions
from prestruct_core.structure.system import System


def score_models(
    table: pd.DataFrame,
    models: Iterable[str] | str,
    outputs: Names = None,
    *,
    reference: Reference = "bottom",
    inputs: Names = None,
    weights: str | None = None,
    bins: int = 5,
    binning: str = "auto",
) -> pd.DataFrame:
    """Fit models named in OCCAM's notation. The result has a row for each, as in `search_models`.

    >>> table = pd.DataFrame({"A": [0, 0, 1, 1], "B": [0, 1, 0, 1], "Z": [0, 1, 1, 0]})
    >>> score_models(table, ["IV:AZ:BZ", "ABZ"], outputs=["Z"])[["model", "dDF", "pct_dH_DV"]]
          model  dDF  pct_dH_DV
    0  IV:AZ:BZ    2        0.0
    1       ABZ    3      100.0
    """
    sample = finish(take_sample(table, choose_columns(table, outputs, inputs, weights), bins, binning))
    scores = finish(score_steps(System(sample), [models] if isinstance(models, str) else models, reference))
    return with_notes(scores, sample, "")


def score_steps(system: System, names: Iterable[str], reference: Reference) -> Steps[pd.DataFrame]:
    models = [system.notation.parse(name) for name in names]
    report, rows = Report(system, SearchOptions(reference=reference).reference), []
    for number, model in enumerate(models):
        yield Progress("Fitting models", number / len(models))
        rows.append((yield from report.row(model)))
    return pd.DataFrame(rows)


def with_notes(models: pd.DataFrame, sample: Sample, coverage: str) -> pd.DataFrame:
    legend = Notation(sample.inputs, sample.outputs, sample.abbreviations).legend
    models.attrs = {"variables": legend, "set_aside": sample.set_aside, "coverage": coverage}
    return models


def as_number(count: int) -> float:
    """Degrees of freedom outgrow a machine integer with 30 inputs, and a float with 500."""
    return count if count < 2**53 else float(count) if count < 1e300 else math.inf


class Report:
    """Scores models of one system against its bottom or its top model."""

    def __init__(self, system: System, reference: Reference) -> None:
        self._system, self._reference = system, reference
        everything = system.notation.everything
        self._output_bits = system.lone_bits(everything)
        self._bottom_bits = system.entropy_bits(system.inputs) + self._output_bits
        self._top_gain = max(self._bottom_bits - system.entropy_bits(everything), 0.0)
        self._top_degrees = system.degrees(system.top)
        self._correct: dict[tuple[Components, int], tuple[float, float, int]] = {}

    def row(self, model: Components) -> Steps[dict[str, Any]]:
        system, fits = self._system, {}

        def fit(group: Components) -> Steps[Fit]:
            if group not in fits:
                fits[group] = yield from system.fit(group)
            return fits[group]

        gain, degrees = (yield from system.gain(model, fit, exact=True)), system.degrees(model)
        bits = min(gain.bits, self._top_gain) if degrees and gain.bits > 1e-13 else 0.0
        if self._reference == "bottom":
            sign, df, statistic = 1, as_number(degrees), bits * system.statistic_per_bit
            cells = max(map(system.freedom.cells, model), default=0)
        else:
            sign, df = -1, as_number(self._top_degrees - degrees)
            statistic = (self._top_gain - bits) * system.statistic_per_bit if df else 0.0
            cells = system.freedom.cells(system.notation.everything) if df else 0
        row = {
            "model": system.notation.name(model),
            "H": self._bottom_bits - bits,
            "dDF": df,
            "dLR": statistic,
            "alpha": float(chi_square_tail(statistic, df)),
            "Inf": bits / self._top_gain if self._top_gain > 1e-13 else float(model == system.top),
            "pct_dH_DV": 100 * bits / (self._output_bits or 1),
            "dAIC": sign * (statistic - 2 * df) + 0.0,
            "dBIC": sign * (statistic - math.log(system.total) * df) + 0.0,
        }
        if system.notation.neutral:
            del row["pct_dH_DV"]
        else:
            keys = [(predicting_group(system, model, output), output) for output in system.outputs]
            for group, output in keys:
                if (group, output) not in self._correct:
                    rule = Rule(system, (yield from fit(group)), output)
                    test = rule.test_confusion()
                    shares = pct_correct(rule.confusion()), math.nan if test is None else pct_correct(test)
                    self._correct[group, output] = (*shares, len(rule.predicted))
                    yield Progress("Fitting")
            train, test, occupied = np.mean([self._correct[key] for key in keys], axis=0).tolist()
            row |= {"pct_C": train} | ({"pct_C_test": test} if system.test else {})
            predicting = union(model) & system.inputs
            if len(keys) > 1:
                occupied = len(joint_states(system.train.codes, system.train.states, members(predicting))[1])
            row["pct_cover"] = 100 * int(occupied) / system.freedom.cells(predicting)
        loops = bool(peel(model, system.inputs)[1])
        return row | {
            "complexity": as_number(degrees),
            "loops": loops,
            "converged": gain.converged,
            "too_sparse": ROWS_PER_CELL * cells > system.total,
        }
