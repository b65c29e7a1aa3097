"""L-BFGS, one iteration at a time. scipy's cannot pause between iterations."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

MEMORY = 10


def lbfgs(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]], start: np.ndarray
) -> Iterator[np.ndarray]:
    """The point after each iteration, until no step lowers the objective.

    >>> bowl = lambda x: (float((x - 3) @ (x - 3)), 2 * (x - 3))
    >>> [*lbfgs(bowl, np.zeros(2))][-1].round(6).tolist()
    [3.0, 3.0]
    """
    point, (value, gradient) = start, objective(start)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=MEMORY)
    scale = 1 / max(float(np.linalg.norm(gradient)), 1)
    while True:
        direction, shares = -gradient, []
        for step, change, product in reversed(history):
            shares.append(step @ direction / product)
            direction = direction - shares[-1] * change
        direction = scale * direction
        for (step, change, product), share in zip(history, reversed(shares), strict=True):
            direction += (share - change @ direction / product) * step
        for _ in range(20):
            new_value, new_gradient = objective(point + direction)
            if new_value < value + 1e-4 * (gradient @ direction):
                break
            direction *= 0.3
        else:
            return
        change = new_gradient - gradient
        if (product := direction @ change) > 1e-10 * (change @ change):
            history.append((direction, change, product))
            scale = product / (change @ change)
        point, value, gradient = point + direction, new_value, new_gradient
        yield point
