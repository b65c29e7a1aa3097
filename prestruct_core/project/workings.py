"""The formula behind a number, with this data's values in it."""

from dataclasses import dataclass

import numpy as np

from prestruct_core.data.binning import Binned
from prestruct_core.information.conditional import conditional_steps
from prestruct_core.information.tables import count_table
from prestruct_core.information.transmission import measure_sets
from prestruct_core.project.guide import Number
from prestruct_core.project.project import Project
from prestruct_core.project.stages import blueprint, training_bins
from prestruct_core.steps import Steps

MOST_TERMS = 5  # of a sum that is written out
SHUFFLES = 999


@dataclass(frozen=True)
class Working:
    formula: str
    lines: tuple[str, ...]  # with the values; or what has to happen before there are any
    ready: bool = True


def work_out(project: Project, numbers: tuple[Number, ...]) -> Steps[list[Working]]:
    counted = any(number.quantity in _COUNTED for number in numbers)
    binned = (yield from training_bins(project)) if counted and project.analysis else None
    of_bins = {"entropy": _entropy, "transmission": _transmission, "significance": _significance}
    of_networks = {"weights": _weights, "error": _error, "gap": _gap}
    workings = []
    for number in numbers:
        if wait := _obstacle(project, number):
            workings.append(Working(_TITLES[number.quantity], (wait,), ready=False))
        elif binned and number.quantity == "conditional":
            workings.append((yield from _conditional(binned, number, project.settings.seed)))
        elif binned and number.quantity in _COUNTED:
            workings.append(of_bins[number.quantity](binned, number))
        else:
            workings.append(of_networks[number.quantity](project, number))
    return workings


_TITLES = {
    "entropy": "Entropy",
    "transmission": "Transmission",
    "significance": "Significance",
    "conditional": "Conditional transmission",
    "weights": "Weights kept",
    "error": "Held-out error",
    "gap": "Training and held-out error",
}
_COUNTED = ("entropy", "transmission", "significance", "conditional")


def _obstacle(project: Project, number: Number) -> str:
    if number.quantity not in ("weights", "gap") and number.output not in project.outputs:
        return f"This needs “{number.output}” to be an output."
    if absent := [name for name in (*number.inputs, *number.given) if name not in project.inputs]:
        return f"This needs “{absent[0]}” to be an input."
    if number.quantity in _COUNTED[1:] and not number.inputs:
        return "The lesson names no input for this."
    if number.quantity == "conditional" and (len(number.inputs) > 1 or not number.given):
        return "The lesson must name one input for this, and what is given."
    if project.analysis is None or (number.quantity == "weights" and project.structure is None):
        return "Waiting for the analysis…"
    if number.quantity in ("error", "gap") and project.comparison is None:
        return "Train the networks to see this."
    if number.quantity in ("error", "gap") and not len(project.analysis.test_rows):
        return "Hold some rows out to see this."
    return ""


def _entropy(binned: Binned, number: Number) -> Working:
    table = count_table(binned, [number.output], number.output)
    shares = table.observed.sum().to_numpy() / table.rows
    terms = [f"− {p:.2f} log₂ {p:.2f}".replace(" ", "\u00a0") for p in shares[:MOST_TERMS]] + ["…"] * (
        len(shares) > MOST_TERMS
    )
    return Working(
        f"H({number.output}) = −Σ p log₂ p", (f"= {' '.join(terms)}", f"= {table.output_bits:.3f} bits")
    )


def _transmission(binned: Binned, number: Number) -> Working:
    table = count_table(binned, number.inputs, number.output)
    x, y = ", ".join(number.inputs), number.output
    share = f", {table.bits / table.output_bits:.0%} of H({y})" if table.output_bits else ""
    return Working(
        f"T({x} : {y}) = H({x}) + H({y}) − H({x}, {y})",
        (
            f"= {table.input_bits:.3f} + {table.output_bits:.3f} − {table.joint_bits:.3f}",
            f"= {table.bits:.3f} bits{share}",
        ),
    )


def _significance(binned: Binned, number: Number) -> Working:
    table = count_table(binned, number.inputs, number.output)
    statistic = 2 * table.rows * np.log(2) * table.bits
    measured = measure_sets(binned, [number.inputs], number.output).iloc[0]
    return Working(
        f"G² = 2 n ln 2 × T({', '.join(number.inputs)} : {number.output})",
        (
            f"= 2 × {table.rows:,.0f} × 0.693 × {table.bits:.4f} = {statistic:,.1f}",
            f"df = {measured['df']:,.0f}, {_chance(measured['p_value'])}",
            f"Sig. = 1 − p = {measured['significance']:.3f}",
        ),
    )


def _conditional(binned: Binned, number: Number, seed: int) -> Steps[Working]:
    (x,), y, given = number.inputs, number.output, ", ".join(number.given)
    both, alone = (count_table(binned, names, y).bits for names in ((*number.given, x), number.given))
    test = yield from conditional_steps(binned, x, y, number.given, permutations=SHUFFLES, seed=seed)
    return Working(
        f"T({x} : {y} | {given}) = T({given}, {x} : {y}) − T({given} : {y})",
        (
            f"= {both:.3f} − {alone:.3f} = {test.bits:.3f} bits",
            f"With {x} shuffled: {test.chance_bits:.3f} bits",
            _chance(test.p_value),
        ),
    )


def _chance(p_value: float) -> str:
    return "p ≤ 0.001" if p_value <= 0.001 else f"p = {p_value:.3f}"


def _weights(project: Project, number: Number) -> Working:
    layout = (project.comparison.prestructured if project.comparison else blueprint(project)).layout
    kept, whole = layout.n_weights, layout.n_dense_weights
    masks = layout.masks()
    return Working(
        "Weights, layer by layer",
        (
            f"All: {' + '.join(f'{len(mask)}×{mask.shape[1]}' for mask in masks)} = {whole:,}",
            f"Kept: {' + '.join(f'{mask.sum():,}' for mask in masks)} = {kept:,}",
            f"Pruned: 1 − {kept:,}/{whole:,} = {1 - kept / whole:.0%}" if whole else "No input is used.",
        ),
    )


def _error(project: Project, number: Number) -> Working:
    assert project.comparison and project.analysis
    scores = [score for score in project.comparison.scores if score.output == number.output]
    if not scores:
        return Working(_TITLES["error"], ("No held-out row has this output.",), ready=False)
    rows = int(project.table[number.output].iloc[project.analysis.test_rows].notna().sum())
    ours = scores[0]
    if ours.accuracy is not None:
        worked = f"= {ours.accuracy * rows:,.0f} / {rows:,}"
        return Working(
            "Prestructured accuracy = rows right / n",
            (
                f"{worked} = {ours.accuracy:.1%}",
                *(f"{s.model.capitalize()}: {s.accuracy:.1%}" for s in scores[1:]),
            ),
        )
    worked = f"= √({_plain((ours.rmse or 0) ** 2 * rows, 4)} / {rows:,})"
    lines = (f"{s.model.capitalize()}: {_plain(s.rmse)}" for s in scores[1:])
    return Working(
        f"Prestructured RMSE of {number.output} = √(Σ error² / n)",
        (f"{worked} = {_plain(ours.rmse)}", *lines),
    )


def _plain(value: float | None, digits: int = 3) -> str:
    """Without an exponent, which a class may not have met."""
    value = value or 0.0
    return (
        f"{value:,.0f}"
        if value >= 10**digits
        else np.format_float_positional(value, digits, False, False, "-")
    )


def _gap(project: Project, number: Number) -> Working:
    assert project.comparison
    curves = {
        "Prestructured": project.comparison.prestructured_curve,
        "Dense": project.comparison.dense_curve,
    }
    lines = []
    for name, curve in curves.items():
        held_out, training = round(curve[-1].test_error, 3), round(curve[-1].train_error, 3)
        lines.append(f"{name}: {held_out:.1%} − {training:.1%} = {held_out - training:.1%}")
    return Working(
        "Gap = held-out error − training error", (*lines, "Always guessing the mean would give 100%.")
    )
