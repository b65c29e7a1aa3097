"""The heatmap of transmissions: each input by each output, or pairs of inputs for one output."""

from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from PySide6.QtGui import QAction

from prestruct_core.structure.structure import Link
from prestruct_gui.models.evidence import Evidence, Rule, reasons_of, rules_of
from prestruct_gui.models.session import Session
from prestruct_gui.views.structure.grid import Cell, Grid

RULES: dict[str, Rule] = {"Require": "required", "Forbid": "forbidden", "Let the search decide on": ""}
MAX_REPAINTED = 80
RULE_ICONS = {"required": "lock", "forbidden": "cancel", "": ""}


class Heatmap(Grid):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__("heatmap", "Heatmap of transmissions", tallest=3.6, turn_names=True)
        self._session, self._evidence = session, evidence
        self._output: str | None = None  # whose pairs are shown
        self._measure = "bits"
        self._rows: Sequence[str] = ()
        self._columns: Sequence[str] = ()
        self._links: frozenset[Link] = frozenset()
        self._toggled: tuple[int, int] | None = None
        self._lit: frozenset[Link] = frozenset()
        self._together: set[frozenset[str]] = set()
        self._rules: dict[Link, Rule] = {}
        self._reasons: dict[Link, str] = {}
        self._rule_actions = []
        first = self.actions()[0]
        for text, rule in RULES.items():
            self._rule_actions.append(action := QAction(f"{text} this link", self))
            action.triggered.connect(partial(self._constrain, rule))
            self.insertAction(first, action)
        self.insertAction(first, separator := QAction(self))
        separator.setSeparator(True)
        self.cell_clicked.connect(self._click)
        self.cell_reached.connect(self._show_counts)
        self.cell_hovered.connect(self._hover)
        session.highlighted.connect(self._show_highlight)

    def show_view(self, output: str | None, measure: str) -> None:
        """`measure` is "bits", "percent" or "stability"."""
        self._output, self._measure = output, measure
        overview, project = self._evidence.overview, self._evidence.project
        self._rows = self._columns = ()
        self._rules, self._reasons = rules_of(project.constraints), reasons_of(project.suggestion)
        if overview:
            self._rows = overview.paired[output] if output else self._evidence.ranked_inputs
            self._columns = self._rows if output else project.outputs
            self._positions = overview.position
            self._table = overview.table
            self._values = self._table["bits" if measure == "stability" else measure].to_numpy()
            self._significant = self._table["significant"].to_numpy()
            cells = product(self._rows, self._columns)
            if output:
                shown = [place for a, b in cells if (place := self._positions(a, b, output)) is not None]
            else:
                shown = [overview.positions[(name,), fed] for name, fed in cells]
            self._largest = self._values[shown].max() or 1
        for action in self._rule_actions:
            action.setVisible(not output)
        self.set_names(self._rows, self._columns)
        self.show_structure()

    def show_structure(self) -> None:
        structure, shown = self._evidence.structure, set(self._rows)
        before, self._links = self._links, structure.links if structure else frozenset()
        blocks = (
            [shown.intersection(block) for block in structure.blocks[self._output]]
            if structure and self._output
            else []
        )
        self._together = {frozenset((a, b)) for block in blocks for a in block for b in block}
        self._repaint(before ^ self._links)

    def scale_text(self) -> str:
        if not self._rows or self._measure == "stability":
            return ""
        largest = f"{self._largest:#.2g}" if self._largest < 1 else f"{self._largest:.3g}"
        return f"max {largest}{' bits' if self._measure == 'bits' else '%'}"

    def _show_highlight(self, links: frozenset[Link]) -> None:
        before, self._lit = self._lit, links
        self._repaint(before ^ links)

    def _repaint(self, changed: frozenset[Link]) -> None:
        """Only the cells of these links: all cells of many outputs take too long for a click."""
        if self._output or len(changed) > MAX_REPAINTED:
            self.viewport().update()
            return
        for name, output in changed:
            if name in self._rows and output in self._columns:
                self.update(self.grid_model.index(self._rows.index(name), self._columns.index(output)))

    def _subject(self, row: int, column: int) -> tuple[tuple[str, ...], str, int | None]:
        """A cell's inputs and output, and their place among the transmissions."""
        name = self._rows[row]
        other, output = (
            (self._columns[column], self._output) if self._output else (name, self._columns[column])
        )
        return tuple(dict.fromkeys((other, name))), output, self._positions(name, other, output)

    def _value(self, row: int, column: int) -> float:
        names, output, position = self._subject(row, column)
        if self._measure == "stability":
            return 100 * (self._evidence.stability or {}).get((names[0], output), 0)
        return np.nan if position is None else self._values[position]

    def cell(self, row: int, column: int) -> Cell:
        names, output, position = self._subject(row, column)
        if position is None or (self._output and column > row):
            return Cell()
        value, stability = self._value(row, column), self._measure == "stability"
        return Cell(
            text=f"{value:.2f}" if self._measure == "bits" else f"{value:.0f}%",
            shade=(value / (100 if stability else self._largest)) ** 0.75,
            hatched=not (stability or self._significant[position]),
            ticked=frozenset(names) in self._together if self._output else (names[0], output) in self._links,
            lit=all((name, output) in self._lit for name in names),
            icon="" if self._output else RULE_ICONS[self._rules.get((names[0], output), "")],
        )

    def explain(self, row: int, column: int) -> str:
        names, output, position = self._subject(row, column)
        if position is None or (self._output and column > row):
            return ""
        measured, link = self._table.iloc[position], (names[0], output)
        bits, percent, p_value, limit = measured[["bits", "percent", "p_value", "limit"]]
        subject = f"{names[0]} alone tells" if len(names) == 1 else f"{' and '.join(names)} together tell"
        verdict = "More than chance would give" if measured["significant"] else "Chance could give as much"
        lines = [
            f"{subject} {bits:.3f} bits about {output}: {percent:.1f}% of its uncertainty.",
            f"{verdict}: p = {p_value:.2g}, and among so many cells the limit is {limit:.2g}.",
        ]
        if self._output:
            lines += ["They share a block."] * (len(names) > 1 and frozenset(names) in self._together)
            return "\n".join([*lines, "Click to see the counts."])
        if self._evidence.stability is not None:
            lines.append(
                f"Found in {self._evidence.stability.get(link, 0):.0%} of the searches on resampled rows."
            )
        if rule := self._rules.get(link):
            lines.append(f"You marked this link as {rule}.")
        elif reason := self._reasons.get(link):
            lines.append(f"The search could do without it: {reason}.")
        elif link in self._links and not measured["significant"] and not self._evidence.project.chosen:
            lines.append("It is linked all the same: it may tell more beside other inputs, or without bins.")
        verb = "cut" if link in self._links else "add"
        return "\n".join(
            [*lines, f"Click to {verb} the link and see the counts. Right-click to require or forbid it."]
        )

    def values(self) -> pd.DataFrame:
        cells = [[self._value(i, j) for j in range(len(self._columns))] for i in range(len(self._rows))]
        frame = pd.DataFrame(cells, columns=list(self._columns))
        frame.insert(0, self._measure, list(self._rows), allow_duplicates=True)
        return frame

    def _click(self, row: int, column: int) -> None:
        self._show_counts(row, column)
        if not self._output:
            self._toggled = row, column
            self._session.set_highlight()
            self._evidence.toggle((self._rows[row], self._columns[column]))

    def _show_counts(self, row: int, column: int) -> None:
        self._evidence.counts_requested.emit(*self._subject(row, column)[:2])

    def _hover(self, place: tuple[int, int] | None) -> None:
        """A cell that was just clicked lights nothing, so that the new network is seen whole."""
        if place == self._toggled:
            place = None
        else:
            self._toggled = None
        names, output, _ = self._subject(*place) if place else ((), "", None)
        self._session.set_highlight((name, output) for name in names)

    def _constrain(self, rule: Rule, checked: bool = False) -> None:
        if (index := self.currentIndex()).isValid():
            self._evidence.constrain([(self._rows[index.row()], self._columns[index.column()])], rule)
