"""Numbering the joint states that occur, in memory that follows the rows."""

from collections.abc import Sequence

import numpy as np
from numba import njit


def joint_states(
    codes: np.ndarray, states: np.ndarray, variables: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number among the joint states of `codes[variables]`; and each state's first row.

    >>> [part.tolist() for part in joint_states(np.uint8([[0, 0, 1], [2, 2, 0]]), np.array([2, 3]), [0, 1])]
    [[0, 0, 1], [0, 2]]
    """
    return _joint_states(codes, states, np.array(variables, np.int64))


def find_states(known: np.ndarray, wanted: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Where each column of the codes `wanted` is among the distinct columns of `known`; -1 if nowhere."""
    both = np.ascontiguousarray(np.hstack([known, wanted]))
    numbers = joint_states(both, states + 1, range(len(states)))[0][known.shape[1] :].astype(np.intp)
    return np.where(numbers < known.shape[1], numbers, -1)


@njit(cache=True, nogil=True)
def _joint_states(
    codes: np.ndarray, states: np.ndarray, variables: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    keys, size = np.zeros(codes.shape[1], np.uint64), 1
    for variable in variables:
        if size >= 2**54:
            numbers, firsts = renumber(keys, size)
            size = len(firsts)
            if size == len(keys):  # every row stands alone already
                return numbers, firsts
            for row in range(len(keys)):
                keys[row] = numbers[row]
        column, base = codes[variable], np.uint64(states[variable])
        for row in range(len(keys)):
            keys[row] = keys[row] * base + column[row]
        size *= states[variable]
    return renumber(keys, size)


@njit(cache=True, nogil=True)
def renumber(keys: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Number uint64 keys below `size` in the order of their first rows; and those rows."""
    bits = 2
    while 1 << bits < 2 * len(keys):
        bits += 1
    direct = size <= 2 << bits  # else the slots are a hash table
    slots = np.zeros(size if direct else 1 << bits, np.uint32)
    numbers, firsts, count = np.empty(len(keys), np.uint32), np.empty(min(size, len(keys)), np.int64), 0
    for row in range(len(keys)):
        slot = keys[row]
        if not direct:
            slot = (slot * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - bits)
            while slots[slot] and keys[firsts[slots[slot] - 1]] != keys[row]:
                slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        if not slots[slot]:
            firsts[count] = row
            slots[slot] = count = count + 1
        numbers[row] = slots[slot] - 1
    return numbers, firsts[:count]


@njit(cache=True, nogil=True)
def cross_counts(
    first: np.ndarray, height: int, second: np.ndarray, width: int, weights: np.ndarray
) -> np.ndarray:
    """How much weight has each pair of values, shaped (height, width). Empty weights count as 1."""
    counts = np.zeros((height, width))
    for row in range(len(first)):
        counts[first[row], second[row]] += weights[row] if len(weights) else 1.0
    return counts
