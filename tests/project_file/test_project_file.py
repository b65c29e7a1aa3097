import io
import json
import zipfile
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prestruct_core.atomic import atomic_path
from prestruct_core.data.columns import Column
from prestruct_core.data.values import as_labels
from prestruct_core.discovery.suggestion import Constraints
from prestruct_core.errors import UserError
from prestruct_core.network.options import NetworkOptions
from prestruct_core.project import file as project_file
from prestruct_core.project.file import load_project, save_project
from prestruct_core.project.lessons import example_project
from prestruct_core.project.opening import new_project
from prestruct_core.project.project import Project, Settings
from prestruct_core.project.results import CurvePoint
from prestruct_core.project.stages import complete
from prestruct_core.steps import finish

SEEDED = settings(max_examples=25, derandomize=True, deadline=None, database=None)


def mixed_table():
    rng = np.random.default_rng(0)
    x, shade = rng.uniform(-1, 1, 120), rng.choice(["red", "<b>blue</b>", "зелёный"], 120)
    table = pd.DataFrame({"x": x, "shade": shade, "noise": rng.random(120)})
    table["y"] = 2 * x + (shade == "red")
    table["sign"] = np.where(x > 0, "plus", "minus")
    table.loc[::9, "x"] = np.nan
    return table


@pytest.fixture(scope="module")
def trained():
    project = new_project(mixed_table(), ("y", "sign"), name="mixed", settings=Settings(method="paper"))
    project = project.edit(
        constraints=Constraints(forbidden=frozenset({("noise", "y")})),
        network=NetworkOptions(layers=1, units=3, epochs=15),
    )
    return finish(complete(project))


@pytest.fixture(scope="module")
def saved(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "mixed.prestruct"
    save_project(trained, path)
    return path


def assert_same(a, b):
    if isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(a, b)
        assert a.attrs == b.attrs
    elif isinstance(a, np.ndarray):
        np.testing.assert_array_equal(a, b, strict=True)
    elif is_dataclass(a):
        assert type(a) is type(b)
        for field in fields(a):
            assert_same(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, tuple):
        assert isinstance(b, tuple)
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    else:
        assert a == b or (a != a and b != b)


def reopened(project, folder):
    save_project(project, folder / "again.prestruct")
    return load_project(folder / "again.prestruct")


def rewritten(path, folder, member, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(copy := folder / "changed.prestruct", "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return copy


def with_index(path, folder, change):
    def edit(text):
        change(index := json.loads(text))
        return json.dumps(index)

    return rewritten(path, folder, "project.json", edit)


def test_everything_comes_back_and_predicts_the_same(trained, saved):
    loaded = load_project(saved)
    assert_same(trained, loaded)
    for role in ("dense", "prestructured"):
        before, after = (getattr(p.comparison, role).predict(trained.table) for p in (trained, loaded))
        np.testing.assert_equal(before, after)


def test_a_lesson_travels_inside_its_project(tmp_path):
    project = example_project("wrong-cut")
    assert_same(project, reopened(project, tmp_path))


def test_a_diverged_curve_is_kept(trained, tmp_path):
    curve = (CurvePoint(0, float("inf"), float("nan")),)
    project = replace(trained, comparison=replace(trained.comparison, dense_curve=curve))
    assert_same(curve, reopened(project, tmp_path).comparison.dense_curve)


def test_cells_of_several_types_keep_their_labels(tmp_path):
    table = pd.DataFrame({"grade": pd.Series([1, "A", 2.0, None, True], dtype=object)})
    loaded = reopened(Project("mixed", table, (Column("grade", "nominal"),)), tmp_path)
    np.testing.assert_equal(as_labels(loaded.table["grade"]), as_labels(table["grade"]))


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 6))
    kinds = [
        (st.floats(), float),
        (st.integers(-(2**63), 2**63 - 1), "int64"),
        (st.booleans(), bool),
        (st.none() | st.text(), "str"),
        (st.text(), "category"),
        (st.none() | st.datetimes(), "datetime64[us]"),
    ]
    columns = {}
    for name in draw(
        st.lists(st.text(st.characters(min_codepoint=1, codec="utf-8")), min_size=1, max_size=4, unique=True)
    ):
        cells, dtype = draw(st.sampled_from(kinds))
        columns[name] = pd.Series(draw(st.lists(cells, min_size=rows, max_size=rows)), dtype=dtype)
    return pd.DataFrame(columns)


@SEEDED
@given(table=tables(), name=st.text(), seed=st.integers(0, 2**63 - 1), edges=st.lists(st.floats()))
def test_any_table_and_choices_come_back(tmp_path_factory, table, name, seed, edges):
    columns = tuple(Column(column, "continuous", edges=tuple(edges)) for column in table)
    project = Project(name, table, columns, Settings(seed=seed))
    assert_same(project, reopened(project, tmp_path_factory.getbasetemp()))


@SEEDED
@given(where=st.floats(0, 1, exclude_max=True), flip=st.integers(0, 255))
def test_damage_is_refused_or_harmless(trained, saved, where, flip):
    """A flip of 0 cuts the file short instead."""
    content = bytearray(saved.read_bytes())
    position = int(where * len(content))
    content[position] ^= flip
    (path := saved.with_name("damaged.prestruct")).write_bytes(content if flip else content[:position])
    try:
        loaded = load_project(path)
    except UserError as error:
        assert "damaged" in str(error) or "limit" in str(error)
    else:
        assert_same(trained, loaded)


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.pop("columns"),
        lambda project: project["columns"][0].update(name="absent"),
        lambda project: project["columns"][0].update(role="boss"),
        lambda project: project["settings"].update(bins="many"),
        lambda project: project.update(table="../elsewhere.parquet"),
        lambda project: project["comparison"]["dense"]["layout"]["blocks"][0].update(units=[999]),
        lambda project: project["comparison"]["dense"]["layout"]["blocks"][0]["features"].__setitem__(
            0, 10**6
        ),
        lambda project: project["analysis"].update(test_rows=project["comparison"]["dense"]["parameters"]),
    ],
)
def test_parts_that_do_not_fit_are_refused(saved, tmp_path, change):
    with pytest.raises(UserError, match="damaged"):
        load_project(with_index(saved, tmp_path, lambda index: change(index["project"])))


def test_a_newer_format_says_so(saved, tmp_path):
    with pytest.raises(UserError, match="newer Prestruct"):
        load_project(with_index(saved, tmp_path, lambda index: index.update(format=99, project="anything")))


def test_a_pickled_array_is_not_unpickled(saved, tmp_path):
    np.save(pickled := io.BytesIO(), np.array([{}], dtype=object), allow_pickle=True)
    with pytest.raises(UserError, match="allow_pickle"):
        load_project(rewritten(saved, tmp_path, "analysis/test_rows.npy", lambda _: pickled.getvalue()))


@pytest.mark.parametrize(
    ("limit", "cells"),
    [("MAX_CELLS", [0] * 200_000), ("MAX_UNPACKED_BYTES", ["long " * 1000] * 1000)],
    ids=["cells", "text"],
)
def test_a_small_file_that_unpacks_past_a_limit_is_refused(tmp_path, monkeypatch, limit, cells):
    save_project(Project("big", pd.DataFrame({"x": cells}), ()), path := tmp_path / "big.prestruct")
    assert path.stat().st_size < 10_000
    monkeypatch.setattr(project_file, limit, 100_000)
    with pytest.raises(UserError, match="the limit is 100,000"):
        load_project(path)


def test_a_full_disk_leaves_the_old_file_whole(trained, tmp_path, monkeypatch):
    def fill_up(*_, **__):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "work.prestruct").write_text("old")
    monkeypatch.setattr(np, "save", fill_up)
    with pytest.raises(UserError, match="No space left"):
        save_project(trained, path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("work.prestruct", "old")]


def test_a_missing_folder_or_file_is_named(trained, tmp_path):
    with pytest.raises(UserError, match=r"Could not write .*absent"):
        save_project(trained, tmp_path / "absent" / "work.prestruct")
    with pytest.raises(UserError, match=r"Could not open .*absent"):
        load_project(tmp_path / "absent.prestruct")


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "private").touch(0o600)
    mode = path.stat().st_mode
    with atomic_path(path) as temporary:
        temporary.write_text("new")
    assert (path.stat().st_mode, path.read_text()) == (mode, "new")
