"""The lattice of the project's structures, with the search's path through it."""

from __future__ import annotations

import time
from dataclasses import replace
from statistics import fmean
from textwrap import shorten
from typing import TYPE_CHECKING

from prestruct_core.discovery.describe import formula
from prestruct_core.discovery.suggestion import Move
from prestruct_core.steps import Steps
from prestruct_core.structure.editing import describe_change
from prestruct_core.structure.lattice import MAX_GENERAL_LINKS, MAX_SPECIFIC_LINKS, arrange
from prestruct_core.structure.structure import Structure
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import Choice, column, icon_button
from prestruct_gui.views.common.panels import Card, EmptyState
from prestruct_gui.views.common.text import ElidedLabel, tooltip
from prestruct_gui.views.drawing import listing
from prestruct_gui.views.lattice.canvas import LatticeCanvas
from prestruct_gui.views.lattice.node import Node
from prestruct_gui.views.lattice.pictures import letters
from prestruct_gui.views.names import Names
from prestruct_gui.views.structure.panel import STRUCTURE, Panel

if TYPE_CHECKING:
    from prestruct_core.project.lattice_scores import ScoredLattice, Scorer, View

NEIGHBOURS = 3  # with a link more, and as many with a link less
LATTICE_TIP = (
    "Each card is a structure: a choice of which inputs reach which outputs. Look for the one with the "
    "fewest links that keeps its score. Green marks the search's path. Click to choose, drag to pan, "
    "and scroll with Ctrl to zoom."
)
VIEW_TIP = (
    "Nearby: the search's path, and structures one link from the chosen one.\n"
    "General: one structure for each pattern of links, whichever column plays which part.\n"
    "Specific: every choice of links.\nThe last two are offered while the lattice is small enough to draw."
)
SCORE_TIP = "This is the R² of a quick fit, on rows that it did not see. A trained network may do better."
REDRAW_SECONDS = 0.04  # scoring waits so long, since it would slow the redraw after a click
CAPTION = 22  # characters


class LatticePanel(Panel):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self.canvas = LatticeCanvas(short_captions=True)
        self.view = Choice("lattice_view", "Which structures the lattice shows", tip=VIEW_TIP)
        self.view.setMinimumWidth(self.fontMetrics().horizontalAdvance("Specific") + 36)
        self.key = ElidedLabel(kind="muted")
        self._state = EmptyState(self.canvas)
        self._runner = session.runner(self, {"analysis"})
        self._shape = (0, 0)
        buttons = (
            icon_button(
                "magnify-minus-outline", "lattice_zoom_out", "Zoom out", lambda: self.canvas.zoom(0.8)
            ),
            icon_button("magnify-plus-outline", "lattice_zoom_in", "Zoom in", lambda: self.canvas.zoom(1.25)),
            icon_button("fit-to-screen-outline", "lattice_show_all", "Show all", self.canvas.show_all),
        )
        card = Card("Structures", column((self._state, 1), self.key, gap=2), self.view, *buttons)
        for extra in (*buttons, self.key):
            extra.setProperty("advanced", True)
        card.title.setToolTip(tooltip(LATTICE_TIP))
        card.header.setSpacing(2)
        card.layout().setContentsMargins(10, 5, 10, 5)  # type: ignore[union-attr]
        self.setLayout(column(card))
        self.view.chosen.connect(self._change_view)
        self.canvas.picked.connect(evidence.choose)
        self.canvas.hovered.connect(self._hover)
        self._runner.advanced.connect(self._take_snapshots)
        session.highlighted.connect(self.canvas.set_highlight)

    def refresh(self, changed: frozenset[str]) -> None:
        if "analysis" in changed:
            self._offer_views()
            self.canvas.show_nodes((), ())
            self.canvas.reset_view()
        if changed & {*STRUCTURE, "analysis", "scorer"}:
            self._rebuild()

    def _offer_views(self) -> None:
        project = self.evidence.project
        if self._shape != (shape := (len(project.inputs), len(project.outputs))):
            self._shape, links = shape, shape[0] * shape[1]
            offered = {
                "Nearby": True,
                "General": links <= MAX_GENERAL_LINKS,
                "Specific": links <= MAX_SPECIFIC_LINKS,
            }
            self.view.set_options({text: text.lower() for text, fits in offered.items() if fits})
            self.view.set_value(
                "specific" if links <= 3 else "general" if links <= 6 and min(shape) > 1 else "nearby"
            )

    def _change_view(self) -> None:
        self.canvas.reset_view()
        self._rebuild()

    def _rebuild(self) -> None:
        scorer, chosen, suggestion = self.evidence.scorer, self.evidence.structure, self.evidence.suggestion
        if not (scorer and chosen):
            self._runner.cancel()
            self._state.show_empty("", "The search's path will appear here.")
            self.key.setText("")
            return
        self.canvas.set_chosen(chosen)
        path = suggestion.path if suggestion else ()
        neighbours = NEIGHBOURS if self.evidence.project.structure else 0  # none while the search moves on
        self._runner.start(_captioned(scorer, self.view.value, path, chosen, neighbours))

    def _take_snapshots(self, snapshots: list[tuple[ScoredLattice, list[Node]]]) -> None:
        (scored, nodes), project, suggestion = snapshots[-1], self.evidence.project, self.evidence.suggestion
        badges = (
            {suggestion.structure: "suggested" if project.suggestion else "best so far"} if suggestion else {}
        )
        if suggestion and suggestion.finer:
            badges[suggestion.finer.structure] = "simpler"
        self._state.show_content()
        self.canvas.show_nodes(nodes, scored.lattice.edges)
        self.canvas.set_marks(self.evidence.structure, scored.path, badges)
        short = [
            f"{letter}: {name}"
            for name, letter in letters(next(iter(scored.lattice.levels))).items()
            if name != letter
        ]
        keys = [*short, "%: explained by a quick fit", "Green: the search"]
        self.key.setText(*("    ".join(keys[: len(keys) - cut]) for cut in range(3 if short else 2)))

    def _hover(self, structure: Structure | None) -> None:
        self.session.set_highlight(structure.links if structure else ())
        self.canvas.set_highlight(frozenset())


def _captioned(
    scorer: Scorer, view: View, moves: tuple[Move, ...], chosen: Structure, neighbours: int
) -> Steps[None]:
    from prestruct_core.project.lattice_scores import ScoredLattice, scored_lattice

    arrange({}, ())  # so that networkx loads here, and not on the GUI thread
    nodes: list[Node] = []
    for step in scored_lattice(scorer, view, [move.structure for move in moves], chosen, neighbours):
        first = not nodes
        if isinstance(step, ScoredLattice):
            nodes = nodes or _nodes(step, moves, chosen, view == "nearby")
            nodes = [node if node.fill is not None else _with_score(node, step) for node in nodes]
            step = step, nodes
        yield step
        if first and any(node.fill is None for node in nodes):
            time.sleep(REDRAW_SECONDS)


def _nodes(scored: ScoredLattice, moves: tuple[Move, ...], chosen: Structure, by_change: bool) -> list[Node]:
    """Pictures of large structures look alike, so nearby ones are captioned by the change that made them."""
    trail = list(dict.fromkeys([*scored.path, chosen]))
    origins = dict(zip(trail, (None, *trail), strict=False))
    evidence = {move.structure: move.evidence for move in moves}
    used = (name for node in scored.lattice.levels for relation in node.relations for name in relation.inputs)
    names = Names(dict.fromkeys((*used, *chosen.outputs)))
    nodes, dense = [], Structure.dense(chosen.inputs, chosen.outputs)
    for structure, level in scored.lattice.levels.items():
        origin = origins.get(structure, chosen)
        change = describe_change(origin, structure) if origin else "start"
        if structure == dense and structure in origins:
            change = "fully connected"
        lines = [shorten(formula(structure), 300, placeholder=" …")]
        if structure in evidence:
            lines.append(f"A step of the search. {evidence[structure]}")
        caption, note = change if by_change else _size(structure), _size(structure)
        output = next((name for name in chosen.outputs if caption.endswith(f" → {name}")), "")
        if output and len(caption) > CAPTION:  # the output moves to the second line
            caption, note = caption.removesuffix(f" → {output}"), f"→ {names.short(output, CAPTION // 2)}"
        named = 1 + caption.count(", ")
        caption, place = names.short_in(caption, CAPTION // named), scored.lattice.columns.get(structure)
        nodes.append(Node(structure, level, structure, "…", caption, None, "\n".join(lines), place, note))
    return nodes


def _size(structure: Structure) -> str:
    links = len(structure.links)
    return f"{links:,} link{'s' * (links != 1)}"


def _with_score(node: Node, scored: ScoredLattice) -> Node:
    if not (node.structure and (shares := scored.scores.get(node.structure))):
        return node
    each = [f"{share:.1%} of {name}" for name, share in zip(node.structure.outputs, shares, strict=True)]
    text = f"{node.tooltip}\nVariation explained: {listing(each)}. {SCORE_TIP}"
    return replace(node, score=f"{fmean(shares):.1%}", fill=fmean(shares), tooltip=text)
