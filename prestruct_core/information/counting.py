"""Kernels that count input sets against an output, in memory that follows the rows.

Sets that begin alike share work. The rows are sorted by the joint state of the shared inputs and then by
the output, so each *run* of equal rows needs only a small table for the one or two inputs that remain.
A set's result is two sums: of n ln n over its cells less that over its input states, and of `chance[n]`
over its input states. Indices are unsigned, which spares numba its check for negative ones.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import int64, njit, uint64
from numba.extending import intrinsic

_N_LOG_N = np.arange(4096) * np.log(np.maximum(np.arange(4096), 1))


@intrinsic
def _popcount(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def _matches(typing_context: Any, address: Any, value: Any) -> Any:
    """A bit for each of the 64 bytes at the address that equals the value, by one vector comparison."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        byte = ir.IntType(8)
        vector = ir.VectorType(byte, 64)
        loaded = builder.load(builder.inttoptr(arguments[0], vector.as_pointer()), align=1)
        first = builder.insert_element(vector(None), builder.trunc(arguments[1], byte), ir.IntType(32)(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))
        return builder.bitcast(builder.icmp_unsigned("==", loaded, repeated), ir.IntType(64))

    return uint64(uint64, int64), generate


@njit(cache=True, nogil=True)
def _n_log_n(n: float) -> float:
    if n < len(_N_LOG_N) and n == int(n):
        return _N_LOG_N[np.uint32(n)]
    return n * np.log(n)


@njit(cache=True, nogil=True)
def refine(
    rows: np.ndarray, state: np.ndarray, column: np.ndarray, n_states: int
) -> tuple[np.ndarray, np.ndarray]:
    """Sort rows stably by one more column, and number the joint states anew, in that order."""
    ends = np.zeros(n_states + 1, np.uint32)
    for row in rows:
        ends[np.uint32(column[row] + 1)] += 1
    for value in range(n_states):
        ends[value + 1] += ends[value]
    new_rows, new_state = np.empty_like(rows), np.empty_like(state)
    for i in range(len(rows)):
        value = column[rows[i]]
        place = ends[value]
        new_rows[place], new_state[place] = rows[i], state[i]
        ends[value] = place + 1
    start, number = np.uint32(0), -1
    for value in range(n_states):
        previous = -1
        for i in range(start, ends[value]):
            number += new_state[i] != previous
            previous = new_state[i]
            new_state[i] = number
        start = ends[value]
    return new_rows, new_state


@njit(cache=True, nogil=True)
def find_runs(rows: np.ndarray, state: np.ndarray, output: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bounds of the runs with one input state and one output; and which runs end their input state."""
    bounds, closes = np.empty(len(rows) + 1, np.uint32), np.empty(len(rows), np.bool_)
    bounds[0] = count = 0
    for i in range(1, len(rows)):
        if state[i] != state[i - 1] or output[rows[i]] != output[rows[i - 1]]:
            closes[count] = state[i] != state[i - 1]
            count += 1
            bounds[count] = i
    closes[count], bounds[count + 1] = True, len(rows)
    return bounds[: count + 2], closes[: count + 1]


@njit(cache=True, nogil=True)
def count_columns(
    codes: np.ndarray,
    states: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    closes: np.ndarray,
    columns: np.ndarray,
    chance: np.ndarray,
) -> np.ndarray:
    """The sums for the sorted inputs together with each one of `columns`. Empty weights count as 1."""
    sums = np.zeros((len(columns), 2))
    weights_in_order = np.empty(len(rows) if len(weights) else 0)
    for i in range(len(weights_in_order)):
        weights_in_order[i] = weights[rows[i]]
    for c in range(len(columns)):
        column, size = codes[columns[c]], states[columns[c]]
        whole, cells, margin = np.zeros(size, np.uint32), np.zeros(size), np.zeros(size)
        spread, expected, first = 0.0, 0.0, bounds[0]
        for run in range(len(closes)):
            start, end = bounds[run], bounds[run + 1]
            if len(weights):
                for i in range(start, end):
                    cells[column[rows[i]]] += weights_in_order[i]
            else:
                for i in range(start, end):
                    whole[column[rows[i]]] += np.uint32(1)
            # Visit the states, or else the rows where those are fewer.
            for i in range(min(size, np.int64(end - start))):
                value = np.uint32(i if size <= end - start else column[rows[start + i]])
                n = cells[value] + whole[value]
                spread += _n_log_n(n)
                margin[value] += n
                cells[value] = whole[value] = 0
            if closes[run]:
                for i in range(min(size, np.int64(end - first))):
                    value = np.uint32(i if size <= end - first else column[rows[first + i]])
                    spread -= _n_log_n(margin[value])
                    expected += chance[np.uint32(min(margin[value] + 0.5, len(chance) - 1))]
                    margin[value] = 0
                first = end
        sums[c, 0], sums[c, 1] = spread, expected
    return sums


@njit(cache=True, nogil=True)
def pack_bits(
    codes: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    word_bounds: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
    bits: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Fill `bits[offsets[c] + state]` with the rows in that state, and `totals` with their count by run."""
    in_order = np.full(64 * word_bounds[-1], 255, np.uint8)  # each run is padded with a state that none has
    for c in range(len(columns)):
        column = codes[columns[c]]
        for run in range(len(bounds) - 1):
            source, sink = rows[bounds[run] : bounds[run + 1]], in_order[64 * word_bounds[run] :]
            for i in range(len(source)):
                sink[i] = column[source[i]]
            for state in range(offsets[c], offsets[c + 1]):
                total = np.int64(0)
                for word in range(word_bounds[run], word_bounds[run + 1]):
                    bits[state, word] = _matches(in_order[64 * word :].ctypes.data, state - offsets[c])
                    total += np.int64(_popcount(bits[state, word]))
                totals[state, run] = total


@njit(cache=True, nogil=True)
def count_pairs(
    bits: np.ndarray,
    totals: np.ndarray,
    word_bounds: np.ndarray,
    closes: np.ndarray,
    offsets: np.ndarray,
    pairs: np.ndarray,
    chance: np.ndarray,
) -> np.ndarray:
    """The sums for the sorted inputs together with each pair of packed columns, 64 rows at a time.

    Each column's last state follows from the totals, so it is never counted.
    """
    sums = np.zeros((len(pairs), 2))
    largest = 0
    for c in range(len(offsets) - 1):
        largest = max(largest, offsets[c + 1] - offsets[c])
    margin, left = np.zeros(largest * largest, np.int64), np.zeros(largest, np.int64)
    for p in range(len(pairs)):
        a, b = offsets[pairs[p, 0]], offsets[pairs[p, 1]]
        height, width = offsets[pairs[p, 0] + 1] - a, offsets[pairs[p, 1] + 1] - b
        spread = expected = 0.0
        for run in range(len(closes)):
            start, end = word_bounds[run], word_bounds[run + 1]
            for j in range(width):
                left[j] = totals[b + j, run]
            for i in range(height):
                rest = totals[a + i, run]
                for j in range(width):
                    if i == height - 1:
                        n = left[j]
                    elif j == width - 1:
                        n = rest
                    else:
                        n, first, second = 0, np.uint64(a + i), np.uint64(b + j)
                        for word in range(start, end):
                            n += np.int64(_popcount(bits[first, word] & bits[second, word]))
                    rest -= n
                    left[j] -= n
                    margin[i * width + j] += n
                    spread += _n_log_n(float(n))
            if closes[run]:
                for cell in range(height * width):
                    spread -= _n_log_n(float(margin[cell]))
                    expected += chance[min(margin[cell], len(chance) - 1)]
                    margin[cell] = 0
        sums[p, 0], sums[p, 1] = spread, expected
    return sums
