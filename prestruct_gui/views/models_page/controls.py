"""What to search for, and a line to type a model into."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from prestruct_core.structure.notation import Notation
from prestruct_core.structure.search_options import SearchOptions
from prestruct_gui.views.common.controls import Choice, button, column, named, row
from prestruct_gui.views.common.text import ElidedLabel, Label, tooltip

KINDS = {"All models": "all", "Loopless": "loopless", "Disjoint": "disjoint", "Chains": "chain"}
KIND_TIP = (
    "All: any sets of inputs may act on an output.\n"
    "Loopless: one set for each output. The quickest way to pick inputs.\n"
    "Disjoint: sets that share no input.\nChains: pairs, each sharing an input with the next."
)
DIRECTION_TIP = "Up starts with no relation and adds them. Down starts with all and takes them away."
CRITERIA = {"By BIC": "bic", "By AIC": "aic", "By information": "information"}
CRITERION_TIP = (
    "What decides which models are kept. BIC and AIC charge for complexity, BIC the more. "
    "Information alone always favours the more complex model."
)
SCREEN_TIP = (
    "Going up, first measure all pairs and triples of inputs, and offer the best as steps. "
    "This finds inputs that matter only together."
)
REFERENCES = {"Against bottom": "bottom", "Against top": "top"}
REFERENCE_TIP = (
    "The model that dDF, dLR, alpha, dAIC and dBIC compare with. "
    "The bottom model has no relations; the top model is the data itself."
)
MAX_LISTED = 40


class SearchControls(QWidget):
    search_requested = Signal()  # or to stop, while one runs
    model_typed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.kind = Choice("models_kind", "Kind of models", KINDS, KIND_TIP)
        self.direction = Choice("models_direction", "Direction", {"Up": "up", "Down": "down"}, DIRECTION_TIP)
        self.criterion = Choice("models_criterion", "Criterion", CRITERIA, CRITERION_TIP)
        self.reference = Choice("models_reference", "Reference model", REFERENCES, REFERENCE_TIP)
        self.beam = _number("models_width", "Width", "How many models are kept at each level.")
        self.levels = _number("models_levels", "Levels", "How many steps the search takes.")
        self.screening = named(QCheckBox("Screen"), "models_screen", "Screen pairs and triples", SCREEN_TIP)
        self.start = button("Search", "models_search", self.search_requested.emit, icon="magnify")
        self.entry = named(QLineEdit(), "models_entry", "A model to score")
        self.score = button(
            "Score", "models_score", self._send, tip="Fit the typed model, and add it to the list."
        )
        self.note = ElidedLabel(kind="muted")
        for choice in (self.kind, self.direction, self.criterion, self.reference):
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.reference.setProperty("advanced", True)
        first = row(
            self.kind, self.direction, self.criterion, self.beam, self.levels, self.screening, self.reference
        )
        first.addWidget(self.start)
        first.addStretch()
        self.setLayout(column(first, row(Label("Model"), (self.entry, 2), self.score, (self.note, 4)), gap=6))
        self.entry.returnPressed.connect(self._send)
        for choice in (self.kind, self.direction):
            choice.currentIndexChanged.connect(self._enable_screening)
        self.set_options(SearchOptions())

    @property
    def options(self) -> SearchOptions:
        return SearchOptions(
            self.kind.value,
            self.direction.value,
            self.beam.value(),
            self.levels.value(),
            self.criterion.value,
            self.screening.isChecked(),
            self.reference.value,
        )

    def set_options(self, options: SearchOptions) -> None:
        for name in ("kind", "direction", "criterion", "reference"):
            getattr(self, name).set_value(getattr(options, name))
        self.beam.setValue(options.width)
        self.levels.setValue(options.levels)
        self.screening.setChecked(options.screen)

    def set_notation(self, notation: Notation) -> None:
        self.entry.clear()
        self.entry.setPlaceholderText(f"such as {notation.example}" if len(notation.names) > 1 else "")
        entries = [f"{short} = {name}" for short, name in notation.legend.items()]
        if len(entries) > MAX_LISTED:
            entries[MAX_LISTED - 5 : -5] = ["…"]
        tip = "OCCAM's notation: variables that act together are run together, and colons part such sets. "
        tip += "Column names between commas work too.\n\n" + ", ".join(entries)
        self.entry.setToolTip(tooltip(tip))

    def set_running(self, running: bool) -> None:
        self.start.setMinimumWidth(max(self.start.minimumWidth(), self.start.sizeHint().width()))
        self.start.setText("Stop" if running else "Search")
        self.start.setAccessibleName(self.start.text())
        self.score.setEnabled(not running)

    def _enable_screening(self) -> None:
        self.screening.setEnabled(self.direction.value == "up" and self.kind.value != "chain")

    def _send(self) -> None:
        if self.entry.text().strip() and self.score.isEnabled():
            self.model_typed.emit(self.entry.text())
        self.entry.setFocus()


def _number(name: str, title: str, tip: str) -> QSpinBox:
    box = named(QSpinBox(), name, title, tip)
    box.setRange(1, 999)
    box.setPrefix(f"{title} ")
    return box
