"""The settings of repeated runs."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout

from prestruct_core.experiments.setup import LIMITS, PAPER, Kind, Setup
from prestruct_gui.views.common.controls import Choice, button, named
from prestruct_gui.views.common.text import Label
from prestruct_gui.views.experiments.wording import RMS

AUTOMATIC = {"Automatic": None}
OPTIMISERS = {"Extended DBD": "edbd", "Delta-Bar-Delta": "dbd", "Adam": "adam", "L-BFGS": "lbfgs"}
OPTIMISER_TIP = "How the weights are moved. The paper names Extended Delta-Bar-Delta (EDBD)."
THRESHOLD_TIP = (
    f"A run ends at the first batch of 100 rows whose error is this low. {RMS} The automatic one is the "
    "paper's 0.05, unless this table puts that out of reach."
)
PENALTY_TIP = (
    "The price of a nat of information, against half the mean squared error. The automatic λ is chosen by "
    "cross-validation on the training rows."
)
CONTROLS_TIP = "Also train a dense network with as many weights, and networks with random masks."


def numbers(*values: float) -> dict[str, Any]:
    return {f"{value:,}".removesuffix(".0"): value for value in values}


class SetupForm(QFormLayout):
    def __init__(self, kind: Kind) -> None:
        super().__init__()
        self.kind, paper = kind, PAPER[kind]
        self.choices: dict[str, Choice] = {}
        self._offered: dict[str, dict[str, Any]] = {}
        self.threshold: QDoubleSpinBox | None = None
        self.controls: QCheckBox | None = None
        runs = numbers(3, 5, 10, 20, 30, 41, 100, 300)
        if paper.potts:
            fewer = "The automatic number is lower on tables of over 300 training rows."
            self._add("runs", "Runs", AUTOMATIC | runs, f"Of each network. {fewer}")
            epochs = numbers(100, 300, 500, 1000, 3000, 10_000, 30_000)
            self._add("length", "Epochs", AUTOMATIC | epochs, f"Passes over the training rows. {fewer}")
        else:
            self._add("runs", "Runs", runs, "Of each network.")
            lengths = numbers(20_000, 100_000, 500_000, 2_000_000, 10_000_000, 50_000_000)
            self._add("length", "Length", lengths, "The most presentations of a row in one run.")
            self._add("optimiser", "Optimiser", OPTIMISERS, OPTIMISER_TIP)
        self._add("units", "Units", numbers(2, 3, 4, 6, 8, 12, 15, 24, 32), "Hidden units in each block.")
        if paper.penalty is not None:
            self._add("penalty", "λ", AUTOMATIC | numbers(0.01, 0.03, 0.1, 0.3, 1.0, 3.0), PENALTY_TIP)
        if paper.threshold:
            box = QDoubleSpinBox(decimals=4, singleStep=0.005, maximum=LIMITS["threshold"][1])
            box.setSpecialValueText("Automatic")
            self.threshold = named(box, "time_threshold", "Threshold", THRESHOLD_TIP)
            self.addRow(Label("Threshold", "muted", tip=THRESHOLD_TIP), box)
        if not paper.potts:
            self.controls = named(
                QCheckBox("With controls"), f"{kind}_controls", "With controls", CONTROLS_TIP
            )
            self.addRow(self.controls)
        self.preset = button("Use the paper's settings", f"{kind}_preset", self._use_paper, kind="link")
        self.addRow(self.preset)
        usual = {} if paper.potts else {"runs": paper.runs, "length": paper.length}
        self.show_setup(Setup(kind, units=paper.units, **usual))  # type: ignore[arg-type]

    @property
    def setup(self) -> Setup:
        values = {field: choice.value for field, choice in self.choices.items()}
        if self.threshold:
            values["threshold"] = self.threshold.value() or None
        return Setup(self.kind, controls=not self.controls or self.controls.isChecked(), **values)

    def show_setup(self, setup: Setup) -> None:
        for field, choice in self.choices.items():
            value, offered = getattr(setup, field), self._offered[field]
            choice.set_options(offered if value in offered.values() else offered | numbers(value))
            choice.set_value(value)
        if self.threshold:
            self.threshold.setValue(setup.threshold or 0)
        if self.controls:
            self.controls.setChecked(setup.controls)

    def _use_paper(self) -> None:
        self.show_setup(PAPER[self.kind])

    def _add(self, field: str, title: str, options: dict[str, Any], tip: str) -> None:
        self._offered[field] = options
        self.choices[field] = Choice(f"{self.kind}_{field}", title, options, tip)
        self.addRow(Label(title, "muted", tip=tip), self.choices[field])
