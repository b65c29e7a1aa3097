"""A project from a file that has been read."""

from collections.abc import Sequence

from prestruct_core.data.reading.result import Reading
from prestruct_core.data.roles import describe_columns
from prestruct_core.project.project import Project, Settings


def start_project(reading: Reading, outputs: Sequence[str] = (), weights: str | None = None) -> Project:
    """What the file declares holds, unless outputs or weights are given."""
    outputs = tuple(outputs or reading.outputs)
    columns = describe_columns(reading.table, outputs, weights or reading.weights, reading.ignored)
    settings = Settings(test_rows=reading.test_rows)
    return Project(reading.name, reading.table, columns, settings, read_options=reading.options)
