"""Dense against prestructured, on the same split."""

from dataclasses import replace

import numpy as np

from prestruct_core.data.roles import row_weights
from prestruct_core.network.dataset import Dataset
from prestruct_core.network.engine import Engine, pack_rows
from prestruct_core.network.model import Model
from prestruct_core.network.plan import Plan, plan_network
from prestruct_core.network.training import Epoch, heads_of, train
from prestruct_core.network.trials import Trials
from prestruct_core.project.baselines import Predictions, baseline_predictions
from prestruct_core.project.predictions import score_predictions
from prestruct_core.project.project import Project
from prestruct_core.project.results import Comparison, CurvePoint, Frame, Score
from prestruct_core.project.stages import analysis_of, plan_of, training_data
from prestruct_core.project.verdict import verdict
from prestruct_core.steps import Progress, Steps
from prestruct_core.structure.structure import Structure

WATCHED_ROWS = 2000  # of each side, for the live curves
SCORED_CELLS = 2_000_000  # between two looks at whether to stop


def compare_networks(project: Project) -> Steps[Comparison]:
    data, seed = (yield from training_data(project)), project.settings.seed
    rows, weights = analysis_of(project).test_rows, row_weights(project.table, project.columns)
    targets = data.encoding.encode_outputs(project.table[list(project.outputs)].iloc[rows])
    test = Dataset(
        project.table,
        data.encoding,
        rows,
        targets,
        np.ones(len(rows)) if weights is None else weights[rows],
        rows,
    )
    trials, plan = Trials(data, seed), plan_of(project)
    plans = []
    for own in ((yield from dense_plan(project, plan, trials)), plan):
        plans.append((yield from trials.with_penalty(own)))
    runs = [_Run(data, test, plan, seed) for plan in plans]
    for run in runs:
        yield from run.prepare()
    while not all(run.finished for run in runs):
        for run in runs:
            yield from run.advance()
        dense, ours = runs
        yield Frame(
            dense.model, ours.model, dense.curve[-1], ours.curve[-1], (dense.fraction + ours.fraction) / 2
        )
    predictions = {}
    for name, run in (("prestructured", ours), ("dense", dense)):
        predictions[name] = data.encoding.decode_outputs((yield from output_units(run.model, test)))
    if len(test):
        predictions |= yield from baseline_predictions(data, test, seed)
    outputs, errors = project.table[list(project.outputs)].iloc[rows], {}
    scores: tuple[Score, ...] = ()
    for name, predicted in predictions.items():
        yield Progress("Scoring the held-out rows")
        scores += score_predictions(predicted, data.encoding, outputs, name, test.weights)
        errors[name] = _relative_errors(predicted, test).mean(axis=0)
    return Comparison(
        dense.model,
        ours.model,
        tuple(dense.curve),
        tuple(ours.curve),
        scores,
        verdict(dense.model, ours.model, errors),
        (plans[0].method, plans[1].method),
    )


def dense_plan(project: Project, plan: Plan, trials: Trials) -> Steps[Plan]:
    """The fully connected rival: with as many units, where the user sets them, and else at its own best."""
    structure, options, analysis = (
        Structure.dense(project.inputs, project.outputs),
        project.network,
        analysis_of(project),
    )
    if options.units:
        units = sum(block.units[0] for part in plan.parts for block in part.layout.blocks)
        options = replace(options, units=units or options.units)
    style = project.suggestion.dense_style if project.suggestion else None
    if style is None and options.leaves_style_open:
        style = yield from trials.best_style(structure)
    return plan_network(structure, analysis.encoding, len(analysis.train_rows), options, style or "smooth")


def output_units(model: Model, data: Dataset) -> Steps[np.ndarray]:
    engine, units, size = Engine(model.layout), [], max(SCORED_CELLS // model.layout.n_features, 2000)
    for begin in range(0, max(len(data), 1), size):
        chunk = data.take(np.arange(begin, min(begin + size, len(data))))
        features = yield from chunk.all_features(model.encoding, model.structure.used_inputs)
        units.append(engine.forward(model.parameters, features))
    return np.hstack(units)


def _relative_errors(predictions: Predictions, data: Dataset) -> np.ndarray:
    """Squared, by output and row, weighted; an output's sum is its error over that of the constant guess."""
    errors = []
    for target in data.encoding.targets:
        truth = data.targets_of([target.column]).T
        own, base = (
            np.nansum((units - truth) ** 2, axis=1) * data.weights
            for units in (target.scaled(predictions[target.column]), np.array(target.guess))
        )
        errors.append(own / max(base.sum(), 1e-12))
    return np.array(errors)


class _Run:
    """One network in training, with its errors so far. The held-out rows are only watched."""

    def __init__(self, data: Dataset, test: Dataset, plan: Plan, seed: int) -> None:
        self._steps, self._engine = train(data, plan, seed), Engine(plan.layout)
        size = max(min(WATCHED_ROWS, SCORED_CELLS // plan.layout.n_features), 100)
        self._watched = [side.at_most(size, seed) for side in (data, test)]
        self._features: list[np.ndarray] = []
        self.model, self.fraction, self.finished = plan.model(), 0.0, False
        self.curve: list[CurvePoint] = []

    def prepare(self) -> Steps[None]:
        for side in self._watched:
            self._features.append(
                (yield from side.all_features(self.model.encoding, self.model.structure.used_inputs))
            )

    def advance(self) -> Steps[None]:
        while not self.finished:
            try:
                step = next(self._steps)
            except StopIteration as end:
                self.model, self.fraction, self.finished = end.value, 1.0, True
                return
            if isinstance(step, Epoch):
                self.model, self.fraction = step.model, step.fraction
                self.curve.append(self._point(step.number))
                return
            yield Progress("Training both networks", self.fraction)

    def _point(self, epoch: float) -> CurvePoint:
        errors = []
        for side, features in zip(self._watched, self._features, strict=True):
            predictions = side.encoding.decode_outputs(self._engine.forward(self.model.parameters, features))
            errors.append(
                float(_relative_errors(predictions, side).sum(axis=1).mean()) if len(side) else np.nan
            )
        train_error, test_error = errors
        if self.model.layout.activation != "potts":
            return CurvePoint(float(epoch), train_error, test_error)
        side = self._watched[0]
        heads = heads_of(side, side.outputs)
        rows = pack_rows(self._features[0], side.targets, heads, side.weights)
        nats = Engine(self.model.layout, heads, len(side)).information_nats(self.model.parameters, rows)
        return CurvePoint(float(epoch), train_error, test_error, nats / float(np.log(2)))
