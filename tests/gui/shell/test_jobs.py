import itertools
import threading

import pytest
from PySide6.QtCore import QObject

from prestruct_core.errors import UserError
from prestruct_core.steps import Progress
from prestruct_gui.jobs import Runner, call, running_jobs


@pytest.fixture
def runner(qapp):
    owner = QObject()
    runner = Runner(owner)
    runner.seen = []
    runner.advanced.connect(runner.seen.extend)
    yield runner
    runner.cancel()


def count_to(limit):
    for number in range(limit):
        yield Progress("Counting", number / limit)
        yield number
    return "done"


def test_work_runs_elsewhere_and_its_result_arrives_here(runner, qtbot):
    threads = []
    runner.start(call(threading.get_ident), lambda worker: threads.extend([worker, threading.get_ident()]))
    qtbot.waitUntil(lambda: bool(threads))
    assert threads[0] != threads[1] == threading.get_ident()


def test_every_snapshot_arrives_in_order_before_the_result(runner, qtbot):
    runner.start(count_to(5000), runner.seen.append)
    qtbot.waitUntil(lambda: not runner.running)
    assert runner.seen == [*range(5000), "done"]


def test_nothing_is_heard_of_a_replaced_job(runner, qtbot):
    runner.start(count_to(3), runner.seen.append)
    runner.job.wait()  # its signals are queued by now
    runner.start(call(str, "second"), runner.seen.append)
    qtbot.waitUntil(lambda: not runner.running)
    assert runner.seen == ["second"]


def test_a_paused_job_gives_one_snapshot_a_step(runner, qtbot):
    runner.start(count_to(10), runner.seen.append, paused=True)
    qtbot.waitUntil(lambda: runner.seen == [0])
    runner.job.step()
    runner.job.step()
    qtbot.waitUntil(lambda: runner.seen == [0, 1, 2])
    qtbot.wait(30)
    assert runner.seen == [0, 1, 2]
    runner.job.resume()
    qtbot.waitUntil(lambda: runner.seen == [*range(10), "done"])


@pytest.mark.parametrize("manner", [{}, {"paused": True}, {"pace": 3600}])
def test_cancel_ends_endless_work_and_runs_its_clean_up(runner, qtbot, manner):
    began, cleaned = threading.Event(), threading.Event()

    def endless():
        try:
            began.set()
            yield from itertools.count()
        finally:
            cleaned.set()

    runner.start(endless(), **manner)
    began.wait()
    runner.cancel()
    qtbot.waitUntil(lambda: not running_jobs())
    assert cleaned.is_set()


def test_an_error_in_side_work_becomes_a_message(session, qtbot):
    def refuse():
        raise UserError("Choose another.")

    with qtbot.waitSignal(session.messaged) as caught:
        session.runner(session).start(call(refuse))
    assert (caught.args[0].text, caught.args[0].problem) == ("Choose another.", True)
