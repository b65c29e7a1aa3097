"""Every link: whether it is kept, why not, how stable it is, and the user's rule for it."""

from functools import partial

import pandas as pd
from PySide6.QtWidgets import QHeaderView

from prestruct_core.discovery.suggestion import Constraints, Suggestion
from prestruct_core.structure.structure import Link, Structure
from prestruct_gui.jobs import call
from prestruct_gui.models.evidence import Evidence, Rule, reasons_of, rules_of
from prestruct_gui.models.session import SEARCH, Session
from prestruct_gui.views.common.controls import button, column, row
from prestruct_gui.views.common.frame_view import Format, FrameView
from prestruct_gui.views.drawing import listing
from prestruct_gui.views.names import Names
from prestruct_gui.views.structure.panel import STRUCTURE, Panel

STABILITY_TIP = (
    "Repeat the search on resampled rows, and count how often each link is found again. "
    "A link that is found only now and then may be a fluke, or have a twin."
)
RULES: dict[Rule, tuple[str, str]] = {
    "required": ("Require", "Search again, and keep the selected links whatever the evidence."),
    "forbidden": ("Forbid", "Search again without the selected links."),
    "": ("No rule", "Let the search decide on the selected links again."),
}
NAME = 24  # characters
TIPS = {"Found again": STABILITY_TIP, "Rule": "Links that you required or forbade."}


class LinksPanel(Panel):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self.table = FrameView("links", "Links, and why inputs were left out")
        self.stability = button(
            "Check stability", "check_stability", self._check_stability, tip=STABILITY_TIP
        )
        self._rules = [
            button(text, f"{text.lower().replace(' ', '_')}_link", partial(self._constrain, rule), tip=tip)
            for rule, (text, tip) in RULES.items()
        ]
        self._runner = session.runner(self, SEARCH)
        self.setLayout(row((self.table, 1), column(*self._rules, None, self.stability, gap=4)))
        self.table.selectionModel().selectionChanged.connect(self._follow_selection)
        self.table.frame_model.modelReset.connect(self._follow_selection)
        evidence.resampler.state_changed.connect(self._show_resampling)

    def refresh(self, changed: frozenset[str]) -> None:
        if changed & {*STRUCTURE, *SEARCH, "stability"}:
            project, structure = self.evidence.project, self.evidence.structure
            self._show_resampling()
            if structure:
                facts = structure, project.suggestion, project.constraints, self.evidence.stability
                self._runner.start(call(_link_table, *facts), self._show)
            else:
                self._runner.cancel()
                self.table.show_frame(pd.DataFrame())

    def hideEvent(self, event: object) -> None:
        self.table.clearSelection()  # or its links would stay lit

    def _show(self, result: tuple[pd.DataFrame, list[bool]]) -> None:
        frame, kept = result
        names = Names(self.evidence.project.inputs + self.evidence.project.outputs)
        short = partial(
            names.short, room=self.width() // 4 - 16, measure=self.fontMetrics().horizontalAdvance
        )
        formats: dict[str, Format] = {"Input": short, "Output": short, "Found again": ".0%"}
        self.table.show_frame(frame, formats, TIPS, lambda i: None if kept[i] else "muted")
        self.table.setColumnHidden(1, len(self.evidence.project.outputs) == 1)
        self.table.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)

    def _show_resampling(self) -> None:
        running = self.evidence.resampler.running
        self.stability.setText("Stop checking" if running else "Check stability")
        self.stability.setEnabled(bool(self.session.project and self.session.project.suggestion))

    def _check_stability(self) -> None:
        if self.evidence.resampler.running:
            self.evidence.resampler.cancel()
        else:
            self.evidence.check_stability()

    def _selected(self) -> list[Link]:
        rows = [index.row() for index in self.table.selectionModel().selectedRows()]
        return list(self.table.frame.iloc[rows, :2].itertuples(index=False, name=None)) if rows else []

    def _follow_selection(self) -> None:
        links = self._selected()
        self.session.set_highlight(links)
        for each in self._rules:
            each.setEnabled(bool(links))

    def _constrain(self, rule: Rule) -> None:
        self.evidence.constrain(self._selected(), rule)


def _link_table(
    structure: Structure,
    suggestion: Suggestion | None,
    constraints: Constraints,
    stability: dict[Link, float] | None,
) -> tuple[pd.DataFrame, list[bool]]:
    """The kept links first."""
    links, suggested = structure.links, suggestion.structure.links if suggestion else None
    reasons = reasons_of(suggestion)
    why = {link: f"Left out: {reason}" for link, reason in reasons.items()}
    for output, blocks in structure.blocks.items():
        for name in {name for block in blocks for name in block}:
            others = list(
                dict.fromkeys(n for block in blocks if name in block for n in block[:5] if n != name)
            )
            crowd = any(len(block) > 5 and name in block for block in blocks)
            why[name, output] = "Kept: acts " + (
                "with many others" if crowd else f"with {listing(others)}" if others else "alone"
            )
    if suggestion and suggestion.finer:
        simpler = suggestion.finer.structure
        if structure == simpler:
            suggested = links
        for link in (links & suggestion.structure.links) - simpler.links:
            why[link] = "Kept; not in the simpler" + (f": {reasons[link]}" if link in reasons else "")
    if suggested is not None:
        why |= dict.fromkeys(suggested - links, "Cut by you") | dict.fromkeys(
            links - suggested, "Added by you"
        )
    rows = sorted(
        ((n, o) for o in structure.outputs for n in structure.inputs), key=lambda link: link not in links
    )
    frame = pd.DataFrame(rows, columns=["Input", "Output"])
    names = Names(structure.inputs)
    short = {text: names.short_in(text, NAME) for text in set(why.values())}
    frame["Verdict"] = [short[why[link]] if link in why else "Left out" for link in rows]
    if stability is not None:
        frame["Found again"] = [stability.get(link, 0.0) for link in rows]
    if rules := rules_of(constraints):
        frame["Rule"] = [rules.get(link, "") for link in rows]
    return frame, [link in links for link in rows]
