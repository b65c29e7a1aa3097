"""`prestruct-cli reproduce`."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

import pandas as pd

from prestruct_core.cli import common
from prestruct_core.experiments.reproduce import Reproduction, reproduce
from prestruct_core.project import first_run
from prestruct_core.steps import Steps


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of all random draws (default: 0)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> None:
    result = common.run_steps(_reproduce(arguments.seed))
    claims = [asdict(claim) for claim in result.claims]
    if arguments.json:
        print(json.dumps({"seed": result.seed, **dict(result.figures), "claims": claims}, indent=1))
        return
    for paper, table in pd.DataFrame(claims).groupby("paper", sort=False):
        print(paper)
        common.print_table(table.drop(columns="paper"), as_json=False)
        print()
    print(result.tally)


def _reproduce(seed: int) -> Steps[Reproduction]:
    """The first claims need no network, so on a first run its kernels compile meanwhile."""
    with first_run.compiler():
        for step in reproduce(seed):
            yield step
            if isinstance(step, Reproduction):
                result = step
                yield from first_run.wait_for_compiler()
    return result
