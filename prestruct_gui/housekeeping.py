"""What the process must do so that Python's threads, collector and exceptions get along with Qt."""

import atexit
import gc
import signal
import sys
from types import TracebackType

from PySide6.QtCore import QTimer

from prestruct_gui.jobs import stop_jobs
from prestruct_gui.main_window import MainWindow

COLLECT_MS = 200
FULL_COLLECTION_EVERY = 100  # collections
SWITCH_SECONDS = 0.0002


def keep_house(window: MainWindow) -> None:
    def report(_kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        window.session.report(error)

    modules = 0

    def collect() -> None:
        nonlocal modules
        young, _, collections = gc.get_count()
        if window.warm_up.running or modules != len(sys.modules):
            modules = len(sys.modules)
            gc.freeze()
        elif young > 2000:
            gc.collect(2 if collections >= FULL_COLLECTION_EVERY else 1)

    sys.excepthook = report
    atexit.register(stop_jobs)
    # Ctrl+C ends the program like a kill, so the next start offers the autosaved work.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The GUI thread waits this long for a busy worker each time that Qt calls into Python.
    sys.setswitchinterval(SWITCH_SECONDS)
    # Collecting Qt objects in a worker thread crashes, so only the GUI thread collects. The libraries' own
    # objects, made by imports and the warm-up, are frozen: walking them would stall the window.
    gc.disable()
    timer = QTimer(window, interval=COLLECT_MS)
    timer.timeout.connect(collect)
    timer.start()
