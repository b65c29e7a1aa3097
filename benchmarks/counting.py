"""Transmissions: beside the peers, and the scan that the window makes."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Case

Work = Callable[[], Any]


def cases() -> list[Case]:
    scans = [
        (10_000, 10, 1),
        (100_000, 10, 1),
        (10_000, 100, 1),
        (10_000, 10, 10),
        (1_000_000, 100, 1),
        (2_000, 5_000, 1),
    ]
    return [
        Case(
            "all triples, 100,000 x 50, 5 bins, two classes, binning included",
            _our_triples,
            {"mdfs": _mdfs_triples},
            _same_gains,
            target=4,
        ),
        Case(
            "all pairs, 100,000 x 50, already binned, 5 classes",
            _our_pairs,
            {"scikit-learn": _scikit_learn_pairs},
            lambda ours, theirs: np.allclose(ours, theirs, atol=1e-10),
            target=500,
        ),
        *(Case(f"the window's scan, {n:,} x {p:,} → {k}", partial(_scan, n, p, k)) for n, p, k in scans),
    ]


def _numbers(rows: int, columns: int, outputs: int = 1) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((columns, rows))
    ys = {f"y{i}": x[i % columns] * x[1] + x[2] + rng.standard_normal(rows) > 0 for i in range(outputs)}
    return pd.DataFrame(x.T, copy=False).add_prefix("x").assign(**ys)


def _our_triples() -> Work:
    from prestruct_core import transmission

    return partial(transmission, _numbers(100_000, 50), outputs=["y0"], max_order=3, bins=5)


def _mdfs_triples() -> Work:
    import mdfs

    table = _numbers(100_000, 50)
    x, y = np.asfortranarray(table.iloc[:, :-1]), table.y0.to_numpy(np.intc)

    def work() -> np.ndarray:
        result = mdfs.compute_max_ig(x, y, dimensions=3, divisions=4, range_=0, seed=0, pc_xi=1e-6)
        return result.max_igs / len(y)

    return work


def _same_gains(ours: pd.DataFrame, theirs: np.ndarray) -> bool:
    """mdfs keeps only each input's largest gain over a pair of others, and cuts one row off our quantiles."""
    bits, gains = dict(zip(ours.inputs, ours.bits, strict=True)), np.zeros(len(theirs))
    for triple in (inputs for inputs in bits if len(inputs) == 3):
        for name in triple:
            gain = bits[triple] - bits[tuple(other for other in triple if other != name)]
            gains[int(name[1:])] = max(gains[int(name[1:])], gain)
    return np.allclose(gains, theirs, atol=3e-5)


def _codes() -> pd.DataFrame:
    table = pd.DataFrame(np.random.default_rng(0).integers(5, size=(100_000, 50))).add_prefix("x")
    return table.assign(y=(table.x0 + table.x1 * (table.x2 > 1)) % 5)


def _our_pairs() -> Work:
    from prestruct_core import transmission

    table = _codes()
    return lambda: transmission(table, outputs=["y"], max_order=2).bits.to_numpy()[50:]


def _scikit_learn_pairs() -> Work:
    from sklearn.metrics import mutual_info_score

    *x, y = np.ascontiguousarray(_codes().to_numpy().T)
    return lambda: np.array([mutual_info_score(5 * a + b, y) for a, b in combinations(x, 2)]) / np.log(2)


def _binned(rows: int, columns: int, outputs: int) -> Any:
    from prestruct_core import finish
    from prestruct_core.data.binning import bin_table
    from prestruct_core.data.roles import describe_columns

    table = _numbers(rows, columns, outputs)
    return finish(bin_table(table, describe_columns(table, table.columns[columns:])))


def _scan(rows: int, columns: int, outputs: int) -> Work:
    from prestruct_core import finish
    from prestruct_core.information.transmission import scan

    binned = _binned(rows, columns, outputs)
    return lambda: len(finish(scan(binned, binned.names[:columns], binned.names[columns:], max_order=3)))
