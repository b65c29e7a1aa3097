"""`prestruct-cli search`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields

from prestruct_core.cli import common
from prestruct_core.cli.score import add_system_arguments, print_models, read_system
from prestruct_core.structure.search import search_steps
from prestruct_core.structure.search_options import CHOICES, SearchOptions


def add_arguments(parser: ArgumentParser) -> None:
    add_system_arguments(parser)
    group = parser.add_argument_group("search")
    usual = " (default: %(default)s)"
    group.add_argument("--kind", choices=CHOICES["kind"], help="of models" + usual)
    group.add_argument("--direction", choices=CHOICES["direction"], help="through the lattice" + usual)
    group.add_argument("--width", type=int, metavar="N", help="models kept at each level" + usual)
    group.add_argument("--levels", type=int, metavar="N", help="steps to take" + usual)
    group.add_argument(
        "--criterion", choices=CHOICES["criterion"], help="what decides which are kept" + usual
    )
    group.add_argument("--screen", action=BooleanOptionalAction, help="also try the best pairs and triples")
    parser.set_defaults(**vars(SearchOptions()))


def run(arguments: Namespace) -> None:
    options = SearchOptions(**{field.name: getattr(arguments, field.name) for field in fields(SearchOptions)})
    system = read_system(arguments)
    search = common.run_steps(search_steps(system, options, snapshots=False))
    common.tell([search.coverage])
    print_models(search.models, system, arguments.json)
