"""Rough scores for very many input sets at once, against what a model leaves unexplained."""

import heapq
import math
from collections.abc import Iterable

import numpy as np

from prestruct_core.discovery.additive import standard_score
from prestruct_core.discovery.basis import SCREENED, InputSet
from prestruct_core.steps import Progress, Steps

PAIR_WORK = 3e10  # multiplications for all pairs, and for all triples
TRIPLE_WORK = 2e9
FOUR_WORK = 1e8
CURVED_WORK = 1.5e9  # above it, fewer functions of each input are screened
CHUNK_WORK = 1e9


class Screen:
    """Sums the squared correlations of the residual with products of the inputs' first functions."""

    def __init__(self, functions: np.ndarray, allowed: np.ndarray, pull: np.ndarray) -> None:
        self._functions, self._allowed = functions, allowed
        self._counts = functions[:, :, :64].any(axis=2).sum(axis=1)
        if len(pull) > 1:  # classes: the main directions of their residuals
            directions = np.linalg.eigh(pull @ pull.T)[1][:, -min(len(pull) - 1, 3) :]
            pull = directions.T @ pull
        self._pull = pull / (np.linalg.norm(pull, axis=1, keepdims=True) + np.float32(1e-20))
        self.covered: dict[int, int] = {}  # by size of set: among how many inputs, where not among all

    def beside(self, anchor: InputSet) -> np.ndarray:
        """For each input, the score of the set that it forms with the anchor."""
        pull = self._pull
        for index in anchor:
            own = self._functions[index, : max(min(self._counts[index], 2 if len(anchor) > 1 else 3), 1)]
            pull = (own[:, None] * pull).reshape(-1, pull.shape[1])
        squares = (self._functions.reshape(-1, pull.shape[1]) @ pull.T).reshape(-1, SCREENED, len(pull)) ** 2
        straight = standard_score(squares[:, 0, : len(self._pull)].sum(axis=1), np.array(len(self._pull)))
        scores = np.maximum(straight, standard_score(squares.sum(axis=(1, 2)), self._counts * len(pull)))
        scores[~self._allowed] = scores[list(anchor)] = -np.inf
        return scores

    def best_beside(self, anchors: Iterable[InputSet], count: int) -> Steps[list[InputSet]]:
        scored = {}
        for anchor in anchors:
            scores = self.beside(anchor)
            for index in np.argsort(-scores)[:count].tolist():
                if scores[index] > -np.inf:
                    scored[tuple(sorted((*anchor, index)))] = scores[index]
            yield Progress("Screening inputs")
        return heapq.nlargest(count, scored, key=scored.__getitem__)

    def best_sets(self, size: int, first: Iterable[int], count: int) -> Steps[list[InputSet]]:
        """Among all pairs or all triples: of every input, or else of `first` and the most promising."""
        each = self._pull.size / (1 if size == 2 else 3)
        promise = self.beside(())
        promise[list(first)] = np.inf
        room = int(((PAIR_WORK if size == 2 else TRIPLE_WORK) / each) ** (1 / size))
        if room < self._allowed.sum():
            self.covered[size] = room
        pool = np.sort(np.argsort(-promise)[: min(room, self._allowed.sum())])
        width = int(np.clip((CURVED_WORK / each) ** (1 / size) // max(len(pool), 1), 1, 5 - size))
        functions, counts = self._functions[pool, :width], np.minimum(self._counts[pool], width)
        scored: list[tuple[float, InputSet]] = []
        step = 1 if size == 3 else max(int(CHUNK_WORK / each / width**2 / max(len(pool), 1)), 1)
        for begin in range(0, len(pool) - size + 1, step):
            anchor: InputSet = ()
            if size == 2:
                left, right = slice(begin, begin + step), slice(begin, None)
                pull = self._pull
            else:
                anchor, left = (int(pool[begin]),), (right := slice(begin + 1, None))
                pull = (functions[begin, : max(counts[begin], 1), None] * self._pull).reshape(
                    -1, self._pull.shape[1]
                )
            scores = self._pair_scores(
                functions[left], functions[right], np.outer(counts[left], counts[right]), pull
            )
            for cell in np.argpartition(scores, -min(count, scores.size), axis=None)[-count:]:
                i, j = divmod(int(cell), scores.shape[1])
                if i < j:
                    scored.append((scores[i, j], (*anchor, int(pool[left][i]), int(pool[right][j]))))
            yield Progress("Screening pairs" if size == 2 else "Screening triples")
        return [inputs for _, inputs in heapq.nlargest(count, scored)]

    def best_fours(self, count: int) -> list[InputSet]:
        """Plain products of four inputs, if the inputs are few enough to try them all."""
        pool = np.flatnonzero(self._allowed)
        if not 0 < math.comb(len(pool), 4) * self._pull.size <= FOUR_WORK:
            return []
        first, second = (pool[side] for side in np.triu_indices(len(pool), 1))
        pairs = self._functions[first, 0] * self._functions[second, 0]
        scores = sum(((pairs * pull) @ pairs.T) ** 2 for pull in self._pull) * (second[:, None] < first)
        best = np.unravel_index(np.argpartition(scores, -count, axis=None)[-count:], scores.shape)
        fours = np.column_stack([side[cells] for cells in best for side in (first, second)])
        return [tuple(four) for four in fours[scores[best] > 0].tolist()]

    def _pair_scores(
        self, left: np.ndarray, right: np.ndarray, df: np.ndarray, pulls: np.ndarray
    ) -> np.ndarray:
        rows, width = left.shape[2], left.shape[1]
        total = straight = np.zeros((1, 1), np.float32)
        for i, pull in enumerate(pulls):
            squares = ((left * pull).reshape(-1, rows) @ right.reshape(-1, rows).T) ** 2
            total = total + squares
            if i < len(self._pull):
                straight = straight + squares[::width, ::width]
        if width > 1:
            total = np.sum([total[a::width, b::width] for a in range(width) for b in range(width)], axis=0)
            straight = np.maximum(
                standard_score(straight, np.array(len(self._pull))), standard_score(total, df * len(pulls))
            )
        return np.where(np.triu(df > 0, 1), straight, -np.inf)
