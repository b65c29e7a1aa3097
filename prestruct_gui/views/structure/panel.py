"""The base of the Structure page's parts."""

from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.page import SessionView

STRUCTURE = frozenset({"structure", "chosen", "suggestion", "search"})  # what can change the structure shown


class Panel(SessionView):
    """`refresh` also hears of the evidence's changes."""

    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session)
        self.evidence = evidence
        evidence.changed.connect(self._note)
