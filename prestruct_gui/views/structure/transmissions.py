"""The evidence: the heatmap, and the paper's Table 1 for this data."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QHeaderView

from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import Choice, column, row, splitter
from prestruct_gui.views.common.frame_view import Format, FrameView
from prestruct_gui.views.common.panels import Card, EmptyState
from prestruct_gui.views.common.text import ElidedLabel, Label, tooltip
from prestruct_gui.views.names import Names
from prestruct_gui.views.structure.heatmap import Heatmap
from prestruct_gui.views.structure.panel import STRUCTURE, Panel

BITS_TIP = (
    "Transmission: how much knowing the inputs tells about the output. One bit is the answer to one fair "
    "yes-or-no question. It is counted on the training rows, with numbers sorted into bins."
)
PERCENT_TIP = "The bits as a share of the output's whole uncertainty (its entropy, H)."
KEY_TIP = (
    "Click a cell to add or cut its link, and to see the counts behind it. A hatched cell could be chance, "
    "yet its input may still matter together with others."
)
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
SHORT_NAME, MENU_NAME, TABLE_NAME = 4, 16, 24  # characters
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
        self.measure.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.scale = Label(kind="muted", tip="The value of the most strongly shaded cell.")
        self.output = Choice("table_output", "The output that the table lists")
        self.output.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.key = ElidedLabel(kind="muted")
        self.table = FrameView("transmission_table", "Table of transmissions")
        self.table.setMouseTracking(True)
        self.coverage = Label("Not every set of inputs is listed.", "muted")
        self._state = EmptyState(self.heatmap)
        controls = row((self.view, 1), self.measure)
        top = Card("What tells about what", column(controls, (self._state, 1), self.key, gap=5), self.scale)
        top.title.setToolTip(tooltip(BITS_TIP))
        bottom = Card("Transmissions", column((self.table, 1), self.coverage, gap=2), self.output)
        for extra in (bottom, self.scale, self.measure, self.output):
            extra.setProperty("advanced", True)
        self._split = splitter("", (top, 1), (bottom, 1), vertical=True)
        self._split.splitterMoved.connect(self._keep_split)
        self._split_by_user = False
        self._outputs: tuple[str, ...] = ()
        self._listed = pd.DataFrame()
        self._widest = 0  # of the inputs' names, in pixels
        self.setLayout(column(self._split))
        for choice in (self.view, self.measure):
            choice.chosen.connect(self._show_heatmap)
        self.output.chosen.connect(self._show_table)
        session.opened.connect(self._show_first_view)
        self.table.row_chosen.connect(self._show_counts)
        self.table.entered.connect(self._hover)
        self.table.viewportEntered.connect(self._unhover)

    def refresh(self, changed: frozenset[str]) -> None:
        if changed & {"analysis", "overview"}:
            self._offer_outputs()
            self._show_table()
        if changed & {"analysis", "overview", "order", "stability", "settings", "constraints"}:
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
        tick = "✓ in one block" if self.view.value else "✓ linked"
        click = "Click for the counts" if self.view.value else "Click to add or cut"
        self.key.setText(
            f"{tick}    ▨ maybe chance    {click}", f"{tick}    ▨ maybe chance", f"{tick}  ▨ chance"
        )
        self.key.setToolTip(tooltip(KEY_TIP))
        if self.evidence.overview:
            self._state.show_content()
        else:
            self._state.show_empty("", "What each input tells about each output will appear here.")
        self._share_height()

    def _share_height(self) -> None:
        """The heatmap gets what its rows can use, and the table the rest."""
        if not self._split_by_user:
            line, total = self.fontMetrics().height(), self.height()
            top = min(line * (10 + 3 * max(len(self.evidence.project.inputs), 3)), total * 2 // 3)
            self._split.setSizes([top, total - top])

    def _show_first_view(self) -> None:
        self.view.set_value(None)
        self._note(frozenset({"order"}))

    def _keep_split(self) -> None:
        self._split_by_user = True

    def _offer_outputs(self) -> None:
        """Long names leave no room for a column of outputs, so the table starts with one of them."""
        inputs, outputs = self.evidence.project.inputs, self.evidence.project.outputs
        names = Names(outputs)
        short = {names.short(name, MENU_NAME): name for name in outputs}
        short = short if len(short) == len(outputs) else {name: name for name in outputs}
        pairs = {f"Pairs for {text}": name for text, name in short.items() if len(inputs) > 1}
        self.view.set_options({"Each input alone": None} | pairs)
        if outputs != self._outputs:
            self._outputs = outputs
            self.output.set_options(
                {"All outputs": None} | {f"To {text}": name for text, name in short.items()}
            )
            brief = max(map(len, outputs + inputs), default=0) <= SHORT_NAME
            self.output.set_value(None if brief or len(outputs) < 2 else outputs[0])
            self.output.setVisible(len(outputs) > 1)

    def _show_table(self) -> None:
        overview, project = self.evidence.overview, self.evidence.project
        coverage = project.analysis.coverage if project.analysis else ""
        self.coverage.setToolTip(tooltip(coverage))
        self.coverage.setVisible(bool(coverage))
        if not overview:
            self.table.show_frame(pd.DataFrame())
            return
        table, output = overview.table, self.output.value
        self._listed = table[table["output"] == output] if output else table
        if overview.inputs != project.inputs:  # too many for the table's own order
            sizes = self._listed["inputs"].map(len).to_numpy()
            self._listed = self._listed.iloc[np.lexsort((-self._listed["bits"], sizes))]
        frame = self._listed[list(HEADINGS)].rename(columns=HEADINGS)
        significant = self._listed["significant"].to_numpy()
        names = Names(project.inputs)
        inputs_of = dict(zip(self._listed["label"].tolist(), self._listed["inputs"].tolist(), strict=True))
        formats = FORMATS | {
            "Inputs": lambda label: ", ".join(names.short(name, TABLE_NAME) for name in inputs_of[label])
        }
        self.table.show_frame(frame, formats, TIPS, lambda i: None if significant[i] else "faint")
        self._widest = self.fontMetrics().horizontalAdvance(max(project.inputs, key=len))
        self._fit_columns()

    def _fit_columns(self) -> None:
        """The inputs get the room that the numbers leave. Where that is too little, df and then Sig. go."""
        header, digit = self.table.horizontalHeader(), self.fontMetrics().horizontalAdvance("0")
        if not header.count():
            return
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        output = max(map(self.fontMetrics().horizontalAdvance, self._outputs), default=0)
        widths = [min(max(output, 2 * digit), 9 * digit), *(round(n * digit) for n in (4.6, 4.6, 3.7, 4.6))]
        spare = self.width() - 33 - min(2 * self._widest + 4 * digit, 13 * digit)
        for section in (1, 2, 3, 5, 4):
            hidden = section == 1 and (len(self._outputs) == 1 or bool(self.output.value))
            spare -= 0 if hidden else widths[section - 1] + 8
            self.table.setColumnHidden(section, hidden or (spare < 0 and section > 3))
            header.resizeSection(section, widths[section - 1] + 8)

    def resizeEvent(self, event: object) -> None:
        self._fit_columns()
        if self.session.project:
            self._share_height()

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
