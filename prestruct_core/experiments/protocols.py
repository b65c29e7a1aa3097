"""How each paper trains one network, and one run by such a protocol."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from prestruct_core.experiments.contenders import Contender, rewire
from prestruct_core.experiments.samples import Sample, Scaling
from prestruct_core.network.descent import DBD, EDBD, FROZEN, Adam, DeltaBarDelta, Descent, plain_descent
from prestruct_core.network.engine import Engine, Loss
from prestruct_core.network.layout import Layout
from prestruct_core.network.lbfgs import lbfgs
from prestruct_core.steps import Steps

START = 0.1  # weights start uniform within plus and minus this
CHECKPOINTS = 24
REPORTED_EPOCH = 500  # where Deco and Martinetz's two errors are met
SLICE_WORK = 2e8  # rows x (parameters + a fixed cost) between two looks at whether to stop

Rule = Adam | DeltaBarDelta | Literal["lbfgs"]


@dataclass(frozen=True)
class Protocol:
    scaling: Scaling
    loss: Loss
    rule: Rule
    batch: int | None  # rows for each update; None for all
    biases: bool
    measure: Literal["rms", "arv"]
    length: int  # presentations of a row where there are batches, and else epochs
    threshold: float | None = None  # a run ends at the first batch with an RMS error this low

    def checkpoints(self, rows: int) -> np.ndarray:
        """The passes after which errors are measured."""
        passes = max(round(self.length / rows), 1) if self.batch else self.length
        spaced = np.geomspace(1, passes, CHECKPOINTS).round().astype(int)
        return np.unique([*spaced, min(REPORTED_EPOCH, passes)])

    def batch_size(self, rows: int) -> int:
        """A size that leaves few rows over. Those are left out: a short batch's RMS error would mislead."""
        return rows // -(-rows // (self.batch or rows))


CHAMBLESS = Protocol("range", "logistic-squared", EDBD, 100, True, "rms", 500_000)
# The paper's step of 0.01 on the sum of 100 errors is a step of 1 on their mean.
DECO = Protocol("standard", "squared", plain_descent(1.0), None, False, "arv", 3000)
RULES: dict[str, Rule] = {
    "edbd": EDBD,
    # Its constants are for the sum of a batch's 100 gradients, and `Descent` follows their mean.
    "dbd": replace(DBD, rate=100 * DBD.rate, rate_gain=100 * DBD.rate_gain),
    "adam": Adam(),
    "lbfgs": "lbfgs",
}


@dataclass(frozen=True, eq=False)
class Run:
    train: np.ndarray  # the protocol's measure at each checkpoint
    test: np.ndarray
    information_bits: np.ndarray
    reached: float
    parameters: np.ndarray


def run_once(
    protocol: Protocol,
    contender: Contender,
    sample: Sample,
    checkpoints: np.ndarray,
    rng: np.random.Generator,
) -> Steps[Run]:
    """With a threshold, the training error is that of the best batch so far, which is what the threshold
    judges; and a run that reaches it keeps its errors from the next checkpoint on.
    """
    layout = rewire(contender.layout, rng) if contender.rewired else contender.layout
    heads, batch = [(1, protocol.loss)] * sample.units, protocol.batch_size(len(sample.train))
    rows = sample.train[np.sort(rng.permutation(len(sample.train))[: len(sample.train) // batch * batch])]
    engine = Engine(layout, heads, batch, contender.penalty)
    free = protocol.biases | layout.is_weight
    parameters = rng.uniform(-START, START, layout.n_parameters) * free
    if protocol.rule == "lbfgs":
        course, batch = _by_lbfgs(engine, parameters, rows, checkpoints), len(rows)
    else:
        rule = _steady(protocol.rule, layout)
        descent = Descent(engine, parameters, rows, rule, rng, decay=np.where(free, 0, FROZEN))
        course = _by_descent(descent, checkpoints)
    sides = [
        (side, np.arange(len(side)), _error_shares(protocol, sample, side)) for side in (rows, sample.test)
    ]
    limit = -1.0 if protocol.threshold is None else sample.units * protocol.threshold**2 / 2
    curves, filled = np.full((3, len(checkpoints)), np.nan), 0
    batches, lowest, reached = 0, np.inf, np.inf
    for passes, losses, parameters in course:
        if not np.isfinite(parameters).all():
            break
        lowest = losses.min(initial=lowest)
        if reached == np.inf and lowest <= limit:
            reached = (batches + int(np.argmax(losses <= limit)) + 1) * batch
        batches += len(losses)
        while filled < len(checkpoints) and passes >= checkpoints[filled]:
            for curve, (side, order, shares) in zip(curves, sides, strict=False):
                curve[filled] = engine.losses(parameters, side, order) @ shares
            if protocol.threshold:
                curves[0, filled] = 2 * lowest / sample.units
            if layout.activation == "potts":
                curves[2, filled] = max(engine.information_nats(parameters, rows), 0) / np.log(2)
            filled += 1
            if reached < np.inf:
                curves[:, filled:], filled = curves[:, filled - 1, None], len(checkpoints)
        if filled == len(checkpoints):
            break
        yield None
    errors = np.where(np.isfinite(curves[:2]), curves[:2], np.nan) ** (
        0.5 if protocol.measure == "rms" else 1
    )
    return Run(errors[0], errors[1], curves[2], reached, parameters)


def guess_error(protocol: Protocol, sample: Sample, rows: np.ndarray) -> float:
    """The protocol's measure when each output's mean is all that is known."""
    return float(np.sqrt(sample.variances(rows).mean())) if protocol.measure == "rms" else 1.0


def _error_shares(protocol: Protocol, sample: Sample, rows: np.ndarray) -> np.ndarray:
    """What turns each output's summed loss into its part of the mean squared error, or of the arv."""
    whole = sample.units if protocol.measure == "rms" else max(sample.variances(rows).sum(), 1e-12)
    return 2 / sample.cases(rows) / whole


def _steady(rule: Adam | DeltaBarDelta, layout: Layout) -> Adam | DeltaBarDelta:
    """Each Potts block can shift an output by itself, so many overshoot with the step that suits one."""
    if layout.activation != "potts":
        return rule
    shifts = np.zeros(layout.n_targets)
    for block in layout.blocks:
        shifts[list(block.targets)] += 1 / block.units[0]
    return replace(rule, rate=rule.rate / max(3 * shifts.max(), 1))


# Each stretch of training gives the passes so far, its batches' losses, and the parameters after it.
Course = Iterator[tuple[int, np.ndarray, np.ndarray]]


def _by_descent(descent: Descent, checkpoints: np.ndarray) -> Course:
    most, passes = max(int(SLICE_WORK / len(descent.rows) / (len(descent.parameters) + 300)), 1), 0
    for checkpoint in checkpoints.tolist():
        while passes < checkpoint:
            losses = descent.run(min(checkpoint - passes, most))
            passes += len(losses)
            yield passes, losses.ravel(), descent.parameters


def _by_lbfgs(engine: Engine, start: np.ndarray, rows: np.ndarray, checkpoints: np.ndarray) -> Course:
    """Every evaluation presents all rows, those of a line search too."""
    losses, order, passes, parameters = [], np.arange(len(rows)), 0, start

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = engine.gradient(point, rows, order)
        losses.append(loss / len(rows))
        return loss, gradient

    for parameters in lbfgs(objective, start):
        yield len(losses), np.array(losses[passes:]), parameters
        passes = len(losses)
    yield int(checkpoints[-1]), np.empty(0), parameters
