"""`prestruct-cli reproduce`."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

import pandas as pd

from prestruct_core.cli import common
from prestruct_core.experiments.reproduce import reproduce


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of all random draws (default: 0)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> None:
    result = common.run_steps(reproduce(arguments.seed))
    claims = [asdict(claim) for claim in result.claims]
    if arguments.json:
        print(json.dumps({"seed": result.seed, **dict(result.figures), "claims": claims}, indent=1))
        return
    for paper, table in pd.DataFrame(claims).groupby("paper", sort=False):
        print(paper)
        common.print_table(table.drop(columns="paper"), as_json=False)
        print()
    print(result.tally)
