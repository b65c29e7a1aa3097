import numpy as np
import pandas as pd
import pytest

from prestruct_core import NetworkOptions, Settings, complete, finish, new_project
from prestruct_core.export.folder import export_project


@pytest.fixture(scope="session")
def trained():
    """size = 2 x + 5 for the second label; the class says whether x is over 1; the third input is noise."""
    rng = np.random.default_rng(0)
    x, label = rng.uniform(0, 2, 300), rng.choice(["01", "02", "<i>3"], 300)
    table = pd.DataFrame(
        {
            "x <script>": np.where(np.arange(300) < 15, np.nan, x),
            "it's": label,
            "noise\\": rng.random(300),
            "size": 2 * x + 5 * (label == "02"),
            '=big"': np.where(x > 1, "=yes", "нет"),
        }
    )
    project = new_project(
        table, ["size", '=big"'], name="</title><script>", settings=Settings(seed=7, bins=4)
    )
    return finish(complete(project.edit(network=NetworkOptions(layers=1, units=3, members=1))))


@pytest.fixture(scope="session")
def folder(trained, tmp_path_factory):
    finish(export_project(trained, path := tmp_path_factory.mktemp("export")))
    return path
