"""Entropy of counts, and the joint states of several variables."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def entropy_bits(counts: np.ndarray) -> float:
    """Shannon entropy of a contingency table of any shape.

    >>> entropy_bits(np.array([[5, 0], [0, 5]]))
    1.0
    """
    shares = counts[counts > 0] / counts.sum()
    return float((shares * np.log2(1 / shares)).sum())


def joint_states(codes: np.ndarray, states: np.ndarray, variables: Iterable[int]) -> tuple[np.ndarray, int]:
    """Each row's number among the joint states of `codes[variables]` that occur, and how many occur.

    >>> joint_states(np.array([[0, 1, 0], [2, 0, 2]], np.uint8), np.array([2, 3]), [0, 1])
    (array([0, 1, 0]), 2)
    """
    keys, size = np.zeros(codes.shape[1], np.int64), 1
    for variable in variables:
        if size * int(states[variable]) >= 2**63:
            keys, size = renumber(keys, size)
            if size == len(keys):
                break
        keys *= states[variable]
        keys += codes[variable]
        size *= int(states[variable])
    return renumber(keys, size)


def renumber(keys: np.ndarray, size: int) -> tuple[np.ndarray, int]:
    """Close the gaps among keys below `size`."""
    if size > 4 * len(keys):
        numbers, distinct = pd.factorize(keys)
        return numbers, len(distinct)
    occurs = np.zeros(size, bool)
    occurs[keys] = True
    numbers = np.cumsum(occurs) - 1
    return numbers[keys], int(numbers[-1]) + 1


def examples_of(numbers: np.ndarray, count: int) -> np.ndarray:
    """For each joint state, one row that is in it."""
    rows = np.empty(count, np.intp)
    rows[numbers] = np.arange(len(numbers))
    return rows


def cross_counts(
    first: np.ndarray, height: int, second: np.ndarray, width: int, weights: np.ndarray | None
) -> np.ndarray:
    """How much weight has each pair of values, shaped (height, width)."""
    cells = first.astype(np.intp, copy=False) * width + second
    return np.bincount(cells, weights, height * width).reshape(height, width)
