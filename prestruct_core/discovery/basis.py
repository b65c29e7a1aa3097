"""Orthonormal functions of each input, and their products: the terms that the search adds up."""

from functools import lru_cache, reduce
from itertools import product

import numpy as np
from numpy.polynomial.legendre import legvander

from prestruct_core.data.encoding import LabelFeature
from prestruct_core.network.dataset import Dataset
from prestruct_core.steps import Progress, Steps

InputSet = tuple[int, ...]  # rising positions among the inputs

DEGREE = 10
SCREENED = 3  # functions of each input that screening looks at
TOP_LEVEL = {1: DEGREE, 2: 8, 3: 6}  # of the summed degrees; larger sets get one above their size
LARGEST_SET = 5


class Basis:
    """A number gets polynomials of rising degree. A label's contrasts have degree 1, and a gap has 0."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.screened = np.zeros((len(data.inputs), SCREENED, len(data)), np.float32)
        self._names = data.inputs
        self._functions: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def fill(self) -> Steps[None]:
        for index, rows in enumerate(self.screened):
            if index % 8 == 0:
                yield Progress("Preparing the inputs", index / len(self.screened))
            functions = self._build(index, SCREENED)[0][:SCREENED]
            rows[: len(functions)] = functions

    def term(self, inputs: InputSet, level: int, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Products of one function of each input, and their levels, rising up to `level`.

        Whole levels are left out to stay within `most` functions, but a first level is only cut short.
        """
        for index in inputs:
            if index not in self._functions:
                self._functions[index] = self._build(index, DEGREE)
        functions, degrees = zip(*(self._functions[index] for index in inputs), strict=True)
        # The few rows with a gap are far noisier than the rest, and products would memorise them.
        gap = 1 if len(inputs) == 1 else level + 1
        picks, levels = _products(
            tuple(tuple(d or gap for d in own.tolist()) for own in degrees), level, most
        )
        return reduce(np.multiply, (f[pick] for f, pick in zip(functions, picks, strict=True))), levels

    def _build(self, index: int, degree: int) -> tuple[np.ndarray, np.ndarray]:
        name, encoding = self._names[index], self.data.encoding
        features = encoding.encode_column(name, self.data.cells(name)).astype(float)
        if isinstance(encoding.features[encoding.features_of[name][0]], LabelFeature):
            commonest = np.argsort(-features.sum(axis=1), kind="stable")
            raw, degrees = (
                features[commonest[: SCREENED if degree == SCREENED else None]],
                [1] * len(features),
            )
        else:
            values, level, counts = np.unique(features[0], return_inverse=True, return_counts=True)
            # Halfway to ranks: polynomials of raw values chase tails, and those of ranks bend straight lines.
            ranks = (counts.cumsum() - counts / 2) / counts.sum()
            spread = ranks + (values - values[0]) / (values[-1] - values[0] or 1) - 1
            curves = legvander(spread, min(degree, max(len(values) - 1, 1)))[:, 2:].T[:, level]
            raw, degrees = np.vstack([features, curves]), [1, 0][: len(features)] + list(range(2, degree + 1))
        return _orthonormal(raw, np.array(degrees[: len(raw)]), self.data.weights)


def top_level(inputs: InputSet) -> int:
    return TOP_LEVEL.get(len(inputs), len(inputs) + 1)


def _orthonormal(raw: np.ndarray, degrees: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shares = weights / weights.sum()
    centred = raw - (raw @ shares)[:, None]
    factor = np.linalg.cholesky((centred * shares) @ centred.T + 1e-11 * np.eye(len(raw)))
    kept = np.diag(factor) > 1e-4
    return (np.linalg.inv(factor) @ centred)[kept].astype(np.float32), degrees[kept]


@lru_cache(4096)
def _products(degrees: tuple[tuple[int, ...], ...], level: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Which function of each input goes into each product, and the products' levels."""
    room = level - len(degrees) + 1
    choices = [[i for i, degree in enumerate(own) if degree <= room] for own in degrees]
    while np.prod([len(own) for own in choices], dtype=float) > 20_000:
        max(choices, key=len).pop()
    picks = np.array(list(product(*choices)), int).reshape(-1, len(degrees)).T
    levels = np.sum([np.array(own, int)[pick] for own, pick in zip(degrees, picks, strict=True)], axis=0)
    order = np.lexsort((picks.max(axis=0), levels))
    order = order[levels[order] <= level]
    if len(order) > most:
        whole = order[levels[order] < levels[order[most]]]
        order = whole if len(whole) else order[:most]
    return picks[:, order], levels[order]
