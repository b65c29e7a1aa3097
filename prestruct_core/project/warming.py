"""Loading, or on a first run compiling, what a first analysis and a first training need."""

import numpy as np
import pandas as pd

from prestruct_core.network.options import NetworkOptions
from prestruct_core.network.training import train
from prestruct_core.project import stages
from prestruct_core.project.first_run import wait_for_compiler
from prestruct_core.project.opening import new_project
from prestruct_core.steps import Steps
from prestruct_core.structure.structure import Structure


def rehearse() -> Steps[None]:
    """A small project, in the order in which a user meets its stages."""
    table = pd.DataFrame(np.random.default_rng(0).random((1000, 4)), columns=list("abcy"))
    project = yield from stages.analyse(new_project(table, ["y"]))
    dense = Structure.dense(project.inputs, project.outputs)
    yield from wait_for_compiler()
    project = project.edit(network=NetworkOptions(units=1, optimiser="lm", epochs=1))
    model = yield from train((yield from stages.training_data(project)), stages.plan_of(project, dense), 0)
    model.predict(table)
