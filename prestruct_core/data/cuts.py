"""Where to cut a column of numbers into bins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

ROUNDING = 1e-14  # numbers this close, relative to their size, are one value
FINE_STEPS = 8  # places to try for each bin when ties get in the way
KMEANS_STEPS = 128


@dataclass(frozen=True, eq=False)
class Sorted:
    """A column's numbers in rising order, without gaps. A cut is the position of a bin's first number."""

    values: np.ndarray
    weights: np.ndarray | None

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray | None) -> "Sorted":
        if weights is None:
            values = np.sort(values)
        else:
            order = np.argsort(values)
            values, weights = values[order], weights[order]
        known = np.searchsorted(values, np.nan)
        return cls(values[:known], None if weights is None else weights[:known])

    @cached_property
    def _running_weight(self) -> np.ndarray:
        return np.concatenate([[0.0], np.cumsum(self.weights)])  # type: ignore[arg-type]

    @cached_property
    def _typical_size(self) -> float:
        sample = np.abs(self.values[:: len(self.values) // 64 + 1])
        sample.sort()
        return float(sample[(np.searchsorted(sample, 0, "right") + len(sample) - 1) // 2])

    def mass_before(self, cuts: np.ndarray) -> np.ndarray:
        return cuts.astype(float) if self.weights is None else self._running_weight[cuts]

    def noise(self, values: np.ndarray) -> np.ndarray:
        return ROUNDING * np.maximum(np.abs(values), self._typical_size)

    def run_around(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cuts just before and just after all that ties with each value."""
        noise = self.noise(values)
        return self.values.searchsorted(values - noise), self.values.searchsorted(values + noise, "right")

    def quantiles(self, parts: int) -> tuple[np.ndarray, np.ndarray]:
        """The mass before each boundary of so many equal parts, and the number that lies there."""
        size = len(self.values)
        masses = np.arange(1, parts) * (size if self.weights is None else self._running_weight[-1]) / parts
        if self.weights is None:
            return masses, self.values[masses.astype(np.intp)]
        return masses, self.values[np.minimum(self._running_weight.searchsorted(masses, "right"), size) - 1]

    def edges_at(self, cuts: np.ndarray) -> np.ndarray:
        cuts = np.unique(cuts[(cuts > 0) & (cuts < len(self.values))])
        return self.values[cuts - 1] / 2 + self.values[cuts] / 2


def find_edges(numbers: Sorted, bins: int, binning: str) -> np.ndarray:
    """Rising inner edges of at most `bins` bins. A number on an edge belongs to the bin above it."""
    if binning == "uniform":
        share = np.arange(1, bins) / bins
        edges = numbers.values[0] * (1 - share) + numbers.values[-1] * share
        return edges - numbers.noise(edges)
    cuts = _each_value(numbers, bins)
    if cuts is None:
        cuts = {"auto": _most_even, "quantile": _quantile, "kmeans": _kmeans}[binning](numbers, bins)
    return numbers.edges_at(cuts)


def _each_value(numbers: Sorted, bins: int) -> np.ndarray | None:
    """A bin for each value, if they are that few."""
    values = numbers.values
    sample = values[:: len(values) // (4 * bins) + 1]
    if np.count_nonzero(sample[1:] - sample[:-1] > numbers.noise(sample[1:])) >= bins:
        return None
    cuts = [0]
    while len(cuts) <= bins:
        cuts.append(int(numbers.run_around(values[cuts[-1]])[1]))
        if cuts[-1] == len(values):
            return np.array(cuts)
    return None


def _quantile(numbers: Sorted, bins: int) -> np.ndarray:
    """Each quantile, moved to the nearer end of the tie that it falls in."""
    masses, values = numbers.quantiles(bins)
    before, after = numbers.run_around(values)
    nearer = masses - numbers.mass_before(before) <= numbers.mass_before(after) - masses
    return np.where((nearer & (before > 0)) | (after == len(numbers.values)), before, after)


def _most_even(numbers: Sorted, bins: int) -> np.ndarray:
    """The bins of greatest entropy: equal counts as far as ties allow, and no bin lost to a tie."""
    before, after = numbers.run_around(numbers.quantiles(bins)[1])
    if numbers.weights is None and len(numbers.values) >= bins and (after - before == 1).all():
        return before
    places = _places(numbers, numbers.quantiles(FINE_STEPS * bins)[1])
    mass = _spans(numbers.mass_before(places))
    return _cheapest(places, mass * np.log(np.where(mass > 0, mass, 1)), bins)


def _kmeans(numbers: Sorted, bins: int) -> np.ndarray:
    """The bins of least squared distance to their means, which in one dimension needs no random start."""
    values = numbers.values
    evenly = values.searchsorted(np.linspace(values[0], values[-1], KMEANS_STEPS, endpoint=False))
    places = _places(numbers, np.concatenate([numbers.quantiles(KMEANS_STEPS)[1], values[evenly]]))
    centred = (values - values[len(values) // 2]) / (values[-1] - values[0])
    weighted = centred if numbers.weights is None else centred * numbers.weights
    sums = _spans(np.concatenate([[0.0], np.cumsum(np.add.reduceat(weighted, places[:-1]))]))
    mass = _spans(numbers.mass_before(places))
    return _cheapest(places, -(sums**2) / np.where(mass > 0, mass, np.inf), bins)


def _places(numbers: Sorted, values: np.ndarray) -> np.ndarray:
    return np.unique(np.concatenate([[0, len(numbers.values)], *numbers.run_around(values)]))


def _spans(running: np.ndarray) -> np.ndarray:
    """`[i, j]`: the amount between places i and j."""
    return running[None, :] - running[:, None]


def _cheapest(places: np.ndarray, cost: np.ndarray, bins: int) -> np.ndarray:
    """The cuts among `places` with the least total cost, by dynamic programming over the bins."""
    cost = np.where(_spans(places) > 0, cost, np.inf)
    best, starts = cost[0], []
    for _ in range(min(bins, len(places) - 1) - 1):
        totals = best[:, None] + cost
        starts.append(totals.argmin(axis=0))
        best = totals.min(axis=0)
    chosen = [len(places) - 1]
    for start in reversed(starts):
        chosen.append(start[chosen[-1]])
    return places[chosen]
