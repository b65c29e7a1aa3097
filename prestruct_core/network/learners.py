"""Training one member of one part, by whichever optimiser its plan names."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from prestruct_core.network.descent import DBD, EDBD, Adam, Descent, plain_descent
from prestruct_core.network.engine import Engine, Head
from prestruct_core.network.evidence import levenberg_marquardt
from prestruct_core.network.layout import Layout
from prestruct_core.network.lbfgs import lbfgs
from prestruct_core.network.options import NetworkOptions
from prestruct_core.network.plan import Part

TICK_WORK = 3e8  # rows x (parameters + a fixed cost) between two ticks: some hundredths of a second
CHECKED_ROWS = 5000
POTTS_BATCH = 512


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
    effort: float = 1.0

    def member(self, number: int, held: np.ndarray | None) -> "Task":
        return replace(self, seed=(*self.seed, number), held=held)


def needs_held_rows(part: Part, options: NetworkOptions) -> bool:
    """Whether early stopping is what guards this part against overtraining."""
    return part.optimiser != "lm" and options.epochs is None and part.layout.activation != "potts"


def learn(task: Task) -> Iterator[Tick]:
    """Ticks of training, from the starting weights on. With early stopping, each is the best so far."""
    rng = np.random.default_rng(task.seed)
    start = _starting_parameters(task, rng)
    yield Tick(0, 0, start)
    order = np.arange(len(task.rows)) if task.held is None else np.flatnonzero(~task.held)
    learner = {"lm": _by_evidence, "lbfgs": _by_lbfgs}.get(task.part.optimiser, _by_descent)
    ticks = learner(task, start, order, rng)
    if task.held is None or not task.stops:
        yield from ticks
        return
    engine, checked = Engine(task.part.layout, task.heads, 64), _checked_rows(task, rng)
    best, kept = np.inf, start
    for tick in ticks:
        if (loss := engine.losses(tick.parameters, task.rows, checked).sum()) <= best:
            best, kept = loss, tick.parameters
        yield Tick(tick.epoch, tick.fraction, kept)


def _checked_rows(task: Task, rng: np.random.Generator) -> np.ndarray:
    assert task.held is not None
    return np.sort(rng.permutation(np.flatnonzero(task.held))[:CHECKED_ROWS])


def _starting_parameters(task: Task, rng: np.random.Generator) -> np.ndarray:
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


def _is_weight(layout: Layout) -> np.ndarray:
    chosen = np.zeros(layout.n_parameters)
    for patch in layout.patches:
        chosen[patch.weights] = 1
    return chosen


def _even_batch(rows: int, most: int) -> int:
    """The batch size that leaves no short last batch, and fills the processor's vectors."""
    return -(-rows // -(-rows // most) // 8) * 8


def _by_evidence(
    task: Task, start: np.ndarray, order: np.ndarray, rng: np.random.Generator
) -> Iterator[Tick]:
    iterations = task.options.epochs or round(100 * task.effort)
    engine = Engine(task.part.layout, task.heads, _even_batch(len(order), 512))
    rows = task.rows if task.held is None else task.rows[order]
    for done, parameters in enumerate(
        levenberg_marquardt(engine, start, rows, iterations, task.options.decay), 1
    ):
        yield Tick(done, done / iterations, parameters)


def _by_lbfgs(task: Task, start: np.ndarray, order: np.ndarray, rng: np.random.Generator) -> Iterator[Tick]:
    """By default in rounds, each of which weighs the data by the noise that the held rows last showed."""
    layout, options = task.part.layout, task.options
    batch = _even_batch(len(order), POTTS_BATCH if layout.activation == "potts" else 256)
    engine = Engine(layout, task.heads, batch, options.penalty or 0)
    decay = _is_weight(layout) * (options.decay if options.decay is not None else 0.01)
    adapts = task.held is not None and options.decay is None
    rounds, iterations = (8, round(40 * task.effort)) if adapts else (1, options.epochs or 300)
    noisy = np.array([loss != "cross-entropy" for _, loss in task.heads])
    if adapts:
        checked = _checked_rows(task, rng)
        cases = task.rows[checked, -len(noisy) :].sum(axis=0) + 1e-9
        decay = _is_weight(layout) * (10 if noisy.all() else 1)

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = engine.gradient(parameters, task.rows, order)
        return loss + (decay * parameters) @ parameters / 2, gradient + decay * parameters

    parameters, done = start, 0
    for turn in range(rounds):
        for i, parameters in enumerate(islice(lbfgs(objective, parameters), iterations), 1):  # noqa: B020
            done += 1
            if i % (5 if adapts else 1) == 0:
                yield Tick(done, (turn + i / iterations) / rounds, parameters)
        if adapts:
            errors = 2 * engine.losses(parameters, task.rows, checked) / cases / engine.precisions
            engine.precisions[noisy] = np.clip(1 / (errors[noisy] + 1e-9), 1, 1e5)
            decay *= 0.7
    yield Tick(done, 1, parameters)


def _by_descent(task: Task, start: np.ndarray, order: np.ndarray, rng: np.random.Generator) -> Iterator[Tick]:
    layout, options, size = task.part.layout, task.options, len(order)
    potts = layout.activation == "potts"
    batch = _even_batch(size, POTTS_BATCH if potts else 64 if size < 10_000 else 256)
    batches = -(-size // batch)
    updates = np.clip(100 * batches, 600, 2000 * max(size / 2000, 1) ** 0.4) * task.effort
    adam = task.part.optimiser == "adam"
    epochs = options.epochs or max(updates / batches * (1 if adam else 5), 3 * task.effort)
    cases = task.rows[order, -len(task.heads) :].max(axis=1).mean(dtype=float)
    rule = {"adam": Adam(), "sgd": plain_descent(0.1), "dbd": DBD, "edbd": EDBD}[task.part.optimiser]
    engine = Engine(layout, task.heads, batch, options.penalty or 0)
    decay = _is_weight(layout) * (options.decay or 0) / size / cases
    rows = task.rows
    if abs(cases - 1) > 0.5:  # the rates suit a mean weight of 1
        rows = rows.copy()
        rows[:, -len(task.heads) :] /= cases
    descent = Descent(engine, start, rows, rule, rng, decay=decay, order=order)
    stride = min(-(-epochs // (200 if options.epochs else 40)), TICK_WORK / size / (len(start) + 300))
    ticks = int(np.ceil(epochs / (stride := int(stride) or stride)))
    guarded = options.decay is None and not potts
    mean = start
    for tick in range(ticks):
        if adam:
            # A short warm-up, a plateau, and a fall to nothing.
            rate = min(20 * (tick + 1) / ticks, 1, 1.5 * (ticks - tick) / ticks) * (0.01 if potts else 0.025)
            descent.rule = Adam(rate, min(0.1, 200 / size) if guarded else 0)
        if stride >= 1:
            descent.run(int(min(stride, np.ceil(epochs - tick * stride))))
        else:
            descent.run_sample(max(int(stride * size / batch), 1) * batch, rng)
        mean = (
            (mean + descent.parameters) / 2 if tick and task.held is not None else descent.parameters.copy()
        )
        yield Tick(min((tick + 1) * stride, epochs), (tick + 1) / ticks, mean)
