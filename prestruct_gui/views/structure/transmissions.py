"""The evidence: the heatmap, and the paper's Table 1 for this data."""

import pandas as pd
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QHeaderView

from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import Choice, column, row, splitter
from prestruct_gui.views.common.frame_view import Format, FrameView
from prestruct_gui.views.common.panels import Card
from prestruct_gui.views.common.text import ElidedLabel, Label, tooltip
from prestruct_gui.views.structure.heatmap import Heatmap
from prestruct_gui.views.structure.panel import STRUCTURE, Panel

BITS_TIP = (
    "Transmission: how much knowing the inputs tells about the output. One bit is the answer to one fair "
    "yes-or-no question. It is counted on the training rows, with numbers sorted into bins."
)
PERCENT_TIP = "The bits as a share of the output's whole uncertainty (its entropy, H)."
HEADINGS = {
    "label": "Inputs",
    "output": "To",
    "bits": "Bits",
    "percent": "%H",
    "df": "df",
    "significance": "Sig.",
}
TIPS = {
    "Inputs": "Inputs taken together. Click a row to see the counts behind it.",
    "To": "The output.",
    "Bits": BITS_TIP,
    "%H": PERCENT_TIP,
    "df": "Degrees of freedom: the more there are, the more bits chance alone gives.",
    "Sig.": "Significance by the χ² test, as 1 − p: near 1, chance is an unlikely cause. "
    "Grey rows do not stand out from chance, given how many sets were tried.",
}
SHORT_NAME = 4  # characters
FORMATS: dict[str, Format] = {"Bits": ".3f", "%H": ".1f", "Sig.": ".3f"}


class TransmissionsPanel(Panel):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self.heatmap = Heatmap(session, evidence)
        self.view = Choice(
            "heatmap_view", "What the heatmap shows", tip="Inputs alone, or in pairs for one output."
        )
        self.measure = Choice(
            "heatmap_measure", "The heatmap's measure", tip=f"{BITS_TIP}\n%H: {PERCENT_TIP}"
        )
        self.scale = Label(kind="muted", tip="The value of the most strongly shaded cell.")
        self.scale.setProperty("advanced", True)
        self.output = Choice("table_output", "The output that the table lists")
        self.key = ElidedLabel(kind="muted")
        self.table = FrameView("transmission_table", "Table of transmissions")
        self.table.setMouseTracking(True)
        self.coverage = ElidedLabel(kind="muted")
        controls = row((self.view, 3), (self.measure, 2))
        top = Card("What tells about what", column(controls, (self.heatmap, 1), self.key, gap=5), self.scale)
        top.title.setToolTip(tooltip(BITS_TIP))
        bottom = Card("Transmissions", column((self.table, 1), self.coverage, gap=2), self.output)
        bottom.setProperty("advanced", True)
        self._split = splitter("", (top, 1), (bottom, 1), vertical=True)
        self._inputs = 0
        self._outputs: tuple[str, ...] = ()
        self._listed = pd.DataFrame()
        self.setLayout(column(self._split))
        for choice in (self.view, self.measure):
            choice.chosen.connect(self._show_heatmap)
        self.output.chosen.connect(self._show_table)
        self.table.row_chosen.connect(self._show_counts)
        self.table.entered.connect(self._hover)
        self.table.viewportEntered.connect(self._unhover)

    def refresh(self, changed: frozenset[str]) -> None:
        if changed & {"analysis", "overview"}:
            pairs = self.evidence.project.outputs if len(self.evidence.project.inputs) > 1 else ()
            self.view.set_options({"Each input alone": None} | {f"Pairs for {name}": name for name in pairs})
            self._offer_outputs()
            self._show_table()
            if self._inputs != (inputs := len(self.evidence.project.inputs)):
                self._inputs, share = inputs, min(39 + 3.5 * inputs, 66)
                self._split.setSizes([int(100 * share), int(100 * (100 - share))])
        if changed & {"analysis", "overview", "stability", "settings", "constraints"}:
            self._show_heatmap()
        elif changed & STRUCTURE:
            self.heatmap.show_structure()

    def _show_heatmap(self) -> None:
        stable = self.evidence.stability is not None and not self.view.value
        self.measure.set_options(
            {"Bits": "bits", "%H": "percent"} | ({"Stability": "stability"} if stable else {})
        )
        self.heatmap.show_view(self.view.value, self.measure.value)
        self.scale.setText(self.heatmap.scale_text())
        if self.view.value:
            self.key.setText("✓ in one block   ▨ maybe chance")
        else:
            self.key.setText("✓ linked (click)   ▨ maybe chance")

    def _offer_outputs(self) -> None:
        """Long names leave no room for a column of outputs, so the table starts with one of them."""
        outputs = self.evidence.project.outputs
        if outputs != self._outputs:
            self._outputs = outputs
            self.output.set_options({"All outputs": None} | {f"To {name}": name for name in outputs})
            short = max(map(len, outputs + self.evidence.project.inputs), default=0) <= SHORT_NAME
            self.output.set_value(None if short or len(outputs) < 2 else outputs[0])
            self.output.setVisible(len(outputs) > 1)

    def _show_table(self) -> None:
        overview, project = self.evidence.overview, self.evidence.project
        coverage = project.analysis.coverage if project.analysis else ""
        self.coverage.setText(coverage)
        self.coverage.setVisible(bool(coverage))
        if not overview:
            self.table.show_frame(pd.DataFrame())
            return
        table, output = overview.table, self.output.value
        self._listed = table[table["output"] == output] if output else table
        frame = self._listed[list(HEADINGS)].rename(columns=HEADINGS)
        significant = self._listed["significant"].to_numpy()
        self.table.show_frame(frame, FORMATS, TIPS, lambda i: None if significant[i] else "faint")
        self._fit_columns()

    def _fit_columns(self) -> None:
        """The inputs get the room that the numbers leave. Where that is too little, df and then Sig. go."""
        header, digit = self.table.horizontalHeader(), self.fontMetrics().horizontalAdvance("0")
        if not header.count():
            return
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        output = max(map(self.fontMetrics().horizontalAdvance, self._outputs), default=0)
        widths = [min(max(output, 2 * digit), 9 * digit), *(round(n * digit) for n in (4.6, 3.7, 3.7, 4.6))]
        spare = self.width() - 33 - 7 * digit
        for section in (1, 2, 3, 5, 4):
            hidden = section == 1 and (len(self._outputs) == 1 or bool(self.output.value))
            spare -= 0 if hidden else widths[section - 1] + 8
            self.table.setColumnHidden(section, hidden or (spare < 0 and section > 3))
            header.resizeSection(section, widths[section - 1] + 8)

    def resizeEvent(self, event: object) -> None:
        self._fit_columns()

    def _subject(self, position: int) -> tuple[tuple[str, ...], str]:
        return self._listed["inputs"].iloc[position], self._listed["output"].iloc[position]

    def _show_counts(self, position: int) -> None:
        self.evidence.counts_requested.emit(*self._subject(position))

    def _hover(self, index: QModelIndex) -> None:
        names, output = self._subject(self.table.frame_model.order[index.row()])
        self.session.set_highlight((name, output) for name in names)

    def _unhover(self) -> None:
        self.session.set_highlight()

    def leaveEvent(self, event: object) -> None:
        self._unhover()
