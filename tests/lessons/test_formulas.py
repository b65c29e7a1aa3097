from dataclasses import replace

import numpy as np
import pytest

from prestruct_core.data.examples import NOISY_FRIEDMAN, TWO_SINES, Recipe, generate, truth
from prestruct_core.data.formulas import parse_formula
from prestruct_core.errors import UserError

X = {"x": np.array([1.0, 4.0])}


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("y = 2 + 3*x^2", [5, 50]),
        ("y = −x² × 2", [-2, -32]),
        ("y = max(sqrt(x), 1.5) % 2", [1.5, 0]),
        ("y = (x > 2) + (x > 0)", [1, 2]),
        ("y = x > 0 and not x == 4", [True, False]),
        ("y=cos(π)", [-1, -1]),
    ],
)
def test_arithmetic_reads_as_in_a_textbook(formula, values):
    assert parse_formula(formula).evaluate(X, 2).tolist() == values


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("y = open('made', 'w')", "not arithmetic"),
        ("y = x.real", "not arithmetic"),
        ("y = [x for x in x]", "not arithmetic"),
        ("y = (lambda: 1)()", "not arithmetic"),
        ("y = print(x)", "The functions are sin"),
        ("y = z", "uses z"),
        ("y = sin(x, x)", "takes 1"),
        ("y = 2x", "2\\*x"),
        ("sin(x)", "one-word name"),
        ("y = log(x - 2)", "1 of 2 rows"),
        ("y = 9^9^9^9", "too large"),
        ("y = " + "9" * 390, "too large"),
        ("y = " + "-" * 390 + "x", "nested"),
        ("y = " + "(" * 300, "cannot be read"),
        ("y = " + "x+" * 300 + "x", "400 characters"),
        ("y = normal(0, 1)", "Set the noise"),
    ],
    ids=lambda text: text[:24],
)
def test_anything_else_is_refused_with_its_cause(formula, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=cause):
        parse_formula(formula).evaluate(X, 2)
    assert not list(tmp_path.iterdir())


def test_the_papers_data():
    sines = generate(TWO_SINES, 1)
    assert np.allclose(sines[["D", "E"]], np.sin([sines.A + sines.B, sines.B + sines.C]).T)
    assert sines.A.between(0, np.pi).all() and sines.A.mean() == pytest.approx(np.pi / 2, abs=0.1)
    friedman = generate(replace(NOISY_FRIEDMAN, rows=50_000))
    signal = truth(NOISY_FRIEDMAN, friedman).y
    assert friedman.shape[1] == 11
    assert (signal.var(), (friedman.y - signal).var()) == pytest.approx((6.29, 1), rel=0.02)


def test_turning_one_dial_keeps_the_other_draws():
    recipe = Recipe(("a = normal(0, 1) + uniform(0, 1)", "b = coin()"), ("y = a", "z = b > 0"), rows=50)
    few, many = generate(recipe, 3), generate(replace(recipe, rows=5000, irrelevant=2, noise=0.2), 3)
    assert few[["a", "b"]].equals(many[["a", "b"]][:50])
    assert ((many.z == "yes") != (many.b > 0)).mean() == pytest.approx(0.2, abs=0.02)
    assert not few.a.equals(generate(recipe, 4).a)


@pytest.mark.parametrize(
    "change",
    [{"rows": 10**9}, {"irrelevant": -1}, {"noise": np.nan}, {"outputs": ()}, {"outputs": ("A = B",)}],
)
def test_a_recipe_past_its_limits_is_refused(change):
    with pytest.raises(UserError):
        generate(replace(TWO_SINES, **change))
