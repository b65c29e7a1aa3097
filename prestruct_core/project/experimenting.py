"""The papers' experiments, on a project's own rows."""

from collections.abc import Sequence

import numpy as np

from prestruct_core.data.columns import names_with_role
from prestruct_core.data.examples import Recipe, truth
from prestruct_core.errors import UserError
from prestruct_core.experiments.bias_variance import Refit, decompose, drawn
from prestruct_core.experiments.results import Decomposition, Repeats
from prestruct_core.experiments.rivals import REFITS
from prestruct_core.experiments.samples import TEST_ROWS, Fixed, Fresh, fixed_split, fresh_rows
from prestruct_core.experiments.setup import LIMITS, NEED_STRUCTURE, Setup
from prestruct_core.experiments.studies import check_rows, study
from prestruct_core.network.dataset import Dataset, make_dataset
from prestruct_core.network.trials import Trials
from prestruct_core.project.comparing import dense_plan
from prestruct_core.project.project import Project
from prestruct_core.project.stages import analysis_of, conformed, plan_of, training_data
from prestruct_core.steps import Steps
from prestruct_core.structure.structure import Structure

MOST_ROWS, MOST_POTTS_ROWS, MOST_REFITTED_ROWS = 5000, 1000, 10_000  # to learn from in one run


def run_experiment(project: Project, setup: Setup) -> Steps[Repeats]:
    """Yields the `Repeats` so far after each run. A generated example gives every run fresh rows."""
    setup.check()
    seed, available = project.settings.seed, len(analysis_of(project).train_rows)
    most = MOST_POTTS_ROWS if setup.potts else MOST_ROWS
    if project.structure is None and setup.kind in NEED_STRUCTURE:
        raise UserError("No structure has been chosen yet.")
    structure = conformed(project.structure or Structure.dense(project.inputs, project.outputs), project)
    source: Fresh | Fixed
    if recipe := exact_recipe(project):
        source = yield from fresh_rows(recipe, project.columns, min(available, most), TEST_ROWS, seed)
    else:
        test = yield from _held_out(project)
        source = yield from fixed_split((yield from training_data(project)), test, most, seed)
    return (yield from study(setup, source, structure, seed))


def bias_and_variance(
    project: Project, structures: Sequence[Structure], runs: int = REFITS
) -> Steps[Decomposition]:
    """Each structure's network is built and trained as `compare` would. Yields the result so far."""
    low, high = LIMITS["runs"]
    if not structures or not low <= runs <= high:
        raise UserError(f"Choose at least one structure, and from {low} to {high:,} runs.")
    seed, recipe, whole = project.settings.seed, exact_recipe(project), (yield from training_data(project))
    check_rows(len(whole))
    data = whole.at_most(MOST_REFITTED_ROWS, seed)
    if recipe:
        test = drawn(recipe, data, TEST_ROWS, np.random.default_rng((seed, 6)))
        rows = (
            f"Each run draws {len(data):,} fresh rows. The formulas give the truth, so the parts are exact."
        )
    else:
        test = yield from _held_out(project)
        share = f" of the {len(whole):,}" if len(data) < len(whole) else ""
        rows = (
            f"Each run resamples {len(data):,}{share} training rows, and is tested on {len(test):,} held-out "
            "rows. Without the truth, bias and noise cannot be told apart."
        )
    trials, plans = Trials(whole, seed), []
    for structure in structures:
        plan = plan_of(project, structure)
        if plan.structure == Structure.dense(project.inputs, project.outputs) != project.structure:
            plan = yield from dense_plan(project, plan_of(project, project.structure or structure), trials)
        plans.append((yield from trials.with_penalty(plan)))
    return (yield from decompose(Refit(tuple(plans), data, test, recipe, seed), runs, rows))


def exact_recipe(project: Project) -> Recipe | None:
    """The recipe, unless the user has given its columns other roles or kinds than its formulas do."""
    recipe, kinds = project.recipe, {column.name: column.kind for column in project.columns}
    if recipe is None or names_with_role(project.columns, "weight"):
        return None
    made = truth(recipe, project.table.head(1)).dtypes
    fits = all(
        name in made and (made[name].kind == "b") == (kinds[name] == "nominal") for name in project.outputs
    )
    return recipe if fits and not any(name in made for name in project.inputs) else None


def _held_out(project: Project) -> Steps[Dataset]:
    analysis = analysis_of(project)
    if len(analysis.test_rows) < 2:
        raise UserError("An experiment is judged on held-out rows. Hold some out on the Data page.")
    rng = np.random.default_rng(project.settings.seed)
    rows = np.sort(rng.permutation(analysis.test_rows)[:TEST_ROWS])
    return (yield from make_dataset(project.table, project.columns, analysis.encoding, rows))
