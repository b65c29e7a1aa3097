"""`prestruct-cli fit`: from a table to a folder of exports."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import get_args

from prestruct_core.cli import common
from prestruct_core.data.roles import with_inputs
from prestruct_core.discovery.describe import formula
from prestruct_core.errors import UserError
from prestruct_core.export.folder import export_project, files_in_the_way
from prestruct_core.export.report import simpler
from prestruct_core.network.layout import Activation
from prestruct_core.network.options import NetworkOptions
from prestruct_core.project import first_run, stages
from prestruct_core.project.opening import start_project
from prestruct_core.project.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    common.add_table_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    parser.add_argument("--inputs", metavar="A,B", help="the input columns (default: all that are usable)")
    parser.add_argument(
        "--held-out",
        type=float,
        default=0.25,
        metavar="SHARE",
        help="of the rows, to test on (default: 0.25)",
    )
    split = parser.add_mutually_exclusive_group()
    split.add_argument("--split-last", action="store_true", help="hold out the last rows, not random ones")
    split.add_argument("--split-by", metavar="COLUMN", help="hold out whole labels, or the highest values")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier export in DIR")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of every random draw (default: 0)")
    parser.add_argument(
        "--method", choices=["auto", "paper"], default="auto", help="of finding the structure"
    )
    parser.add_argument(
        "--simpler", action="store_true", help="take the simpler structure, where one is offered"
    )
    parser.add_argument("--activation", choices=get_args(Activation), help="(default: as the data needs)")
    parser.add_argument(
        "--layers", type=int, choices=[1, 2], help="hidden layers (default: as the data needs)"
    )
    parser.add_argument("--units", type=int, metavar="N", help="in each block (default: as the data needs)")
    parser.add_argument("--masks-only", action="store_true", help="find the structure, and do not train")


def run(arguments: Namespace) -> None:
    if not arguments.overwrite and (old := files_in_the_way(arguments.out)):
        raise UserError(f"{old[0]} exists. Choose another --out, or add --overwrite.")
    if arguments.out.is_file():
        raise UserError(f"--out names a folder, and {arguments.out} is a file.")
    if arguments.seed < 0:
        raise UserError("The seed must be 0 or more.")
    if not 0 < arguments.held_out < 1:
        raise UserError("--held-out is a share between 0 and 1, such as 0.25.")
    with first_run.compiler():
        project = common.run_steps(stages.analyse(_project(arguments)))
        common.run_steps(first_run.wait_for_compiler())
    project = common.run_steps(stages.suggest(project))
    if arguments.simpler and project.suggestion and project.suggestion.finer:
        project = project.edit(chosen=project.suggestion.finer.structure)
    if not arguments.masks_only:
        project = common.run_steps(stages.compare(project))
    files = common.run_steps(export_project(project, arguments.out, overwrite=arguments.overwrite))
    assert project.structure
    print(formula(project.structure))
    if other := simpler(project):
        print(f"{other} (Add --simpler to use it.)")
    if project.comparison:
        print(project.comparison.verdict)
    print(f"Wrote {len(files)} files to {arguments.out}.")


def _project(arguments: Namespace) -> Project:
    reading = common.read(arguments)
    project = start_project(reading, common.outputs_of(arguments, reading), arguments.weights)
    if (inputs := common.column_names(arguments.inputs, reading.table)) is not None:
        project = project.edit(columns=with_inputs(project.columns, project.table, inputs))
    common.tell_set_aside({column.name: column.reason for column in project.columns if column.reason})
    settings = replace(
        project.settings,
        seed=arguments.seed,
        method=arguments.method,
        held_out=arguments.held_out,
        split="column" if arguments.split_by else "position" if arguments.split_last else "random",
        split_column=arguments.split_by,
    )
    network = NetworkOptions(activation=arguments.activation, layers=arguments.layers, units=arguments.units)
    return project.edit(settings=settings, network=network)
