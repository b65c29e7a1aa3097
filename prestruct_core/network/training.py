"""Training a planned network: all members of all parts, in step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prestruct_core.errors import UserError
from prestruct_core.network.dataset import Dataset
from prestruct_core.network.engine import Head, pack_rows
from prestruct_core.network.learners import learn
from prestruct_core.network.model import Model
from prestruct_core.network.plan import Part, Plan
from prestruct_core.network.task import Task, Tick, needs_held_rows
from prestruct_core.parallel import map_threads, one_blas_thread
from prestruct_core.steps import Progress, Steps

FEWEST_TO_HOLD = 10  # rows, below which none can be spared for early stopping
THREADS_FROM = 1e6  # rows x parameters of a member, from which threads gain more than they cost


@dataclass(frozen=True, eq=False)
class Epoch:
    plan: Plan
    ticks: tuple[Tick, ...]

    @property
    def number(self) -> float:
        return max(tick.epoch for tick in self.ticks)

    @property
    def fraction(self) -> float:
        return sum(tick.fraction for tick in self.ticks) / len(self.ticks)

    @cached_property
    def model(self) -> Model:
        return self.plan.model(tick.parameters for tick in self.ticks)


def heads_of(data: Dataset, outputs: tuple[str, ...]) -> tuple[Head, ...]:
    targets = {target.column: target for target in data.encoding.targets}
    return tuple((targets[o].width, "cross-entropy" if targets[o].labels else "squared") for o in outputs)


def make_task(data: Dataset, plan: Plan, part: Part, seed: int) -> Steps[Task]:
    features = yield from data.features(plan.encoding, part.inputs)
    heads = heads_of(data, part.outputs)
    rows = pack_rows(features, data.targets_of(part.outputs), heads, data.weights)
    fan_ins = tuple(len(plan.structure.relations[block.relation].inputs) for block in part.layout.blocks)
    return Task(part, plan.options, heads, rows, fan_ins, (seed, data.outputs.index(part.outputs[0])))


def train(data: Dataset, plan: Plan, seed: int) -> Steps[Model]:
    """Yields an `Epoch` after each tick, from the starting weights on."""
    learners = []
    for part in plan.parts:
        task = yield from make_task(data, plan, part, seed)
        holds = needs_held_rows(part, plan.options) and len(data) >= FEWEST_TO_HOLD
        count = max(part.members, 5 if len(data) < 20_000 else 20)
        folds = data.folds(count, np.random.default_rng(seed)) if holds else None
        learners += [
            learn(task.member(m, None if folds is None else folds == m)) for m in range(part.members)
        ]
    ticks = [next(learner) for learner in learners]
    running = dict(enumerate(learners))
    heavy = len(data) * plan.layout.n_parameters / len(learners) > THREADS_FROM
    with one_blas_thread():
        while running:
            yield Epoch(plan, tuple(ticks))
            turn = dict(running)
            advanced = (map_threads if heavy and len(turn) > 1 else map)(_advance, turn.values())
            for index, tick in zip(turn, advanced, strict=True):
                if tick is None:
                    ticks[index] = Tick(ticks[index].epoch, 1, ticks[index].parameters)
                    del running[index]
                else:
                    ticks[index] = tick
                if heavy:
                    yield Progress("Training")
    model = Epoch(plan, tuple(ticks)).model
    if not np.isfinite(model.parameters).all():
        raise UserError("Training diverged: the weights grew without bound. Choose another optimiser.")
    return model


def _advance(learner: Iterator[Tick]) -> Tick | None:
    return next(learner, None)
