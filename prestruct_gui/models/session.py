"""The open project, the work that runs on it, and the signals that views follow it by."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from prestruct_core.errors import UserError
from prestruct_gui.jobs import Runner
from prestruct_gui.models import work
from prestruct_gui.models.history import History
from prestruct_gui.models.undo import Edit

if TYPE_CHECKING:
    from prestruct_core.data.reading.result import Reading
    from prestruct_core.discovery.suggestion import Suggestion
    from prestruct_core.project.project import Project
    from prestruct_core.structure.structure import Link

# The fields of a project that each kind of work depends on.
DATA = frozenset({"table", "columns", "settings"})
SEARCH = DATA | {"constraints"}
NETWORK = SEARCH | {"structure", "sizes", "network"}
UNDO_STEPS = 200


@dataclass(frozen=True)
class Stage:
    result: str  # the field that it fills
    depends_on: frozenset[str]
    message: str


STAGES = {
    "analyse": Stage("analysis", DATA, "Measuring transmissions"),
    "suggest": Stage("suggestion", SEARCH, "Searching for the structure"),
    "compare": Stage("comparison", NETWORK, "Training both networks"),
}


@dataclass(frozen=True)
class Message:
    text: str
    problem: bool = False
    actions: tuple[tuple[str, Callable[[], object]], ...] = ()  # buttons: their text, and what they do


class Session(QObject):
    """Once there are outputs it analyses and searches by itself. It trains on request."""

    opened = Signal()  # another project, or none; `changed` came just before
    changed = Signal(object)  # a frozenset of the changed fields of the project, "structure" among them
    searched = Signal(object)  # the running search's best Suggestion so far
    trained = Signal()  # `history` grew, or was emptied
    stage_changed = Signal()
    activity_changed = Signal()  # some runner started, advanced or ended
    highlighted = Signal(object)  # a frozenset of the links under the pointer
    messaged = Signal(object)  # a Message, or None to clear the last
    page_requested = Signal(str)
    import_requested = Signal()  # to read `source` again, with options
    saved_changed = Signal()  # of `path` or `modified`

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project: Project | None = None
        self.reading: Reading | None = None  # how the table was read, if from a file or the clipboard
        self.source: Path | str | None = None  # that file, or the pasted text
        self.path: Path | None = None  # of the project's file
        self.modified = False
        self.revision = 0  # counts what the user would not want to lose, and each opening
        self.opening = 0  # the revision at which this project was opened
        self.stage = ""  # the running one of STAGES
        self.live_suggestion: Suggestion | None = None
        self.history = History()
        self.highlight: frozenset[Link] = frozenset()
        self.training_wanted = False  # now, or as soon as there is a structure
        self.keep_trained = False  # the user has trained, and has not stopped or reset since
        self.undo_stack = QUndoStack(self)
        self.undo_stack.setUndoLimit(UNDO_STEPS)
        self._runners: dict[Runner, frozenset[str]] = {}
        self._start_paused = False
        self._pace = 0.0
        self.loader = self.runner(self, ())
        self.pipeline = self.runner(self, ())
        self.pipeline.advanced.connect(self._take_snapshots)
        self.pipeline.failed.connect(self._halt)

    def runner(self, owner: QObject, depends_on: Iterable[str] = DATA) -> Runner:
        """A runner whose progress and errors the window shows. A change to those fields cancels its job."""
        runner = Runner(owner)
        runners = self._runners
        runners[runner] = frozenset(depends_on)
        runner.destroyed.connect(lambda: runner.job.cancel() if runner.job else None)
        runner.destroyed.connect(lambda: runners.pop(runner))
        runner.failed.connect(self.report)
        runner.state_changed.connect(self.activity_changed)
        return runner

    @property
    def all_fields(self) -> frozenset[str]:
        return _changed_fields(None, self.project, everything=True)

    @property
    def active_runners(self) -> list[Runner]:
        return [runner for runner in self._runners if runner.running]

    def open_project(
        self,
        project: Project | None,
        path: Path | None = None,
        reading: Reading | None = None,
        source: Path | str | None = None,
    ) -> None:
        """Replace the open work. None closes it."""
        self.loader.cancel()
        self._halt()
        self.undo_stack.clear()
        self.reading, self.source, self.keep_trained = reading, source, False
        self.messaged.emit(None)
        self._show(project, everything=True)
        self.opening = self.revision = self.revision + 1
        self.mark_saved(path)
        self.opened.emit()

    def edit(self, text: str, *, merge: bool = False, **changes: Any) -> None:
        """Change fields of the project, undoably. With `merge`, a run of edits of one text is one step."""
        assert self.project
        edited = self.project.edit(**changes)
        if _changed_fields(self.project, edited):
            self.undo_stack.push(Edit(text, edited, self._swap, merge))

    def mark_saved(self, path: Path | None) -> None:
        self.path, self.modified = path, False
        self.saved_changed.emit()

    def mark_modified(self) -> None:
        self.modified = True
        self.revision += 1
        self.saved_changed.emit()

    def train(self, *, paused: bool = False) -> None:
        """Train as soon as there is a structure, or go on with a paused run."""
        if self.project and self.project.outputs and not self.project.comparison:
            self.training_wanted, self.keep_trained, self._start_paused = True, True, paused
            if self.stage == "compare" and self.pipeline.job and not paused:
                self.pipeline.job.resume()
            self.resume()
            self.stage_changed.emit()

    def pause_training(self) -> None:
        if self.stage == "compare" and self.pipeline.job:
            self.pipeline.job.pause()
        else:
            self.training_wanted = False
        self.stage_changed.emit()

    def set_pace(self, seconds: float) -> None:
        """Slow training down to a step in so many seconds."""
        self._pace = seconds
        if self.stage == "compare" and self.pipeline.job:
            self.pipeline.job.set_pace(seconds)

    def reset_training(self) -> None:
        if self.stage == "compare":
            self._halt()
        self.training_wanted = self.keep_trained = False
        self._forget_history()
        if self.project:
            self.edit("Reset training", comparison=None)
        self.stage_changed.emit()

    def stop(self) -> None:
        """Stop the running stage. A search keeps its best structure so far."""
        stage, best = self.stage, self.live_suggestion
        self.keep_trained = False
        self._halt()
        if self.project and best:
            self._show(replace(self.project, suggestion=best))
            self.notify("The search was stopped. This is its best structure so far.", self._search_again())
        elif stage == "compare":
            self._forget_history()
        elif stage:
            self.notify("The analysis was stopped.", ("Resume", self.resume))

    def cancel_all(self) -> None:
        for runner in self.active_runners:
            if runner is not self.pipeline:
                runner.cancel()
        self.stop()

    def resume(self) -> None:
        """Start the first stage whose result is missing."""
        project = self.project
        if self.stage or not project or not project.outputs:
            return
        wanted = [name for name in STAGES if name != "compare" or self.training_wanted]
        if name := next((name for name in wanted if getattr(project, STAGES[name].result) is None), ""):
            paused, pace = (self._start_paused, self._pace) if name == "compare" else (False, 0.0)
            self._forget_history()
            self.stage = name
            steps = work.run_stage(name, project)
            self.pipeline.start(steps, self._take, STAGES[name].message, paused=paused, pace=pace)
            self.stage_changed.emit()

    def set_highlight(self, links: Iterable[Link] = ()) -> None:
        if (links := frozenset(links)) != self.highlight:
            self.highlight = links
            self.highlighted.emit(links)

    def show_page(self, name: str) -> None:
        self.page_requested.emit(name)

    def notify(self, text: str, *actions: tuple[str, Callable[[], object]]) -> None:
        self.messaged.emit(Message(text, actions=actions))

    def report(self, error: BaseException, *actions: tuple[str, Callable[[], object]]) -> None:
        self.messaged.emit(Message(describe_error(error), True, actions))

    def _search_again(self) -> tuple[str, Callable[[], object]]:
        return "Search to the end", lambda: self.edit("Search again", suggestion=None, comparison=None)

    def _swap(self, project: Project) -> Project:
        previous = self.project
        assert previous
        self.messaged.emit(None)
        self._show(project)
        self.mark_modified()
        return previous

    def _show(self, project: Project | None, everything: bool = False) -> None:
        changed = _changed_fields(self.project, project, everything)
        self.project = project
        if self.stage and changed & {*STAGES[self.stage].depends_on, STAGES[self.stage].result}:
            self._halt()
        for runner, depends_on in list(self._runners.items()):
            if changed & depends_on:
                runner.cancel()
        if changed & NETWORK or ("comparison" in changed and not (project and project.comparison)):
            self._forget_history()
        if changed & DATA:
            self.set_highlight()
        self.resume()
        self.changed.emit(changed)

    def _take(self, result: Project) -> None:
        """Only the stage's own result: the user may have edited other fields while it ran."""
        assert self.project
        name = STAGES[self.stage].result
        if self.stage == "compare":
            self.training_wanted = False
            self.mark_modified()
        self.stage, self.live_suggestion = "", None
        self._show(replace(self.project, **{name: getattr(result, name)}))
        self.stage_changed.emit()

    def _take_snapshots(self, snapshots: list[Any]) -> None:
        if self.stage == "suggest":
            self.live_suggestion = snapshots[-1]
            self.searched.emit(self.live_suggestion)
        elif self.stage == "compare":
            for frame in snapshots:
                self.history.add(frame)
            self.trained.emit()

    def _halt(self) -> None:
        self.stage, self.live_suggestion, self.training_wanted = "", None, False
        self.pipeline.cancel()
        self.stage_changed.emit()

    def _forget_history(self) -> None:
        if self.history.frames:
            self.history = History()
            self.trained.emit()


def describe_error(error: BaseException) -> str:
    """What to tell the user. A fault of Prestruct's own also goes to the terminal, with its traceback."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Close other programs, or use fewer rows or columns."
    logging.getLogger("prestruct").error("Something went wrong inside Prestruct.", exc_info=error)
    return (
        f"Something went wrong inside Prestruct ({type(error).__name__}: {error}). Your work is still open."
    )


def _changed_fields(old: Project | None, new: Project | None, everything: bool = False) -> frozenset[str]:
    either = old or new
    names = [*(field.name for field in fields(either)), "structure"] if either else []
    if everything:
        return frozenset(names)
    pairs = ((name, getattr(old, name), getattr(new, name)) for name in names)
    return frozenset(name for name, a, b in pairs if a is not b and (name == "table" or a != b))
