"""Bias and variance of the structures that the user ticks."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFormLayout, QSizePolicy

from prestruct_core.discovery.describe import formula
from prestruct_core.experiments.results import Decomposition
from prestruct_core.experiments.rivals import REFITS, bias_variance_verdict, rivals_of, structure_names
from prestruct_core.project.project import Project
from prestruct_core.steps import Steps
from prestruct_core.structure.structure import Structure
from prestruct_gui import theme
from prestruct_gui.models.session import SEARCH, Session
from prestruct_gui.views.common.controls import Choice, column
from prestruct_gui.views.common.panels import Card
from prestruct_gui.views.common.plot import Plot
from prestruct_gui.views.common.text import Label
from prestruct_gui.views.experiments.experiment import ExperimentView
from prestruct_gui.views.experiments.settings import numbers
from prestruct_gui.views.experiments.tables import CheckList, ShortTable

# A column of a decomposition's table: its heading, its colour, and what it means.
PARTS = {
    "noise": ("Noise", "faint", "What no network can predict."),
    "bias": (
        "Bias²",
        "series1",
        "The squared error of the mean of all runs' networks: what they all get wrong.",
    ),
    "variance": (
        "Variance",
        "series0",
        "How much the networks differ from their mean, by the luck of the rows.",
    ),
    "total": ("Total", "", "The expected squared error of one network."),
}
UNIT = "% of the output's variance"
LONGEST_NAME = 44  # characters
MOST_VISITED = 8


class BiasVarianceView(ExperimentView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "bias_variance", SEARCH | {"sizes", "network"})
        self._result: Decomposition | None = None
        self._visited: list[Structure] = []  # chosen since the inputs and outputs were last changed
        self.runs = Choice("bias_variance_runs", "Runs", numbers(3, 5, 10, 20, 50, 100), "Of each structure.")
        self.runs.set_value(REFITS)
        self.structures = CheckList("bias_variance_structures", "Structures")
        self.structures.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.output = Choice("bias_variance_output", "Output")
        self.bars = Plot("bias_variance_bars", "Bias and variance of each structure")
        self.bars.set_labels(f"Squared error, {UNIT}", "")
        self.bars.plotItem.getAxis("left").setGrid(False)
        self.table = ShortTable("bias_variance_table", "Bias and variance of each structure, as numbers")
        self.table.horizontalHeader().setStretchLastSection(True)
        form = QFormLayout()
        form.addRow(Label("Runs", "muted"), self.runs)
        hint = Label(
            "Any structure that you choose on the Structure page joins this list.", "muted", wrap=True
        )
        hint.setMinimumWidth(190)
        self.arrange(
            column(form, (self.structures, 1), hint),
            column((Card("The error in parts", self.bars, self.output), 1), Card("", self.table), gap=6),
        )
        self.output.chosen.connect(self._draw_parts)
        session.changed.connect(self._note_visit)

    def refresh(self, changed: frozenset[str]) -> None:
        super().refresh(changed)
        project = self.session.project
        assert project
        if changed & {"structure", "suggestion", "columns"}:
            self._note_visit(changed)
            kept = project.experiments.bias_variance
            self._offer([*self.structures.ticked, *(kept.structures if kept else ())], add_usual=True)

    def steps(self, project: Project) -> Steps[Decomposition]:
        return _run(project, self.structures.ticked, self.runs.value)

    def show_settings(self, result: Decomposition) -> None:
        self.runs.set_value(result.runs)
        self._offer(result.structures)

    def draw(self, result: Decomposition, digest: Decomposition) -> None:
        outputs = result.structures[0].outputs
        if not self._result or self._result.structures[0].outputs != outputs:
            self.output.set_options({"All outputs": None} | {name: name for name in outputs})
        self._result = result
        self.output.setVisible(len(outputs) > 1)
        self.describe_runs(result.done, result.runs, result.rows)
        self._draw_parts()

    def _note_visit(self, changed: frozenset[str]) -> None:
        if "structure" in changed and self.session.project and (structure := self.session.project.structure):
            self._visited = [structure, *(s for s in self._visited if s != structure)][:MOST_VISITED]

    def _names(self, structures: Sequence[Structure]) -> dict[Structure, str]:
        project = self.session.project
        assert project
        suggested = project.suggestion.structure if project.suggestion else None
        return structure_names(structures, project.structure, suggested)

    def _offer(self, ticked: Sequence[Structure], add_usual: bool = False) -> None:
        project = self.session.project
        if not (project and (chosen := project.structure)):
            self.structures.set_options({}, ())
            return
        suggested = [project.suggestion.structure] if project.suggestion else []
        own = [
            s for s in (*ticked, *self._visited) if (s.inputs, s.outputs) == (chosen.inputs, chosen.outputs)
        ]
        dense, *others = rivals_of(chosen)
        offered = list(dict.fromkeys([chosen, dense, *suggested, *own, *others]))
        if add_usual:
            ticked = [chosen, dense, *([s for s in ticked if s in own] or others[:1])]
        names, metrics = self._names(offered), self.fontMetrics()
        self.structures.set_options(names, ticked, {s: formula(s) for s in offered})
        widest = max(metrics.horizontalAdvance(name[:LONGEST_NAME]) for name in names.values())
        self.structures.setMinimumWidth(widest + 3 * metrics.height())

    def _draw_parts(self) -> None:
        result = self._result
        assert result
        table, names = 100 * result.table(self.output.value), list(self._names(result.structures).values())
        titles = {name: PARTS[name][0] for name in table}
        if result.noise is None:
            titles["bias"] = "Bias² and noise"
        self.verdict.setText(bias_variance_verdict(table, names))
        self.bars.clear_items()
        places, left = -np.arange(len(table)), np.zeros(len(table))
        for name in table.columns[:-1]:
            width = table[name].fillna(0).to_numpy()
            bars = pg.BarGraphItem(x0=left, width=width, y=places, height=0.6, pen=pg.mkPen(None))
            self.bars.add_styled(bars, partial(_paint, bars, PARTS[name][1]), titles[name])
            left = left + width
        for place, total in zip(places, left, strict=True):
            text = pg.TextItem(_percent(total), anchor=(0, 0.5))
            text.setPos(total, place)
            self.bars.add_styled(text, partial(_write, text))
        ticks = [
            self.fontMetrics().elidedText(
                name, Qt.TextElideMode.ElideMiddle, LONGEST_NAME * self.fontMetrics().averageCharWidth()
            )
            for name in names
        ]
        self.bars.plotItem.getAxis("left").setTicks([list(zip(places.tolist(), ticks, strict=True))])
        self.bars.plotItem.setRange(
            xRange=(0, 1.35 * left.max() or 1), yRange=(places[-1] - 0.5, 0.5), padding=0
        )
        frame = table.rename(columns=titles)
        frame.insert(0, "Structure", names)
        frame.insert(1, "Weights", result.weights)
        self.table.show_frame(
            frame.assign(Formula=[formula(structure) for structure in result.structures]),
            {"Weights": ","} | dict.fromkeys(titles.values(), _percent),
            {title: f"{PARTS[name][2]} In {UNIT}." for name, title in titles.items()},
        )


def _percent(share: float) -> str:
    """
    >>> [_percent(share) for share in (18.62, 0.29, 0.01804, 6e-6, 0)]
    ['18.6%', '0.29%', '0.018%', '< 0.0001%', '0%']
    """
    return "< 0.0001%" if 0 < share < 1e-4 else f"{share:.2g}%" if share < 1 else f"{share:.1f}%"


def _write(text: pg.TextItem) -> None:
    text.setColor(theme.colour("text"))
    text.setFont(QApplication.font())


def _paint(bars: pg.BarGraphItem, colour: str) -> None:
    bars.setOpts(brush=theme.colour(colour))


def _run(project: Project, structures: Sequence[Structure], runs: int) -> Steps[Decomposition]:
    from prestruct_core.project.experimenting import bias_and_variance

    return (yield from bias_and_variance(project, structures, runs))
