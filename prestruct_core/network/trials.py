"""Cross-validation of plans, on the training rows alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from prestruct_core.network.dataset import Dataset
from prestruct_core.network.engine import Engine
from prestruct_core.network.learners import learn
from prestruct_core.network.options import NetworkOptions, Style
from prestruct_core.network.plan import Plan, plan_network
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

    def errors(
        self, structure: Structure, style: Style, sizes: Sequence[tuple[Relation, int]] = ()
    ) -> Steps[Errors]:
        plan = plan_network(structure, self.data.encoding, len(self.data), NetworkOptions(), style, sizes)
        return (yield from self._errors(plan))

    def best_style(self, structure: Structure) -> Steps[Style]:
        if not self.possible or not structure.relations:
            return "smooth"
        smooth = yield from self.errors(structure, "smooth")
        sharp = yield from self.errors(structure, "sharp")
        return "smooth" if total(smooth) < total(sharp) else "sharp"

    def with_penalty(self, plan: Plan) -> Steps[Plan]:
        """The plan, with the best penalty if it is for a Potts network and names none."""
        if plan.layout.activation != "potts" or plan.options.penalty is not None:
            return plan
        plans = [replace(plan, options=replace(plan.options, penalty=penalty)) for penalty in PENALTIES]
        totals = []
        for tried in plans if self.possible else plans[:1]:
            totals.append(total((yield from self._errors(tried))))
        return plans[int(np.argmin(totals))]

    def _errors(self, plan: Plan) -> Steps[Errors]:
        errors: Errors = {}
        for part in plan.parts:
            blocks = tuple(replace(block, relation=0) for block in part.layout.blocks)
            key = part.inputs, part.outputs, blocks, plan.style if blocks else None, plan.options
            if key not in self._known:
                task = yield from make_task(self.data, plan, part, self.seed)
                self._known[key] = yield from self._try(replace(task, stops=False, effort=EFFORT))
            errors.update(zip(part.outputs, self._known[key], strict=True))
        return errors

    def _try(self, task: Task) -> Steps[np.ndarray]:
        tasks = [task.member(fold, self._folds == fold) for fold in np.unique(self._folds).tolist()]
        courses = yield from run_jobs(_held_errors, tasks, MESSAGE)
        # One stopping point for all folds: a point for each would flatter the networks that stop early.
        stop = int(np.argmin(sum(course.sum(axis=(1, 2)) for course in courses)))
        errors = np.empty((len(task.heads), len(self.data)))
        for member, course in zip(tasks, courses, strict=True):
            errors[:, member.held] = course[stop]
        return errors


def total(errors: Errors) -> float:
    return float(sum(rows.sum() for rows in errors.values()))


def _held_errors(task: Task) -> Steps[np.ndarray]:
    """By point where training could stop, output and held row."""
    ticks = []
    for tick in learn(task):
        ticks.append(tick)
        yield Progress(MESSAGE)
    layout, held = task.part.layout, np.ascontiguousarray(task.rows[task.held].T)
    features, targets, weights = np.split(held, [layout.n_features, -len(task.heads)])
    engine, firsts, errors = Engine(layout), np.cumsum([0] + [count for count, _ in task.heads]), []
    for fraction in np.linspace(0.2, 1, 10) ** 2 if needs_held_rows(task.part, task.options) else [1]:
        tick = next((tick for tick in ticks if tick.fraction >= fraction), ticks[-1])
        units = engine.forward(tick.parameters, features)
        for first, (count, loss) in zip(firsts, task.heads, strict=False):
            if loss == "cross-entropy":
                units[first : first + count] = softmax(units[first : first + count], axis=0)
        errors.append(np.add.reduceat(np.nan_to_num((units - targets) ** 2, nan=1e6), firsts[:-1]) * weights)
        yield Progress(MESSAGE)
    return np.array(errors)
