"""`prestruct-cli`: each command is a module of this package, imported only when it is asked for."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from prestruct_core.errors import UserError

COMMANDS = {
    "fit": "find a structure, train its network, and write the project and every export",
    "predict": "apply a saved project to new rows",
    "transmission": "list how much each set of inputs tells about each output",
    "score": "fit named models, as OCCAM's fit does",
    "search": "search the lattice of models, as OCCAM's search does",
    "reproduce": "rerun both papers, and list what they print beside what is measured",
}


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _spare_the_collector()
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="prestruct-cli", description="Prestruct without its window.")
    parser.add_argument("--version", action="version", version=version("prestruct"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if words[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except UserError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        return _fail("There is not enough memory for this. Use fewer rows or columns.")
    except KeyboardInterrupt:
        return 130
    return 0


def _spare_the_collector() -> None:
    """Searching the libraries for garbage, as they load and again at exit, takes a third of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _fail(message: str) -> int:
    print(f"prestruct-cli: {message}", file=sys.stderr)
    return 1
