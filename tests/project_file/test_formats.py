"""A file that was saved in each format still opens. save_fixture.py wrote them."""

from pathlib import Path

import pandas as pd
import pytest

from prestruct_core import finish, load_project
from prestruct_core.project.file import FORMAT
from prestruct_core.project.new_rows import predict_rows


@pytest.fixture(params=range(1, FORMAT + 1))
def path(request):
    return Path(__file__).with_name(f"format{request.param}.prestruct")


@pytest.mark.parametrize("network", ["prestructured", "dense"])
def test_it_predicts_what_it_did_when_it_was_saved(path, network):
    project = load_project(path)
    table = finish(predict_rows(project, project.table[:8], network)).table
    saved = pd.read_csv(path.with_suffix(".csv"), index_col=["network", "row"]).loc[network]
    assert table[list(saved)].to_numpy() == pytest.approx(saved.to_numpy(), abs=1e-4)
    assert list(table["y"]) == pytest.approx(list(2 * table["x"] + (table["shade"] == "red")), abs=0.15)


def test_its_choices_and_results_are_there(path):
    project = load_project(path)
    assert (project.outputs, project.settings.seed, len(project.table)) == (("y", "season"), 3, 160)
    assert project.constraints.forbidden == {("noise", "y")} and project.read_options.gap_codes == ("-200",)
    assert project.structure.blocks["season"] == [("day",)]
    assert len(project.analysis.transmissions) and len(project.search.models)
    assert project.comparison.scores and project.experiments.error and project.guide.steps
