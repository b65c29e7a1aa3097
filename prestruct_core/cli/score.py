"""`prestruct-cli score`."""

from argparse import ArgumentParser, Namespace

import pandas as pd

from prestruct_core.cli import common
from prestruct_core.errors import UserError
from prestruct_core.information.sample import choose_columns, take_sample
from prestruct_core.structure.rules import fit_tables
from prestruct_core.structure.scores import score_steps
from prestruct_core.structure.search_options import CHOICES
from prestruct_core.structure.system import System


def add_arguments(parser: ArgumentParser) -> None:
    add_system_arguments(parser)
    parser.add_argument(
        "--model", action="append", required=True, metavar="M", help="such as IV:ABZ:CZ; repeatable"
    )
    parser.add_argument(
        "--tables", action="store_true", help="also print conditional tables and confusion matrices"
    )


def run(arguments: Namespace) -> None:
    system = read_system(arguments)
    if arguments.tables and (arguments.json or system.notation.neutral):
        raise UserError("--tables needs a system with outputs, and does not go with --json.")
    models = common.run_steps(score_steps(system, arguments.model, arguments.reference))
    print_models(models, system, arguments.json)
    for name in models.model if arguments.tables else ():
        for output in system.outputs:
            model, output_name = system.notation.parse(name), system.notation.names[output]
            tables = common.run_steps(fit_tables(system, model, output_name))
            for title, table in (
                ("conditional table", tables.conditional),
                ("confusion matrix, with predicted states across", tables.confusion),
                ("confusion matrix of the test rows", tables.test_confusion),
            ):
                if table is not None:
                    print(f"\n{name}, output {output_name}: {title}")
                    common.print_table(table.reset_index(allow_duplicates=True), as_json=False)


def add_system_arguments(parser: ArgumentParser) -> None:
    common.add_table_arguments(parser)
    common.add_counting_arguments(parser)
    parser.add_argument(
        "--reference", choices=CHOICES["reference"], default="bottom", help="the model to compare with"
    )


def read_system(arguments: Namespace) -> System:
    reading = common.read(arguments)
    outputs = common.outputs_of(arguments, reading, required=False)
    inputs = common.column_names(arguments.inputs, reading.table)
    columns = choose_columns(reading.table, outputs, inputs, arguments.weights)
    sample = common.run_steps(take_sample(reading.table, columns, arguments.bins, arguments.binning))
    common.tell_set_aside(sample.set_aside)
    if not outputs:
        common.tell(["No output is named, so the system is neutral: all variables are alike."])
    return System(sample)


def print_models(models: pd.DataFrame, system: System, as_json: bool) -> None:
    common.print_table(models if as_json else models.drop(columns="parent", errors="ignore"), as_json)
    legend = system.notation.legend_of(map(system.notation.parse, models.model))
    common.tell([", ".join(f"{short} = {name}" for short, name in legend.items())])
    common.tell(
        f"{name} did not converge: its fit may be slightly better than shown."
        for name in models.model[~models.converged]
    )
