"""A view of the session that redraws only while it can be seen."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from prestruct_gui.models.session import Session


class SessionView(QWidget):
    """A page, or a part of one. Subclasses override `refresh`."""

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.session = session
        self._pending = session.all_fields
        session.changed.connect(self._note)

    def refresh(self, changed: frozenset[str]) -> None:
        """Draw `session.project`, which is not None. These of its fields changed since the last call."""

    @property
    def behind(self) -> bool:
        """Whether there are changes that `refresh` has not been told of yet."""
        return bool(self._pending)

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _note(self, changed: frozenset[str]) -> None:
        self._pending |= changed
        if self.isVisible():
            self._catch_up()

    def _catch_up(self) -> None:
        if self._pending and self.session.project:
            changed, self._pending = self._pending, frozenset()
            try:
                self.refresh(changed)
            except Exception as error:  # left to rise through a show event, it can crash Qt
                self.session.report(error)
