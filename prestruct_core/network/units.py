"""What one hidden unit computes."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from prestruct_core.data.encoding import Encoding, LabelFeature
from prestruct_core.network.layout import Block, Layout, Patch
from prestruct_core.network.model import Model

GRID = 25  # points along a column of numbers


@dataclass(frozen=True)
class Unit:
    reads: dict[str, float]  # weights, by the name of each feature or unit
    bias: float
    feeds: dict[str, float]


def unit_name(layout: Layout, layer: int, position: int) -> str:
    """Hidden units are numbered from 1, on through both layers."""
    return f"h{sum(layout.widths[1 : layer + 1]) + position + 1}"


def describe_unit(model: Model, layer: int, position: int) -> Unit:
    layout, encoding = model.layout, model.encoding
    patches = _patches_of(layout, layer, position)
    before, after = patches[layer : layer + 2]
    place = position - int(before.sinks[0])
    sources = [
        unit_name(layout, layer - 1, i) if layer else encoding.features[i].name for i in before.sources
    ]
    last, names = layer + 1 == layout.depth, encoding.unit_names
    sinks = [names[i] if last else unit_name(layout, layer + 1, i) for i in after.sinks]
    return Unit(
        dict(zip(sources, _weights(model, before)[place].tolist(), strict=True)),
        float(model.parameters[before.biases][place]),
        dict(zip(sinks, _weights(model, after)[:, place].tolist(), strict=True)),
    )


def unit_response(model: Model, layer: int, position: int) -> tuple[tuple[str, ...], np.ndarray]:
    """The one or two columns that move the unit most, and its value over them, shaped (second, first).

    The features of all other columns are held at 0.
    """
    from prestruct_core.network.engine import Engine

    patches = _patches_of(model.layout, layer, position)[: layer + 1]
    reach = np.eye(len(patches[-1].sinks))[position - patches[-1].sinks[0]]
    alone = np.concatenate([model.parameters[patches[0].start : patches[-1].biases.stop], reach, [0]])
    for patch in reversed(patches):
        reach = reach @ np.abs(_weights(model, patch))
    features = patches[0].sources
    strongest = (model.encoding.features[i].column for i in features[np.argsort(-reach)])
    columns = tuple(
        sorted(list(dict.fromkeys(strongest))[:2], key=model.structure.inputs.index, reverse=True)
    )
    axes = [_sweep(model.encoding, column) for column in columns]
    grid = model.encoding.encode_inputs(pd.DataFrame(product(*axes), columns=columns), columns)[features]
    block = Block(tuple(range(len(features))), (0,), tuple(len(patch.sinks) for patch in patches))
    values = Engine(Layout(len(features), 1, (block,), model.layout.activation)).forward(alone, grid)
    return columns[::-1], values.reshape(-1, len(axes[-1]))


def _patches_of(layout: Layout, layer: int, position: int) -> list[Patch]:
    block = next(patch.block for patch in layout.patches if patch.layer == layer and position in patch.sinks)
    return [patch for patch in layout.patches if patch.block == block]


def _weights(model: Model, patch: Patch) -> np.ndarray:
    return model.parameters[patch.weights].reshape(len(patch.sinks), len(patch.sources))


def _sweep(encoding: Encoding, column: str) -> list:
    features = [encoding.features[i] for i in encoding.features_of[column]]
    if labels := [feature.labels[0] for feature in features if isinstance(feature, LabelFeature)]:
        return labels
    seen = next(each for each in encoding.ranges if each.column == column)
    return np.linspace(seen.low, seen.high, GRID).tolist()
