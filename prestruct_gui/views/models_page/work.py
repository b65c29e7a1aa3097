"""The page's long work on one project's data. Its modules are heavy, so they load off the GUI thread."""

from __future__ import annotations

from typing import TYPE_CHECKING

from prestruct_core.project.project import Project
from prestruct_core.steps import Steps
from prestruct_core.structure.search_options import ModelSearch, SearchOptions

if TYPE_CHECKING:
    from prestruct_core.structure.rules import FitTables
    from prestruct_core.structure.system import System


class Work:
    """Bins once, so that searches, typed models and fit tables share what has been fitted."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._system: System | None = None

    def is_for(self, project: Project | None) -> bool:
        mine = self._project
        if project is None or project.table is not mine.table:
            return False
        return (project.columns, project.settings) == (mine.columns, mine.settings)

    def search(self, options: SearchOptions) -> Steps[ModelSearch]:
        from prestruct_core.structure.search import search_steps

        return (yield from search_steps((yield from self._binned()), options))

    def add_model(self, search: ModelSearch, text: str) -> Steps[tuple[ModelSearch, str]]:
        from prestruct_core.project.model_search import add_model

        return (yield from add_model((yield from self._binned()), search, text))

    def fit(self, name: str, output: str | None) -> Steps[tuple[str, FitTables | None]]:
        """A sentence on the rows used, and the model's tables for an output."""
        from prestruct_core.structure.rules import fit_tables

        system = yield from self._binned()
        held_out = f"; {system.test.codes.shape[1]:,} are held out" if system.test else ""
        rows = f"Fitted on {system.train.codes.shape[1]:,} rows{held_out}."
        if output is None:
            return rows, None
        return rows, (yield from fit_tables(system, system.notation.parse(name), output))

    def _binned(self) -> Steps[System]:
        from prestruct_core.project.model_search import system_of

        self._system = self._system or (yield from system_of(self._project))
        return self._system
