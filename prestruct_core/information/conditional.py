"""Whether an input tells anything about an output beyond other inputs.

Chi-square is invalid here, since the strata are small and many. The test instead shuffles the input among
the rows of each stratum. Only the resulting counts matter, so they are drawn directly, cell by cell, from
the hypergeometric distribution: the cost does not grow with the rows, and weighted rows work too.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from prestruct_core.data.binning import Binned
from prestruct_core.errors import UserError
from prestruct_core.information.measuring import counted_rows
from prestruct_core.information.states import joint_states, renumber
from prestruct_core.parallel import map_threads
from prestruct_core.steps import Progress, Steps, finish

_DRAWS_PER_TASK = 500_000


@dataclass(frozen=True)
class ConditionalTest:
    bits: float  # T(input : output | given)
    p_value: float
    chance_bits: float  # the mean over the shuffles


def conditional_test(
    binned: Binned, name: str, output: str, given: Sequence[str], *, permutations: int = 199, seed: int = 0
) -> ConditionalTest:
    return finish(conditional_steps(binned, name, output, given, permutations=permutations, seed=seed))


def conditional_steps(
    binned: Binned, name: str, output: str, given: Sequence[str], *, permutations: int = 199, seed: int = 0
) -> Steps[ConditionalTest]:
    """`conditional_test`, with progress."""
    if permutations < 1:
        raise UserError("The test needs at least one permutation.")
    message = f"Testing {name} for {output}"
    rows = counted_rows(binned, [binned.index[output]])
    strata, firsts = joint_states(binned.codes, binned.states, [binned.index[other] for other in given])
    yield Progress(message, 0)
    strata, count = strata[rows].astype(np.int64), len(firsts)
    if count >= binned.codes.shape[1]:
        return ConditionalTest(0.0, 1.0, 0.0)
    x, y = (binned.codes[binned.index[variable]][rows] for variable in (name, output))
    width = int(binned.states.max())
    cells, example = renumber(((strata * width + x) * width + y).view(np.uint64), count * width**2)
    counts = np.bincount(cells, None if binned.weights is None else binned.weights[rows])
    strata, x, y = strata[example], x[example], y[example]

    yield Progress(message, 0)

    def margins(counts: np.ndarray) -> tuple[float, tuple[np.ndarray, ...]]:
        """The part of n ln2 T that no shuffle changes; and each stratum's totals by input and by output."""
        fixed, totals = _sum_n_log_n(np.bincount(strata, counts)), []
        for codes in (x, y):
            keys, numbers = np.unique(strata * width + codes, return_inverse=True)
            sums = np.bincount(numbers, counts)
            fixed -= _sum_n_log_n(sums)
            totals += [sums.astype(np.int64), np.searchsorted(keys, np.arange(count + 1) * width)]
        return fixed, tuple(totals)

    fixed, totals = margins(counts)
    per_bit = np.log(2) * counts.sum()
    bits = (fixed + _sum_n_log_n(counts)) / per_bit
    if (counts % 1).any():  # only whole rows can be shuffled
        counts = counts.round()
        fixed, totals = margins(counts)
    batch = max(1, _DRAWS_PER_TASK // (2 * len(counts)))
    sizes = np.diff([*range(0, permutations, batch), permutations])
    seeds = np.random.default_rng(seed).integers(2**32, size=len(sizes))
    shuffled = []
    jobs = zip(sizes, seeds, strict=True)
    for sums in (map_threads if len(sizes) > 1 else map)(lambda job: _shuffle(*totals, *job), jobs):
        shuffled += sums.tolist()
        yield Progress(message, len(shuffled) / permutations)
    as_large = np.count_nonzero(np.array(shuffled) >= _sum_n_log_n(counts) * (1 - 1e-11))
    chance_bits = max(float((fixed + np.mean(shuffled)) / per_bit), 0.0)
    return ConditionalTest(
        float(bits) if bits > 1e-12 else 0.0, (as_large + 1) / (permutations + 1), chance_bits
    )


def _sum_n_log_n(counts: np.ndarray) -> float:
    counts = counts[counts > 0]
    return float((counts * np.log(counts)).sum())


@njit(cache=True, nogil=True)
def _shuffle(
    x_totals: np.ndarray,
    x_bounds: np.ndarray,
    y_totals: np.ndarray,
    y_bounds: np.ndarray,
    permutations: int,
    seed: int,
) -> np.ndarray:
    """For each shuffle, the sum of n ln n over the cells of all strata."""
    np.random.seed(seed)  # numba's own generator, of which each thread has one
    sums, left = np.zeros(permutations), np.empty_like(y_totals)
    for stratum in range(len(x_bounds) - 1):
        first, end = y_bounds[stratum], y_bounds[stratum + 1]
        for shuffle in range(permutations):
            unplaced = 0
            for j in range(first, end):
                left[j] = y_totals[j]
                unplaced += left[j]
            for i in range(x_bounds[stratum], x_bounds[stratum + 1]):
                wanted, urn = x_totals[i], unplaced
                unplaced -= wanted
                for j in range(first, end):
                    n = _hypergeometric(left[j], urn, wanted)
                    urn -= left[j]
                    left[j] -= n
                    wanted -= n
                    if n > 1:
                        sums[shuffle] += n * math.log(n)
                    if not wanted:
                        break
    return sums


@njit(cache=True, nogil=True)
def _hypergeometric(marked: int, urn: int, drawn: int) -> int:
    """How many marked balls are among those drawn from the urn."""
    few, many = min(marked, drawn), max(marked, drawn)
    if many == urn:
        return few
    if few < 16:
        hits = 0
        for taken in range(few):
            hits += np.random.random() * (urn - taken) < many - hits
        return hits
    # Inversion, outwards from the most likely count.
    rest = urn - few - many
    low = high = int((few + 1.0) * (many + 1.0) / (urn + 2.0))
    below = above = math.exp(_log_ways(many, low) + _log_ways(urn - many, few - low) - _log_ways(urn, few))
    chance, result = np.random.random() - below, low
    while chance > 0 and below + above > 1e-18:
        above *= (few - high) * float(many - high) / ((high + 1.0) * (rest + high + 1))
        if above > 0:
            result = high = high + 1
            chance -= above
        if chance > 0:
            below *= low * float(rest + low) / ((few - low + 1.0) * (many - low + 1))
            if below > 0:
                result = low = low - 1
                chance -= below
    return result


@njit(cache=True, nogil=True)
def _log_ways(n: int, k: int) -> float:
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)
