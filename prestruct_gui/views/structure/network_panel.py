"""The network that the chosen structure gives."""

from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import column
from prestruct_gui.views.common.panels import Card, EmptyState
from prestruct_gui.views.common.text import Label, tooltip
from prestruct_gui.views.network.diagram import NetworkDiagram
from prestruct_gui.views.structure.panel import STRUCTURE, Panel

NETWORK_TIP = (
    "Inputs on the left feed blocks of hidden units, which feed the outputs. A block reads only its own "
    "inputs. Point at a unit to see what it computes."
)


class NetworkPanel(Panel):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self.diagram = NetworkDiagram(editable=True)
        self._state = Label(kind="muted")
        self._state.setProperty("advanced", True)
        self._room = EmptyState(self.diagram)
        card = Card("Its network", self._room, self._state)
        card.title.setToolTip(tooltip(NETWORK_TIP))
        card.layout().setContentsMargins(10, 10, 10, 5)  # type: ignore[union-attr]
        self.setLayout(column(card))
        self.diagram.hovered.connect(session.set_highlight)
        self.diagram.link_picked.connect(evidence.toggle)
        self.diagram.block_picked.connect(evidence.block_requested)
        session.highlighted.connect(self.diagram.set_highlight)

    def refresh(self, changed: frozenset[str]) -> None:
        if changed & {*STRUCTURE, "analysis", "sizes", "network", "comparison"}:
            self.evidence.build_model()
        if "model" in changed:
            model = self.evidence.model
            comparison = self.evidence.project.comparison
            trained = bool(comparison and comparison.prestructured is model)
            self.diagram.show_model(model, trained)
            if model:
                self._room.show_content()
            else:
                self._room.show_empty("", "The chosen structure's network will appear here.")
            self._state.setText("" if not model else "trained" if trained else "not yet trained")
