"""Chi-square significance, and what chance alone gives where a table is too sparse for it."""

import math

import numpy as np
from numba import njit
from scipy.special import chdtrc

ROWS_PER_CELL = 5  # the usual rule of thumb: with fewer on average, chi-square is unreliable
_SIZES = np.unique(np.geomspace(1, 4096, 100).round())


def chi_square_tail(statistic: np.ndarray | float, df: np.ndarray | float) -> np.ndarray:
    """The p-value of a likelihood-ratio statistic; 1 where there is no freedom.

    >>> round(float(chi_square_tail(3.8415, 1)), 3)
    0.05
    """
    usable = (np.asarray(df) > 0) & np.isfinite(df)
    return np.where(usable, chdtrc(np.where(usable, df, 1), np.maximum(statistic, 0)), 1.0)


def chance_by_size(shares: np.ndarray) -> np.ndarray:
    """What an input state with 0, 1, 2 ... rows adds on average to G², if the output ignores it.

    Chi-square assumes one less than the output's states. That holds only for states with many rows.
    """
    sizes = _SIZES[: np.searchsorted(_SIZES, 50 / shares.min()) + 1]
    distinct, repeats = np.unique(shares[shares < 1], return_counts=True)
    means = _mean_deviances(sizes, distinct, repeats)
    # Past the last size, the excess over chi-square's figure fades as 1 / size.
    every = np.arange(_SIZES[-1] + 1)
    limit = len(shares) - 1
    fading = limit + (means[-1] - limit) * sizes[-1] / np.maximum(every, 1)
    return np.where(every > sizes[-1], fading, np.interp(every, sizes, means, left=0))


@njit(cache=True, nogil=True)
def _mean_deviances(sizes: np.ndarray, shares: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    """For each size, the mean of 2 Σ n ln(n / expected) over multinomial counts n."""
    means = np.zeros(len(sizes))
    for i in range(len(sizes)):
        size = sizes[i]
        for j in range(len(shares)):
            share, mean = shares[j], size * shares[j]
            reach = 7 * math.sqrt(mean) + 7
            low = int(max(1.0, mean - reach))
            ways = math.lgamma(size + 1) - math.lgamma(low + 1.0) - math.lgamma(size - low + 1)
            probability = math.exp(ways + low * math.log(share) + (size - low) * math.log1p(-share))
            for n in range(low, int(min(size, mean + reach)) + 1):
                means[i] += repeats[j] * probability * 2 * n * math.log(n / mean)
                probability *= (size - n) / (n + 1) * share / (1 - share)
    return means


def corrected_tail(statistic: np.ndarray, df: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Chi-square's p-value; but where chance alone gives clearly more than df, with that as the df."""
    return chi_square_tail(statistic, np.where(chance - df > np.sqrt(2 * df) / 3, chance, df))
