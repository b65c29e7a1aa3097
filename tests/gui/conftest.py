import gc
from functools import partial

import pytest
from PySide6.QtCore import QEvent

from prestruct_gui import theme
from prestruct_gui.jobs import running_jobs, stop_jobs
from prestruct_gui.models.session import Session

PATIENCE_MS = 180_000  # a first run compiles the kernels


@pytest.fixture(scope="session", autouse=True)
def styled(qapp):
    qapp.setStyle("Fusion")
    theme.apply()


@pytest.fixture(autouse=True)
def clean_surroundings(qapp, tmp_path_factory, monkeypatch, caplog):
    """Private settings; no collection in workers; and no thread or hidden fault is left behind."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PRESTRUCT_HOME", str(home))
    gc.disable()
    yield
    leftover = [job for job in running_jobs() if not (job.cancelled or job.wait(20_000))]
    stop_jobs()
    qapp.processEvents()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    for record in (*caplog.get_records("setup"), *caplog.get_records("call")):
        if record.name == "prestruct":
            raise record.exc_info[1]
    assert not leftover, "A job was still running, and nothing had cancelled it."


@pytest.fixture
def qtbot(qtbot, monkeypatch):
    """Its waits last as long as a busy machine may need, and not five seconds."""
    for name in ("waitUntil", "waitSignal"):
        monkeypatch.setattr(qtbot, name, partial(getattr(qtbot, name), timeout=PATIENCE_MS))
    return qtbot


@pytest.fixture
def session(qapp):
    session = Session()
    yield session
    session.cancel_all()


@pytest.fixture
def settle(qtbot):
    """`settle(session)` waits until none of its work is running."""
    return lambda session: qtbot.waitUntil(lambda: not session.active_runners)
