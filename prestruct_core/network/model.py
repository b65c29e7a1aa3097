"""A network with its weights, and all that it needs to predict from a table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from prestruct_core.data.encoding import Encoding
from prestruct_core.errors import UserError
from prestruct_core.network.layout import Layout
from prestruct_core.structure.structure import Structure


@dataclass(frozen=True)
class Layer:
    """`x @ weights + biases`, with pruned weights exactly 0."""

    weights: np.ndarray  # (from, to)
    mask: np.ndarray
    biases: np.ndarray


@dataclass(frozen=True, eq=False)
class Model:
    structure: Structure
    encoding: Encoding
    layout: Layout
    parameters: np.ndarray  # float32, in the layout's order

    def layers(self) -> list[Layer]:
        """The hidden layers, each followed by the activation, and then the linear output layer."""
        layers = [
            Layer(np.zeros(mask.shape, np.float32), mask, np.zeros(mask.shape[1], np.float32))
            for mask in self.layout.masks()
        ]
        for patch in self.layout.patches:
            layer = layers[patch.layer]
            weights = self.parameters[patch.weights].reshape(len(patch.sinks), len(patch.sources))
            layer.weights[np.ix_(patch.sources, patch.sinks)] = weights.T
            if patch.layer < self.layout.depth:
                layer.biases[patch.sinks] = self.parameters[patch.biases]
        layers[-1].biases[:] = self.parameters[-self.layout.n_targets :]
        return layers

    def predict(self, table: pd.DataFrame) -> dict[str, np.ndarray]:
        """By output: numbers in the user's units, or class probabilities shaped (rows, labels).

        The table needs only the inputs that the structure uses.
        """
        from prestruct_core.network.engine import Engine

        engine = Engine(self.layout)
        units = [
            engine.forward(self.parameters, features)
            for features in self.encoding.encode_chunks(table, self.structure.used_inputs)
        ]
        return self.encoding.decode_outputs(np.hstack(units))

    def sample(self, table: pd.DataFrame, seed: int) -> dict[str, np.ndarray]:
        """A Potts network's outputs when each block draws one unit for each row; `predict` is their mean."""
        if self.layout.activation != "potts":
            raise UserError("Only a Potts network has sampled outputs.")
        hidden, last = self.layers()
        rng, units = np.random.default_rng(seed), []
        for features in self.encoding.encode_chunks(table, self.structure.used_inputs):
            # The largest of the summed inputs plus Gumbel noise is a draw from their softmax.
            drive = features.T @ hidden.weights + hidden.biases
            drive += rng.gumbel(size=drive.shape)
            total = np.tile(last.biases, (len(drive), 1))
            for patch in self.layout.patches[::2]:
                total += last.weights[patch.sinks[drive[:, patch.sinks].argmax(axis=1)]]
            units.append(total.T)
        return self.encoding.decode_outputs(np.hstack(units))
