"""`prestruct-cli fit`: from a table to a folder of exports."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import get_args

from prestruct_core.cli import common
from prestruct_core.discovery.describe import formula
from prestruct_core.errors import UserError
from prestruct_core.export.folder import export_project, files_in_the_way
from prestruct_core.network.layout import Activation
from prestruct_core.network.options import NetworkOptions
from prestruct_core.project import stages
from prestruct_core.project.opening import start_project


def add_arguments(parser: ArgumentParser) -> None:
    common.add_table_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier export in DIR")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of every random draw (default: 0)")
    parser.add_argument(
        "--method", choices=["auto", "paper"], default="auto", help="of finding the structure"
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
    reading = common.read(arguments)
    project = start_project(reading, common.outputs_of(arguments, reading), arguments.weights)
    project = project.edit(
        settings=replace(project.settings, seed=arguments.seed, method=arguments.method),
        network=NetworkOptions(
            activation=arguments.activation, layers=arguments.layers, units=arguments.units
        ),
    )
    common.tell(f"Set aside “{c.name}”. {c.reason}." for c in project.columns if c.reason)
    for stage in (stages.analyse, stages.suggest) if arguments.masks_only else (stages.complete,):
        project = common.run_steps(stage(project))
    files = common.run_steps(export_project(project, arguments.out, overwrite=arguments.overwrite))
    assert project.structure
    print(formula(project.structure))
    if project.comparison:
        print(project.comparison.verdict)
    print(f"Wrote {len(files)} files to {arguments.out}.")
