"""Saves a project in the current format, with its predictions beside it, for test_formats.py.

Run `python tests/project_file/save_fixture.py` after raising FORMAT. A released format's files never change.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from prestruct_core import Constraints, NetworkOptions, Settings, complete, finish, new_project, save_project
from prestruct_core.data.reading.result import ReadOptions
from prestruct_core.experiments.results import Experiments
from prestruct_core.experiments.setup import Setup
from prestruct_core.project.experimenting import run_experiment
from prestruct_core.project.file import FORMAT
from prestruct_core.project.lessons import example_project
from prestruct_core.project.model_search import system_of
from prestruct_core.project.new_rows import predict_rows
from prestruct_core.structure.search import search_steps
from prestruct_core.structure.search_options import SearchOptions


def generated_table(rows=160):
    rng = np.random.default_rng(0)
    x, shade = rng.uniform(-1, 1, rows).round(3), rng.choice(["red", "<b>blue</b>", "зелёный"], rows)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, rows), "D")
    table = pd.DataFrame({"x": x, "shade": shade, "day": day, "noise": rng.random(rows).round(3)})
    table = table.assign(y=2 * x + (shade == "red"), season=np.where(day.month > 6, "late", "early"))
    table.loc[::20, "noise"] = np.nan
    return table


def project_with_results():
    project = new_project(generated_table(), ["y", "season"], name="generated", settings=Settings(seed=3))
    project = project.edit(
        constraints=Constraints(forbidden=frozenset({("noise", "y")})),
        network=NetworkOptions(layers=1, units=3, members=1, epochs=30),
        read_options=ReadOptions(gap_codes=("-200",)),
        guide=example_project("xor").guide,
    )
    project = finish(complete(project))
    search = finish(search_steps(finish(system_of(project)), SearchOptions(levels=2)))
    error = finish(run_experiment(project, Setup("error", runs=2, length=1_000)))
    return replace(project, search=search, experiments=Experiments(error=error))


if __name__ == "__main__":
    project, path = project_with_results(), Path(__file__).with_name(f"format{FORMAT}.prestruct")
    save_project(project, path)
    predictions = {
        network: finish(predict_rows(project, project.table[:8], network)).table[["y", "P(season = late)"]]
        for network in ("prestructured", "dense")
    }
    pd.concat(predictions, names=["network", "row"]).to_csv(path.with_suffix(".csv"))
