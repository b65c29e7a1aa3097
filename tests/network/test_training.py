import numpy as np
import pandas as pd
import pytest

from prestruct_core import NetworkOptions, PrestructuredRegressor, Structure, UserError, finish, new_project
from prestruct_core.network.plan import plan_network
from prestruct_core.project.stages import blueprint, prepare

PAPER = Structure.from_blocks("ABC", {"D": ["AB"], "E": ["BC"]})


@pytest.fixture(scope="module")
def sines():
    table = pd.DataFrame(np.random.default_rng(0).uniform(0, np.pi, (500, 3)), columns=list("ABC"))
    return table.assign(D=np.sin(table.A + table.B), E=np.sin(table.B + table.C))


def test_the_papers_structure_keeps_24_of_40_weights(sines):
    project = finish(prepare(new_project(sines, ["D", "E"]))).edit(network=NetworkOptions(units=4))
    layout = blueprint(project, PAPER).layout
    hidden, output = layout.masks()
    assert (layout.widths, layout.n_weights, layout.n_dense_weights) == ((3, 8, 2), 24, 40)
    assert hidden.astype(int).tolist() == [[1] * 4 + [0] * 4, [1] * 8, [0] * 4 + [1] * 4]
    assert output.T.astype(int).tolist() == [[1] * 4 + [0] * 4, [0] * 4 + [1] * 4]


@pytest.mark.parametrize(
    "options",
    [
        *({"optimiser": name} for name in ("lm", "lbfgs", "adam", "sgd", "dbd", "edbd")),
        *({"activation": name} for name in ("sigmoid", "relu", "potts")),
        {"layers": 2, "members": 2},
    ],
    ids=str,
)
def test_every_kind_of_network_learns_and_has_no_crosstalk(sines, options):
    x, y = sines[list("ABC")], sines[list("DE")]
    model = PrestructuredRegressor(PAPER, random_state=0, **options).fit(x[:400], y[:400])
    assert model.score(x[400:], y[400:]) > 0.9  # a straight line reaches 0.8
    assert (model.predict(x.assign(C=0))[:, 0] == model.predict(x)[:, 0]).all()
    assert not any(layer.weights[~layer.mask].any() for layer in model.model_.layers())


def test_an_average_of_members_is_one_masked_network(sines):
    x = sines[list("ABC")]
    model = PrestructuredRegressor(PAPER, layers=2, members=3, epochs=5, random_state=0).fit(
        x, sines[list("DE")]
    )
    values = model.model_.encoding.encode_inputs(x).T
    *hidden, last = model.model_.layers()
    for layer in hidden:
        values = np.tanh(values @ layer.weights + layer.biases)
    expected = (values @ last.weights + last.biases) * sines[list("DE")].std(ddof=0).values + sines[
        list("DE")
    ].mean().values
    assert model.predict(x) == pytest.approx(expected, abs=1e-4)


def test_sampled_potts_outputs_scatter_around_the_mean_ones(sines):
    model = PrestructuredRegressor(PAPER, activation="potts", penalty=0.1, random_state=0)
    model.fit(sines[list("ABC")], sines[list("DE")])
    copies = sines[list("ABC")].iloc[[0] * 20_000]
    draws = model.sample(copies, random_state=1)[:, 0]
    assert 1 < len(set(draws)) <= 15
    assert draws.mean() == pytest.approx(model.predict(copies[:1])[0, 0], abs=4 * draws.std() / 20_000**0.5)


@pytest.mark.parametrize(
    ("rows", "units", "optimiser"), [(1000, 10, "lm"), (1000, 500, "lbfgs"), (10**6, 50, "adam")]
)
def test_the_optimiser_follows_the_size(sines, rows, units, optimiser):
    encoding = finish(prepare(new_project(sines, ["D", "E"]))).analysis.encoding
    plan = plan_network(PAPER, encoding, rows, NetworkOptions(units=units))
    assert {part.optimiser for part in plan.parts} == {optimiser}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"units": 0}, "units"),
        ({"layers": 3}, "layers"),
        ({"optimiser": "newton"}, "adam"),
        ({"optimiser": "lm", "units": 4000}, "Levenberg"),
        ({"activation": "potts", "layers": 2}, "Potts"),
        ({"layers": 2, "units": 4096}, "limit"),
    ],
)
def test_bad_settings_are_refused_by_name(sines, options, message):
    with pytest.raises(UserError, match=message):
        PrestructuredRegressor(PAPER, **options).fit(sines[list("ABC")], sines[list("DE")])


def test_many_rows_are_all_used_although_the_curvature_comes_from_a_sample():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (60_000, 1))
    model = PrestructuredRegressor("dense", units=3, random_state=0)
    model.fit(x, np.sin(2 * x[:, 0]) + rng.normal(size=len(x)))
    # Five free parameters leave a squared error of 5 / rows: 0.002 for the sample, 0.0001 for all rows.
    assert np.mean((model.predict(x) - np.sin(2 * x[:, 0])) ** 2) < 0.0005
