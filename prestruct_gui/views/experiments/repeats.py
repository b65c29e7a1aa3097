"""An experiment of repeated runs: bands that fill in, each run's result, and the tests between them."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from prestruct_core.experiments.results import Repeats
from prestruct_core.experiments.setup import NEED_STRUCTURE, Kind, Setup
from prestruct_core.project.project import Project
from prestruct_core.steps import Steps
from prestruct_gui.models.session import DATA, Session
from prestruct_gui.views.common.controls import column, splitter
from prestruct_gui.views.common.panels import Card
from prestruct_gui.views.common.text import Label
from prestruct_gui.views.experiments.experiment import ExperimentView
from prestruct_gui.views.experiments.plots import BandPlot, SpreadPlot
from prestruct_gui.views.experiments.settings import SetupForm
from prestruct_gui.views.experiments.tables import ShortTable
from prestruct_gui.views.experiments.wording import ARV, COLUMNS, RMS

if TYPE_CHECKING:
    from prestruct_core.experiments.summary import Summary

COLOURS = {
    "time": ("prestructured", "dense", "series1", "series7"),
    "error": ("prestructured", "dense", "series1", "series7"),
    "overtraining": ("dense", "series0"),
    "sweep": ("dense", "series2", "series1", "series4", "series0", "series6", "series7"),
    "four_ways": ("dense", "series0", "prestructured", "series2"),
}
KEY = "Line: the median run\nBand: the middle 80%\nDashed: {}\nDot: one run\nBar: the runs' mean"
DASHED = {"time": "the threshold", "sweep": "cross-validation"}
HIGHEST_ARV = 1.5  # that a plot of curves makes room for


class RepeatsView(ExperimentView):
    def __init__(self, session: Session, kind: Kind) -> None:
        super().__init__(session, kind, DATA | ({"structure"} if kind in NEED_STRUCTURE else set()))
        self.form = SetupForm(kind)
        potts = self.form.setup.potts
        top = HIGHEST_ARV if potts else 1
        self.curves = BandPlot(f"{kind}_curves", "Errors during training", log=True, top=top)
        self.spread = SpreadPlot(f"{kind}_spread", "Each run's result", upright=kind == "sweep")
        self.table = ShortTable(f"{kind}_table", "Differences between the networks")
        self.information: BandPlot | None = None
        panes = [(Card("During training", self.curves), 10), (Card("Each run", self.spread), 9)]
        if potts:
            self.information = BandPlot(f"{kind}_information", "Mutual information during training")
            self.information.set_labels("Epoch", "Hidden layer, bits")
            panes.insert(1, (Card("Mutual information", self.information), 7))
        dashed = DASHED.get(kind, "training error")
        key = Label(f"{KEY.format(dashed)}\n\n{ARV if potts else RMS}", "muted", wrap=True)
        key.setProperty("advanced", True)
        key.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        key.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.arrange(
            column(self.form, (key, 1)),
            column((splitter(f"{kind}_plots", *panes), 1), Card("", self.table), gap=6),
        )

    def steps(self, project: Project) -> Steps[Repeats]:
        return _run(project, self.form.setup)

    @staticmethod
    def digest(result: Repeats) -> Summary:
        from prestruct_core.experiments.summary import summarise

        return summarise(result)

    def show_settings(self, result: Repeats) -> None:
        self.form.show_setup(replace(result.setup, threshold=self.form.setup.threshold))

    def draw(self, result: Repeats, digest: Summary) -> None:
        setup, x, names = result.setup, result.checkpoints, [series.name for series in result.series]
        colours = COLOURS[setup.kind][: len(names)]
        self.verdict.setText(digest.verdict)
        self.describe_runs(result.done, setup.runs or 0, result.rows)
        measure = "Held-out arv" if setup.potts else "Held-out RMS error"
        if setup.kind == "time":
            assert setup.threshold
            unfinished = (digest.train[:, -1] > setup.threshold).any(axis=0)
            shown = slice(unfinished.sum() + 2)
            self.curves.show_bands(x[shown], digest.train[..., shown], colours, names, level=setup.threshold)
            self.curves.set_labels("Presentations of a row", "RMS error of the best batch")
            measure = f"Presentations to RMS {setup.threshold:g}"
        else:
            sweep = setup.kind == "sweep"
            dashed = None if sweep else digest.train
            self.curves.show_bands(x, digest.test, colours, () if sweep else names, dashed=dashed)
            self.curves.set_labels("Epoch" if setup.potts else "Presentations of a row", measure)
        if self.information:
            self.information.show_bands(x, digest.information_bits, colours)
        if setup.kind == "sweep":
            ticks = [f"{series.penalty:g}" for series in result.series]
            self.spread.show_runs(
                digest.values, digest.table["mean"].tolist(), colours, ticks, result.validation
            )
            self.spread.set_labels("λ", measure)
        else:
            self.spread.show_runs(digest.values, digest.table["mean"].tolist(), colours, names)
            self.spread.set_labels(measure, "")
        self._show_table(digest, measure)

    def _show_table(self, digest: Summary, measure: str) -> None:
        from prestruct_core.experiments.summary import p_text

        table, setup = digest.table, digest.result.setup
        size = ",.0f" if setup.kind == "time" else ".4f"
        table = table.assign(interval=table.high - table.difference)
        table = table.drop(columns=["penalty"] if setup.kind == "sweep" else [])
        own = {"mean": size, "sd": size, "difference": f"+{size}", "p_value": p_text}
        own["interval"] = f"± {{:{size}}}".format
        columns = {name: COLUMNS[name] for name in COLUMNS if name in table}
        self.table.show_frame(
            table[list(columns)].set_axis([title for title, _, _ in columns.values()], axis=1),
            {title: own.get(name, form) for name, (title, form, _) in columns.items()},  # type: ignore[misc]
            {title: tip for title, _, tip in columns.values()}
            | {"Mean": f"{measure}: the mean of all runs."},
        )


def _run(project: Project, setup: Setup) -> Steps[Repeats]:
    from prestruct_core.project.experimenting import run_experiment

    return (yield from run_experiment(project, setup))
