"""The session's long work. Each imports the core when it starts, which is off the GUI thread."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from prestruct_core.steps import Steps

if TYPE_CHECKING:
    from prestruct_core.data.reading.read import Reading
    from prestruct_core.project.project import Project


def run_stage(name: str, project: Project) -> Steps[Project]:
    from prestruct_core.project import stages

    return (yield from getattr(stages, name)(project))


def start_project(reading: Reading, outputs: Sequence[str]) -> Project:
    from prestruct_core.project.stages import new_project

    from prestruct_core.project.project import Settings

    return new_project(
        reading.table,
        tuple(outputs or reading.outputs),
        name=reading.name,
        weights=reading.weights,
        settings=Settings(test_rows=reading.test_rows),
    )
