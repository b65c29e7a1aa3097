"""What each block has learned: how much it tells of its output, and the shape of its function."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prestruct_core.data.encoding import Encoding, LabelFeature, Target
from prestruct_core.data.values import GAP_NAME
from prestruct_core.network.dataset import Dataset
from prestruct_core.network.engine import Engine
from prestruct_core.network.model import Model
from prestruct_core.network.training import train
from prestruct_core.project.project import Project
from prestruct_core.project.stages import plan_of, training_data
from prestruct_core.steps import Progress, Steps

ROWS = 2000
POINTS = 40
MOST_LABELS = 20


@dataclass(frozen=True, eq=False)
class Axis:
    column: str
    values: np.ndarray  # the user's units (days since 1970 for a time), or positions 0, 1, ... of the labels
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Shape:
    """A block's effect on one output, around its mean effect.

    `effects` is shaped (slices, first axis) for a curve and (slices, first axis, second axis) for a surface.
    A larger block shows its two strongest inputs, in slices through the third; the rest are held typical.
    """

    inputs: tuple[str, ...]
    output: str
    bits: float  # for each training row, lost when the block's effect is replaced by its mean
    axes: tuple[Axis, ...]
    slices: tuple[str, ...]  # "age = 28"; one empty name where there is no third input
    effects: np.ndarray
    unit: str  # "strength", or "log-odds of species = Gentoo" for the class that the block moves most
    trained: bool  # False: from a quick fit, as the project has no trained network yet


def block_shapes(project: Project) -> Steps[tuple[Shape, ...]]:
    data = (yield from training_data(project)).at_most(ROWS, project.settings.seed)
    if project.comparison:
        model = project.comparison.prestructured
    else:
        plan = plan_of(replace(project, network=replace(project.network, members=1)))
        model = yield from train(data, plan, project.settings.seed)
    features = yield from data.all_features(model.encoding, model.structure.used_inputs)
    whole, shapes = Engine(model.layout).forward(model.parameters, features), []
    for index, relation in enumerate(model.structure.relations):
        block = _Block(model, index)
        effect = block.effect(features)
        mean = effect.mean(axis=1, keepdims=True)
        strengths = {name: block.sensitivity(features, effect, name) for name in relation.inputs}
        for target in (t for t in model.encoding.targets if t.column in relation.outputs):
            yield Progress("Drawing the blocks' shapes", index / len(model.structure.relations))
            units = list(model.encoding.units_of[target.column])
            order = sorted(relation.inputs, key=lambda name: -strengths[name][units].sum())
            shown = [name for name in relation.inputs if name in order[:2]] + order[2:3]
            axes, slices, grid = _grid(model.encoding, data, relation.inputs, shown)
            drawn = block.effect(model.encoding.encode_inputs(grid, relation.inputs))[units] - mean[units]
            moved = (effect - mean)[units]
            if target.labels:
                # A class against the mean of the others: with two classes, plain log-odds.
                k = 1 if target.width == 2 else int((moved - moved.mean(axis=0)).var(axis=1).argmax())
                values = (drawn[k] - drawn.mean(axis=0)) * target.width / (target.width - 1)
                unit = f"log-odds of {target.column} = {target.labels[k]}"
            else:
                values, unit = drawn[0] * target.scale, target.column
            bits = _bits(target, whole[units], moved, data)
            effects = values.reshape(len(slices), *(len(axis.values) for axis in axes))
            shapes.append(
                Shape(
                    relation.inputs,
                    target.column,
                    bits,
                    axes,
                    slices,
                    effects,
                    unit,
                    bool(project.comparison),
                )
            )
    return tuple(shapes)


class _Block:
    """All members' blocks of one relation, as a network of their own."""

    def __init__(self, model: Model, relation: int) -> None:
        layout, self._encoding = model.layout, model.encoding
        pieces = [
            model.parameters[
                patch.start : (patch.biases if patch.layer < layout.depth else patch.weights).stop
            ]
            for patch in layout.patches
            if layout.blocks[patch.block].relation == relation
        ]
        self._parameters = np.concatenate([*pieces, np.zeros(layout.n_targets, np.float32)])
        self._engine = Engine(
            replace(layout, blocks=tuple(b for b in layout.blocks if b.relation == relation))
        )

    def effect(self, features: np.ndarray) -> np.ndarray:
        return self._engine.forward(self._parameters, features)

    def sensitivity(self, features: np.ndarray, effect: np.ndarray, name: str) -> np.ndarray:
        """By output unit, how far the effect moves when this input comes from another row."""
        own, count = list(self._encoding.features_of[name]), 64 if len(features) > 200 else 512
        mixed = features[:, :count].copy()
        mixed[own] = features[own][:, ::-1][:, :count]
        return ((self.effect(mixed) - effect[:, :count]) ** 2).mean(axis=1)


def _bits(target: Target, whole: np.ndarray, moved: np.ndarray, data: Dataset) -> float:
    truth = data.targets_of([target.column])
    known = ~np.isnan(truth[0])
    if not known.any():
        return 0.0
    truth, shares = truth[:, known], data.weights[known] / data.weights[known].sum()
    guess = np.array(target.guess)[:, None]
    predictions = (target.activate(whole[:, known]), target.activate((whole - moved)[:, known]), guess)
    if target.labels:
        kept, lost, none = (-np.log2((p * truth).sum(axis=0) + 1e-9) @ shares for p in predictions)
    else:
        kept, lost, none = (np.log2(((p - truth)[0] ** 2) @ shares + 1e-12) / 2 for p in predictions)
    return float(max(min(lost, none) - kept, 0))


def _grid(
    encoding: Encoding, data: Dataset, inputs: tuple[str, ...], shown: list[str]
) -> tuple[tuple[Axis, ...], tuple[str, ...], pd.DataFrame]:
    ranges = {held.column: held for held in encoding.ranges}
    axes, cells = [], {}
    slices: tuple[str, ...] = ("",)
    for place, name in enumerate(shown):
        if name in ranges:
            steps = np.array(ranges[name].steps)
            middle = np.unique(np.quantile(steps, [0.15, 0.5, 0.85], method="nearest"))
            cells[name] = np.linspace(steps[0], steps[-1], POINTS) if place < 2 else middle
            names = tuple(f"{value:.4g}" for value in cells[name])
            axes.append(Axis(name, cells[name]))
        else:
            features = (encoding.features[i] for i in encoding.features_of[name])
            labels = [f.labels[0] for f in features if isinstance(f, LabelFeature)][
                : MOST_LABELS if place < 2 else 4
            ]
            cells[name], names = np.array(labels, object), tuple(label or GAP_NAME for label in labels)
            axes.append(Axis(name, np.arange(len(labels), dtype=float), names))
        if place == 2:
            slices = tuple(f"{name} = {text}" for text in names)
    order = shown[2:] + shown[:2]
    grid = pd.MultiIndex.from_product([cells[name] for name in order], names=order).to_frame(index=False)
    typical = {
        name: ranges[name].median if name in ranges else data.cells(name).mode(dropna=False).iloc[0]
        for name in inputs
        if name not in shown
    }
    return tuple(axes[:2]), slices, pd.concat([grid, pd.DataFrame(typical, index=grid.index)], axis=1)
