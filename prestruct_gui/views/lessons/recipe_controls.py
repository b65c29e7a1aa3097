"""Live controls for a generated example: its rows, noise, irrelevant inputs, bins, seed and formulas."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QPlainTextEdit, QSpinBox, QWidget

from prestruct_core.data.examples import MAX_IRRELEVANT, MAX_ROWS, MIN_ROWS, Recipe
from prestruct_core.data.formulas import DRAWS, FUNCTIONS
from prestruct_core.data.limits import MAX_BINS
from prestruct_core.project.lessons import redrawn
from prestruct_gui import theme
from prestruct_gui.jobs import call
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import button, column, named, row
from prestruct_gui.views.common.message_bar import MessageBar
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import FoldAway
from prestruct_gui.views.common.text import Label

# Name: title, lowest, highest, tooltip.
DIALS = {
    "rows": ("Rows", MIN_ROWS, MAX_ROWS, "Rows to generate, the held-out ones included."),
    "noise": (
        "Noise",
        0,
        10**6,
        "The standard deviation added to each output. For a yes or no, the share flipped.",
    ),
    "irrelevant": ("Irrelevant", 0, MAX_IRRELEVANT, "Further inputs, on which nothing depends."),
    "bins": ("Bins", 2, MAX_BINS, "How many ranges a column of numbers is cut into, for counting."),
    "seed": (
        "Seed",
        0,
        2**31 - 1,
        "Another seed draws other rows, another split and other starting weights.",
    ),
}
FORMULA_TIP = (
    "One formula on each line. Use + − * / ^, comparisons, and, or, not, pi, "
    f"and {', '.join(FUNCTIONS)}. Inputs may draw with {', '.join(DRAWS)}."
)


class RecipeControls(SessionView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.runner, self.messages = session.runner(self, ()), MessageBar()
        self.runner.failed.disconnect(session.report)  # a mistake in a formula is shown beside it
        self.runner.failed.connect(self.messages.show_error)
        session.opened.connect(self.runner.cancel)
        self.dials: dict[str, Any] = {}  # spin boxes, of whole numbers but for the noise
        self._shown: object = None  # the formulas last put in the boxes, which may hold typing since
        self._labels: dict[str, Label] = {}
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(4)
        self._grid.setHorizontalSpacing(10)
        for name, (title, low, high, tip) in DIALS.items():
            dial = named(QDoubleSpinBox() if name == "noise" else QSpinBox(), f"example_{name}", title, tip)
            dial.setRange(low, high)
            dial.setMinimumWidth(64)
            dial.setKeyboardTracking(False)
            if name == "rows":
                dial.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
            dial.valueChanged.connect(partial(self._turn, name))
            self.dials[name], self._labels[name] = dial, Label(title, tip=tip)
        self.inputs = named(
            QPlainTextEdit(tabChangesFocus=True), "example_inputs", "Input formulas", FORMULA_TIP
        )
        self.outputs = named(
            QPlainTextEdit(tabChangesFocus=True), "example_outputs", "Output formulas", FORMULA_TIP
        )
        self.inputs.setFixedHeight(72)
        self.outputs.setFixedHeight(56)
        formulas, use = QWidget(), button("Use these formulas", "example_apply", self._use_formulas)
        formulas.setLayout(
            column(Label("Inputs"), self.inputs, Label("Outputs"), self.outputs, row(None, use), gap=3)
        )
        self._formulas = FoldAway("Formulas", "example_formulas", formulas)
        self.setLayout(column(self._grid, self._formulas, self.messages, gap=4))
        theme.on_change(self._arrange)
        self._arrange()

    def refresh(self, changed: frozenset[str]) -> None:
        project = self.session.project
        if not (project and project.recipe):
            return
        if project.analysis and "analysis" in changed:
            spread = min(0.5 if t.labels else t.scale or 1 for t in project.analysis.encoding.targets)
            self.dials["noise"].setSingleStep(max(10 ** math.floor(math.log10(spread)) / 2, 0.01))
        if changed & {"recipe", "settings"} and not self.runner.running:
            self.messages.clear()
            for name, dial in self.dials.items():
                dial.blockSignals(True)
                dial.setValue(
                    getattr(project.recipe if hasattr(project.recipe, name) else project.settings, name)
                )
                dial.blockSignals(False)
        if (formulas := (project.recipe.inputs, project.recipe.outputs)) != self._shown or "guide" in changed:
            self._shown = formulas
            self.inputs.setPlainText("\n".join(project.recipe.inputs))
            self.outputs.setPlainText("\n".join(project.recipe.outputs))
            self._arrange()

    def _arrange(self) -> None:
        """Two to a line; in a presentation, one to a line, and only those that the lesson needs."""
        guide = self.session.project.guide if self.session.project else None
        presenting = theme.current().scale > 1
        shown = [*DIALS, "formulas"]
        if presenting and guide:
            shown = [name for name in shown if f"example_{name}" in guide.needed]
        self._formulas.setVisible("formulas" in shown)
        for name in DIALS:
            for side, widget in enumerate((self._labels[name], self.dials[name])):
                self._grid.removeWidget(widget)
                if name in shown:
                    line, pair = divmod(shown.index(name), 1 if presenting else 2)
                    self._grid.addWidget(widget, line, 2 * pair + side)
                widget.setParent(self)
                widget.setVisible(name in shown)

    def _turn(self, name: str, value: float) -> None:
        project = self.session.project
        assert project and project.recipe
        if name == "bins":
            self._edit("Change the bins", {"settings": replace(project.settings, bins=int(value))})
        else:
            self._redraw(project.recipe, f"Change the example's {name}")

    def _use_formulas(self) -> None:
        assert self.session.project and self.session.project.recipe
        inputs, outputs = (
            tuple(filter(str.strip, box.toPlainText().splitlines())) for box in (self.inputs, self.outputs)
        )
        self._redraw(
            replace(self.session.project.recipe, inputs=inputs, outputs=outputs), "Change the formulas"
        )

    def _redraw(self, recipe: Recipe, text: str) -> None:
        values = {name: self.dials[name].value() for name in ("rows", "noise", "irrelevant")}
        if values["noise"] == round(recipe.noise, 2):  # a lesson's noise may be finer than its dial
            del values["noise"]
        steps = call(redrawn, self.session.project, replace(recipe, **values), self.dials["seed"].value())
        self.runner.start(steps, partial(self._edit, text))

    def _edit(self, text: str, changes: dict) -> None:
        """Everything downstream follows: networks that were trained are trained again."""
        retrain = self.session.training_wanted or bool(
            self.session.project and self.session.project.comparison
        )
        self.session.edit(text, merge=True, **changes)
        if retrain:
            self.session.train()
