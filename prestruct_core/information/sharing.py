"""Many fits at once, each of which may be long or short."""

import time
from collections.abc import Iterator
from typing import TypeVar

from prestruct_core.parallel import core_count, map_threads
from prestruct_core.steps import Progress, Steps

T = TypeVar("T")
_TURN_SECONDS = 0.04


def share_out(jobs: list[Steps[T]]) -> Steps[list[T]]:
    """Run jobs side by side on all cores, with a break for progress every few hundredths of a second."""
    results: dict[int, T] = {}
    waiting = enumerate(jobs)

    def lane() -> Iterator[object]:
        for number, job in waiting:
            results[number] = yield from job
            yield None

    def take_turn(steps: Iterator[object], seconds: float = _TURN_SECONDS) -> bool:
        deadline = time.monotonic() + seconds
        return any(time.monotonic() > deadline for _ in steps)

    lanes = [lane()]
    if take_turn(lanes[0], _TURN_SECONDS / 8):
        # Very short jobs are mostly Python, and would only queue for the interpreter.
        lanes += [lane() for _ in range(core_count() - 1 if len(results) < 8 else 0)]
        while lanes:
            yield Progress("Fitting", len(results) / len(jobs))
            busy = list((map_threads if len(lanes) > 1 else map)(take_turn, lanes))
            lanes = [steps for steps, more in zip(lanes, busy, strict=True) if more]
    return [results[number] for number in range(len(jobs))]
