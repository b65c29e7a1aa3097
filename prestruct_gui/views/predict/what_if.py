"""A slider or a menu for each input that the network uses, and its outputs as they move."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSlider, QWidget

from prestruct_core.data.values import GAP, GAP_NAME, time_text
from prestruct_core.project.new_rows import NetworkName, known_labels, trained_model
from prestruct_core.project.what_if import Answer, what_if
from prestruct_gui.jobs import call
from prestruct_gui.views.common.controls import Choice, button, column, named, row
from prestruct_gui.views.common.text import ElidedLabel, Label

if TYPE_CHECKING:
    from prestruct_core.data.encoding import Range
    from prestruct_core.network.model import Model
    from prestruct_gui.models.session import Session

NOTCHES = 200  # at least so many along a slider
INPUTS_AT_ONCE = 30


class NumberSlider(QWidget):
    """Moves in round steps through the training range."""

    chosen = Signal(object)

    def __init__(self, seen: Range, is_time: bool) -> None:
        super().__init__()
        self._seen, self._is_time = seen, is_time
        self._exponent = math.floor(math.log10((seen.high - seen.low) / NOTCHES or 1))
        if all(float(value).is_integer() for value in (seen.low, seen.high, *seen.steps)):
            self._exponent = max(self._exponent, 0)
        self._step = 10.0**self._exponent
        self._first = math.floor(seen.low / self._step)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "what_if_slider", seen.column)
        self.slider.setMaximum(math.ceil(seen.high / self._step) - self._first)
        self.slider.setSingleStep(max(self.slider.maximum() // 100, 1))
        self.slider.setPageStep(max(self.slider.maximum() // 10, 1))
        self.slider.setValue(round(seen.median / self._step) - self._first)
        self.slider.valueChanged.connect(self._moved)
        self.readout = Label(self._text(self.value))
        self.readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        widths = (
            self.fontMetrics().horizontalAdvance(t)
            for t in ("0" * 7, self._text(seen.low), self._text(seen.high))
        )
        self.readout.setMinimumWidth(max(widths))
        self.setLayout(row((self.slider, 1), self.readout))

    @property
    def value(self) -> float:
        return min(max((self._first + self.slider.value()) * self._step, self._seen.low), self._seen.high)

    def _text(self, value: float) -> str:
        if self._is_time:
            return time_text(value)
        return f"{value:z.{max(-self._exponent, 0)}f}" if -9 < self._exponent < 9 else f"{value:.4g}"

    def _moved(self) -> None:
        self.readout.setText(self._text(self.value))
        self.chosen.emit(self.value)


class WhatIf(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setObjectName("what_if")
        self.runner = session.runner(self, {"comparison"})
        self.model: Model | None = None
        self.controls: dict[str, NumberSlider | Choice] = {}
        self.answers: dict[str, tuple[Label, Label]] = {}
        self._outputs = named(QScrollArea(widgetResizable=True), "what_if_outputs", "Outputs")
        self._inputs = named(QScrollArea(widgetResizable=True), "what_if_inputs", "Inputs")
        self._moved_meanwhile = False
        self.setLayout(
            column(self._outputs, Label("Move an input; the outputs follow.", "muted"), (self._inputs, 1))
        )

    def show_network(self, network: NetworkName) -> None:
        assert self.session.project
        self.model = trained_model(self.session.project, network)
        outputs = self.model.structure.outputs
        self.answers = {name: (Label("…", "large"), ElidedLabel(kind="muted")) for name in outputs}
        lines = [
            column(row((ElidedLabel(name, "heading"), 1), value), detail, gap=0)
            for name, (value, detail) in self.answers.items()
        ]
        for target in self.model.encoding.targets:
            self.answers[target.column][1].setVisible(bool(target.labels))
        content = named(QWidget(), "content", "")
        content.setLayout(column(*lines, None, margin=4, gap=4))
        self._outputs.setWidget(content)
        self._outputs.setFixedHeight(min(content.sizeHint().height(), 11 * self.fontMetrics().height()))

        self.controls = {}
        self._rows = column()
        self._more = button("More inputs", "what_if_more", self._add_controls, kind="link")
        content = named(QWidget(), "content", "")
        content.setLayout(column(self._rows, self._more, None, margin=4))
        self._inputs.setWidget(content)
        self._add_controls()
        self.runner.cancel()
        self._predict()

    def _add_controls(self) -> None:
        """A batch at a time: a dense network may have thousands of inputs."""
        assert self.model and self.session.project
        encoding, used = self.model.encoding, self.model.structure.used_inputs
        ranges = {seen.column: seen for seen in encoding.ranges}
        times = {c.name for c in self.session.project.columns if c.kind == "time"}
        for name in used[len(self.controls) :][:INPUTS_AT_ONCE]:
            control: NumberSlider | Choice
            if labels := known_labels(encoding, name):
                control = Choice("what_if_menu", name, {GAP_NAME if x == GAP else x: x for x in labels})
            else:
                control = NumberSlider(ranges[name], name in times)
            control.chosen.connect(self._predict)
            self.controls[name] = control
            self._rows.addLayout(row((ElidedLabel(name), 2), (control, 4)))
        if not used:
            self._rows.addWidget(Label("This network uses no input, so its answer never changes.", wrap=True))
        self._more.setVisible(len(self.controls) < len(used))

    def _predict(self) -> None:
        """One prediction at a time, and then one for wherever the sliders have got to."""
        self._moved_meanwhile = self.runner.running
        if not self.runner.running:
            values = {name: control.value for name, control in self.controls.items()}
            self.runner.start(call(what_if, self.session.project, self.model, values), self._show_answers)

    def _show_answers(self, answers: dict[str, Answer]) -> None:
        for name, (value, detail) in self.answers.items():
            value.setText(answers[name].text)
            detail.setText(answers[name].detail)
        if self._moved_meanwhile:
            self._predict()
