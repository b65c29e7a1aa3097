"""Cross-validation of plans, on the training rows alone."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np
from scipy.special import softmax

from prestruct_core.network.dataset import Dataset
from prestruct_core.network.engine import Engine
from prestruct_core.network.learners import learn
from prestruct_core.network.options import NetworkOptions, Style
from prestruct_core.network.plan import Part, Plan, plan_network
from prestruct_core.network.task import Task, needs_held_rows
from prestruct_core.network.training import FEWEST_TO_HOLD, make_task
from prestruct_core.parallel import run_jobs
from prestruct_core.steps import Progress, Steps
from prestruct_core.structure.structure import Relation, Structure

TRIAL_ROWS = 3000
MESSAGE = "Trying networks on folds of the training rows"
EFFORT = 0.5
PENALTIES = (0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)

Errors = dict[str, np.ndarray]  # by output, each row's weighted squared error; for classes, Brier's


class Trials:
    """Tries networks on the same folds of a sample of the rows, and remembers their errors."""

    def __init__(self, data: Dataset, seed: int) -> None:
        self.data, self.seed = data.at_most(TRIAL_ROWS, seed), seed
        size = len(self.data)
        self._folds = self.data.folds(3 if size > 300 else 5, np.random.default_rng(seed))
        self._known: dict[object, np.ndarray] = {}

    @property
    def possible(self) -> bool:
        return len(self.data) >= FEWEST_TO_HOLD

    def plan(self, structure: Structure, style: Style, sizes: Iterable[tuple[Relation, int]] = ()) -> Plan:
        return plan_network(structure, self.data.encoding, len(self.data), NetworkOptions(), style, sizes)

    def errors(self, plans: Sequence[Plan]) -> Steps[list[Errors]]:
        """Of each plan. Asking for several at once keeps more cores busy."""
        new: dict[object, Task] = {}
        for plan in plans:
            for part in plan.parts:
                if (key := _key(plan, part)) not in self._known and key not in new:
                    task = yield from make_task(self.data, plan, part, self.seed)
                    new[key] = replace(task, stops=False, effort=EFFORT)
        folds = {fold: self._folds == fold for fold in np.unique(self._folds).tolist()}
        jobs = [task.member(fold, held) for task in new.values() for fold, held in folds.items()]
        courses = iter((yield from run_jobs(_held_errors, jobs, MESSAGE)) if jobs else ())
        for key, task in new.items():
            own = [next(courses) for _ in folds]
            # One stopping point for all folds: a point for each would flatter the networks that stop early.
            stop = int(np.argmin(sum(course.sum(axis=(1, 2)) for course in own)))
            self._known[key] = np.empty((len(task.heads), len(self.data)))
            for held, course in zip(folds.values(), own, strict=True):
                self._known[key][:, held] = course[stop]
        return [
            {
                output: rows
                for part in plan.parts
                for output, rows in zip(part.outputs, self._known[_key(plan, part)], strict=True)
            }
            for plan in plans
        ]

    def best_style(self, structure: Structure) -> Steps[Style]:
        if not self.possible or not structure.relations:
            return "smooth"
        return (yield from self._best([self.plan(structure, style) for style in get_args(Style)])).style

    def with_penalty(self, plan: Plan) -> Steps[Plan]:
        """The plan, with the best penalty if it is for a Potts network and names none."""
        if plan.layout.activation != "potts" or plan.options.penalty is not None:
            return plan
        plans = [replace(plan, options=replace(plan.options, penalty=penalty)) for penalty in PENALTIES]
        return (yield from self._best(plans)) if self.possible else plans[0]

    def _best(self, plans: Sequence[Plan]) -> Steps[Plan]:
        return plans[int(np.argmin([total(errors) for errors in (yield from self.errors(plans))]))]


def _key(plan: Plan, part: Part) -> object:
    """Equal for parts that would train alike, whichever plan they belong to."""
    blocks = tuple(replace(block, relation=0) for block in part.layout.blocks)
    return part.inputs, part.outputs, blocks, plan.style if blocks else None, plan.options


def total(errors: Errors) -> float:
    return float(sum(rows.sum() for rows in errors.values()))


def _held_errors(task: Task) -> Steps[np.ndarray]:
    """By point where training could stop, output and held row."""
    fractions = np.linspace(0.2, 1, 10) ** 2 if needs_held_rows(task.part, task.options) else np.ones(1)
    points: list[np.ndarray] = []
    for tick in learn(task):
        points += [tick.parameters] * (int((fractions <= tick.fraction).sum()) - len(points))
        yield Progress(MESSAGE)
    points += [tick.parameters] * (len(fractions) - len(points))
    layout, held = task.part.layout, np.ascontiguousarray(task.rows[task.held].T)
    features, targets, weights = np.split(held, [layout.n_features, -len(task.heads)])
    engine, firsts, errors = Engine(layout), np.cumsum([0] + [count for count, _ in task.heads]), []
    for parameters in points:
        units = engine.forward(parameters, features)
        for first, (count, loss) in zip(firsts, task.heads, strict=False):
            if loss == "cross-entropy":
                units[first : first + count] = softmax(units[first : first + count], axis=0)
        errors.append(np.add.reduceat(np.nan_to_num((units - targets) ** 2, nan=1e6), firsts[:-1]) * weights)
        yield Progress(MESSAGE)
    return np.array(errors)
