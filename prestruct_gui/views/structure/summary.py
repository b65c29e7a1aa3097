"""The structure in a sentence, and where it came from."""

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy

from prestruct_core.discovery.describe import formula, sentence
from prestruct_core.structure.structure import Structure
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import GAP, Choice, button, column, named, row
from prestruct_gui.views.common.text import ElidedLabel, Label, tooltip
from prestruct_gui.views.names import Names
from prestruct_gui.views.structure.panel import Panel

METHODS = {"Automatic search": "auto", "The paper’s rule": "paper"}
METHOD_TIP = (
    "Automatic: starts with no links, and adds the inputs and groups of inputs that pay for themselves.\n"
    "The paper’s rule: starts with all links, and cuts those that tell no more than chance."
)
SIMPLER_TIP = (
    "The search found these smaller blocks, but they did not predict clearly better than the suggestion in "
    "cross-validation. They are easier to explain, and have shapes of their own."
)
LINES = 2
NAME = 24  # characters


class Summary(Panel):
    wording_requested = Signal()

    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self.sentence = named(Label(wrap=True), "sentence", "The structure in words")
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.sentence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._texts = [""]  # from the fullest to the shortest
        self.more = button("Read it all", "read_all", self.wording_requested.emit, kind="link")
        self.simpler = named(ElidedLabel(), "simpler", "A simpler structure")
        self.use_simpler = button(
            "Use the simpler", "use_simpler", self._use_simpler, kind="link", tip=SIMPLER_TIP
        )
        self.method = Choice("method", "How the structure is suggested", METHODS, METHOD_TIP)
        self.method.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.back = button("Back to the suggestion", "back_to_suggestion", self._go_back, kind="link")
        self.stop = button(
            "Stop here", "stop_search", session.stop, icon="stop", tip="Keep the best structure so far."
        )
        self.resume = button("Search", "resume_search", session.resume, icon="play")
        self.method.setProperty("advanced", True)
        words = column(self.sentence, self.simpler, gap=0)
        card = QFrame()
        card.setProperty("kind", "card")
        card.setLayout(
            line := row(
                (words, 1), self.more, self.use_simpler, self.back, self.stop, self.resume, self.method
            )
        )
        line.setContentsMargins(10, 3, 6, 3)
        self.setLayout(column(card))
        self.method.chosen.connect(evidence.set_method)
        session.stage_changed.connect(self._follow_stage)

    def refresh(self, changed: frozenset[str]) -> None:
        project, structure, stage = self.evidence.project, self.evidence.structure, self.session.stage
        searching = stage in ("analyse", "suggest")
        self.method.set_value(project.settings.method)
        self.back.setVisible(project.chosen is not None)
        self.stop.setVisible(stage == "suggest" and self.session.live_suggestion is not None)
        self.resume.setVisible(not searching and not project.suggestion)
        self._offer_simpler()
        if structure:
            source = "Your choice" if project.chosen else "Best so far" if searching else "Suggested"
            whole = sentence(structure)
            short = Names(structure.used_inputs + structure.outputs).short_in(whole, NAME)
            self._texts = [f"{source}: {text}" for text in (whole, short, _in_figures(structure))]
        else:
            self._texts = ["Searching for the structure…" if searching else "The search was stopped."]
        self._fit_sentence()

    def _offer_simpler(self) -> None:
        project = self.evidence.project
        finer = project.suggestion.finer if project.suggestion and not project.chosen else None
        self.simpler.setVisible(finer is not None)
        self.use_simpler.setVisible(finer is not None)
        if finer:
            cost = (
                f"{finer.extra_error:.0%} more error" if finer.extra_error >= 0.02 else "about the same error"
            )
            whole = formula(finer.structure)
            bare = whole.rpartition("; ")[0] if whole.endswith(" not needed") else whole
            bare = bare.removeprefix(f"{project.outputs[0]} = ") if len(project.outputs) == 1 else bare
            forms = whole, bare, Names(project.inputs).short_in(bare, NAME // 2), _in_figures(finer.structure)
            self.simpler.setText(*(f"Simpler, at {cost}: {form}" for form in forms), f"Simpler, at {cost}.")

    def _use_simpler(self) -> None:
        suggestion = self.evidence.project.suggestion
        assert suggestion and suggestion.finer
        self.evidence.choose(suggestion.finer.structure, "Use the simpler structure")

    def resizeEvent(self, event: object) -> None:
        self._fit_sentence()

    def _fit_sentence(self) -> None:
        """Always the height of two lines, so that the views below never jump."""
        metrics = self.fontMetrics()
        self.simpler.setFixedHeight(metrics.lineSpacing() + 1)
        self.sentence.setFixedHeight((LINES if self.simpler.isHidden() else 1) * (metrics.lineSpacing() + 1))
        buttons = (self.use_simpler, self.back, self.stop, self.resume, self.method)
        room = (
            self.width() - 20 - sum(each.sizeHint().width() + GAP for each in buttons if not each.isHidden())
        )

        def fits(text: str) -> bool:
            needed = metrics.boundingRect(QRect(0, 0, room, 1), Qt.TextFlag.TextWordWrap, text[:1000])
            return needed.height() <= self.sentence.height()

        text = next(filter(fits, self._texts[:2]), "")
        self.more.setVisible(not text and len(self._texts) > 1)
        self.sentence.setText(text or self._texts[-1])
        self.sentence.setToolTip(tooltip(self._texts[0][:2000]))

    def _follow_stage(self) -> None:
        self._note(frozenset({"stage"}))

    def _go_back(self) -> None:
        self.evidence.choose(None, "Go back to the suggestion")


def _in_figures(structure: Structure) -> str:
    used, inputs, blocks = len(structure.used_inputs), len(structure.inputs), len(structure.relations)
    share, outputs = "all" if used == inputs else f"{used:,} of", len(structure.outputs)
    links = f", {len(structure.links):,} links" * (outputs > 1)
    return f"{share} {inputs:,} inputs, {blocks:,} block{'s' * (blocks != 1)}{links}."
