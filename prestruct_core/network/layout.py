"""The shape of a masked network: blocks of hidden units, each with its own inputs and outputs."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

Activation = Literal["tanh", "sigmoid", "relu", "potts"]  # potts: a softmax over each block's units


@dataclass(frozen=True)
class Block:
    features: tuple[int, ...]
    targets: tuple[int, ...]  # output units
    units: tuple[int, ...]  # in each hidden layer
    relation: int = 0  # its index in the structure; averaged networks have several blocks for a relation

    @property
    def widths(self) -> tuple[int, ...]:
        return (len(self.features), *self.units, len(self.targets))


@dataclass(frozen=True)
class Patch:
    """The weights of one block between two layers: the only kind of weights there are."""

    block: int
    layer: int
    sources: np.ndarray
    sinks: np.ndarray
    start: int  # among the parameters: weights shaped (sinks, sources), then a hidden layer's biases

    @property
    def weights(self) -> slice:
        return slice(self.start, self.start + len(self.sinks) * len(self.sources))

    @property
    def biases(self) -> slice:
        return slice(self.weights.stop, self.weights.stop + len(self.sinks))


@dataclass(frozen=True)
class Layout:
    """All blocks have as many hidden layers. The parameters are their patches, then the output biases."""

    n_features: int
    n_targets: int
    blocks: tuple[Block, ...]
    activation: Activation = "tanh"

    @property
    def depth(self) -> int:
        return len(self.blocks[0].units) if self.blocks else 1

    @cached_property
    def widths(self) -> tuple[int, ...]:
        hidden = (sum(block.units[layer] for block in self.blocks) for layer in range(self.depth))
        return (self.n_features, *hidden, self.n_targets)

    @cached_property
    def patches(self) -> tuple[Patch, ...]:
        patches, start, filled = [], 0, np.zeros(self.depth, int)
        for index, block in enumerate(self.blocks):
            hidden = [np.arange(first, first + n) for first, n in zip(filled, block.units, strict=True)]
            nodes = [np.array(block.features, int), *hidden, np.array(block.targets, int)]
            for layer, (sources, sinks) in enumerate(pairwise(nodes)):
                patches.append(patch := Patch(index, layer, sources, sinks, start))
                start = patch.biases.stop if layer < self.depth else patch.weights.stop
            filled += block.units
        return tuple(patches)

    @property
    def n_weights(self) -> int:
        return sum(a * b for block in self.blocks for a, b in pairwise(block.widths))

    @property
    def n_dense_weights(self) -> int:
        """The weights that the same units would have if each member were fully connected."""
        if self.depth == 1:
            return sum(a * b for a, b in pairwise(self.widths))
        features, first, second, targets = self.widths
        members = max(Counter(block.relation for block in self.blocks).values())
        return features * first + first * second // members + second * targets

    @property
    def n_parameters(self) -> int:
        return self.n_weights + sum(self.widths[1:])

    @cached_property
    def is_weight(self) -> np.ndarray:
        """For each parameter: True for a weight, False for a bias."""
        chosen = np.zeros(self.n_parameters, bool)
        for patch in self.patches:
            chosen[patch.weights] = True
        return chosen

    def masks(self) -> list[np.ndarray]:
        """For each layer, True where a weight exists, shaped (from, to)."""
        masks = [np.zeros(shape, bool) for shape in pairwise(self.widths)]
        for patch in self.patches:
            masks[patch.layer][np.ix_(patch.sources, patch.sinks)] = True
        return masks
