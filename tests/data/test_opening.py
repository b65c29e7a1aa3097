"""A file gives the same project by way of `read_table` as in the window and on the command line."""

import pytest

from prestruct_core import finish, load_project, read_table, save_project
from prestruct_core.data.reading.declared import Declared
from prestruct_core.data.reading.read import read_source
from prestruct_core.project.opening import new_project, start_project
from prestruct_core.project.stages import split_project

ORANGE = "a\tb\tn\ty\nc\tc\tc\td\n\tmeta\tweight\tclass\n1.5\t7\t2\tu\n-200\t8\t1\tv\n2\t9\t3\tu\n"
OCCAM = ":nominal\nalpha,2,1,a\nzed,2,2,z\n:data\n0 0 5\n0 1 2\n1 1 7\n:test\n1 0 1\n0 0 3\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


@pytest.mark.parametrize(
    ("text", "roles", "test_rows"),
    [(ORANGE, ["input", "ignored", "weight", "output"], 0), (OCCAM, ["input", "output", "weight"], 2)],
)
def test_what_the_file_declares_holds(path, text, roles, test_rows):
    path.write_text(text)
    for project in (new_project(read_table(path)), start_project(finish(read_source(path)))):
        assert [column.role for column in project.columns] == roles
        assert project.settings.test_rows == test_rows


def test_test_rows_stay_test_rows_in_any_order(path):
    path.write_text(OCCAM)
    project = new_project(read_table(path).iloc[::-1])
    assert sorted(project.table["frequency"].iloc[split_project(project)[1]]) == [1, 3]


def test_gap_codes_and_abbreviations_are_kept(path, tmp_path):
    path.write_text(ORANGE)
    assert new_project(read_table(path, gap_codes=[-200])).read_options.gap_codes == ("-200",)
    path.write_text(OCCAM)
    save_project(new_project(read_table(path)), tmp_path / "saved")
    assert list(Declared.of(load_project(tmp_path / "saved").table).abbreviations) == ["alpha", "zed"]


def test_an_output_may_be_typed_in_another_case(path):
    path.write_text("x,Body Mass\n1.5,2\n2.5,4\n")
    assert start_project(finish(read_source(path)), ["body_mass"]).outputs == ("Body Mass",)
