"""Prestruct without its window. The public names are imported on first use, to keep start-up quick."""

from importlib import import_module
from typing import Any

_HOMES = {
    "read_table": "data.reading.read",
    "transmission": "information.transmission",
    "search_models": "structure.search",
    "score_models": "structure.scores",
    "Structure": "structure.structure",
    "PrestructuredRegressor": "estimators",
    "PrestructuredClassifier": "estimators",
    "Project": "project.project",
    "Settings": "project.project",
    "Column": "data.columns",
    "Constraints": "discovery.suggestion",
    "Relation": "structure.structure",
    "NetworkOptions": "network.options",
    "new_project": "project.opening",
    "complete": "project.stages",
    "load_project": "project.file",
    "save_project": "project.file",
    "finish": "steps",
    "UserError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
