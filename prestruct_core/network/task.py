"""One member of one part, ready to be trained: its rows, and its starting weights."""

from dataclasses import dataclass, replace

import numpy as np

from prestruct_core.network.engine import Head
from prestruct_core.network.options import NetworkOptions
from prestruct_core.network.plan import Part


@dataclass(frozen=True)
class Tick:
    epoch: float
    fraction: float
    parameters: np.ndarray


@dataclass(frozen=True, eq=False)
class Task:
    part: Part
    options: NetworkOptions
    heads: tuple[Head, ...]
    rows: np.ndarray  # as `pack_rows` gives them
    fan_ins: tuple[int, ...]  # the input columns of each block, however many features they become
    seed: tuple[int, ...]
    held: np.ndarray | None = None  # True for rows that are not learned from
    stops: bool = True  # whether those rows choose the tick to keep
    effort: float = 1.0  # a factor on the iterations of Levenberg-Marquardt and L-BFGS

    def member(self, number: int, held: np.ndarray | None) -> "Task":
        return replace(self, seed=(*self.seed, number), held=held)


def needs_held_rows(part: Part, options: NetworkOptions) -> bool:
    """Whether early stopping is what guards this part against overtraining."""
    return part.optimiser != "lm" and options.epochs is None and part.layout.activation != "potts"


def starting_parameters(task: Task, rng: np.random.Generator) -> np.ndarray:
    layout = task.part.layout
    spread = {"tanh": 0.7, "sigmoid": 1.4, "relu": 1.0, "potts": 0.2}[layout.activation]
    parameters = np.zeros(layout.n_parameters)
    for patch in layout.patches:
        fan_in = task.fan_ins[patch.block] if patch.layer == 0 else len(patch.sources)
        last = patch.layer == layout.depth
        size = spread / np.sqrt(fan_in) * (0.3 / np.sqrt(len(layout.blocks)) if last else 1)
        parameters[patch.weights] = rng.normal(0, size, len(patch.sources) * len(patch.sinks))
        if not last:
            parameters[patch.biases] = rng.normal(0, spread / 2, len(patch.sinks))
    unit = 0
    for head, (count, loss) in enumerate(task.heads):
        if loss == "cross-entropy":
            targets = task.rows[:, layout.n_features + unit :][:, :count]
            logs = np.log(task.rows[:, head - len(task.heads)] @ targets + 0.5)
            parameters[unit - layout.n_targets :][:count] = logs - logs.mean()
        unit += count
    return parameters
