"""The structure's blocks side by side, with the controls that split, merge and resize one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QMenu, QPushButton, QSpinBox, QWidget

from prestruct_core.project.project import Project
from prestruct_core.steps import Steps
from prestruct_core.structure.structure import Relation
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import NETWORK, Session
from prestruct_gui.views.common.controls import column, icon_button, named, row
from prestruct_gui.views.common.panels import EmptyState
from prestruct_gui.views.common.text import Label, tooltip
from prestruct_gui.views.structure.block_menus import fill_merge_menu, fill_split_menu
from prestruct_gui.views.structure.block_strip import BlockStrip
from prestruct_gui.views.structure.panel import STRUCTURE, Panel

if TYPE_CHECKING:
    from prestruct_core.project.shapes import Shape

PAUSE_MS = 250  # before fitting shapes, so that a run of clicks is not slowed by fits that nobody sees
MAX_UNITS = 1024


class BlocksPanel(Panel):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self.strip = BlockStrip()
        self.split = _menu_button(
            "Split", "split_block", "Make smaller blocks of this one. Their effects add up."
        )
        self.merge = _menu_button(
            "Merge", "merge_block", "Join it to another, so that their inputs act together."
        )
        self.units = named(
            QSpinBox(),
            "block_units",
            "Hidden units",
            "The hidden units in the first layer of this block, for each of the networks that are averaged.",
        )
        self.units.setRange(1, MAX_UNITS)
        self.reset = icon_button(
            "undo", "reset_block_units", "Let Prestruct size this block", lambda: self._resize(0)
        )
        self.units.setKeyboardTracking(False)
        self._total = Label(kind="muted")
        self._state = EmptyState(self.strip)
        self._runner = session.runner(self, NETWORK)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        controls = column(
            self.split,
            self.merge,
            Label("Hidden units", "muted"),
            row((self.units, 1), self.reset, gap=2),
            self._total,
            None,
            gap=4,
        )
        side = QWidget()
        side.setLayout(controls)
        side.setProperty("advanced", True)
        self.setLayout(row((self._state, 1), side))
        self._pause.timeout.connect(self._fit)
        self.split.menu().aboutToShow.connect(self._fill_menus)
        self.merge.menu().aboutToShow.connect(self._fill_menus)
        self.units.valueChanged.connect(self._resize)
        self.strip.selectionModel().currentChanged.connect(self._show_controls)
        self.strip.hovered.connect(session.set_highlight)
        evidence.block_requested.connect(self._select)

    def refresh(self, changed: frozenset[str]) -> None:
        if changed & {*STRUCTURE, *NETWORK, "analysis", "comparison"}:
            structure = self.evidence.structure
            times = {each.name for each in self.evidence.project.columns if each.kind == "time"}
            self.strip.show_structure(structure, times)
            if not structure:
                self._state.show_empty("", "Each block's learned shape will appear here.")
            elif not structure.relations:
                self._state.show_empty(
                    "No blocks", "No input is linked. Click a cell of the heatmap to add one."
                )
            else:
                self._state.show_content()
            self._runner.cancel()
            self._pause.start()
        self._show_controls()

    def hideEvent(self, event: object) -> None:
        """A fit that nobody sees would only slow the training down."""
        if self._runner.running or self._pause.isActive():
            self._runner.cancel()
            self._pause.stop()
            self._pending |= {"structure"}

    def _select(self, relation: Relation) -> None:
        self._catch_up()
        self.strip.select(relation)

    def _fit(self) -> None:
        project = self.session.project
        if project and project.analysis and project.structure and project.structure.relations:
            self._runner.start(_shapes(project), self.strip.show_shapes)

    def _show_controls(self) -> None:
        relation, structure = self.strip.relation, self.evidence.structure
        self.split.setEnabled(bool(relation and len(relation.inputs) > 1))
        self.merge.setEnabled(bool(relation and structure and len(structure.relations) > 1))
        self.units.setEnabled(bool(relation))
        self.reset.setEnabled(relation in dict(self.evidence.project.sizes))
        self._total.setText("")
        if (model := self.evidence.model) and relation in model.structure.relations:
            index = model.structure.relations.index(relation)
            members = [block.units for block in model.layout.blocks if block.relation == index]
            with QSignalBlocker(self.units):
                self.units.setValue(dict(self.evidence.project.sizes).get(relation, members[0][0]))
            if (total := sum(map(sum, members))) != members[0][0]:
                self._total.setText(f"{total:,} in all")
                layers = " + ".join(map(str, members[0]))
                averaged = f", in each of {len(members)} networks that are averaged" * (len(members) > 1)
                self._total.setToolTip(tooltip(f"By layer: {layers} units{averaged}."))

    def _fill_menus(self) -> None:
        if relation := self.strip.relation:
            fill_split_menu(self.split.menu(), self.evidence, relation)
            fill_merge_menu(self.merge.menu(), self.evidence, relation)

    def _resize(self, units: int) -> None:
        if relation := self.strip.relation:
            self.evidence.resize(relation, units)


def _menu_button(text: str, name: str, tip: str) -> QPushButton:
    result = named(QPushButton(text), name, f"{text} the selected block", tip)
    result.setMenu(QMenu(result))
    return result


def _shapes(project: Project) -> Steps[tuple[Shape, ...]]:
    from prestruct_core.project.shapes import block_shapes

    return (yield from block_shapes(project))
