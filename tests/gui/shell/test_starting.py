"""The command, on a system that lacks something, and on its first run."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from prestruct_core import kernel_cache
from prestruct_core.discovery.suggestion import Suggestion
from prestruct_core.project import first_run
from prestruct_core.project.lessons import example_project
from prestruct_core.project.stages import analyse
from prestruct_core.steps import finish
from prestruct_gui.models import work
from prestruct_gui.views.frame.pages import PAGES


def run_app(*arguments, **environment):
    kept = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, "-c", "import sys, prestruct_gui.app as app; sys.exit(app.main())", *arguments]
    return subprocess.run(command, env=kept | environment, capture_output=True, text=True, timeout=300)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_explained():
    result = run_app()
    assert result.returncode == 1 and "needs a display" in result.stderr


def test_screenshots_need_no_display(tmp_path):
    result = run_app("--example", "two-sines", "--screenshots", str(tmp_path))
    assert result.returncode == 0, result.stderr
    assert {path.stem for path in tmp_path.glob("*.png")} == {"start", *PAGES}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt brings its libraries")
def test_a_broken_system_library_is_named(tmp_path):
    (tmp_path / "libEGL.so.1").touch()
    result = run_app(LD_LIBRARY_PATH=str(tmp_path))
    assert result.returncode == 1 and "libEGL.so.1" in result.stderr and "apt install" in result.stderr


def test_with_nothing_writable_kernels_are_cached_in_a_private_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", {"XDG_CACHE_HOME": str(tmp_path)})
    monkeypatch.setattr(os, "access", lambda *_: False)
    kernel_cache.ensure_kernel_cache()
    folder = Path(os.environ["NUMBA_CACHE_DIR"])
    assert folder.is_dir() and not folder.is_relative_to(tmp_path)


def test_the_examples_structure_shows_while_a_first_run_compiles(monkeypatch):
    project = finish(analyse(example_project("two-sines")))
    monkeypatch.setattr(first_run, "compiling", lambda: True)
    steps = work.run_stage("suggest", project)
    before = list(iter(steps.__next__, first_run.COMPILING))
    best = [step for step in before if isinstance(step, Suggestion)][-1]
    assert best.structure.blocks == {"D": [("A", "B")], "E": [("B", "C")]}
