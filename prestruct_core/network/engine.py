"""Predictions, losses and derivatives of one layout, on arrays."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, get_args

import numpy as np

from prestruct_core.network import kernels
from prestruct_core.network.layout import Activation, Layout

Loss = Literal["squared", "cross-entropy", "logistic-squared"]
Head = tuple[int, Loss]  # an output: how many units it has, and its loss
_NO_UPDATES = np.empty(0), np.empty(0, np.float32), np.empty(0, np.uint64), np.empty((0, 0))


def pack_rows(
    features: np.ndarray, targets: np.ndarray, heads: Sequence[Head], weights: np.ndarray
) -> np.ndarray:
    """Features and targets, each shaped (count, rows), as the rows that an `Engine` learns from.

    A row ends with a weight for each output, which is 0 where that target is NaN.
    """
    firsts = np.cumsum([0] + [count for count, _ in heads])[:-1]
    rows = np.empty((targets.shape[1], len(features) + len(targets) + len(heads)), np.float32)
    rows[:, : len(features)] = features.T
    rows[:, len(features) : -len(heads)] = np.nan_to_num(targets).T
    rows[:, -len(heads) :] = (~np.isnan(targets[firsts]) * weights).T
    return rows


class Engine:
    """Squared losses are half the squared error; cross-entropy is in nats. Use an engine from one thread.

    A Potts network's loss also has `penalty` times the mutual information of each batch, times its rows.
    """

    def __init__(
        self, layout: Layout, heads: Sequence[Head] = (), batch: int = 256, penalty: float = 0
    ) -> None:
        self.layout, self.heads, self.batch = layout, tuple(heads), batch
        patches, wiring = [], []
        for patch in layout.patches:
            first, last = patch.layer == 0, patch.layer == layout.depth
            if first:
                wiring += patch.sources.tolist()
            sources, sinks = len(patch.sources), len(patch.sinks)
            patches.append((patch.start, len(wiring) - sources, sources, len(wiring), sinks, first, last))
            wiring += patch.sinks.tolist()
        firsts = np.cumsum([0] + [count for count, _ in heads])
        table = [(firsts[h], count, get_args(Loss).index(loss)) for h, (count, loss) in enumerate(heads)]
        room = partial(_room, batch)
        self.work = kernels.Work(
            np.array(patches, np.int64).reshape(-1, 7),
            np.array(wiring, np.int64),
            np.array(table, np.int64).reshape(-1, 3),
            get_args(Activation).index(layout.activation),
            np.float32(penalty),
            np.ones(len(heads), np.float32),
            batch=room(layout.n_features + layout.n_targets + len(heads)),
            nodes=room(len(wiring)),
            deltas=room(len(wiring)),
            outputs=room(layout.n_targets),
            slopes=room(layout.n_targets),
            spare=room(1)[0],
            losses=np.zeros(len(heads) + 1),
        )
        self.precisions = self.work.precisions  # set in place: a factor on each output's squared loss
        self._gradients = np.zeros((2, layout.n_parameters), np.float32)  # a batch's, and their sum

    def forward(self, parameters: np.ndarray, features: np.ndarray) -> np.ndarray:
        """The output units, before any softmax or logistic, from features by rows."""
        units = np.empty((self.layout.n_targets, features.shape[1]), np.float32)
        kernels.predict(self.work, _floats(parameters), _floats(features), units)
        return units

    def losses(self, parameters: np.ndarray, rows: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
        """Each output's summed loss, on all rows or on those in `order`."""
        self._clear()
        self._add(kernels.SCORE, parameters, rows, order)
        return self.work.losses[:-1].copy()

    def gradient(
        self, parameters: np.ndarray, rows: np.ndarray, order: np.ndarray | None = None
    ) -> tuple[float, np.ndarray]:
        """The summed loss with its penalty, and its gradient."""
        self._clear()
        self._add(kernels.SUM, parameters, rows, order)
        gradient = self._gradients[1].astype(float)
        return self.work.losses[:-1].sum() + float(self.work.penalty) * self.work.losses[-1], gradient

    def information_nats(self, parameters: np.ndarray, rows: np.ndarray) -> float:
        """Mutual information between the rows of a batch and the Potts blocks' states, summed over blocks."""
        self.gradient(parameters, rows)
        return float(self.work.losses[-1] / rows[:, -len(self.heads)].sum())

    def curvature(
        self, parameters: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each output's summed loss; the gradient; and the Gauss-Newton matrix."""
        self._clear()
        size, parameters = len(parameters), _floats(parameters)
        matrix = np.zeros((size, size))
        jacobian = np.empty((size, self.batch), np.float32)
        for begin in range(0, len(rows), self.batch):
            self._add(kernels.SUM, parameters, rows[begin : begin + self.batch])
            for head, (first, count, _) in enumerate(self.work.heads.tolist()):
                for unit in range(first, first + count):
                    kernels.fill_jacobian(self.work, parameters, unit, head, jacobian)
                    matrix += jacobian @ jacobian.T
        return self.work.losses[:-1].copy(), self._gradients[1].astype(float), matrix

    def _clear(self) -> None:
        self.work.losses[:] = self._gradients[1] = 0

    def _add(
        self, job: int, parameters: np.ndarray, rows: np.ndarray, order: np.ndarray | None = None
    ) -> None:
        order = np.arange(len(rows)) if order is None else order
        kernels.sweep(self.work, _floats(parameters), rows, order, job, self._gradients, *_NO_UPDATES)


def _room(width: int, height: int) -> np.ndarray:
    """Zeros that begin on a cache line, so that no vector straddles two."""
    cells = np.zeros(height * width + 16, np.float32)
    first = -cells.ctypes.data % 64 // 4
    return cells[first : first + height * width].reshape(height, width)


def _floats(values: np.ndarray) -> np.ndarray:
    return np.require(values, np.float32, ["C", "W"])
