"""Transmissions from many input sets to one output, each by the cheaper kernel, on all cores."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from prestruct_core.data.binning import Binned
from prestruct_core.errors import UserError
from prestruct_core.information import counting
from prestruct_core.information.entropy import entropy_bits
from prestruct_core.information.significance import chance_by_size
from prestruct_core.parallel import map_threads
from prestruct_core.steps import Progress, Steps

# Work is reckoned in visits to a row, about a nanosecond each.
_TASK_WORK = 2e7
_THREAD_WORK = 2e6  # less than this is not worth starting threads for
_WORD_WORK, _CELL_WORK = 0.25, 4
_MOST_PACKED_STATES = 16

Task = Callable[[], tuple[np.ndarray, np.ndarray]]  # which sets, and their sums


def counted_rows(binned: Binned, outputs: Iterable[int]) -> np.ndarray:
    """The rows that have these outputs, and some weight."""
    counted = np.ones(binned.codes.shape[1], bool) if binned.weights is None else binned.weights > 0
    for output in outputs:
        if binned.gap_state[output] >= 0:
            counted &= binned.codes[output] != binned.gap_state[output]
    return np.flatnonzero(counted)


@dataclass(frozen=True)
class Measured:
    """One entry for each input set."""

    bits: np.ndarray
    chance_bits: np.ndarray  # the mean transmission if the output were shuffled
    df: np.ndarray

    @property
    def excess_bits(self) -> np.ndarray:
        return self.bits - self.chance_bits

    @staticmethod
    def join(parts: list["Measured"]) -> "Measured":
        return Measured(
            *map(np.concatenate, zip(*((p.bits, p.chance_bits, p.df) for p in parts), strict=True))
        )

    def take(self, places: np.ndarray) -> "Measured":
        return Measured(self.bits[places], self.chance_bits[places], self.df[places])


class Meter:
    """Measures input sets against one output. Variables are positions in `binned`."""

    def __init__(self, binned: Binned, output: int) -> None:
        self._codes, self._output = binned.codes, binned.codes[output]
        self._states = np.asarray(binned.states, np.int64)
        self._weights = np.empty(0) if binned.weights is None else np.array(binned.weights, float)
        rows = counted_rows(binned, [output]).astype(np.uint32)
        if not len(rows):
            raise UserError(f"No row has a value for the output “{binned.names[output]}”.")
        counts = np.bincount(self._output[rows], None if binned.weights is None else binned.weights[rows])
        counts = counts[counts > 0]
        self._blank = np.zeros(len(rows), np.uint32)
        self._rows, _ = counting.refine(rows, self._blank, self._output, self._states[output])
        self._chance = chance_by_size(counts / counts.sum())
        self.output_states = len(counts)
        self.total = float(counts.sum())
        self.entropy_bits = entropy_bits(counts)
        self.statistic_per_bit = 2 * np.log(2) * self.total

    def measure(
        self, sets: np.ndarray, message: str = "Counting", start: float = 0, share: float = 1
    ) -> Steps[Measured]:
        """`sets` is shaped (sets, order). Neighbours that begin with the same inputs share their work.

        Progress runs from `start`, over this `share` of the whole.
        """
        spread, expected, done = np.empty(len(sets)), np.empty(len(sets)), 0
        busy = len(sets) * self.work_per_set(sets[0]) > _THREAD_WORK
        for places, values in (map_threads if busy else map)(lambda task: task(), self._tasks(sets)):
            spread[places], expected[places] = values.T
            done += len(places)
            yield Progress(message, start + share * done / len(sets))
        with np.errstate(over="ignore"):
            df = (self._states.astype(float).take(sets.T).prod(axis=0) - 1) * (self.output_states - 1)
        bits = np.clip(self.entropy_bits + 2 * spread / self.statistic_per_bit, 0, self.entropy_bits)
        chance = expected - self._chance[min(round(self.total), len(self._chance) - 1)]
        chance_bits = np.clip(chance / self.statistic_per_bit, 0, self.entropy_bits)
        # Rounding in the sums must not pass for information.
        return Measured(np.where((df > 0) & (bits > 1e-13), bits, 0), chance_bits, df)

    def work_per_set(self, inputs: np.ndarray) -> float:
        """Roughly, for one of many sets like this one."""
        sizes = self._states[inputs].tolist()
        runs = min(math.prod(map(float, sizes[:-2])) * self.output_states, len(self._rows))
        if len(sizes) < 2:
            return self._walking_work(runs, sizes[-1])
        walking = self._walking_work(runs * sizes[-2], sizes[-1])
        return walking if len(self._weights) else min(walking, self._packed_work(runs, sizes[-2] * sizes[-1]))

    def _walking_work(self, runs: float, size: float) -> float:
        return len(self._rows) + 2 * _CELL_WORK * min(runs * size, len(self._rows))

    def _packed_work(self, runs: float, cells: float) -> float:
        return cells * (len(self._rows) / 64 * _WORD_WORK + runs * 2 * _CELL_WORK)

    def _tasks(self, sets: np.ndarray) -> Iterator[Task]:
        for group in _alike(sets[:, :-2], np.arange(len(sets))):
            shared, ends = sets[group[0], :-2], sets[group[0] : group[-1] + 1, -2:]
            packed = self._worth_packing(shared, ends)
            if packed.any():
                yield from self._packed_tasks(shared, ends.compress(packed, axis=0), group[packed])
            if not packed.all():
                yield from self._walking_tasks(shared, ends.compress(~packed, axis=0), group[~packed])

    def _worth_packing(self, shared: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        if len(self._weights) or pairs.shape[1] < 2:
            return np.zeros(len(pairs), bool)
        heights, widths = self._states[pairs[:, 0]], self._states[pairs[:, 1]]
        small = np.maximum(heights, widths) <= _MOST_PACKED_STATES
        if not (count := np.count_nonzero(small)):
            return small
        first, second = (heights * small).sum() / count, (widths * small).sum() / count
        runs = min(self._states[shared].prod(dtype=float) * self.output_states, len(self._rows))
        columns = np.count_nonzero(np.bincount(pairs.compress(small, axis=0).ravel()))
        packed = columns * len(self._rows) / count / 2 + self._packed_work(runs, first * second)
        return small & (packed < self._walking_work(runs * first, second))

    def _sorted_by(self, inputs: np.ndarray, rows: np.ndarray, state: np.ndarray) -> tuple[np.ndarray, ...]:
        for variable in inputs:
            rows, state = counting.refine(rows, state, self._codes[variable], self._states[variable])
            if state[-1] == len(rows) - 1:  # every row stands alone already
                break
        return rows, state

    def _walking_tasks(self, shared: np.ndarray, ends: np.ndarray, places: np.ndarray) -> Iterator[Task]:
        shared_order = self._sorted_by(shared, self._rows, self._blank)
        shared_runs = self._states[shared].prod(dtype=float) * self.output_states

        def runs_of(beginning: np.ndarray) -> tuple[np.ndarray, ...]:
            rows, state = self._sorted_by(beginning, *shared_order)
            return rows, *counting.find_runs(rows, state, self._output)

        def walk(part: np.ndarray, runs: tuple[np.ndarray, ...] | None) -> tuple[np.ndarray, np.ndarray]:
            runs = runs or runs_of(ends[part[0], :-1])
            tables = self._codes, self._states, self._weights
            return places[part], counting.count_columns(*tables, *runs, ends[part, -1], self._chance)

        for group in _alike(ends[:, :-1], np.arange(len(ends))):
            beginning, last = ends[group[0], :-1], ends[group[0], -1]
            work = self._walking_work(shared_runs * self._states[beginning].prod(), self._states[last])
            parts = _parts(len(group), work)
            runs = runs_of(beginning) if len(parts) > 1 else None  # sort once, if tasks share the order
            yield from (partial(walk, group[part], runs) for part in parts)

    def _packed_tasks(self, shared: np.ndarray, pairs: np.ndarray, places: np.ndarray) -> Iterator[Task]:
        """One task where that is short. Else the columns are packed here, and the pairs shared out."""
        used = np.bincount(pairs.ravel()) > 0
        columns, pairs = np.flatnonzero(used), (np.cumsum(used) - 1)[pairs]
        offsets = np.concatenate([[0], np.cumsum(self._states[columns])])
        work = self.work_per_set(np.concatenate([shared, columns[pairs[0]]]))

        def pack(mapper: Callable[..., Iterator[None]]) -> Callable[[slice], tuple[np.ndarray, np.ndarray]]:
            rows, state = self._sorted_by(shared, self._rows, self._blank)
            bounds, closes = counting.find_runs(rows, state, self._output)
            words = np.concatenate([[0], np.cumsum((np.diff(bounds) + 63) // 64)]).astype(np.uint32)
            bits = np.empty((offsets[-1], words[-1]), np.uint64)
            totals = np.zeros((offsets[-1], len(closes)), np.int64)

            def fill(part: slice) -> None:
                counting.pack_bits(
                    self._codes, rows, bounds, words, columns[part], offsets[part.start :], bits, totals
                )

            list(mapper(fill, _parts(len(columns), 4 * len(rows))))
            return lambda part: (
                places[part],
                counting.count_pairs(bits, totals, words, closes, offsets, pairs[part], self._chance),
            )

        if len(shared) and len(pairs) * work + len(columns) * len(self._rows) < 2 * _TASK_WORK:
            yield lambda: pack(map)(slice(None))
        else:
            count = pack(map_threads if len(columns) * len(self._rows) > _THREAD_WORK else map)
            yield from (partial(count, part) for part in _parts(len(pairs), 8 * work))


def _alike(beginnings: np.ndarray, places: np.ndarray) -> Iterator[np.ndarray]:
    """The places, cut wherever a row of `beginnings` differs from the one before."""
    cuts = np.flatnonzero((beginnings[1:] != beginnings[:-1]).any(axis=1)) + 1
    return (places[start:end] for start, end in pairwise([0, *cuts.tolist(), len(places)]))


def _parts(count: int, work_each: float) -> list[slice]:
    size = max(1, int(_TASK_WORK / work_each))
    return [slice(start, start + size) for start in range(0, count, size)]
