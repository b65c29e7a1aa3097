"""How columns are binned and rows are split."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from prestruct_core.data.limits import MAX_BINS
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import Choice, column, named
from prestruct_gui.views.common.panels import Card, FoldAway
from prestruct_gui.views.common.text import Label

BINNINGS = {"Automatic": "auto", "Equal width": "uniform", "Equal counts": "quantile", "K-means": "kmeans"}
SPLITS = {"At random": "random", "The last rows": "position", "By a column": "column"}
_LEVELS = {"10%": 0.1, "5%": 0.05, "1%": 0.01, "0.1%": 0.001}
_TIPS = {
    "bins": "Numbers are cut into so many ranges to measure information. The network sees them uncut.",
    "binning": "Automatic gives the bins equal counts, as far as ties allow. Equal width is the paper's.",
    "held_out": "These rows are never learned from. They show how well the network predicts new rows.",
    "split": "For rows in time order, hold out the last. For several rows of each person or batch, split by "
    "that column.",
    "split_column": "Rows with one label stay together. Of numbers and times, the highest are held out.",
    "max_order": "The most inputs whose information about an output is measured together.",
    "alpha": "A transmission is significant when chance alone would reach it less often than this.",
    "seed": "Every random draw comes from this number, so the same seed gives the same result.",
}


class SettingsPanel(Card):
    def __init__(self, session: Session) -> None:
        body = QWidget()
        super().__init__("Bins and split", body)
        self.session = session
        self.setProperty("advanced", True)  # hidden in presentation mode
        self.controls: dict[str, QSpinBox | Choice] = {}
        self.form, rare = QFormLayout(), QWidget()
        more = QFormLayout(rare)
        for form in (self.form, more):
            form.setContentsMargins(0, 0, 0, 0)
            form.setVerticalSpacing(5)
            form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._add(self.form, "bins", "Bins", (2, MAX_BINS))
        self._add(self.form, "binning", "Binning", BINNINGS)
        self._add(self.form, "held_out", "Hold out", (0, 95))
        self._add(self.form, "split", "Which rows", SPLITS)
        self._add(self.form, "split_column", "Column", {})
        self._add(more, "max_order", "Inputs together", (1, 8))
        self._add(more, "alpha", "Significance", _LEVELS)
        self._add(more, "seed", "Seed", (0, 2**31 - 1))
        self.outcome = named(Label(kind="muted", wrap=True), "split_outcome", "")
        body.setLayout(column(self.form, self.outcome, FoldAway("More", "data_settings", rare), None, gap=4))

    def show_settings(self, new_table: bool) -> None:
        assert self.session.project
        settings, splits, by = (
            self.session.project.settings,
            self.controls["split"],
            self.controls["split_column"],
        )
        assert isinstance(splits, Choice) and isinstance(by, Choice)
        if new_table:
            by.set_options({column.name: column.name for column in self.session.project.columns})
            by.setMinimumContentsLength(6)
        splits.set_options({"As in the file": "random"} if settings.test_rows else SPLITS)
        for name, control in self.controls.items():
            value = getattr(settings, name)
            if isinstance(control, Choice):
                control.set_value(value)
            else:
                with QSignalBlocker(control):
                    control.setValue(
                        round(100 * value) if name == "held_out" else min(value, control.maximum())
                    )
        self.form.setRowVisible(by, settings.split == "column" and not settings.test_rows)
        self.form.setRowVisible(self.controls["held_out"], not settings.test_rows)

    def _add(self, form: QFormLayout, name: str, title: str, options: tuple[int, int] | dict) -> None:
        control: QSpinBox | Choice
        if isinstance(options, dict):
            control = Choice(name, title, options, _TIPS[name])
            control.chosen.connect(partial(self._change, name))
        else:
            control = named(QSpinBox(), name, title, _TIPS[name])
            control.setRange(*options)
            control.setKeyboardTracking(False)
            if name == "held_out":
                control.setSuffix("% of rows")
                control.setSingleStep(5)
            control.valueChanged.connect(partial(self._change, name))
        control.setMinimumWidth(self.fontMetrics().horizontalAdvance("25% of rows") + 40)
        form.addRow(Label(title, tip=_TIPS[name]), control)
        self.controls[name] = control

    def _change(self, name: str, value: object) -> None:
        assert self.session.project
        project, control = self.session.project, self.controls[name]
        changes: dict = {name: value / 100 if name == "held_out" and isinstance(value, int) else value}
        if changes.get("split") == "column" and project.settings.split_column is None:
            likely = (
                column
                for column in project.columns
                if column.role != "output" and column.kind != "continuous"
            )
            changes["split_column"] = next(likely, project.columns[0]).name
        text = f"Change “{control.accessibleName()}”"
        self.session.edit(
            text, merge=isinstance(control, QSpinBox), settings=replace(project.settings, **changes)
        )
