"""Long work is a generator: it yields progress and immutable snapshots, and returns its result."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar

S = TypeVar("S")
T = TypeVar("T")
Steps = Generator[object, None, T]


@dataclass(frozen=True)
class Progress:
    message: str
    fraction: float | None = None  # None while the amount of work is unknown


def finish(steps: Steps[T], watch: Callable[[object], object] = id) -> T:
    """Run long work to its end, showing each step to `watch`."""
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            return end.value
        watch(step)


def relay(steps: Steps[T], change: Callable[[Any], S]) -> Generator[S, None, T]:
    """The same work, with each of its steps changed."""
    try:
        while True:
            yield change(next(steps))
    except StopIteration as end:
        return end.value
    finally:
        steps.close()
