"""Each lesson is followed to its end, and what its text claims is checked against the real results."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from prestruct_core import UserError, finish, load_project, new_project, save_project
from prestruct_core.data.examples import NOISY_FRIEDMAN, TWO_SINES
from prestruct_core.project import stages
from prestruct_core.project.guide import Number
from prestruct_core.project.lessons import action_changes, example_project, redrawn
from prestruct_core.project.workings import work_out


@pytest.fixture(params=[0])
def follow(request):
    """`follow(name)` gives each step's results, after its action."""

    def follow(name):
        project, seed, steps = example_project(name), request.param, []
        if project.recipe:
            project = project.edit(**redrawn(project, project.recipe, seed))
        project = project.edit(settings=replace(project.settings, seed=seed))
        for step in project.guide.steps:
            project = project.edit(**action_changes(project, step.action)) if step.action else project
            project = project if project.analysis else finish(stages.analyse(project))
            project = project if project.structure else finish(stages.suggest(project))
            if step.action and step.action.train:
                project = finish(stages.compare(project))
            workings = finish(work_out(project, step.numbers))
            assert all(working.ready for working in workings)
            scores = project.comparison.scores if project.comparison else ()
            steps.append(
                SimpleNamespace(
                    blocks=project.structure.blocks,
                    bits=project.analysis.transmissions.set_index(["output", "inputs"])["bits"].to_dict(),
                    lines=[line for working in workings for line in working.lines],
                    comparison=project.comparison,
                    score={s.model: s.rmse or s.accuracy for s in scores if s.output == project.outputs[0]},
                )
            )
        return steps

    return follow


def test_two_sines_keeps_24_of_40_weights(follow):
    *_, lattice, trained, _ = follow("two-sines")
    assert lattice.blocks == {"D": [("A", "B")], "E": [("B", "C")]}
    assert lattice.lines == ["All: 3×8 + 8×2 = 40", "Kept: 16 + 8 = 24", "Pruned: 1 − 24/40 = 40%"]
    assert lattice.bits["D", ("A", "B")] > 1.5 * (lattice.bits["D", ("A",)] + lattice.bits["D", ("B",)])
    assert trained.score["prestructured"] < 0.05 and trained.comparison.dense.layout.widths == (3, 8, 2)


def test_noisy_friedman_overtrains_until_the_penalty_is_on(follow):
    _, plain, penalised, _ = follow("noisy-friedman")
    without, held = ([point.test_error for point in s.comparison.dense_curve] for s in (plain, penalised))
    assert plain.comparison.dense.layout.widths == (10, 15, 1)
    assert without[-1] > 1.4 * min(without) and held[-1] < 1.3 * min(held) and held[-1] < without[-1] / 1.5


def test_xor_needs_both_inputs_in_one_block(follow):
    _, alone, _, together, split = follow("xor")
    assert max(alone.bits["Y", ("A",)], alone.bits["Y", ("B",)]) < 0.03 < 0.97 < alone.bits["Y", ("A", "B")]
    assert any({"A", "B"} <= set(block) for block in together.blocks["Y"])
    assert together.score["prestructured"] == 1
    assert max(together.score["linear"], split.score["prestructured"]) < 0.87  # three cases of four, at best


def test_the_proxy_looks_better_than_a_real_input_and_is_left_out(follow):
    first, _, real, swapped = follow("proxy")
    assert first.bits["swimmers", ("ice_cream",)] > 3 * first.bits["swimmers", ("wind",)]
    assert {name for block in real.blocks["swimmers"] for name in block} == {"heat", "wind"}
    assert swapped.score["prestructured"] > 2 * real.score["prestructured"]


def test_a_wrong_cut_leaves_an_error_that_more_rows_do_not_remove(follow):
    first, whole, cut, more_rows = follow("wrong-cut")
    assert 2 * first.bits["Y", ("C",)] < first.bits["Y", ("A",)] and first.lines[-1] == "p ≤ 0.001"
    assert whole.score["prestructured"] == pytest.approx(0.05, rel=0.25)
    for step in (cut, more_rows):
        assert step.score["prestructured"] == pytest.approx(np.hypot(0.2 / np.sqrt(2), 0.05), rel=0.1)
        assert step.score["dense"] < 0.07


def test_spare_weights_fit_few_rows_by_heart(follow):
    _, few, _, many = follow("few-rows")
    dense, ours = few.comparison.dense_curve[-1], few.comparison.prestructured_curve[-1]
    assert dense.train_error < ours.train_error and dense.test_error > 2 * ours.test_error
    assert [many.score["dense"], many.score["prestructured"]] == pytest.approx([0.1, 0.1], rel=0.2)


def test_three_measurements_of_diabetes_do_about_as_well_as_ten(follow):
    last = follow("diabetes")[-1]
    singles = {inputs[0]: bits for (_, inputs), bits in last.bits.items() if len(inputs) == 1}
    assert set(sorted(singles, key=singles.get)[-2:]) == {"body mass index", "log triglycerides"}
    assert last.score["prestructured"] < 1.1 * min(last.score["dense"], last.score["linear"])


def test_three_measurements_name_most_wines(follow):
    assert follow("wine")[-1].score["prestructured"] > 0.85


def test_workings_hold_the_datas_own_values():
    table = pd.DataFrame({"x": list("aabb") * 5, "y": list("ccde") * 5})
    project = new_project(table, ["y"])
    project = finish(stages.analyse(project.edit(settings=replace(project.settings, held_out=0))))
    numbers = (
        *(Number(q, "y", ("x",)) for q in ("entropy", "transmission", "significance")),
        Number("entropy", "z"),
    )
    entropy, transmission, significance, absent = finish(work_out(project, numbers))
    assert entropy.lines[-1] == "= 1.500 bits"
    assert transmission.lines == ("= 1.000 + 1.500 − 1.500", "= 1.000 bits, 67% of H(y)")
    assert significance.lines == (
        "= 2 × 20 × 0.693 × 1.0000 = 27.7",
        "df = 2, p ≤ 0.001",
        "Sig. = 1 − p = 1.000",
    )
    assert not absent.ready and "“z”" in absent.lines[0]


def test_the_papers_lessons_draw_the_papers_data():
    assert (example_project("two-sines").recipe, example_project("noisy-friedman").recipe) == (
        TWO_SINES,
        NOISY_FRIEDMAN,
    )


def test_a_teachers_lesson_joins_their_table_and_travels_in_the_project(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        '[guide]\ntitle = "{{ 1 + 1 }}"\n[[guide.steps]]\ntitle = "<b>"\ntext = "{0.__class__}"\n'
        'action = { label = "Cut", blocks = { y = [["x"]] } }\n'
    )
    with pytest.raises(UserError, match="Open a table first"):
        example_project(path)
    project = example_project(path, new_project(pd.DataFrame({"x": [1.5, 2, 4], "y": [3.5, 1, 2]}), ["y"]))
    save_project(project, tmp_path / "class.prestruct")
    guide = load_project(tmp_path / "class.prestruct").guide
    assert guide == project.guide and (guide.title, guide.steps[0].text) == ("{{ 1 + 1 }}", "{0.__class__}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[guide]\ntitle = "a', "line 2|end of document"),
        ("[guide]\n", "title"),
        ('[guide]\ntitle = "a"\n[[guide.steps]]\ntitle = "b"\ntext = "c"\ncontrl = "play"', "'contrl'"),
        ('[guide]\ntitle = "a"\n[[guide.steps]]\ntitle = "b"\ntext = "c"\npage = "home"', r"steps\[0\].page"),
    ],
)
def test_a_mistake_in_a_lesson_file_is_named(text, cause, tmp_path):
    (tmp_path / "lesson.toml").write_text(text)
    with pytest.raises(UserError, match=cause):
        example_project(tmp_path / "lesson.toml")
