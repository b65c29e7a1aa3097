"""Repeated runs as bands, a table and a verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from prestruct_core.experiments.results import Repeats
from prestruct_core.experiments.setup import NOTHING_PRUNED
from prestruct_core.experiments.statistics import Difference, difference, diverged, final_values, missed

ALPHA = 0.05
SHARES = (0.1, 0.5, 0.9)  # of the runs, below a band's lower edge, its line and its upper edge
CONTROLS = ("a dense network of its size", "random masks")
OVERTRAINED = 1.1  # times the lowest held-out error


@dataclass(frozen=True, eq=False)
class Summary:
    """Bands are shaped (networks, SHARES, checkpoints). A diverged run lies above all others."""

    result: Repeats
    train: np.ndarray
    test: np.ndarray
    information_bits: np.ndarray
    values: list[np.ndarray]  # as `final_values` gives them
    table: pd.DataFrame  # a row for each network; differences are from the first
    verdict: str

    @property
    def fraction(self) -> float:
        return self.result.fraction


def summarise(result: Repeats) -> Summary:
    values = final_values(result)
    differences = [difference(each, values[0]) for each in values]
    train, test, information = (
        np.array([_band(getattr(series, name)) for series in result.series])
        for name in ("train", "test", "information_bits")
    )
    table = _table(result, values, differences, information[:, 1, -1])
    if result.done < 2:
        verdict = "One run cannot tell a difference from luck."
    elif not result.setup.potts:
        verdict = _on_prestructuring(result, table)
    elif result.setup.kind == "overtraining":
        verdict = _on_overtraining(result, table, test)
    else:
        verdict = _on_sweep(table) if result.setup.kind == "sweep" else _on_four_ways(table, values)
    return Summary(result, train, test, information, values, table, verdict + _on_failures(result, table))


def p_text(p_value: float) -> str:
    """
    >>> p_text(0.0312), p_text(4.3e-6)
    ('0.031', '4e-06')
    """
    return f"{p_value:.2g}" if p_value >= 0.001 else f"{max(p_value, 1e-300):.0e}"


def _band(curves: np.ndarray) -> np.ndarray:
    return np.sort(curves, axis=0)[np.round(np.array(SHARES) * (len(curves) - 1)).astype(int)]


def _table(
    result: Repeats, values: list[np.ndarray], differences: list[Difference], bits: np.ndarray
) -> pd.DataFrame:
    series, kind = result.series, result.setup.kind
    table = pd.DataFrame({"network": [s.name for s in series], "weights": [s.weights for s in series]})
    if result.setup.potts:
        table["penalty"], table["information_bits"] = [float(s.penalty) for s in series], bits
    if kind == "sweep":
        table["validation"] = result.validation
    table["mean"] = [each.mean() for each in values]
    table["sd"] = [each.std(ddof=1) if len(each) > 1 else np.nan for each in values]
    if kind == "time":
        table["missed"] = [missed(s).sum() for s in series]
    table["diverged"] = [diverged(s).sum() for s in series]
    tests = pd.DataFrame(differences).rename(columns={"mean": "difference"})
    return table.join(tests.iloc[1:])


def _on_prestructuring(result: Repeats, table: pd.DataFrame) -> str:
    ours, dense = table.iloc[0], table.iloc[1]
    if ours.weights == dense.weights:
        return NOTHING_PRUNED
    share, evidence = f"{abs(dense.difference) / dense['mean']:,.0%}", f"(p = {p_text(dense.p_value)})"
    if result.setup.kind == "time":
        if ours.missed == dense.missed == result.done:
            return (
                f"Neither network reached RMS {result.setup.threshold:g}. Raise the threshold or the length."
            )
        found = (
            f"reaches RMS {result.setup.threshold:g} in {share} {'fewer' if dense.difference > 0 else 'more'}"
        )
        text = f"The prestructured network {found} presentations than the dense one {evidence}."
    else:
        found = f"{share} {'lower' if dense.difference > 0 else 'higher'}"
        text = f"The prestructured network's held-out error is {found} than the dense one's {evidence}."
    if dense.p_value >= ALPHA:
        text = f"These runs cannot tell the prestructured network from the dense one {evidence}."
    outcomes: dict[str, list[str]] = {}
    for control, name in zip(table[2:].itertuples(), CONTROLS, strict=False):
        verb = (
            "ties with" if not control.p_value < ALPHA else "beats" if control.difference > 0 else "loses to"
        )
        outcomes.setdefault(verb, []).append(name)
    said = (f"{verb} {'both ' * (len(names) > 1)}{' and '.join(names)}" for verb, names in outcomes.items())
    return f"{text} It {', and '.join(said)}." if outcomes else text


def _on_four_ways(table: pd.DataFrame, values: list[np.ndarray]) -> str:
    """The networks are neither, penalty, structure and both. Both must beat the better one of the two."""
    if (values[0] == values[2]).all():
        return NOTHING_PRUNED
    alone = 1 + int(table["mean"][1:3].argmin())
    gain = difference(values[alone], values[3])
    together = gain.mean > 0 and gain.p_value < ALPHA
    best, plain = table.iloc[3 if together else alone], table["mean"][0]
    if not (best.p_value < ALPHA and best.difference < 0):
        return f"Neither the penalty nor the structure clearly lowers the arv of {plain:.3g}."
    fall = f"from {plain:.3g} to {best['mean']:.3g} (p = {p_text(best.p_value)})"
    if together:
        return f"The penalty and the structure do best together: they lower the arv {fall}."
    helper, other = ("penalty", "structure") if alone == 1 else ("structure", "penalty")
    return f"The {helper} alone lowers the arv {fall}. Adding the {other} brings no clear gain."


def _on_overtraining(result: Repeats, table: pd.DataFrame, test: np.ndarray) -> str:
    median, penalised = test[0, 1], table.iloc[1]
    lowest = int(np.argmin(np.nan_to_num(median, nan=np.inf)))
    text = "Without a penalty the network does not overtrain in this many epochs."
    if not median[-1] <= OVERTRAINED * median[lowest]:
        text = f"Without a penalty the network overtrains from about epoch {result.checkpoints[lowest]:,}."
    if penalised.penalty == 0:
        return text + (" Cross-validation chose no penalty." if result.setup.penalty is None else "")
    change = "lowers" if penalised.difference < 0 else "raises"
    moves = f"{change} the arv from {table['mean'][0]:.3g} to {penalised['mean']:.3g}"
    effect = moves if penalised.p_value < ALPHA else "makes no clear difference"
    origin = ", chosen by cross-validation," if result.setup.penalty is None else ""
    return f"{text} λ = {penalised.penalty:g}{origin} {effect} (p = {p_text(penalised.p_value)})."


def _on_sweep(table: pd.DataFrame) -> str:
    chosen, best = (table.iloc[table[column].argmin()] for column in ("validation", "mean"))
    text = f"Cross-validation on training rows chooses λ = {chosen.penalty:g}, with a held-out arv of "
    if chosen.penalty == best.penalty:
        return f"{text}{chosen['mean']:.3g}. No other λ does better."
    return f"{text}{chosen['mean']:.3g}. In hindsight λ = {best.penalty:g} is best, with {best['mean']:.3g}."


def _on_failures(result: Repeats, table: pd.DataFrame) -> str:
    text, timed = "", result.setup.kind == "time"
    if timed and (count := table.missed.sum()):
        text += f" {_runs(count)} missed the threshold; each counts with the full length."
    if count := table.diverged.sum():
        text += (
            f" {_runs(count)} diverged; each counts {'with the full length' if timed else 'as the worst'}."
        )
    return text


def _runs(count: int) -> str:
    return f"{count:,} run{'s' if count > 1 else ''}"
