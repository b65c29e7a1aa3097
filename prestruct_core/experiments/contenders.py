"""The networks that an experiment sets against each other."""

from dataclasses import dataclass, replace

import numpy as np

from prestruct_core.data.encoding import Encoding
from prestruct_core.network.layout import Activation, Block, Layout
from prestruct_core.network.options import NetworkOptions
from prestruct_core.network.plan import plan_network
from prestruct_core.structure.structure import Structure


@dataclass(frozen=True)
class Contender:
    name: str
    layout: Layout
    penalty: float = 0.0
    rewired: bool = False  # each run gives it another random mask


def layout_of(structure: Structure, encoding: Encoding, units: int, activation: Activation) -> Layout:
    return plan_network(structure, encoding, 1, NetworkOptions(activation, layers=1, units=units)).layout


def prestructured_and_rivals(
    structure: Structure, encoding: Encoding, units: int, controls: bool
) -> tuple[Contender, ...]:
    """The dense network has as many units. The controls have as many weights, or as nearly as can be."""
    layout = layout_of(structure, encoding, units, "sigmoid")
    dense = Structure.dense(structure.inputs, structure.outputs)
    fewer = max(round(layout.n_weights / (layout.n_features + layout.n_targets)), 1)
    contenders = (
        Contender("Prestructured", layout),
        Contender("Dense", layout_of(dense, encoding, layout.widths[1], "sigmoid")),
        Contender("Small dense", layout_of(dense, encoding, fewer, "sigmoid")),
        Contender("Random masks", layout, rewired=True),
    )
    return contenders if controls else contenders[:2]


def rewire(layout: Layout, rng: np.random.Generator) -> Layout:
    """Each hidden unit reads as many features as before, but random ones. So no weight is a dead end."""
    blocks = []
    for block in layout.blocks:
        for _ in range(block.units[0]):
            features = np.sort(rng.choice(layout.n_features, len(block.features), replace=False))
            blocks.append(Block(tuple(features.tolist()), block.targets, (1,)))
    return replace(layout, blocks=tuple(blocks))
