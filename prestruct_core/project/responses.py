"""How a trained network's outputs respond to its inputs: along one of them, and to each in turn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from prestruct_core.data.encoding import Target
from prestruct_core.data.examples import truth
from prestruct_core.data.values import as_labels, as_numbers
from prestruct_core.errors import UserError
from prestruct_core.network.engine import Engine
from prestruct_core.network.model import Model
from prestruct_core.project.experimenting import exact_recipe
from prestruct_core.project.project import Project
from prestruct_core.project.stages import analysis_of
from prestruct_core.steps import Progress, Steps

PLOTTED_ROWS = 1000
PROBED_ROWS = 500
MOST_PROBED = 200  # inputs
STRETCHES = 12  # of the rows, for a line of means
STEP = 0.02  # of an input's standard deviation, each way


@dataclass(frozen=True, eq=False)
class Response:
    """One output along an input or a sum of inputs. For a class, its probability."""

    x: np.ndarray
    labels: tuple[str, ...]  # of a nominal input, at x = 0, 1, ...
    actual: np.ndarray
    predicted: tuple[np.ndarray, ...]  # by model
    line: tuple[np.ndarray, np.ndarray]
    ideal: bool  # the line is the formula's own curve, and not the mean of the actual values
    scatter: tuple[float, ...]  # by model: the RMS distance of its predictions from the line


def response(
    project: Project, models: Sequence[Model], output: str, against: Sequence[str], label: str | None = None
) -> Response:
    """On held-out rows, where there are any. A nominal input stands alone in `against`."""
    table = _some_rows(project, PLOTTED_ROWS)
    labels: tuple[str, ...] = ()
    if _is_nominal(project, against[0]):
        codes, labels = as_labels(table[against[0]])
        x = np.where(codes < 0, np.nan, codes)
    else:
        x = np.sum([as_numbers(table[name]) for name in against], axis=0)
    target = next(target for target in models[0].encoding.targets if target.column == output)
    unit = target.labels.index(label or target.labels[0]) if target.labels else 0
    actual = target.encode(table[output])[unit] if target.labels else as_numbers(table[output])
    known = np.flatnonzero(~np.isnan(x + actual))
    order = known[np.argsort(x[known], kind="stable")]
    table, x, actual = table.iloc[order], x[order], actual[order]
    predicted = tuple(model.predict(table)[output] for model in models)
    predicted = tuple(values[:, unit] if target.labels else values for values in predicted)
    exact = None if labels or target.labels else _ideal_curve(project, table, output, against)
    line = _means(x, actual, len(labels)) if exact is None else (x, exact)
    scatter = tuple(float(np.sqrt(np.mean((p - np.interp(x, *line)) ** 2))) for p in predicted if len(x))
    if labels:
        x = x + np.random.default_rng(project.settings.seed).uniform(-0.25, 0.25, len(x))
    return Response(x, labels, actual, predicted, line, exact is not None, scatter)


def usual_sum(project: Project, output: str) -> tuple[str, ...]:
    """A block's inputs, where a formula depends on their sum alone; else the input that tells most."""
    table, blocks = _some_rows(project, 50), project.structure.blocks[output] if project.structure else []
    for block in blocks:
        if _ideal_curve(project, table, output, block) is not None:
            return block
    found = analysis_of(project).transmissions
    if len(found):
        alone = found[(found.output == output) & (found.df > 0)].head(100_000)
        alone = alone[alone.inputs.map(len) == 1]
        used = alone[[any(names[0] in block for block in blocks) for names in alone.inputs]]
        if len(ranked := used if len(used) else alone):
            ranked = ranked[ranked.df >= ranked.df.median()]  # an input with two values gives no curve
            return ranked.inputs[(ranked.bits - ranked.chance_bits).idxmax()]
    return project.inputs[:1]


def crosstalk(project: Project, models: Sequence[Model]) -> Steps[list[pd.DataFrame]]:
    """For each model, inputs by outputs: the RMS slope, with both measured in standard deviations.

    A nominal input has no slope: it takes another row's label, and the change is divided by √2, which gives
    a straight line's slope. For classes the change is in the probabilities. Of very many inputs, those in the
    project's structure come first.
    """
    table = _some_rows(project, PROBED_ROWS)
    used = project.structure.used_inputs if project.structure else ()
    probed = set(list(dict.fromkeys((*used, *project.inputs)))[:MOST_PROBED])
    inputs, matrices = [name for name in project.inputs if name in probed], []
    for model in models:
        engine, encoding, slopes = Engine(model.layout), model.encoding, []
        features = encoding.encode_inputs(table, model.structure.used_inputs)
        for name in inputs:
            yield Progress("Probing the networks")
            own, (*ends, distance) = list(encoding.features_of[name]), _nudged(project, table[name], name)
            kept, units = features[own], []
            for cells in ends:
                features[own] = encoding.encode_column(name, cells)
                units.append(engine.forward(model.parameters, features))
            features[own] = kept
            slopes.append(
                [_change(t, units, encoding.units_of[t.column]) / distance for t in encoding.targets]
            )
        matrices.append(pd.DataFrame(slopes, inputs, list(encoding.units_of)))
    return matrices


def _some_rows(project: Project, most: int) -> pd.DataFrame:
    analysis = analysis_of(project)
    rows = analysis.test_rows if len(analysis.test_rows) > 1 else analysis.train_rows
    return project.table.iloc[rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]]


def _is_nominal(project: Project, name: str) -> bool:
    return any(column.name == name and column.kind == "nominal" for column in project.columns)


def _ideal_curve(
    project: Project, table: pd.DataFrame, output: str, against: Sequence[str]
) -> np.ndarray | None:
    """The formula's values, if they stay the same when everything but the sum changes."""
    if (recipe := exact_recipe(project)) is None or not len(table) or _is_nominal(project, output):
        return None
    exact, moved = truth(recipe, table)[output].to_numpy(), table.iloc[::-1].set_axis(table.index)
    others = list(against[1:])
    moved[against[0]] = table[list(against)].sum(axis=1) - moved[others].sum(axis=1)
    try:
        return exact if np.allclose(truth(recipe, moved)[output], exact) else None
    except UserError:  # the moved rows left the formula's domain
        return None


def _means(x: np.ndarray, actual: np.ndarray, labels: int) -> tuple[np.ndarray, np.ndarray]:
    """Over stretches of sorted rows. Equal values of x share a stretch."""
    firsts = np.searchsorted(x, x)
    few = labels or len(np.unique(x)) <= STRETCHES
    stretches = min(STRETCHES, len(x) // 8 + 1)
    means = (
        pd.DataFrame({"x": x, "y": actual}).groupby(firsts if few else firsts * stretches // len(x)).mean()
    )
    return means.x.to_numpy(), means.y.to_numpy()


def _nudged(project: Project, cells: pd.Series, name: str) -> tuple[pd.Series, pd.Series, float]:
    """Two versions of an input, and how many standard deviations apart they are."""
    if _is_nominal(project, name):
        return cells, cells.iloc[np.random.default_rng(project.settings.seed).permutation(len(cells))], 2**0.5
    values = pd.Series(as_numbers(cells))
    step = STEP * values.std(ddof=0)
    # A network is flat beyond the values that it has seen, so the step stays within them.
    seen = next(each for each in analysis_of(project).encoding.ranges if each.column == name)
    middle = values.clip(seen.low + step, max(seen.high - step, seen.low + step))
    return middle - step, middle + step, 2 * STEP


def _change(target: Target, units: Sequence[np.ndarray], own: Sequence[int]) -> float:
    before, after = (target.activate(each[list(own)].astype(float)) for each in units)
    spread = sum(share * (1 - share) for share in target.guess) if target.labels else 1
    return float(np.sqrt(((after - before) ** 2).sum(axis=0).mean() / spread))
