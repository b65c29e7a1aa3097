"""analysis.py: the user's choices as a script on the public API."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from prestruct_core.data.columns import Column
from prestruct_core.export.templates import render
from prestruct_core.project.project import Project


def analysis_source(project: Project) -> str:
    blank = Project(project.name, project.table, project.columns)
    choices = {
        name: getattr(project, name)
        for name in ("settings", "constraints", "sizes", "network")
        if getattr(project, name) != getattr(blank, name)
    }
    types = {"Column", "Project", "Structure"} if project.chosen else {"Column", "Project"}
    marked = [_source(c, types) for c in project.columns if c != Column(c.name, "continuous")]
    arguments = {name: _source(value, types) for name, value in choices.items()}
    return render(
        "analysis.py",
        name=project.name,
        read_options=_arguments(project.read_options, types) if project.read_options else "",
        marked=marked,
        arguments=arguments,
        blocks=project.chosen and project.chosen.blocks,
        imports=sorted({*types, "complete", "finish", "load_project", "read_table"}),
    )


def _source(value: object, types: set[str]) -> str:
    """An expression for the value, without defaults. Notes the classes that it needs in `types`."""
    if is_dataclass(value):
        types.add(type(value).__name__)
        return f"{type(value).__name__}({_arguments(value, types)})"
    if isinstance(value, frozenset):
        return f"frozenset({_source(tuple(sorted(value)), types)})"
    if isinstance(value, tuple):
        return f"({', '.join(_source(part, types) for part in value)}{',' * (len(value) == 1)})"
    return repr(value.item() if isinstance(value, np.generic) else value)


def _arguments(value: Any, types: set[str]) -> str:
    given = ((f.name, part) for f in fields(value) if (part := getattr(value, f.name)) != f.default)
    return ", ".join(f"{name}={_source(part, types)}" for name, part in given)
