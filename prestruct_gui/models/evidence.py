"""What the views of the Structure page share, and the edits that they make."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QObject, Signal

from prestruct_core.discovery.suggestion import Constraints, Suggestion
from prestruct_core.network.model import Model
from prestruct_core.project.project import Project
from prestruct_core.steps import Steps
from prestruct_core.structure.editing import toggle_link
from prestruct_core.structure.structure import Link, Relation, Structure
from prestruct_gui.jobs import call
from prestruct_gui.models.session import SEARCH, Session

if TYPE_CHECKING:
    from prestruct_core.data.binning import Binned
    from prestruct_core.project.lattice_scores import Scorer
    from prestruct_core.project.overview import Overview

Rule = Literal["", "required", "forbidden"]


def rules_of(constraints: Constraints) -> dict[Link, Rule]:
    required: dict[Link, Rule] = dict.fromkeys(constraints.required, "required")
    return required | dict.fromkeys(constraints.forbidden, "forbidden")


def reasons_of(suggestion: Suggestion | None) -> dict[Link, str]:
    """Why the suggestion, or else its simpler alternative, does without a link."""
    if not suggestion:
        return {}
    dropped = (*(suggestion.finer.dropped if suggestion.finer else ()), *suggestion.dropped)
    return {(each.input, each.output): each.reason for each in dropped}


class Evidence(QObject):
    """Results derived from the analysis. Each is None until it is ready, and again once it is stale."""

    changed = Signal(object)  # a frozenset of "overview", "order", "scorer", "stability", "model", "search"
    counts_requested = Signal(object, str)  # inputs, output
    block_requested = Signal(object)  # a Relation

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.overview: Overview | None = None
        self.ranked_inputs: tuple[str, ...] = ()  # the heatmap's rows
        self.binned: Binned | None = None
        self.scorer: Scorer | None = None
        self.stability: dict[Link, float] | None = None
        self.model: Model | None = None  # of the structure; trained if the project has a comparison
        self._builder = session.runner(self, {"analysis"})
        self._preparer = session.runner(self, {"analysis"})
        self._preparer.advanced.connect(self._take_overview)
        self.resampler = session.runner(self, SEARCH)
        session.changed.connect(self._forget)
        session.searched.connect(self._follow_search)

    @property
    def project(self) -> Project:
        assert self._session.project
        return self._session.project

    @property
    def suggestion(self) -> Suggestion | None:
        """The finished one, or the running search's best so far."""
        return self.project.suggestion or self._session.live_suggestion

    @property
    def structure(self) -> Structure | None:
        return self.project.chosen or (self.suggestion.structure if self.suggestion else None)

    def prepare(self) -> None:
        if self.project.analysis and not self.scorer and not self._preparer.running:
            self._preparer.start(_prepare(self.project), self._take_scorer)

    def build_model(self) -> None:
        """The last model stays for the moment that this takes, so that its diagram does not flicker."""
        project, structure = self.project, self.structure
        self._builder.cancel()
        if project.analysis and structure and not project.comparison:
            self._builder.start(call(_blueprint, project, structure), self._take_model)
        else:
            self._take_model(project.comparison.prestructured if project.comparison else None)

    def check_stability(self) -> None:
        self.resampler.start(
            _resample(self.project), self._take_stability, "Searching again on resampled rows"
        )

    def choose(self, structure: Structure | None, text: str = "Choose a structure") -> None:
        suggested = self.project.suggestion and self.project.suggestion.structure
        self._session.edit(text, chosen=None if structure == suggested else structure)

    def toggle(self, link: Link) -> None:
        """Until the search has a structure, the click edits the fully connected one."""
        structure = self.structure or Structure.dense(self.project.inputs, self.project.outputs)
        verb = "Remove" if link in structure.links else "Add"
        self.choose(toggle_link(structure, link), f"{verb} {' → '.join(link)}")

    def constrain(self, links: list[Link], rule: Rule) -> None:
        """The search runs again under the rule. A structure that the user chose stays, and obeys it too."""
        old, chosen = self.project.constraints, self.project.chosen
        required = old.required.union(links) if rule == "required" else old.required.difference(links)
        forbidden = old.forbidden.union(links) if rule == "forbidden" else old.forbidden.difference(links)
        for link in links:
            if chosen and rule and (link in chosen.links) != (rule == "required"):
                chosen = toggle_link(chosen, link)
        verb = {"required": "Require", "forbidden": "Forbid", "": "Free"}[rule]
        text = f"{verb} {' → '.join(links[0]) if len(links) == 1 else 'links'}"
        self._session.edit(text, constraints=Constraints(required, forbidden), chosen=chosen)

    def set_method(self, method: Literal["auto", "paper"]) -> None:
        self._session.edit(
            "Change the search", settings=replace(self.project.settings, method=method), chosen=None
        )

    def resize(self, relation: Relation, units: int) -> None:
        """0 leaves the size to Prestruct."""
        sizes = [size for size in self.project.sizes if size[0] != relation] + [(relation, units)] * bool(
            units
        )
        self._session.edit(
            f"Resize the block of {', '.join(relation.inputs[:3])}", merge=True, sizes=tuple(sizes)
        )

    def _forget(self, changed: frozenset[str]) -> None:
        if "analysis" in changed:
            self.overview = self.binned = self.scorer = None
        if changed & SEARCH:
            self.stability = None
        if "suggestion" in changed and self._session.project and self.project.suggestion:
            self._rank_inputs()
            self.changed.emit(frozenset({"order"}))

    def _rank_inputs(self) -> None:
        """Few inputs keep the table's order. Of many, the suggested ones come first, so as to be in sight."""
        if self.overview:
            names, found = self.overview.inputs, self.project.suggestion
            first = set(found.structure.used_inputs if found and names != self.project.inputs else ())
            self.ranked_inputs = tuple(sorted(names, key=lambda name: name not in first))

    def _follow_search(self) -> None:
        self.changed.emit(frozenset({"search"}))

    def _take_overview(self, snapshots: list[Overview]) -> None:
        self.overview = snapshots[-1]
        self._rank_inputs()
        self.changed.emit(frozenset({"overview"}))

    def _take_scorer(self, result: tuple[Binned, Scorer]) -> None:
        self.binned, self.scorer = result
        self.changed.emit(frozenset({"scorer"}))

    def _take_model(self, model: Model | None) -> None:
        self.model = model
        self.changed.emit(frozenset({"model"}))

    def _take_stability(self, stability: dict[Link, float]) -> None:
        self.stability = stability
        self.changed.emit(frozenset({"stability"}))


def _prepare(project: Project) -> Steps[tuple[Binned, Scorer]]:
    from prestruct_core.project.lattice_scores import Scorer
    from prestruct_core.project.overview import overview
    from prestruct_core.project.stages import training_bins

    yield overview(project)
    binned = yield from training_bins(project)
    return binned, Scorer(project)


def _blueprint(project: Project, structure: Structure) -> Model:
    from prestruct_core.project.stages import blueprint

    return blueprint(project, structure)


def _resample(project: Project) -> Steps[dict[Link, float]]:
    from prestruct_core.project.stability import stability

    return (yield from stability(project))
