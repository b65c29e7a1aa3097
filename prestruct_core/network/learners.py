"""Training one member by whichever optimiser its plan names, with regularisation that needs no tuning."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from prestruct_core.network.descent import DBD, EDBD, Adam, Descent, plain_descent
from prestruct_core.network.engine import Engine
from prestruct_core.network.evidence import Marquardt
from prestruct_core.network.layout import Layout
from prestruct_core.network.lbfgs import lbfgs
from prestruct_core.network.task import Task, Tick, starting_parameters

TICK_WORK = 3e8  # rows x (parameters + a fixed cost) between two ticks: some hundredths of a second
CHECKED_ROWS = 5000
SAMPLE_ROWS = 2500
POTTS_BATCH = 512
QUIET = 0.2  # the share of the variance left as noise, below which Adam runs longer
LONG_RUN = 2500  # updates, up to which it does
RACE_WORK = 2e7  # rows x output units x parameters², up to which a lone network tries several starts
RACE_STARTS = 4
RACE_ITERATIONS = 30


def learn(task: Task) -> Iterator[Tick]:
    """Ticks of training, from the starting weights on. With early stopping, each is the best so far."""
    rng = np.random.default_rng(task.seed)
    start = _best_start(task, rng)
    yield Tick(0, 0, start)
    order = np.arange(len(task.rows)) if task.held is None else np.flatnonzero(~task.held)
    judge = None if task.held is None else _Judge(task, np.flatnonzero(task.held), rng)
    if task.part.optimiser == "lm":
        ticks = _by_evidence(task, start, task.rows if task.held is None else task.rows[order])
    elif task.part.optimiser == "lbfgs":
        ticks = _by_lbfgs(task, start, order, judge)
    else:
        ticks = _by_descent(task, start, order, judge, rng)
    for tick in ticks:
        if judge and task.part.optimiser != "lm":
            judge.see(tick.parameters)
        yield Tick(tick.epoch, tick.fraction, judge.best) if judge and task.stops else tick


class _Judge:
    """The held rows' view of training: the best weights so far, and the noise that they leave."""

    def __init__(self, task: Task, held: np.ndarray, rng: np.random.Generator) -> None:
        self._rows = task.rows[rng.permutation(held)[:CHECKED_ROWS]]
        self._engine, self._loss = Engine(task.part.layout, task.heads, 64), np.inf
        self._cases = self._rows[:, -len(task.heads) :].sum(axis=0) + 1e-9
        self.noise = np.ones(len(task.heads))  # twice each output's mean loss: for a number, its variance
        self.best = np.zeros(task.part.layout.n_parameters)

    def see(self, parameters: np.ndarray) -> None:
        losses = self._engine.losses(parameters, self._rows)
        if losses.sum() <= self._loss:
            self._loss, self.best, self.noise = (
                losses.sum(),
                parameters,
                np.minimum(2 * losses / self._cases, 1),
            )


def _best_start(task: Task, rng: np.random.Generator) -> np.ndarray:
    """A small network can stick in a poor minimum, and alone it has no other members to make up for that."""
    part, layout = task.part, task.part.layout
    work = len(task.rows) * layout.n_targets * layout.n_parameters**2
    if part.optimiser != "lm" or part.members > 1 or task.held is not None or work > RACE_WORK:
        return starting_parameters(task, rng)
    starts, judge = [starting_parameters(task, rng) for _ in range(RACE_STARTS)], Engine(layout, task.heads)

    def loss_after(start: np.ndarray) -> float:
        *_, last = islice(_by_evidence(task, start, task.rows), RACE_ITERATIONS)
        return float(np.log(judge.losses(last.parameters, task.rows) + 1e-12).sum())

    return min(starts, key=loss_after)


def _even_batch(rows: int, most: int) -> int:
    """A batch size that leaves no short last batch, and fills the processor's vectors."""
    batches = -(-rows // most)
    return -(-rows // (8 * batches)) * 8


def _relevance_decay(layout: Layout, parameters: np.ndarray) -> np.ndarray:
    """1 for each weight, but more for those of a feature that its block hardly uses: the group lasso."""
    decay = layout.is_weight.astype(float)
    for patch in layout.patches[:: layout.depth + 1]:
        weights = parameters[patch.weights].reshape(len(patch.sinks), -1)
        decay[patch.weights].reshape(weights.shape)[:] = 1 / (np.sqrt((weights**2).sum(axis=0)) + 0.02)
    return decay


def _by_evidence(task: Task, start: np.ndarray, rows: np.ndarray) -> Iterator[Tick]:
    iterations = task.options.epochs or round(100 * task.effort)
    size = max(SAMPLE_ROWS, 12 * len(start))
    sampled = len(rows) > 1.5 * size and task.options.epochs is None
    sample = np.random.default_rng(task.seed).choice(rows, size, replace=False) if sampled else rows
    engine = Engine(task.part.layout, task.heads, _even_batch(len(sample), 512))
    marquardt = Marquardt(engine, start, task.options.decay)
    # With many rows, a sample leads near the minimum first.
    first = iterations * 2 // 3 if sampled else 0
    course = chain(
        marquardt.run(sample, first, sample, prunes=False),
        marquardt.run(rows, iterations - first, sample, prunes=True),
    )
    for done, parameters in enumerate(course, 1):
        yield Tick(done, done / iterations, parameters)


def _by_lbfgs(task: Task, start: np.ndarray, order: np.ndarray, judge: _Judge | None) -> Iterator[Tick]:
    """With held rows it goes in rounds, each of which weighs the data by the noise that they last showed."""
    layout, options = task.part.layout, task.options
    potts = layout.activation == "potts"
    engine = Engine(
        layout, task.heads, _even_batch(len(order), POTTS_BATCH if potts else 256), options.penalty or 0
    )
    judge = judge if options.decay is None and not potts else None
    rounds, iterations = (8, round(40 * task.effort)) if judge else (1, options.epochs or 300)
    noisy = np.array([loss != "cross-entropy" for _, loss in task.heads])
    decay = layout.is_weight * (1.0 if judge else 0.01 if options.decay is None else options.decay)

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = engine.gradient(parameters, task.rows, order)
        return loss + (decay * parameters) @ parameters / 2, gradient + decay * parameters

    parameters, done = start, 0
    for turn in range(rounds):
        for i, reached in enumerate(islice(lbfgs(objective, parameters), iterations), 1):
            parameters, done = reached, done + 1
            if i % (5 if judge else 1) == 0:
                yield Tick(done, (turn + i / iterations) / rounds, parameters)
        if judge:
            engine.precisions[noisy] = 1 / (judge.noise[noisy] + 1e-5)
            decay = _relevance_decay(layout, parameters) * (3 if noisy.all() else 0.5)
    yield Tick(done, 1, parameters)


def _by_descent(
    task: Task, start: np.ndarray, order: np.ndarray, judge: _Judge | None, rng: np.random.Generator
) -> Iterator[Tick]:
    layout, options, size = task.part.layout, task.options, len(order)
    potts, adam = layout.activation == "potts", task.part.optimiser == "adam"
    guarded = adam and options.decay is None and not potts
    batch = _even_batch(size, POTTS_BATCH if potts else 64 if size < 10_000 else 256)
    batches = -(-size // batch)
    updates = np.clip(100 * batches, 600, 2000 * max(size / 2000, 1) ** 0.4)
    updates *= 0.6 if guarded and judge else 1 if adam else 5
    epochs = options.epochs or max(updates / batches, 3)
    rows, mean_weight = task.rows, task.rows[order, -len(task.heads) :].max(axis=1).mean(dtype=float)
    if abs(mean_weight - 1) > 0.5:  # the rates suit a mean weight of 1
        rows = rows.copy()
        rows[:, -len(task.heads) :] /= mean_weight
    cases = size * mean_weight
    rule = {"sgd": plain_descent(0.1), "dbd": DBD, "edbd": EDBD}.get(task.part.optimiser, Adam())
    engine = Engine(layout, task.heads, batch, options.penalty or 0)
    descent = Descent(
        engine, start, rows, rule, rng, decay=layout.is_weight * (options.decay or 0) / cases, order=order
    )
    stride = min(np.ceil(epochs / (200 if options.epochs else 40)), TICK_WORK / size / (len(start) + 300))
    stride = int(stride) or stride
    ticks, done, epoch, mean = int(np.ceil(epochs / stride)), 0.0, 0.0, start
    while done < ticks:
        if adam:
            # A short warm-up, a plateau, and a fall to nothing.
            rate = min(20 * (done + 1) / ticks, 1, 1.5 * (ticks - done) / ticks) * (0.01 if potts else 0.025)
            descent.rule = Adam(rate, min(0.1, 200 / size) if guarded else 0)
        pace = 1.0
        if guarded and judge:
            # As under a Gaussian prior, the decay goes with the noise.
            shape = _relevance_decay(layout, mean) if done > 2 else layout.is_weight
            descent.decay[:] = shape * (3 * judge.noise.mean() / cases)
            # The less noise there is, the more detail is worth waiting for.
            pace = float(np.clip(np.sqrt(judge.noise.mean() / QUIET), min(updates / LONG_RUN, 0.6), 1))
        passes = min(stride, options.epochs - epoch) if options.epochs else stride
        if stride >= 1:
            descent.run(int(passes))
        else:
            descent.run_sample(max(int(passes * size / batch), 1) * batch, rng)
        mean = (mean + descent.parameters) / 2 if done and judge and not potts else descent.parameters.copy()
        done, epoch = done + pace, epoch + passes
        yield Tick(epoch, min(done / ticks, 1), mean)
