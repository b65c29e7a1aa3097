"""The session's long work. Each imports the core when it starts, which is off the GUI thread."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from prestruct_core.steps import Progress, Steps, relay
from prestruct_gui.models import libraries

if TYPE_CHECKING:
    from prestruct_core.data.reading.result import Reading
    from prestruct_core.network.model import Model
    from prestruct_core.project.project import Project

SUFFIX = ".prestruct"
LESSON_SUFFIX = ".toml"
HEAD_START_SECONDS = 0.25  # for drawing the heatmap, before the search takes every core
PAGE_RESTS = 6

_saving = threading.Lock()  # an earlier save must not end after a later one


def run_stage(name: str, project: Project) -> Steps[Project]:
    from prestruct_core.project import first_run, stages

    if name == "analyse":
        return (yield from stages.analyse(project))
    if name == "suggest":
        for _ in range(5):
            time.sleep(HEAD_START_SECONDS / 5)
            yield Progress("Searching for the structure")
    if name == "suggest" and project.settings.method == "auto" and first_run.compiling():
        from prestruct_core.discovery.automatic import search_blocks

        # This part of the search trains no network, so there is a structure to look at meanwhile.
        data = yield from stages.training_data(project)
        yield from search_blocks(data, project.constraints, project.settings.seed)
    yield from first_run.wait_for_compiler()
    return (yield from getattr(stages, name)(project))


def warm_up(pages: Steps[None]) -> Steps[None]:
    """Get the kernels and libraries ready. `pages` imports the pages, and its snapshots pass through."""
    yield from libraries.import_modules("prestruct_core.project.first_run")
    from prestruct_core.project import first_run

    with first_run.compiler() as compiling:
        progress = first_run.COMPILING if compiling else Progress("Getting ready")
        yield from relay(libraries.import_core(), lambda _: progress)
        from prestruct_core.project.warming import rehearse

        yield from relay(rehearse(), lambda _: progress)
    yield from pages
    for _ in range(PAGE_RESTS):  # the window builds them now, and would stall if it had to take turns
        time.sleep(0.1)
        yield Progress("Getting ready")
    yield from libraries.import_modules(*libraries.LATER)


def read(source: Path | str) -> Steps[Reading]:
    """A file, or pasted text."""
    from prestruct_core.data.reading.read import read_pasted, read_source

    return (yield from read_source(source) if isinstance(source, Path) else read_pasted(source))


def start_project(reading: Reading, outputs: Sequence[str]) -> Project:
    from prestruct_core.project import opening

    return opening.start_project(reading, outputs)


def load_example(name: str | Path, own: Project | None = None) -> Project:
    from prestruct_core.project.lessons import example_project

    return example_project(name, own)


def load(path: Path) -> Project:
    from prestruct_core.project.file import load_project

    return load_project(path)


def save(project: Project, path: Path) -> None:
    from prestruct_core.project.file import save_project

    with _saving:
        save_project(project, path)


def summarise(project: Project) -> tuple[str, Model]:
    """The chosen structure as a formula, and its network."""
    from prestruct_core.discovery.describe import formula
    from prestruct_core.project.stages import blueprint

    model = project.comparison.prestructured if project.comparison else blueprint(project)
    return formula(model.structure), model
