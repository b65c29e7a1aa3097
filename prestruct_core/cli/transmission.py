"""`prestruct-cli transmission`."""

from argparse import ArgumentParser, Namespace

from prestruct_core.cli import common
from prestruct_core.information.transmission import transmission_steps


def add_arguments(parser: ArgumentParser) -> None:
    common.add_table_arguments(parser)
    parser.add_argument("--max-order", type=int, metavar="N", help="the most inputs in a set (default: 3)")
    common.add_counting_arguments(parser)


def run(arguments: Namespace) -> None:
    reading = common.read(arguments)
    steps = transmission_steps(
        reading.table,
        common.outputs_of(arguments, reading),
        arguments.max_order,
        arguments.bins,
        arguments.binning,
        inputs=common.column_names(arguments.inputs, reading.table),
        weights=arguments.weights,
    )
    result = common.run_steps(steps)
    common.tell_set_aside(result.attrs["set_aside"])
    common.tell([result.attrs["coverage"]])
    common.print_table(result, arguments.json)
