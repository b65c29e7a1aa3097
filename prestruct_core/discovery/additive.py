"""A cheap model of one output as a sum of terms, which says quickly what a term would add or cost."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import log_ndtr, softmax

from prestruct_core.discovery.basis import Basis, InputSet, top_level

MOST_FUNCTIONS = 320
RIDGE = 1e-5  # as a share of the cases; keeps copies of a function apart, and is above float32's error
CLASS_RIDGE = 0.3
NOISE_FLOOR = 1e-6  # of the output's variance: below it, an error is rounding


@dataclass(frozen=True)
class Term:
    functions: np.ndarray
    levels: np.ndarray

    @property
    def level(self) -> int:
        return int(self.levels[-1])

    def up_to(self, level: int) -> "Term":
        count = np.searchsorted(self.levels, level, "right")
        return Term(self.functions[:count], self.levels[:count])


def surprise_nats(chi_square: np.ndarray, df: np.ndarray) -> np.ndarray:
    """-ln p, by the approximation of Wilson and Hilferty, which does not underflow."""
    return -log_ndtr(-standard_score(chi_square, df))


def standard_score(chi_square: np.ndarray, df: np.ndarray) -> np.ndarray:
    spread = 2 / (9 * np.maximum(df, 1))
    return (np.cbrt(chi_square / np.maximum(df, 1)) - 1 + spread) / np.sqrt(spread)


class AdditiveModel:
    """Least squares with outlying errors clipped for a number; a multinomial logit for classes."""

    def __init__(self, basis: Basis, output: str) -> None:
        targets = basis.data.targets_of([output])
        self.basis, self.terms = basis, dict[InputSet, Term]()
        self._case_weights = basis.data.weights * ~np.isnan(targets[0])
        self._targets, self._classes = np.nan_to_num(targets).astype(float), len(targets) > 1
        self.cases = max(float(self._case_weights.sum()), 1e-9)
        self.most = int(np.clip(self.cases / 2.5, 4, MOST_FUNCTIONS))
        mean = self._targets @ self._case_weights / self.cases
        self._scores = (
            np.zeros_like(self._targets) + (np.log(mean + 1e-6) if self._classes else mean)[:, None]
        )
        self.refit()

    @property
    def size(self) -> int:
        return len(self._functions)

    @property
    def used(self) -> set[int]:
        return {index for inputs in self.terms for index in inputs}

    def refit(self) -> None:
        constant = np.ones((1, len(self._case_weights)), np.float32)
        self._functions = np.vstack([constant, *(term.functions for term in self.terms.values())])
        self._weigh(self._case_weights)
        for _ in range(4):
            if self._classes:
                self._weigh(self._case_weights * self._class_curvature())
            # Linearised around the last fit, so classes and clipping are both plain least squares.
            response = self._scores * self._weights + self._pull()
            self._coefficients = self._inverse.T @ (self._inverse @ (self._functions @ response.T))
            self._scores = self._coefficients.T @ self._functions
        self.pull = self._pull().astype(np.float32)  # the weighted residual: what a new term must match
        self._row_noise = (self.pull**2).sum(axis=0) / np.maximum(self._case_weights, 1e-9)
        self._squares = max(float(self._row_noise.sum()), NOISE_FLOOR * self.cases)
        if self.basis.data.copies is not None:
            self._row_noise *= self.basis.data.copies
        self._weights32 = self._weights.astype(np.float32)

    def offer(self, inputs: InputSet) -> tuple[Term, np.ndarray, np.ndarray] | None:
        """A set's whole term, the levels that it could rise to, and the surprise at each one's gain."""
        have = len(self.terms[inputs].levels) if inputs in self.terms else 0
        term = Term(
            *self.basis.term(inputs, top_level(inputs), max(min(self.most - self.size + have, 120), 0))
        )
        new, levels = term.functions[have:], term.levels[have:]
        if not len(new):
            return None
        weighted = new * self._weights32
        explained = self._inverse @ (self._functions @ weighted.T)
        own = (weighted @ new.T).astype(float)
        sizes = np.diag(own) + 1e-9
        factor, failed = lapack.dpotrf(
            own - explained.T @ explained + np.diag(self._ridge + 1e-4 * sizes), lower=1
        )
        if failed:
            return None
        gains = (lapack.dtrtrs(factor, new @ self.pull.T, lower=1)[0] ** 2).sum(axis=1).cumsum()
        df = (np.diag(factor) ** 2 > 2 * self._ridge + 1e-3 * sizes).cumsum()
        # Where errors are large just where the term is, chance gains are too: the sandwich correction.
        excess = (new * new) @ self._row_noise / sizes / self._noise + 1e-9
        ends = np.flatnonzero(np.diff(levels, append=-1))
        gains, df, mean = gains[ends], df[ends], excess.cumsum()[ends] / (ends + 1)
        # When a few functions have most of that noise, they are all the degrees of freedom (Satterthwaite).
        uneven = (excess**2).cumsum()[ends] / (ends + 1) / mean**2
        chi_square, freedom = self._statistic(gains, df, self._squares - gains, mean)
        # A term that could simply memorise the few noisy rows proves nothing.
        testable = (df > 0) & ((mean < 2) | (df * mean < self.cases / 3))
        return term, levels[ends], surprise_nats(chi_square / uneven, freedom / uneven) * testable

    def worth(self, inputs: InputSet) -> tuple[np.ndarray, np.ndarray]:
        """Each level of a term in the model, and the surprise at what it and those above it add."""
        start = 1
        for other, term in self.terms.items():
            if other == inputs:
                break
            start += len(term.levels)
        own = np.arange(start, start + len(term.levels))[::-1]
        factor = np.linalg.cholesky(self._inverse[:, own].T @ self._inverse[:, own])
        losses = (lapack.dtrtrs(factor, self._coefficients[own], lower=1)[0] ** 2).sum(axis=1).cumsum()
        ends = np.flatnonzero(np.diff(term.levels[::-1], append=-1))
        surprise = surprise_nats(*self._statistic(losses[ends], ends + 1, self._squares, 1.0))
        return term.levels[::-1][ends][::-1], surprise[::-1]

    def loss_bits(self) -> float:
        """For each case; for a number, up to a constant."""
        if self._classes:
            likelihoods = (softmax(self._scores, axis=0) * self._targets).sum(axis=0)
            return float(-np.log2(likelihoods + 1e-12) @ self._case_weights / self.cases)
        return float(np.log2(self._squares / self.cases) / 2)

    @property
    def _noise(self) -> float:
        """What one function gains by chance, over all the output's units."""
        return len(self._targets) - 1 if self._classes else self._squares / self.cases

    def _statistic(
        self, gains: np.ndarray, df: np.ndarray, left: np.ndarray | float, excess: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Chi-square, and its degrees of freedom."""
        if self._classes:
            # The curvature is an upper bound, so chance gains may be well under one for each class.
            return gains / np.maximum(excess, 0.5 / self._noise), df * (len(self._targets) - 1)
        spare = np.maximum(self.cases - self.size - df / 2, 1)
        ratio = np.log1p(gains / np.maximum(left, NOISE_FLOOR * self.cases))
        return spare * ratio / np.maximum(excess, 1), df

    def _weigh(self, weights: np.ndarray) -> None:
        self._weights = weights
        self._ridge = CLASS_RIDGE if self._classes else RIDGE * self.cases
        rooted = self._functions * np.sqrt(weights).astype(np.float32)
        gram = (rooted @ rooted.T).astype(float)
        gram[np.diag_indices(self.size)] += self._ridge + 2e-6 * np.diag(gram)
        self._inverse = lapack.dtrtri(np.linalg.cholesky(gram), lower=1)[0]

    def _class_curvature(self) -> np.ndarray:
        chances = softmax(self._scores, axis=0)
        return np.maximum(2 * (chances * (1 - chances)).max(axis=0), 0.02)

    def _pull(self) -> np.ndarray:
        if self._classes:
            return (self._targets - softmax(self._scores, axis=0)) * self._case_weights
        errors = self._targets - self._scores
        sizes = np.sort(np.abs(errors[0, self._case_weights > 0]))
        limit = max(6 * sizes[len(sizes) // 2], sizes[int(0.98 * len(sizes))]) if len(sizes) else 0
        return np.clip(errors, -limit, limit) * self._case_weights
