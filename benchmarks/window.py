"""The real window, driven through its own controls. It is drawn offscreen where there is no display."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import Case, Figure

TICK_MS = 5
PATIENCE_SECONDS = 900
EPOCHS = 40_000
Work = Callable[[], Figure]


class Driver:
    """A window with settings of its own, and a timer that notes the longest stall of the event loop."""

    def __init__(self) -> None:
        _choose_platform()
        self.folder = tempfile.TemporaryDirectory()
        os.environ["PRESTRUCT_HOME"] = self.folder.name
        from prestruct_gui.app import open_window

        self.window = open_window()
        self.window.resize(1280, 720)
        self.session = self.window.session
        self.stall = 0.0
        self.until(lambda: True)

    def until(self, condition: Callable[[], object]) -> float:
        """Run the event loop until the condition holds and the window is painted. Returns the seconds."""
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        loop, timer = QEventLoop(), QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        start = last = time.perf_counter()
        held = False

        def tick() -> None:
            nonlocal last, held
            self.stall, last = max(self.stall, time.perf_counter() - last), time.perf_counter()
            if held or last - start > PATIENCE_SECONDS or self.problem:
                loop.quit()
            held = held or bool(condition())

        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        if self.problem or not held:
            raise RuntimeError(self.problem or "The window did not get there.")
        return last - start

    @property
    def problem(self) -> str:
        message = self.window.message_bar.message
        return message.text if message and message.problem else ""

    def rest(self) -> None:
        self.until(lambda: not (self.session.active_runners or self.window.warm_up.running))

    def open_example(self) -> float:
        """The seconds until its heatmap is drawn."""
        start = time.perf_counter()
        self.window.files.open_example("two-sines")
        self.until(lambda: self.session.project)
        self.window.show_page("structure")
        self.until(lambda: self.window.pages.page("structure").evidence.overview)
        return time.perf_counter() - start

    def open_rows(self, rows: int, columns: int) -> None:
        """The time for writing the file is not a stall."""
        import numpy as np
        import pandas as pd

        rng = np.random.default_rng(0)
        table = pd.DataFrame(rng.random((rows, columns), np.float32)).add_prefix("x")
        table["y"] = np.sin(4 * table.x0 + 3 * table.x1) + table.x2**2 + rng.normal(0, 0.1, rows)
        table.to_parquet(path := Path(self.folder.name, "rows.parquet"))
        self.window.files.open_path(path, ["y"])

    def end(self, value: float, unit: str) -> Figure:
        self.session.mark_saved(None)
        self.window.close()
        return Figure(value, unit)


def _choose_platform() -> None:
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def _ready() -> Driver:
    driver = Driver()
    driver.rest()
    driver.stall = 0.0
    return driver


def show_window() -> Figure:
    start = time.perf_counter()
    driver = Driver()
    return driver.end(time.perf_counter() - start, "s")


def show_bare_window() -> Figure:
    _choose_platform()
    start = time.perf_counter()
    from PySide6.QtWidgets import QApplication  # noqa: I001 (pyqtgraph follows the binding already imported)
    import pyqtgraph

    application, plot = QApplication([]), pyqtgraph.PlotWidget()
    plot.resize(1280, 720)
    plot.show()
    application.processEvents()
    return Figure(time.perf_counter() - start, "s")


def first_run(finished: bool) -> Figure:
    """To the example's heatmap, lattice and structure; with `finished`, to the end of its search."""
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        start = time.perf_counter()
        driver = Driver()
        driver.open_example()
        session, evidence = driver.session, driver.window.pages.page("structure").evidence
        driver.until(lambda: session.project.suggestion or (not finished and evidence.structure))
        driver.until(lambda: len(evidence.structure.links) == 4)
        return driver.end(time.perf_counter() - start, "s")


def first_run_stall() -> Figure:
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        driver = Driver()
        driver.stall = 0.0
        driver.rest()
        return driver.end(1000 * driver.stall, "ms")


def heatmap() -> Figure:
    driver = _ready()
    return driver.end(driver.open_example(), "s")


def lattice_click() -> Figure:
    """The median, from the click to the repainted heatmap, lattice and network."""
    from statistics import median

    driver = _ready()
    driver.open_example()
    driver.rest()
    page, times = driver.window.pages.page("structure"), []
    for move in driver.session.project.suggestion.path[:-1] * 3:
        start = time.perf_counter()
        page.lattice.canvas.picked.emit(move.structure)
        driver.until(lambda chosen=move.structure: page.network.diagram.model.structure == chosen)
        times.append(time.perf_counter() - start)
        driver.rest()
    return driver.end(1000 * median(times), "ms")


def longest_stall(rows: int, columns: int) -> Figure:
    """From opening the file, through every page and a trained comparison, to the saved project."""
    from prestruct_gui.views.frame.pages import PAGES

    driver = _ready()
    driver.open_rows(rows, columns)
    driver.rest()
    for name in PAGES:
        driver.until(partial(_showing, driver, name))
        if name == "training":
            driver.session.train()
        driver.rest()
    driver.window.files.save_to(Path(driver.folder.name, "saved.prestruct"))
    driver.rest()
    return driver.end(1000 * driver.stall, "ms")


def _showing(driver: Driver, name: str) -> bool:
    driver.window.show_page(name)
    return True


def _about_to_train() -> Driver:
    """The paper's example, with enough epochs for a run of some seconds."""
    from dataclasses import replace

    from prestruct_core.project.lessons import example_project

    driver = _ready()
    project = example_project("two-sines")
    network = replace(project.network, optimiser="adam", epochs=EPOCHS)
    driver.session.open_project(replace(project, network=network, guide=None, recipe=None))
    driver.window.show_page("training")
    driver.rest()
    return driver


def _watch(driver: Driver) -> float:
    """Train, and return the seconds from the first frame to the last."""
    arrivals: list[float] = []
    driver.session.reset_training()
    connection = driver.session.trained.connect(lambda: arrivals.append(time.perf_counter()))
    driver.session.train()
    driver.rest()
    driver.session.trained.disconnect(connection)
    return arrivals[-1] - arrivals[0]


def frame_time() -> Figure:
    from PySide6.QtCore import QEvent, QObject

    paints: list[float] = []

    class Counter(QObject):
        def eventFilter(self, watched: QObject, event: QEvent) -> bool:
            frames = driver.session.history.frames
            if event.type() == QEvent.Type.Paint and frames and frames[-1].fraction < 1:
                paints.append(time.perf_counter())
            return False

    driver = _about_to_train()
    driver.window.pages.page("training").networks["prestructured"].diagram.installEventFilter(
        Counter(driver.window)
    )
    _watch(driver)
    return driver.end(1000 * (paints[-1] - paints[0]) / (len(paints) - 1), "ms")


def cost_of_watching() -> Figure:
    """The best of three runs in the window, against the best of three in a plain loop."""
    from prestruct_core.project.results import Frame
    from prestruct_core.project.stages import compare

    driver = _about_to_train()
    watched, unwatched = [], []
    for _ in range(3):
        arrivals = [
            time.perf_counter() for step in compare(driver.session.project) if isinstance(step, Frame)
        ]
        unwatched.append(arrivals[-1] - arrivals[0])
        watched.append(_watch(driver))
    return driver.end(100 * (1 - min(unwatched) / min(watched)), "%")


def cancel() -> Figure:
    """The slowest of several, in each stage, until the worker's thread has ended."""
    driver = _ready()
    session, times = driver.session, []
    driver.open_rows(200_000, 20)
    driver.until(lambda: session.project)
    for result in ("analysis", "suggestion", "comparison"):
        for delay in (0.05, 0.2, 0.5, 1.0):
            session.edit("Forget", **{result: None})
            session.train()
            deadline = time.perf_counter() + delay
            driver.until(lambda deadline=deadline: time.perf_counter() > deadline)
            if job := session.pipeline.job:
                start = time.perf_counter()
                session.stop()
                job.wait()
                times.append(time.perf_counter() - start)
        session.edit("Forget", **{result: None})
        session.resume()
        driver.rest()
    return driver.end(1000 * max(times), "ms")


def _case(name: str, work: Work, note: str, **more: Any) -> Case:
    return Case(f"Window: {name}", lambda: work, note=note, on_one_core=False, **more)


def cases() -> list[Case]:
    return [
        _case("shown", show_window, "", peers={"bare pyqtgraph": lambda: show_bare_window}, target=0.5),
        _case("example's heatmap", heatmap, "target 0.3 s"),
        _case("lattice click", lattice_click, "target 50 ms"),
        _case("longest stall, 1,000 x 8", partial(longest_stall, 1000, 8), "target 100 ms"),
        _case("longest stall, 1,000,000 x 20", partial(longest_stall, 1_000_000, 20), "target 100 ms"),
        _case("time between frames of training", frame_time, "target 33 ms"),
        _case("training speed lost to drawing", cost_of_watching, "target 20%"),
        _case("cancel, 200,000 x 20", cancel, "target 200 ms"),
        _case("first run, example usable", partial(first_run, False), "empty compile cache; target 10 s"),
        _case("first run, example's search ended", partial(first_run, True), "empty compile cache"),
        _case("first run, longest stall", first_run_stall, "empty compile cache; target 100 ms"),
    ]
