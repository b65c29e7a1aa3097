"""Both trained networks' output along an input or a sum of inputs, over the ideal curve."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from prestruct_core.project.project import Project
from prestruct_gui.jobs import call
from prestruct_gui.models.session import NETWORK, Session
from prestruct_gui.views.common.controls import Choice, column, row
from prestruct_gui.views.common.frame_view import cell_text
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import EmptyState
from prestruct_gui.views.common.plot import Plot
from prestruct_gui.views.common.text import ElidedLabel, Label, tooltip
from prestruct_gui.views.experiments.tables import CheckList
from prestruct_gui.views.training.curves import ROLES

if TYPE_CHECKING:
    from prestruct_core.project.responses import Response

OTHER_SUM = ()
MOST_LISTED = 200  # inputs in the menu; the rest are under "Another sum"


class ResponseView(SessionView):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self._runner = session.runner(self, NETWORK | {"comparison"})
        self._sums: dict[str, tuple[str, ...]] = {}  # by output: what the user chose to plot it against
        self._shown: tuple[str, ...] = ()
        self.output = Choice("response_output", "Output")
        self.against = Choice("response_against", "Plotted against", tip="An input, or a sum of inputs")
        self.plots = {role: Plot(f"response_{role}", f"Response of the {role} network") for role in ROLES}
        self.caption = ElidedLabel(kind="muted")
        content = QWidget()
        choices = row(self.output, Label("against", "muted"), self.against, (self.caption, 1))
        content.setLayout(column((row(*((plot, 1) for plot in self.plots.values())), 1), choices, gap=2))
        self._state = EmptyState(content)
        self.setLayout(column(self._state))
        self.output.chosen.connect(self._compute)
        self.against.chosen.connect(self._choose_sum)

    def refresh(self, changed: frozenset[str]) -> None:
        project = self.session.project
        assert project
        if "columns" in changed:
            self._sums.clear()
        if not changed & {*NETWORK, "comparison"}:
            return
        self._state.show_empty("Response", "" if project.comparison else "Appears when training ends.")
        if project.comparison:
            self.output.set_options(
                {
                    f"{target.column} = {label}" if target.labels else target.column: (target.column, label)
                    for target in project.comparison.dense.encoding.targets
                    for label in target.labels or (None,)
                }
            )
            self._compute()

    def _compute(self) -> None:
        if (project := self.session.project) and project.comparison:
            output, label = self.output.value
            self._runner.start(call(_respond, project, output, self._sums.get(output), label), self._draw)

    def _choose_sum(self, names: tuple[str, ...]) -> None:
        if names == OTHER_SUM:
            self.against.set_value(self._shown)
            SumDialog(self).open()
        else:
            self.plot_against(names)

    def plot_against(self, names: tuple[str, ...]) -> None:
        self._sums[self.output.value[0]] = names
        self._compute()

    @property
    def addable(self) -> dict[str, bool]:
        """The inputs that are numbers, and whether each is in the sum that is shown."""
        columns = self.session.project.columns if self.session.project else ()
        return {c.name: c.name in self._shown for c in columns if c.role == "input" and c.kind != "nominal"}

    def _draw(self, found: tuple[tuple[str, ...], Response]) -> None:
        project, (self._shown, response) = self.session.project, found
        assert project and project.structure
        output, label = self.output.value
        addable = self.addable
        sums = [block for block in project.structure.blocks[output] if addable.keys() >= set(block)]
        inputs = list(dict.fromkeys((*project.structure.used_inputs, *project.inputs)))[:MOST_LISTED]
        offered = [self._shown, *sums, *((name,) for name in inputs)]
        options = {" + ".join(names): names for names in sorted(offered, key=lambda names: len(names) == 1)}
        self.against.set_options(options | ({"Another sum…": OTHER_SUM} if len(addable) > 1 else {}))
        self.against.set_value(self._shown)
        values = np.concatenate([*response.predicted, response.line[1]])
        for role, predicted in zip(ROLES, response.predicted, strict=True):
            plot = self.plots[role]
            plot.clear_items()
            plot.add_points(response.x, predicted, role, size=4)
            plot.add_line(*response.line, "text", width=1)
            plot.set_labels(" + ".join(self._shown), role.capitalize())
            plot.plotItem.getAxis("bottom").setTicks(
                [list(enumerate(response.labels))] if response.labels else None
            )
            if len(values):
                plot.plotItem.setYRange(values.min(), values.max(), padding=0.04)
        line = "the ideal curve" if response.ideal else "the actual values' mean"
        distances = " and ".join(cell_text(float(f"{rms:.2g}")) for rms in response.scatter)
        self.caption.setText(f"RMS distance from {line}: {distances}" if distances else "")
        dots = "prediction" if label is None else "probability"
        self.caption.setToolTip(
            tooltip(f"{self.caption.text()}\nA dot is the network's {dots} for one row. The line is {line}.")
        )
        self._state.show_content()


class SumDialog(QDialog):
    def __init__(self, view: ResponseView) -> None:
        super().__init__(view)
        self.setWindowTitle("Plot against a sum")
        self._view, addable = view, view.addable
        self.inputs = CheckList("response_inputs", "Inputs to add up")
        self.inputs.set_options({name: name for name in addable}, {name for name in addable if addable[name]})
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.setLayout(column(Label("Tick the inputs to add up."), self.inputs, buttons, margin=12))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)

    def accept(self) -> None:
        if names := tuple(name for name in self.inputs.ticked if name in self._view.addable):
            self._view.plot_against(names)
        super().accept()


def _respond(
    project: Project, output: str, against: tuple[str, ...] | None, label: str | None
) -> tuple[tuple[str, ...], Response]:
    from prestruct_core.project.responses import response, usual_sum

    against, models = against or usual_sum(project, output), [getattr(project.comparison, r) for r in ROLES]
    return against, response(project, models, output, against, label)
