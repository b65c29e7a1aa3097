"""The network's settings. Each starts as automatic."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import Choice
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.text import Label

COLUMNS = 4


def _numbers(*values: float) -> dict[str, Any]:
    return {f"{value:,g}": value for value in values}


# A field of NetworkOptions: its title, its values beside "Automatic", and what it means.
SETTINGS: dict[str, tuple[str, dict[str, Any], str]] = {
    "activation": (
        "Network type",
        {"tanh": "tanh", "Sigmoid": "sigmoid", "ReLU": "relu", "Potts": "potts"},
        "What a hidden unit computes. Potts units compete within their block, and can be penalised for the "
        "information that they hold.",
    ),
    "layers": ("Hidden layers", _numbers(1, 2), "The number of hidden layers in every block."),
    "units": (
        "Units in a block",
        _numbers(1, 2, 3, 4, 6, 8, 12, 15, 16, 24, 32, 48, 64, 128),
        "The hidden units of each block. The dense network gets as many in all.",
    ),
    "members": (
        "Networks averaged",
        _numbers(1, 2, 3, 5, 8),
        "Networks trained from different starts, and averaged into one.",
    ),
    "optimiser": (
        "Optimiser",
        {
            "Adam": "adam",
            "L-BFGS": "lbfgs",
            "Levenberg-Marquardt": "lm",
            "Gradient descent": "sgd",
            "Delta-Bar-Delta": "dbd",
            "Extended Delta-Bar-Delta": "edbd",
        },
        "How the weights are moved. The automatic choice goes by the size of the problem.",
    ),
    "epochs": (
        "Epochs",
        _numbers(10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 20000),
        "Passes over the training rows.",
    ),
    "decay": (
        "Weight decay",
        _numbers(0.0, 1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.1, 1.0),
        "A pull of the weights towards 0, against fitting noise.",
    ),
    "penalty": (
        "Information penalty",
        _numbers(0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
        "For Potts networks: lambda, the price of the mutual information between the inputs and the hidden "
        "layer. The automatic choice is by cross-validation.",
    ),
}


class OptionsPanel(SessionView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.choices: dict[str, Choice] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for position, (field, (title, _, tip)) in enumerate(SETTINGS.items()):
            choice = self.choices[field] = Choice(field, title, tip=tip)
            choice.chosen.connect(partial(self._set, field))
            line, place = divmod(position, COLUMNS)
            label = Label(title, "muted", tip=tip)
            label.setContentsMargins(10 * bool(place), 0, 0, 0)
            label.setProperty("belongs_to", choice)
            grid.addWidget(label, line, 2 * place, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(choice, line, 2 * place + 1)
            grid.setColumnStretch(2 * place + 1, 1)
            for widget in (label, choice):
                widget.setProperty("advanced", True)

    def refresh(self, changed: frozenset[str]) -> None:
        assert self.session.project
        network = self.session.project.network
        for field, choice in self.choices.items():
            value, values = getattr(network, field), SETTINGS[field][1]
            own = {} if value is None or value in values.values() else _numbers(value)
            choice.set_options({"Automatic": None, **values, **own})
            choice.set_value(value)
            choice.setMinimumContentsLength(5)
        self.choices["layers"].setEnabled(network.activation != "potts")
        self.choices["penalty"].setEnabled(network.activation == "potts")

    def _set(self, field: str, value: Any) -> None:
        assert self.session.project
        network = replace(self.session.project.network, **{field: value})
        if field == "activation" and value == "potts":
            network = replace(network, layers=None, optimiser=None)
        self.session.edit(f"Set {SETTINGS[field][0].lower()}", network=network)
