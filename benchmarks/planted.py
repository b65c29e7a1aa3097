"""Problems whose structure is known: `python -m benchmarks.planted [NAME ... | noise]`.

The error is the test MSE against the noise-free output, over the variance of the training output.
Links and pairs are F1 scores: of the inputs that an output uses, and of the inputs that share a block.
"""

import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtr

Part = tuple[tuple[int, ...], str]  # inputs, and a formula in which they are called a, b, c, ...
TEST_ROWS = 2000
LABEL_VALUES = np.array([0.3, -1.0, 1.0, -0.4])


@dataclass(frozen=True)
class Problem:
    """Each output is a sum of parts. Inputs are uniform on [-1, 1] unless `shape` says otherwise."""

    rows: int
    inputs: int
    noise: float
    outputs: Mapping[str, list[Part]]
    correlation: float = 0.0  # of neighbouring inputs
    nominal: tuple[int, ...] = ()  # cut into four labels, which stand for LABEL_VALUES
    shape: str = "uniform"  # or "normal", "skewed"
    heavy_noise: bool = False

    def draws(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, pd.DataFrame]]:
        """Training inputs and noisy outputs, then test inputs and noise-free outputs."""
        for seed in range(3 if self.rows > 200 else 6):
            rng, n = np.random.default_rng(seed), self.rows
            normal = rng.normal(size=(self.inputs, n + TEST_ROWS))
            for j in range(1, self.inputs):
                normal[j] = self.correlation * normal[j - 1] + (1 - self.correlation**2) ** 0.5 * normal[j]
            values = {"uniform": 2 * ndtr(normal) - 1, "normal": normal / 2, "skewed": np.exp(normal) / 2}[
                self.shape
            ]
            x = pd.DataFrame(values.T.copy()).add_prefix("x")
            for j in self.nominal:
                codes = np.digitize(ndtr(normal[j]), [0.25, 0.5, 0.75])
                x[f"x{j}"], values[j] = pd.Categorical.from_codes(codes, list("pqrs")), LABEL_VALUES[codes]
            y = pd.DataFrame(
                {name: sum(_value(part, values) for part in parts) for name, parts in self.outputs.items()}
            )
            size = (n, len(self.outputs))
            noise = rng.standard_t(3, size) if self.heavy_noise else rng.normal(size=size)
            yield x[:n], y[:n] + self.noise * noise, x[n:], y[n:]

    def recovery(self, blocks: Mapping[str, Iterable[Iterable[str]]]) -> tuple[float, float]:
        true = {name: [[f"x{j}" for j in part[0]] for part in parts] for name, parts in self.outputs.items()}
        links, pairs = (_f1(_subsets(blocks, size), _subsets(true, size)) for size in (1, 2))
        return links, pairs


def _value(part: Part, values: np.ndarray) -> np.ndarray:
    columns = {**dict(zip("abcdefgh", values[list(part[0])], strict=False)), "pi": np.pi}
    return np.asarray(pd.eval(part[1], local_dict=columns))


def _subsets(blocks: Mapping[str, Iterable[Iterable[str]]], size: int) -> set[tuple[str, ...]]:
    return {
        (name, *s) for name, own in blocks.items() for block in own for s in combinations(sorted(block), size)
    }


def _f1(found: set, true: set) -> float:
    return 2 * len(found & true) / (len(found) + len(true)) if found or true else 1.0


WAVE = "sin(pi / 2 * (a + b + 2))"
FRIEDMAN = {
    "y": [
        ((0, 1), "10 * sin(pi * (a + 1) * (b + 1) / 4)"),
        ((2,), "5 * a**2"),
        ((3,), "5 * a"),
        ((4,), "2.5 * a"),
    ]
}
DECO = [
    ((0,), "0.1 * exp(2 * a + 2)"),
    ((1,), "4 / (1 + exp(-10 * a))"),
    ((2,), "1.5 * a"),
    ((3,), "a * 1"),
    ((4,), "a / 2"),
]
# F5 and F10 of Tsang, Cheng and Liu (ICLR 2018).
TSANG5 = [
    ((0, 1, 2), "1 / (1 + a**2 + b**2 + c**2)"),
    ((3, 4), "sqrt(exp(a + b))"),
    ((5, 6), "abs(a + b)"),
    ((7, 8, 9), "a * b * c"),
]
TSANG10 = [
    ((0, 1), "sinh(a + b)"),
    ((2, 4, 6), "arccos(tanh(a + b + c))"),
    ((3, 4), "cos(a + b)"),
    ((6, 8), "1 / cos(a * b)"),
]
PROBLEMS = {
    "two_sines": Problem(300, 12, 0.1, {"D": [((0, 1), WAVE)], "E": [((1, 2), WAVE)]}),
    "deco": Problem(100, 10, 1.0, {"y": DECO}),
    "friedman1": Problem(500, 30, 1.0, FRIEDMAN),
    "correlated": Problem(500, 15, 1.0, FRIEDMAN, correlation=0.8),
    "wide": Problem(400, 200, 1.0, FRIEDMAN),
    "no_main_effects": Problem(
        1000, 30, 0.3, {"y": [((0, 1), "tanh(6 * a) * tanh(6 * b)"), ((2, 3, 4), "2.5 * a * b * c")]}
    ),
    "tsang5": Problem(1000, 20, 0.2, {"y": TSANG5}),
    "tsang10": Problem(1000, 20, 0.2, {"y": TSANG10}),
    "nominal": Problem(
        600,
        15,
        0.3,
        {"y": [((0, 1), "2 * a * sin(2 * b)"), ((2,), "a * 1"), ((3,), "a**2")]},
        nominal=(0, 2, 7, 8),
    ),
    "undecomposable": Problem(
        1000, 10, 0.2, {"y": [(tuple(range(8)), "sin(0.9 * (a + b + c + d + e + f + g + h))")]}
    ),
    # Other formulas, shapes of input and kinds of noise.
    "ishigami": Problem(
        400, 12, 0.5, {"y": [((0, 2), "sin(pi * a) * (1 + 9.74 * b**4)"), ((1,), "7 * sin(pi * a)**2")]}
    ),
    "steps": Problem(
        800, 16, 0.3, {"y": [((0,), "tanh(40 * a)"), ((1, 2), "abs(a - b) + a + b"), ((3,), "sin(7 * a)")]}
    ),
    "ridge_and_pair": Problem(
        900, 18, 0.2, {"y": [((0, 1, 2, 3, 4), "2 * cos(a - b + c - d + e)"), ((5, 6), "a * b")]}
    ),
    "four_way": Problem(
        1500, 12, 0.1, {"y": [((0, 1, 2, 3), "(a + 1) * (b + 1) * (c + 1) * d"), ((4,), "exp(a)")]}
    ),
    "skewed": Problem(
        600,
        14,
        0.2,
        {"y": [((0, 1), "2 * a / (a + b)"), ((2,), "log(a)"), ((3,), "sqrt(a)")]},
        shape="skewed",
    ),
    "heavy_noise": Problem(
        500,
        20,
        0.3,
        {"y": [((0, 1), "3 * a * b"), ((2,), "sin(3 * a)"), ((3,), "a**2")]},
        0.5,
        shape="normal",
        heavy_noise=True,
    ),
    "more_inputs_than_rows": Problem(
        150, 400, 0.3, {"y": [((3, 9), "3 * a * b"), ((20,), "2 * a"), ((77,), "2 * a**2")]}
    ),
    "three_outputs": Problem(
        250,
        15,
        0.15,
        {
            "u": [((0, 1), "exp(a * b)"), ((2,), "a**3")],
            "v": [((0, 1), "a * cos(2 * b)")],
            "w": [((3,), "abs(a)"), ((4, 5, 6), "tanh(2 * (a + b - c))")],
        },
    ),
}


def count_false_alarms(tables: int = 40) -> None:
    """Tables of pure noise, in which no input should be chosen."""
    from prestruct_core import PrestructuredRegressor

    for kind in ("normal", "lognormal", "standard_cauchy"):
        draw = getattr(np.random.default_rng(0), kind)
        sizes = [(60, 5), (150, 10), (400, 20), (100, 50)] * (tables // 4)
        fits = (
            PrestructuredRegressor(random_state=0).fit(draw(size=size), draw(size=size[0])) for size in sizes
        )
        print(f"{kind} noise: no input chosen in {sum(not fit.blocks_['y'] for fit in fits)} of {len(sizes)}")


def main(names: list[str]) -> None:
    from prestruct_core import PrestructuredRegressor

    print(f"{'':24}{'error':>8}{'dense':>8}{'links':>7}{'pairs':>7}{'cpu s':>7}")
    for name in names or PROBLEMS:
        problem, figures = PROBLEMS[name], []
        for x, y, test_x, test_y in problem.draws():
            start = time.process_time()
            model = PrestructuredRegressor(random_state=0).fit(x, y)
            seconds = time.process_time() - start
            models = model, PrestructuredRegressor("dense", random_state=0).fit(x, y)
            errors = [(((m.predict(test_x) - test_y) ** 2).mean() / y.var()).mean() for m in models]
            figures.append((*errors, *problem.recovery(model.blocks_), seconds))
        print(
            f"{name:24}" + "{:8.4f}{:8.4f}{:7.2f}{:7.2f}{:7.1f}".format(*np.mean(figures, axis=0)), flush=True
        )


if __name__ == "__main__":
    if sys.argv[1:] == ["noise"]:
        count_false_alarms()
    else:
        main(sys.argv[1:])
