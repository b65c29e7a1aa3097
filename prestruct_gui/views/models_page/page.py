"""The Models page: search the lattice, compare the models found, and choose one for the network."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd
from PySide6.QtWidgets import QWidget

from prestruct_core.project.project import Project
from prestruct_core.structure.search_options import ModelSearch
from prestruct_gui.models.session import DATA, Session
from prestruct_gui.views.common.controls import button, column, icon_button, splitter
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import Card, EmptyState
from prestruct_gui.views.common.text import ElidedLabel, tooltip
from prestruct_gui.views.lattice.canvas import LatticeCanvas
from prestruct_gui.views.models_page.controls import SearchControls
from prestruct_gui.views.models_page.fit_view import FitView
from prestruct_gui.views.models_page.plot import ComplexityPlot
from prestruct_gui.views.models_page.shown import Shown, notation_of, prepare, sum_of
from prestruct_gui.views.models_page.table import ModelTable
from prestruct_gui.views.models_page.work import Work

if TYPE_CHECKING:
    from prestruct_core.structure.rules import FitTables

DIRECTED_HINT = (
    "Reconstructability Analysis asks which sets of inputs explain the outputs best for their complexity, "
    "from counts alone.\nClick any model that it finds to build that model's network."
)
NEUTRAL_HINT = (
    "No column is marked as an output, so the search looks for relations among all columns.\n"
    "To get models that predict, mark an output on the Data page."
)
LATTICE_TIP = (
    "Each card is a model; higher ones are more complex. Green marks the search's way to the selected one. "
    "Click to choose, drag to pan, scroll to zoom."
)


class ModelsPage(SessionView):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self.controls, self.canvas, self.table = SearchControls(), LatticeCanvas(), ModelTable()
        self.plot, self.fit, self.legend = ComplexityPlot(), FitView(), ElidedLabel(kind="muted")
        self.canvas.setObjectName("models_lattice")
        self.canvas.setAccessibleName("Lattice of models")
        self.shown: Shown | None = None
        self.selected = ""  # the name of the model whose fit is shown
        self._picked = ""  # and of the one that the user last clicked
        self._work: Work | None = None
        self._live: ModelSearch | None = None  # the running search's levels so far
        self._typed = ""  # a model to choose as soon as it is shown
        self._searcher, self._scorer, self._preparer, self._fitter = (
            session.runner(self, DATA) for _ in range(4)
        )
        self._state = EmptyState(
            self._arrange(), button("Search", "models_first_search", self.search, kind="primary")
        )
        self.setLayout(column(Card("", self.controls), (self._state, 1), margin=10))
        self.controls.search_requested.connect(self.search)
        self.controls.model_typed.connect(self._score)
        session.opened.connect(self._forget_closed)
        self._searcher.advanced.connect(self._take_levels)
        self._searcher.state_changed.connect(self._follow_search)
        self.canvas.picked.connect(self.choose)
        self.table.row_chosen.connect(self._choose_row)
        self.plot.picked.connect(self._choose_row)
        self.fit.use_requested.connect(lambda: self.choose(self.selected))
        self.fit.output_chosen.connect(self._show_fit)

    def _arrange(self) -> QWidget:
        zoom = (
            icon_button("magnify-plus-outline", "models_zoom_in", "Zoom in", lambda: self.canvas.zoom(1.25)),
            icon_button("fit-to-screen-outline", "models_show_all", "Show all", self.canvas.show_all),
        )
        lattice = Card("Models by level", self.canvas, *zoom)
        lattice.title.setToolTip(tooltip(LATTICE_TIP))
        lattice.header.setSpacing(2)
        report = Card("", column((self.table, 1), self.legend, gap=2))
        below = splitter("models_below", (Card("", self.plot), 2), (self.fit, 3))
        right = splitter("models_right", (report, 1), (below, 1), vertical=True)
        return splitter("models_across", (lattice, 3), (right, 7))

    def refresh(self, changed: frozenset[str]) -> None:
        project = self._project
        if changed & DATA:
            self._work, self._picked, self.shown = Work(project), "", None
            self.controls.set_notation(notation_of(project))
            self.fit.set_outputs(project.outputs)
        if changed & {*DATA, "search"} and not self._searcher.running:
            if project.search:
                self.controls.set_options(project.search.options)
            self._show(project.search)
        elif "structure" in changed and self.shown:
            self._select(self._follow_structure(self.shown))

    def search(self) -> None:
        """Start a search, or stop the running one."""
        if self._searcher.running or not self._work:
            self._searcher.cancel()
            return
        self._picked, self._live = "", None
        self._scorer.cancel()
        self.canvas.reset_view()
        self._searcher.start(self._work.search(self.controls.options), self._keep, "Searching models")

    def choose(self, name: str) -> None:
        """Select a model. A directed one becomes the structure of the network."""
        if self.shown:
            self._picked = name
            structure = self.shown.nodes[self.shown.position[name]].structure
            if structure and structure != self._project.structure:
                self.session.edit("Choose a model", chosen=structure)
            if self.selected != name or self.behind:
                self._select(name)

    @property
    def _project(self) -> Project:
        assert self.session.project
        return self.session.project

    def _forget_closed(self) -> None:
        """A hidden page is not refreshed, and would keep the last table in memory."""
        if self._work and not self._work.is_for(self.session.project):
            self._work = None

    def _choose_row(self, row: int) -> None:
        if self.shown:
            self.choose(self.shown.models.model[row])

    def _take_levels(self, snapshots: list[ModelSearch]) -> None:
        self._live = snapshots[-1]
        if not self._preparer.running:
            self._show(self._live)

    def _follow_search(self) -> None:
        """A search that was stopped keeps the levels that it finished, unless the data changed under it."""
        running, live = self._searcher.running, self._live
        self.controls.set_running(running)
        if not self.shown and self.session.project:
            self._show_empty()
        if not running and live:
            self._live = None
            if self._work and self._work.is_for(self.session.project):
                stopped = f"Stopped after level {live.models.level.max()}. {live.coverage}"
                self._keep(replace(live, coverage=stopped.strip()))

    def _keep(self, search: ModelSearch) -> None:
        self._live = None
        self.session.edit("Search models", search=search)

    def _score(self, text: str) -> None:
        if self._work:
            search = self._project.search or ModelSearch(self.controls.options, pd.DataFrame())
            self._scorer.start(self._work.add_model(search, text), self._take_typed, "Fitting the model")

    def _take_typed(self, result: tuple[ModelSearch, str]) -> None:
        search, self._typed = result
        self.session.messaged.emit(None)
        self.session.edit("Score a model", search=search)
        self._show(search)

    def _show(self, search: ModelSearch | None) -> None:
        if search:
            self._preparer.start(prepare(self._project, search), self._draw)
            return
        self._preparer.cancel()
        self.shown = None
        self.controls.note.setText("")
        self._show_empty()

    def _show_empty(self) -> None:
        if self._searcher.running or self._preparer.running:
            self._state.show_empty("Searching…", action=False)
        else:
            self._state.show_empty(
                "Search for models", DIRECTED_HINT if self._project.outputs else NEUTRAL_HINT
            )

    def _draw(self, shown: Shown) -> None:
        self.shown = shown
        self._state.show_content()
        self.canvas.show_nodes(shown.nodes, shown.parents.items())
        self.table.show_models(shown)
        self.plot.show_models(shown)
        self.legend.setText(",  ".join(f"{short} = {name}" for short, name in shown.legend.items()))
        self.legend.setVisible(bool(shown.legend) and self.table.shows_notation)
        typed, self._typed = self._typed, ""
        if typed in shown.position:
            self.choose(typed)
        else:
            self._select(self._follow_structure(shown))

    def _follow_structure(self, shown: Shown) -> str:
        """The model that the user picked, here or on another page, if it is among these; else the best."""
        chosen, row = self._project.chosen, shown.position.get(self._picked)
        if row is not None and shown.nodes[row].structure in (self._project.structure, None):
            return self._picked
        matching = (str(node.key) for node in shown.nodes if chosen and node.structure == chosen)
        return next(matching, shown.best_by("BIC"))

    def _select(self, name: str) -> None:
        assert self.shown
        shown, row = self.shown, self.shown.position[name]
        best = zip(shown.position, shown.models.best.tolist(), strict=True)
        self.canvas.set_marks(name, shown.path_to(name), {key: f"best {mark}" for key, mark in best if mark})
        self.table.select_row(row)
        self.plot.mark(row)
        self.fit.set_in_use(shown.nodes[row].structure == self._project.structure)
        self.selected = name
        self._show_fit()

    def _show_fit(self) -> None:
        if self._work and self.shown:
            row = self.shown.position[self.selected]
            structure = self.shown.nodes[row].structure
            title = sum_of(structure.blocks[self.fit.output.value]) if structure else self.shown.meanings[row]
            self.fit.title.setText(title)
            self._fitter.start(self._work.fit(self.selected, self.fit.output.value), self._take_fit)

    def _take_fit(self, result: tuple[str, FitTables | None]) -> None:
        rows, tables = result
        self.controls.note.setText(f"{rows} {self.shown.search.coverage if self.shown else ''}")
        if tables:
            self.fit.show_tables(tables)
        else:
            self.fit.show_message("Without an output, a model predicts nothing and has no network.")
