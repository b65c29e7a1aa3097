import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from prestruct_core import PrestructuredClassifier, PrestructuredRegressor, Structure, UserError


@parametrize_with_checks([PrestructuredRegressor(), PrestructuredClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def shop():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(
        {"size": rng.uniform(0, 10, 200), "town": rng.choice(["A", "B", None], 200), "noise": rng.random(200)}
    )
    return x, (x["size"] + 5 * (x.town == "B") + 0.1 * rng.normal(size=200)).rename("price")


def test_frames_with_labels_and_gaps(shop):
    model = PrestructuredRegressor(random_state=0).fit(*shop)
    new = pd.DataFrame({"noise": [0.5] * 3, "town": ["B", None, "never seen"], "size": [2.0, 2.0, np.nan]})
    assert model.blocks_ == {"price": [("size",), ("town",)]}
    assert model.predict(new)[:2] == pytest.approx([7, 2], abs=0.15)
    assert 4 < model.predict(new)[2] < 11


def test_the_papers_rule_is_a_choice():
    x = pd.DataFrame(np.random.default_rng(0).uniform(0, np.pi, (1000, 3)), columns=list("ABC"))
    y = pd.DataFrame({"D": np.sin(x.A + x.B), "E": np.sin(x.B + x.C)})
    model = PrestructuredRegressor("paper", units=4, random_state=0).fit(x, y)
    assert model.blocks_ == {"D": [("A", "B")], "E": [("B", "C")]}
    assert model.n_weights_ == 24


def test_probabilities_follow_the_order_of_the_classes(shop):
    x, price = shop
    grade = np.array([10, 9, 100])[np.digitize(price, [4, 9])]
    model = PrestructuredClassifier("dense", units=4, random_state=0).fit(x, grade)
    assert model.classes_.tolist() == [9, 10, 100]
    assert (model.classes_[model.predict_proba(x).argmax(axis=1)] == grade).mean() > 0.95


def test_mistakes_are_named(shop):
    x, price = shop
    with pytest.raises(UserError, match="PrestructuredClassifier"):
        PrestructuredRegressor().fit(x[["size"]], x.town)
    with pytest.raises(UserError, match="Drop it"):
        PrestructuredRegressor().fit(x, x["size"])
    with pytest.raises(UserError, match="colour"):
        PrestructuredRegressor(Structure.dense(["colour"], ["price"])).fit(x, price)


def test_an_output_that_inherited_an_inputs_name_is_renamed_but_the_input_itself_is_refused():
    x = pd.DataFrame({"a": np.linspace(0, 3, 50)})
    assert list(PrestructuredRegressor(random_state=0).fit(x, np.sin(x["a"])).blocks_) == ["y"]
    with pytest.raises(UserError, match="both a column of x and an output"):
        PrestructuredRegressor().fit(x, x["a"])


def test_two_classes_of_different_types_are_predicted_and_scored():
    x = pd.DataFrame(np.random.default_rng(0).integers(2, size=(120, 2)), columns=["a", "b"])
    y = pd.DataFrame({"flag": x.a == 1, "word": np.where(x.b, "up", "down")})
    model = PrestructuredClassifier(random_state=0).fit(x, y)
    assert model.predict(x).tolist() == y.to_numpy().tolist()
    assert model.score(x, y.assign(word="up")) == x.b.mean()
