"""The network that the chosen structure gives."""

from prestruct_core.network.model import Model
from prestruct_core.project.project import Project
from prestruct_core.structure.structure import Structure
from prestruct_gui.jobs import call
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import column
from prestruct_gui.views.common.panels import Card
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
        self._runner = session.runner(self, {"analysis"})
        card = Card("Its network", self.diagram, self._state)
        card.title.setToolTip(tooltip(NETWORK_TIP))
        self.setLayout(column(card))
        self.diagram.hovered.connect(session.set_highlight)
        self.diagram.link_picked.connect(evidence.toggle)
        self.diagram.block_picked.connect(evidence.block_requested)
        session.highlighted.connect(self.diagram.set_highlight)

    def refresh(self, changed: frozenset[str]) -> None:
        if changed & {*STRUCTURE, "analysis", "sizes", "network", "comparison"}:
            project, structure = self.evidence.project, self.evidence.structure
            self._runner.cancel()
            if project.comparison:
                self._show(project.comparison.prestructured, trained=True)
            elif project.analysis and structure:
                self._runner.start(call(_blueprint, project, structure), self._show)
            else:
                self._show(None)

    def _show(self, model: Model | None, trained: bool = False) -> None:
        self.diagram.show_model(model, trained)
        self._state.setText("" if not model else "trained" if trained else "not yet trained")


def _blueprint(project: Project, structure: Structure) -> Model:
    from prestruct_core.project.stages import blueprint

    return blueprint(project, structure)
