"""The kernels against the same network written plainly, in float64, and differentiated numerically."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from prestruct_core.network.engine import Engine, pack_rows
from prestruct_core.network.layout import Block, Layout

ROWS = 37
HEADS = [(1, "squared"), (3, "cross-entropy")]
ACTIVATIONS = {
    "tanh": np.tanh,
    "sigmoid": expit,
    "relu": lambda x: np.maximum(x, 0),
    "potts": lambda x: softmax(x, axis=0),
}
CASES = [(name, depth) for name in ACTIVATIONS for depth in (1, 2) if (name, depth) != ("potts", 2)]


def problem(activation, depth):
    rng = np.random.default_rng(0)
    # The second block is large enough for the matrix products.
    blocks = Block((0, 2), (0,), (3, 2)[:depth]), Block(tuple(range(1, 12)), (0, 1, 2, 3), (14, 9)[:depth])
    layout = Layout(12, 4, blocks, activation)
    targets = np.vstack([rng.normal(size=ROWS), np.eye(3)[:, rng.integers(3, size=ROWS)]])
    targets[1:, 5] = np.nan
    features, parameters = (
        rng.normal(size=size).astype(np.float32) for size in ((12, ROWS), layout.n_parameters)
    )
    return layout, parameters.astype(float) / 2, features, targets, rng.uniform(0.5, 2, ROWS)


def plain_network(layout, parameters, features):
    """The output units, and each block's last hidden layer."""
    units, hidden = np.tile(parameters[-layout.n_targets :, None], features.shape[1]), []
    for patch in layout.patches:
        if patch.layer == 0:
            values = features[patch.sources]
        summed = parameters[patch.weights].reshape(len(patch.sinks), -1) @ values
        if patch.layer < layout.depth:
            values = ACTIVATIONS[layout.activation](summed + parameters[patch.biases, None])
        else:
            units[patch.sinks] += summed
            hidden.append(values)
    return units, hidden


def plain_loss(layout, parameters, features, targets, weights, penalty):
    units, hidden = plain_network(layout, parameters, features)
    loss = weights @ (units[0] - targets[0]) ** 2 / 2
    loss -= weights @ np.nansum(targets[1:] * np.log(softmax(units[1:], axis=0)), axis=0)
    for p in hidden if penalty else []:
        loss += penalty * (p * np.log(p / (p @ weights / weights.sum())[:, None])).sum(axis=0) @ weights
    return loss


def slopes(function, point, step=1e-6):
    return np.array(
        [(function(point + d) - function(point - d)) / (2 * step) for d in step * np.eye(len(point))]
    )


@pytest.mark.parametrize(("activation", "depth"), CASES)
def test_outputs_losses_and_gradients(activation, depth):
    layout, parameters, features, targets, weights = problem(activation, depth)
    penalty = 0.7 if activation == "potts" else 0
    engine = Engine(layout, HEADS, batch=40 if penalty else 16, penalty=penalty)
    loss, gradient = engine.gradient(parameters, pack_rows(features, targets, HEADS, weights))

    def expected_loss(point):
        return plain_loss(layout, point, features, targets, weights, penalty)

    expected = slopes(expected_loss, parameters)
    assert engine.forward(parameters, features) == pytest.approx(
        plain_network(layout, parameters, features)[0], abs=2e-5
    )
    assert loss == pytest.approx(expected_loss(parameters), rel=1e-6)
    assert np.linalg.norm(gradient - expected) < 1e-6 * np.linalg.norm(expected)


def test_curvature_is_the_gauss_newton_matrix():
    layout, parameters, features, targets, weights = problem("tanh", 2)
    jacobian = slopes(lambda point: plain_network(layout, point, features)[0], parameters)
    p = softmax(plain_network(layout, parameters, features)[0][1:], axis=0)
    inner = np.zeros((4, 4, ROWS))
    inner[0, 0] = 3
    inner[1:, 1:] = (np.eye(3)[:, :, None] * p - p[:, None] * p) * ~np.isnan(targets[1])
    expected = np.einsum("aur,uvr,bvr->ab", jacobian, inner * weights, jacobian, optimize=True)
    engine = Engine(layout, HEADS, batch=16)
    engine.precisions[0] = 3
    matrix = engine.curvature(parameters, pack_rows(features, targets, HEADS, weights))[2]
    assert np.linalg.norm(matrix - expected) < 1e-5 * np.linalg.norm(expected)
