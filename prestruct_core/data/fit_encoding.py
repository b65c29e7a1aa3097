"""Learning an `Encoding` from the training rows."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from prestruct_core.data.columns import Column
from prestruct_core.data.encoding import (
    Encoding,
    Feature,
    GapFeature,
    LabelFeature,
    NumberFeature,
    Range,
    Target,
)
from prestruct_core.data.pooling import MOST_LABELS, POOL_NAME, rare_labels
from prestruct_core.data.values import GAP, GAP_NAME, as_labels, as_numbers
from prestruct_core.errors import UserError
from prestruct_core.steps import Progress, Steps

SAMPLE = 4000  # sorted values from which a column's curve is learned
SKEW = 1.0  # from which a number's long tail is shortened
KURTOSIS = 8.0  # from which both are
STRAY = 10  # times the range of the other values, from which a value is a stray
LABEL_CELLS = 5_000_000  # one-hot cells of a column, up to which it keeps more labels than are counted
RAMPS = 12  # of each number; a network with one or two numbers gets more
MOST_RAMPS = 36
RAMP_HEIGHT = 0.7


def fit_encoding(table: pd.DataFrame, columns: Iterable[Column], rows: np.ndarray) -> Steps[Encoding]:
    features: list[Feature] = []
    targets, ranges = [], []
    used = [column for column in columns if column.role in ("input", "output")]
    for done, column in enumerate(used):
        yield Progress("Scaling the columns", done / len(used))
        name, cells = column.name, table[column.name]
        if column.kind == "nominal":
            codes, labels = as_labels(cells)
            counts = np.bincount(codes[rows] + 1, minlength=len(labels) + 1)
            if column.role == "output":
                targets.append(_class_target(name, labels, counts[1:]))
            else:
                features += _label_features(name, labels, counts)
            continue
        numbers = as_numbers(cells)[rows]
        known = numbers[~np.isnan(numbers)]
        if column.role == "output":
            targets.append(_number_target(name, known))
            continue
        known = known if len(known) else np.zeros(1)
        sample = np.sort(np.append(known[:: -(-len(known) // SAMPLE)], [known.min(), known.max()]))
        sample = sample[1:-1] if len(known) <= SAMPLE else sample
        features.append(_number_feature(name, sample))
        if len(known) < len(numbers):
            features.append(GapFeature(name, f"{name} {GAP_NAME}"))
        low, median, high = sample[[0, len(sample) // 2, -1]].tolist()
        ranges.append(Range(name, low, median, high, tuple(_steps(sample, MOST_RAMPS).tolist())))
    return Encoding(tuple(features), tuple(targets), tuple(ranges))


def check_outputs_vary(encoding: Encoding) -> None:
    """A constant output beside others is simply predicted; alone there is nothing to learn."""
    for target in encoding.targets:
        if (target.scale == 0 and len(encoding.targets) == 1) or len(target.labels) == 1:
            raise UserError(
                f"The output “{target.column}” is constant: it has one "
                f"{'class' if target.labels else 'value'} on all training rows. Choose another output."
            )


def with_ramps(encoding: Encoding, columns: Collection[str], room: int) -> Encoding:
    """Add up to `room` features, each rising over one stretch of a number. They make sharp steps easy."""
    ranges = {r.column: r for r in encoding.ranges if r.column in columns and len(r.steps) > 2}
    count = min(max(RAMPS, MOST_RAMPS // max(len(ranges), 1)), room // max(len(ranges), 1))
    features: list[Feature] = []
    for feature in encoding.features:
        features.append(feature)
        if isinstance(feature, NumberFeature) and feature.column in ranges and count > 1:
            held = ranges[feature.column]
            stretches = list(pairwise(np.unique(_steps(np.array(held.steps), count)).tolist()))
            for i, knots in enumerate(stretches):
                share = 1 - (i + 0.5) / len(stretches)
                values = (-RAMP_HEIGHT * share, RAMP_HEIGHT * (1 - share))
                gap_value = float(np.interp(held.median, knots, values))
                features.append(
                    NumberFeature(held.column, f"{held.column} ramp {i + 1}", knots, values, gap_value)
                )
    return replace(encoding, features=tuple(features))


def _steps(ordered: np.ndarray, stretches: int) -> np.ndarray:
    """A few distinct values, or else the cuts into equal shares, among which a common value repeats."""
    distinct = np.unique(ordered)
    if len(distinct) <= RAMPS + 1 <= stretches + 1:
        return distinct
    return ordered[np.linspace(0, len(ordered) - 1, stretches + 1).round().astype(int)]


def _label_features(name: str, labels: tuple[str, ...], counts: np.ndarray) -> list[Feature]:
    seen = np.array(labels, object)[counts[1:] > 0]
    most = int(np.clip(LABEL_CELLS // counts.sum(), MOST_LABELS, 10 * MOST_LABELS))
    rare = rare_labels(counts[1:][counts[1:] > 0], most)
    features: list[Feature] = [LabelFeature(name, f"{name} = {label}", (label,)) for label in seen[~rare]]
    if rare.any():
        features.append(LabelFeature(name, f"{name} = {POOL_NAME}", tuple(seen[rare])))
    if counts[0]:
        features.append(LabelFeature(name, f"{name} = {GAP_NAME}", (GAP,)))
    return features


def _class_target(name: str, labels: tuple[str, ...], counts: np.ndarray) -> Target:
    if not counts.any():
        raise UserError(f"The output “{name}” has no label on any training row. Choose another output.")
    seen = counts > 0
    return Target(
        name, tuple(np.array(labels, object)[seen]), guess=tuple((counts[seen] / counts.sum()).tolist())
    )


def _number_target(name: str, known: np.ndarray) -> Target:
    if not len(known):
        raise UserError(f"The output “{name}” has no number on any training row. Choose another output.")
    if known.min() == known.max():
        return Target(name, mean=float(known[0]), scale=0.0)
    size = np.abs(known).max()  # squares of very large or small numbers leave the range of floats
    return Target(name, mean=float((known / size).mean() * size), scale=float((known / size).std() * size))


def _without_strays(ordered: np.ndarray) -> np.ndarray:
    """Leave out a few values far beyond all others. They are then treated like new rows out of range."""
    distinct = np.unique(ordered)
    if len(distinct) < 20:
        return ordered
    low, high = distinct[[len(distinct) // 50 + 1, -(len(distinct) // 50 + 2)]]
    reach = STRAY * (high - low)
    return ordered[(ordered >= low - reach) & (ordered <= high + reach)]


def _number_feature(name: str, sample: np.ndarray) -> NumberFeature:
    """Mean 0 and spread 1. A column with long tails is first bent, so that they do not flatten the rest."""
    ordered = _without_strays(sample)
    low, median, high = ordered[[0, len(ordered) // 2, -1]]
    if low == high:
        return NumberFeature(name, name, (0.0, 1.0), (0.0, 0.0), 0.0)
    inner, scaled = np.array([low, high]), (ordered - median) / (high - low)
    values = np.array([0.0, 1.0])
    skew, kurtosis = _shape(scaled)
    if (abs(skew) > SKEW or kurtosis > KURTOSIS) and len(np.unique(ordered)) > 2:
        tails = np.r_[0.002, 0.01, 0.03, np.linspace(0.06, 0.94, 15), 0.97, 0.99, 0.998]
        inner = np.unique(np.r_[low, high, np.quantile(ordered, tails), np.linspace(low, high, 9)])
        values = _bend(scaled, (inner - median) / (high - low))
    # New rows may lie outside the range: the ends go on straight for half the range, then level off.
    rise = (values[-1] - values[0]) / 2
    before, after = (rise * (inner[b] - inner[a]) / (values[b] - values[a]) for a, b in ((0, 1), (-2, -1)))
    knots, values = (
        np.r_[low - before, inner, high + after],
        np.r_[values[0] - rise, values, values[-1] + rise],
    )
    bent = np.interp(sample, knots, values)
    values = (values - bent.mean()) / bent.std()
    knots, distinct = np.unique(knots, return_index=True)
    values = values[distinct]
    return NumberFeature(
        name, name, tuple(knots.tolist()), tuple(values.tolist()), float(np.interp(median, knots, values))
    )


def _shape(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centred = values - values.mean(axis=-1, keepdims=True)
    squares = centred * centred
    variance = squares.mean(axis=-1)
    return (squares * centred).mean(axis=-1) / variance**1.5, (squares * squares).mean(axis=-1) / variance**2


def _bend(scaled: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """At the knots, the gentlest of a family of log-like curves that leaves the sample without long tails."""
    sample = np.r_[scaled[:: -(-len(scaled) // 500)], scaled[-1]]
    bulk = np.median(np.abs(sample[sample != 0]))
    widths = bulk * 2.0 ** np.arange(5, -3, -1)[:, None]
    points = np.r_[sample, knots]
    centres = [0.0, *np.quantile(sample, [0.02, 0.98])]
    curves = np.stack([np.arcsinh((points - centre) / widths) for centre in centres], axis=1)
    curves = curves.reshape(-1, len(points))
    skew, kurtosis = _shape(curves[:, : len(sample)])
    excess = np.maximum(np.abs(skew) - 0.4, 0) + np.maximum(kurtosis - 4, 0) / 4
    chosen = curves[np.argmax(excess <= excess.min() + 0.05), len(sample) :]
    return chosen + 1e-6 * np.arange(len(knots))  # strictly rising, also where knots nearly coincide
