"""The `prestruct` command."""

import argparse
import csv
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from prestruct_core.kernel_cache import ensure_kernel_cache
from prestruct_core.project.guide import EXAMPLES
from prestruct_gui import system

if TYPE_CHECKING:
    from prestruct_gui.main_window import MainWindow


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(arguments)
    if options.screenshots and not system.has_display():
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # of what offscreen cannot do
    window = open_window()

    from PySide6.QtWidgets import QApplication

    from prestruct_gui.screenshots import Screenshots

    if options.screenshots:
        Screenshots(window, options.screenshots)
    if options.example:
        window.files.open_example(options.example)
    elif options.file:
        window.files.open_path(options.file, options.outputs)
    return QApplication.exec()


def open_window() -> "MainWindow":
    """Qt is imported only after `start_qt`, which explains a failure."""
    ensure_kernel_cache()
    system.start_qt()

    from prestruct_gui.housekeeping import keep_house
    from prestruct_gui.main_window import MainWindow

    window = MainWindow()
    keep_house(window)
    window.show()
    window.start_warm_up()
    return window


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="prestruct",
        description="Find which inputs drive which outputs, and train a network with only those connections.",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table, or a .prestruct project")
    source.add_argument("--example", metavar="NAME", help=f"a lesson file, or one of: {', '.join(EXAMPLES)}")
    parser.add_argument(
        "--outputs",
        metavar="A,B",
        type=lambda text: [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])],
        default=[],
        help="the table's columns to predict",
    )
    parser.add_argument(
        "--screenshots",
        metavar="DIR",
        type=Path,
        help="run through to a trained comparison, save each page as a PNG, and exit",
    )
    options = parser.parse_args(arguments)
    if options.outputs and not options.file:
        parser.error("--outputs needs a FILE")
    if options.screenshots and not (options.file or options.example):
        parser.error("--screenshots needs a FILE or an --example")
    return options
