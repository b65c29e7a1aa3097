"""The Structure page: the evidence on the left, and on the right the lattice, its network and the details."""

from PySide6.QtWidgets import QTabWidget, QWidget

from prestruct_gui import theme
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import button, column, named, splitter
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import EmptyState, TabsCard
from prestruct_gui.views.common.text import tooltip
from prestruct_gui.views.structure.blocks import BlocksPanel
from prestruct_gui.views.structure.counts import CountsPanel
from prestruct_gui.views.structure.lattice_panel import LatticePanel
from prestruct_gui.views.structure.links import LinksPanel
from prestruct_gui.views.structure.network_panel import NetworkPanel
from prestruct_gui.views.structure.steps import StepsPanel
from prestruct_gui.views.structure.summary import Summary
from prestruct_gui.views.structure.transmissions import TransmissionsPanel
from prestruct_gui.views.structure.wording import WordingPanel


class StructurePage(SessionView):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self.evidence = evidence = Evidence(session, self)
        self.transmissions = TransmissionsPanel(session, evidence)
        self.summary = Summary(session, evidence)
        self.lattice = LatticePanel(session, evidence)
        self.network = NetworkPanel(session, evidence)
        self.blocks = BlocksPanel(session, evidence)
        self.links = LinksPanel(session, evidence)
        self.wording = WordingPanel(session, evidence)
        self.steps = StepsPanel(session, evidence)
        self.counts = CountsPanel(session, evidence)
        self.details = named(QTabWidget(), "structure_details", "Details")
        for panel, title, tip in (
            (self.blocks, "Blocks", "What each block tells and has learned. Split, merge or resize it."),
            (self.links, "Kept and left out", "Why each input is in or out. Require or forbid links."),
            (self.wording, "Formula", "The whole structure, as formulas and in sentences."),
            (self.steps, "Steps", "The search, step by step, with its evidence."),
            (self.counts, "Counts", "The rows behind the transmission that you clicked."),
        ):
            panel.layout().setContentsMargins(0, 5, 0, 0)  # type: ignore[union-attr]
            self.details.setTabToolTip(self.details.addTab(panel, title), tooltip(tip))
        self._details_card = TabsCard(self.details)
        self._details_card.setProperty("advanced", True)
        pictures = splitter("structure_pictures", (self.lattice, 13), (self.network, 12))
        self._rows = lower = splitter(
            "structure_rows", (pictures, 13), (self._details_card, 8), vertical=True
        )
        right = QWidget()
        right.setLayout(column(self.summary, (lower, 1)))
        to_data = button("Choose outputs", "structure_to_data", lambda: session.show_page("data"))
        self._state = EmptyState(splitter("structure_columns", (self.transmissions, 3), (right, 7)), to_data)
        self.setLayout(column(self._state, margin=10))
        evidence.counts_requested.connect(self._show_counts)
        self._usual_sizes: list[int] = []
        theme.on_change(self._note_sizes)
        session.opened.connect(self._show_first_tab)
        self.summary.wording_requested.connect(self._show_wording)
        evidence.block_requested.connect(self._show_blocks)

    def refresh(self, changed: frozenset[str]) -> None:
        if self.evidence.project.outputs:
            self.evidence.prepare()
            self._state.show_content()
        else:
            self._state.show_empty("Nothing to predict yet", "Mark at least one column as an output.")

    def hideEvent(self, event: object) -> None:
        self.session.set_highlight()

    def _show_counts(self) -> None:
        self._show_details(self.counts)

    def _show_wording(self) -> None:
        self._show_details(self.wording)

    def _show_blocks(self) -> None:
        self._show_details(self.blocks)

    def _show_details(self, panel: QWidget) -> None:
        self.details.setCurrentWidget(panel)
        self._details_card.show()  # a presentation puts it away until it is asked for
        if theme.current().scale > 1:
            self._rows.setSizes([2000, 3000])

    def _note_sizes(self) -> None:
        """Large type gives the details more room, but only while it lasts."""
        if theme.current().scale > 1:
            self._usual_sizes = self._usual_sizes or self._rows.sizes()
        elif self._usual_sizes:
            self._rows.setSizes(self._usual_sizes)
            self._usual_sizes = []

    def _show_first_tab(self) -> None:
        self.details.setCurrentIndex(0)
