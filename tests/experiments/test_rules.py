"""The papers' learning rules, against the same rules written out plainly."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from prestruct_core import finish
from prestruct_core.experiments.contenders import Contender, rewire
from prestruct_core.experiments.protocols import DECO, START, run_once
from prestruct_core.experiments.samples import Sample
from prestruct_core.network.descent import DBD, EDBD, Descent
from prestruct_core.network.engine import Engine, pack_rows
from prestruct_core.network.layout import Block, Layout

ROWS, HEADS = 100, [(1, "squared")]
X = np.random.default_rng(0).normal(size=(3, ROWS))
Y = np.sin(X[0] + X[1])[None]
PACKED = pack_rows(X, Y, HEADS, np.ones(ROWS))
LAYOUT = Layout(3, 1, (Block((0, 1, 2), (0,), (5,)),), "sigmoid")


def descend(rule):
    start = np.random.default_rng(1).uniform(-0.5, 0.5, LAYOUT.n_parameters)
    return Descent(Engine(LAYOUT, HEADS, ROWS), start, PACKED, rule, np.random.default_rng(2))


@pytest.mark.parametrize("rule", [DBD, replace(EDBD, gamma=2.0, tolerance=np.inf)], ids=["dbd", "edbd"])
def test_delta_bar_delta(rule):
    descent, engine = descend(rule), Engine(LAYOUT, HEADS)
    weights = descent.parameters.astype(float)
    rate, momentum, mean, step = (np.full(len(weights), v) for v in (rule.rate, rule.momentum, 0.0, 0.0))
    for _ in range(12):
        gradient = engine.gradient(weights, PACKED)[1] / ROWS
        sign, mean = np.sign(mean * gradient), (1 - rule.memory) * gradient + rule.memory * mean
        boost = (sign > 0) * np.exp(-rule.gamma * abs(mean))
        rate = np.minimum(rate * (1 - rule.rate_cut * (sign < 0)) + rule.rate_gain * boost, rule.top_rate)
        momentum = momentum * (1 - rule.momentum_cut * (sign < 0)) + rule.momentum_gain * boost
        weights += (step := np.minimum(momentum, rule.top_momentum) * step - rate * gradient)
    descent.run(12)
    assert descent.parameters == pytest.approx(weights, abs=1e-4)


def test_the_roll_back_saves_a_run_whose_steps_are_far_too_long():
    reckless = replace(EDBD, rate=20.0, top_rate=20.0)
    saved, lost = (descend(rule).run(300)[:, 0] for rule in (reckless, replace(reckless, tolerance=np.inf)))
    assert saved[-20:].min() < saved[0] / 2
    assert not lost[-1] < lost[0]


def test_the_potts_protocol_follows_equations_2_5_and_2_6():
    layout, eta, penalty, epochs = replace(LAYOUT, activation="potts"), 0.01, 100, 40
    rng = np.random.default_rng(3)
    rng.permutation(ROWS)
    start, (first, last) = rng.uniform(-START, START, layout.n_parameters), layout.patches
    omega, w = start[first.weights].reshape(5, 3), start[last.weights]
    for _ in range(epochs):
        p = softmax(omega @ X, axis=0)
        output, logs = w @ p, np.log(p / p.mean(axis=1, keepdims=True))
        error = Y[0] - output
        pull = error * (w[:, None] - output) - penalty / ROWS * (logs - (p * logs).sum(axis=0))
        omega, w = omega + eta * (p * pull) @ X.T, w + eta * p @ error
    contender, sample = Contender("", layout, penalty / ROWS), Sample(PACKED, PACKED, 1)
    run = finish(run_once(DECO, contender, sample, np.array([epochs]), np.random.default_rng(3)))
    assert run.parameters[layout.is_weight] == pytest.approx(np.append(omega, w), abs=1e-4)
    assert not run.parameters[~layout.is_weight].any()
    arv = np.mean((Y[0] - w @ softmax(omega @ X, axis=0)) ** 2) / Y.var()
    assert run.test[0] == pytest.approx(arv, rel=1e-4)


def test_random_masks_have_as_many_weights_in_other_places():
    layout = Layout(3, 2, (Block((0, 1), (0,), (4,)), Block((1, 2), (1,), (4,))), "sigmoid")
    masks = [rewire(layout, np.random.default_rng(seed)).masks() for seed in range(5)]
    assert {sum(mask.sum() for mask in each) for each in masks} == {24}
    assert len({each[0].tobytes() for each in masks}) == 5
