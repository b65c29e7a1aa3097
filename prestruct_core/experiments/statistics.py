"""What repeated runs show, and how surely."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from prestruct_core.experiments.results import Repeats, Series


@dataclass(frozen=True)
class Difference:
    """Of two means, by Student's two-sided t-test. What one run of each cannot tell is NaN."""

    mean: float
    low: float  # the 95% confidence interval
    high: float
    p_value: float
    effect_size: float  # Cohen's d: the difference over the pooled standard deviation


def difference(first: np.ndarray, second: np.ndarray) -> Difference:
    """The first mean less the second.

    >>> difference(np.array([3.0, 4, 5]), np.array([1.0, 2, 3])).effect_size
    2.0
    """
    mean, df = float(first.mean() - second.mean()), len(first) + len(second) - 2
    if df == 0:
        return Difference(mean, *[math.nan] * 4)
    spread = math.sqrt((len(first) * first.var() + len(second) * second.var()) / df)
    if spread <= 1e-12 * abs(first.mean()):
        return Difference(mean, mean, mean, float(mean == 0), math.nan)
    error = spread * math.sqrt(1 / len(first) + 1 / len(second))
    reach = error * float(stdtrit(df, 0.975))
    return Difference(
        mean, mean - reach, mean + reach, float(2 * stdtr(df, -abs(mean) / error)), mean / spread
    )


def diverged(series: Series) -> np.ndarray:
    return np.isnan(series.test[:, -1])


def missed(series: Series) -> np.ndarray:
    return np.isinf(series.reached) & ~diverged(series)


def final_values(result: Repeats) -> list[np.ndarray]:
    """For each network, each run's time or held-out error. No run is dropped.

    One that never reached the threshold counts with the full length. One that diverged counts with that too,
    or with the worst error of any run, and at least with that of guessing.
    """
    if result.setup.kind == "time":
        length = result.checkpoints[-1]
        return [np.where(diverged(s), length, np.minimum(s.reached, length)) for s in result.series]
    errors = np.array([series.test[:, -1] for series in result.series])
    return list(np.nan_to_num(errors, nan=np.nanmax(errors, initial=result.guess)))
