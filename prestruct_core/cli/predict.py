"""`prestruct-cli predict`: a saved project applied to a new table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from prestruct_core.cli import common
from prestruct_core.errors import UserError
from prestruct_core.export.tables import write_csv
from prestruct_core.project.file import load_project
from prestruct_core.project.new_rows import NetworkName, label_columns, predict_rows


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a trained .prestruct file")
    common.add_table_arguments(parser, outputs=False)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="PREDICTIONS.csv", help="the file to write"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")
    parser.add_argument("--dense", action="store_true", help="predict with the fully connected network")
    parser.add_argument("--sampled", action="store_true", help="draw a Potts network's units for each row")


def run(arguments: Namespace) -> None:
    if arguments.out.exists():
        if not arguments.out.is_file():
            raise UserError(f"{arguments.out} is not an ordinary file. Choose another --out.")
        if arguments.out.samefile(arguments.project) or arguments.out.samefile(arguments.file):
            raise UserError(f"{arguments.out} is what the predictions are made from. Choose another --out.")
        if not arguments.overwrite:
            raise UserError(f"{arguments.out} exists. Choose another --out, or add --overwrite.")
    project = load_project(arguments.project)
    arguments.labels = [*arguments.labels, *label_columns(project)]
    network: NetworkName = "dense" if arguments.dense else "prestructured"
    table = common.read(arguments).table
    predictions = common.run_steps(predict_rows(project, table, network, sampled=arguments.sampled))
    common.run_steps(write_csv(predictions.table, arguments.out))
    print(*predictions.summary, sep="\n")
