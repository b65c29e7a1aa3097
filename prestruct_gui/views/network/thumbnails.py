"""Small pictures of what each hidden unit computes, made off the GUI thread."""

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from prestruct_core.network.model import Model
from prestruct_core.network.units import unit_response
from prestruct_core.steps import Progress, Steps
from prestruct_gui.jobs import Runner
from prestruct_gui.views.network.placing import Unit

REST_MS = 70  # so they follow a slowed or stepped training, and cost a fast one nothing
MAX_UNITS = 24


class Thumbnails(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.responses: dict[Unit, np.ndarray] = {}  # from -1 to 1
        self.version = 0  # counts their changes
        self._model: Model | None = None
        self._runner = Runner(self)
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._start)

    def follow(self, model: Model | None) -> None:
        """The last step's pictures stay until the next are ready, unless the steps come too fast for that."""
        if model and sum(model.layout.widths[1:-1]) > MAX_UNITS:
            model = None
        if model is self._model:
            return
        alike = model and self._model and model.layout == self._model.layout
        if self.responses and (not alike or self._rest.isActive() or self._runner.running):
            self._take({})
        self._model = model
        self._runner.cancel()
        self._rest.start()

    def _start(self) -> None:
        if self._model:
            self._runner.start(_responses(self._model), self._take)

    def _take(self, responses: dict[Unit, np.ndarray]) -> None:
        self.responses, self.version = responses, self.version + 1
        self.changed.emit()


def _responses(model: Model) -> Steps[dict[Unit, np.ndarray]]:
    responses = {}
    for layer, width in enumerate(model.layout.widths[1:-1]):
        for position in range(width):
            values = unit_response(model, layer, position)[1]
            responses[layer, position] = values / (abs(values).max() or 1)
            yield Progress("")
    return responses
