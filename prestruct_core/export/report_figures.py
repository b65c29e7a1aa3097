"""Where the marks of the report's figures go. The template draws them as SVG."""

from dataclasses import dataclass

import numpy as np

from prestruct_core.network.model import Model
from prestruct_core.project.results import Comparison

ROW_HEIGHT = 26
MOST_INPUTS = 40  # drawn by name


@dataclass(frozen=True)
class Diagram:
    height: float
    inputs: list[tuple[str, float, bool]]  # name, y, whether it is used
    blocks: list[tuple[str, float]]
    outputs: list[tuple[str, float]]
    into_blocks: list[tuple[float, float]]
    into_outputs: list[tuple[float, float]]
    inputs_left_out: int


def diagram(model: Model) -> Diagram:
    structure, used = model.structure, set(model.structure.used_inputs)
    shown = structure.inputs if len(structure.inputs) <= MOST_INPUTS else structure.used_inputs[:MOST_INPUTS]
    height = ROW_HEIGHT * max(len(shown), 1.4 * len(structure.relations), len(structure.outputs), 4)

    def spread(count: int) -> list[float]:
        return [round(height * (i + 0.5) / count, 1) for i in range(count)]

    input_y = dict(zip(shown, spread(len(shown)), strict=True))
    output_y = dict(zip(structure.outputs, spread(len(structure.outputs)), strict=True))
    placed = list(zip(structure.relations, spread(len(structure.relations)), strict=True))
    return Diagram(
        height,
        [(name, y, name in used) for name, y in input_y.items()],
        [(f"Block {i + 1}: {units_text(model, i)} units", y) for i, (_, y) in enumerate(placed)],
        list(output_y.items()),
        [(input_y[name], y) for relation, y in placed for name in relation.inputs if name in input_y],
        [(y, output_y[name]) for relation, y in placed for name in relation.outputs],
        len(structure.inputs) - len(shown),
    )


def units_text(model: Model, relation: int) -> str:
    """A relation's hidden units in each layer, such as "12 + 6"."""
    units = [block.units for block in model.layout.blocks if block.relation == relation]
    return " + ".join(str(sum(layer)) for layer in zip(*units, strict=True))


@dataclass(frozen=True)
class Curves:
    lines: list[tuple[str, str, str]]  # network, rows, SVG points
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    width: int
    height: int


def curves(comparison: Comparison, width: int = 640, height: int = 240) -> Curves:
    """Errors against epochs, on a logarithmic scale."""
    series = {}
    for network, curve in (
        ("dense", comparison.dense_curve),
        ("prestructured", comparison.prestructured_curve),
    ):
        for rows, attribute in (("training", "train_error"), ("held-out", "test_error")):
            points = np.array([(p.epoch, getattr(p, attribute)) for p in curve]).reshape(-1, 2)
            points = points[np.isfinite(points[:, 1])]
            series[network, rows] = points[:, 0], np.log10(points[:, 1].clip(1e-9, 1e3))
    epochs, logs = (np.concatenate(parts) for parts in zip(*series.values(), strict=True))
    low, high = np.floor(logs.min(initial=-1)), logs.max(initial=0) + 0.05
    last = epochs.max(initial=1)
    magnitude = 10 ** np.floor(np.log10(max(last / 5, 1)))
    step = next(magnitude * n for n in (1, 2, 5, 10) if last / (magnitude * n) <= 6)

    def place(epochs: np.ndarray, logs: np.ndarray) -> str:
        xs, ys = epochs / last * width, (high - logs) / (high - low) * height
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))

    return Curves(
        [(network, rows, place(*values)) for (network, rows), values in series.items()],
        [(epoch / last * width, f"{epoch:,.0f}") for epoch in np.arange(0, last + 1, step)],
        [((high - log) / (high - low) * height, f"{10**log:g}") for log in np.arange(low, high)],
        width,
        height,
    )
