"""One of the two networks, with how it was trained."""

from PySide6.QtWidgets import QSizePolicy

from prestruct_core.network.model import Model
from prestruct_gui.views.common.panels import Card, EmptyState
from prestruct_gui.views.common.text import ElidedLabel
from prestruct_gui.views.drawing import RIGHT
from prestruct_gui.views.network.diagram import NetworkDiagram


class NetworkCard(Card):
    def __init__(self, role: str) -> None:
        self.diagram, self._method = NetworkDiagram(role=role), ElidedLabel(kind="muted")
        self._state = EmptyState(self.diagram)
        super().__init__(role.capitalize(), self._state, self._method, kind=role)
        self.header.setStretch(0, 0)
        self.header.setStretch(1, 1)
        self.title.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self._method.setAlignment(RIGHT)

    def show_method(self, method: str) -> None:
        """Its last phrases give way where there is no room."""
        self._method.setText(*(method.rsplit(", ", dropped)[0] for dropped in range(3)))

    def show_model(self, model: Model | None, trained: bool, has_structure: bool) -> None:
        self.diagram.show_model(model, trained)
        if has_structure:
            self._state.show_content()
        else:
            self._state.show_empty("", "Appears once there is a structure.")
