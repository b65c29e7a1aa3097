"""Generated tables: a recipe of formulas gives any number of fresh rows, and the truth behind them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from prestruct_core.data.formulas import parse_formula
from prestruct_core.errors import UserError

MIN_ROWS, MAX_ROWS = 10, 100_000
MAX_FORMULAS = 100
MAX_IRRELEVANT = 100


@dataclass(frozen=True)
class Recipe:
    """Inputs are drawn at random or follow earlier ones. An output that is a comparison is a yes or a no."""

    inputs: tuple[str, ...]  # "A = uniform(0, pi)"
    outputs: tuple[str, ...]  # "D = sin(A + B)"
    rows: int = 1000
    noise: float = (
        0.0  # the standard deviation added to each output, or the share of answers that are flipped
    )
    irrelevant: int = 0  # further inputs, on which nothing depends

    @property
    def output_names(self) -> tuple[str, ...]:
        return tuple(parse_formula(line).name for line in self.outputs)


# Chambless, Lendaris and Zwick.
TWO_SINES = Recipe(tuple(f"{name} = uniform(0, pi)" for name in "ABC"), ("D = sin(A + B)", "E = sin(B + C)"))

# Deco and Martinetz, equations 3.1 and 3.2: 100 rows to train on and 300 to test.
NOISY_FRIEDMAN = Recipe(
    tuple(f"x{i} = uniform(0, 1)" for i in range(1, 6)),
    ("y = 0.1*exp(4*x1) + 4/(1 + exp(-20*(x2 - 0.5))) + 3*x3 + 2*x4 + x5",),
    rows=400,
    noise=1.0,
    irrelevant=5,
)


def generate(recipe: Recipe, seed: int | np.random.Generator = 0) -> pd.DataFrame:
    """The inputs, then the outputs. With one seed, a change of rows or noise keeps the other draws.

    >>> list(generate(TWO_SINES))
    ['A', 'B', 'C', 'D', 'E']
    """
    _check(recipe)
    input_rng, irrelevant_rng, noise_rng = np.random.default_rng(seed).spawn(3)
    columns: dict[str, np.ndarray] = {}
    for line, rng in zip(recipe.inputs, input_rng.spawn(len(recipe.inputs)), strict=True):
        formula = parse_formula(line)
        columns[formula.name] = formula.evaluate(columns, recipe.rows, rng).astype(np.float64)
    outputs = truth(recipe, pd.DataFrame(columns))
    names = (f"noise{i}" for i in range(1, MAX_IRRELEVANT + MAX_FORMULAS + 1))
    free_names = [name for name in names if name not in columns and name not in outputs]
    for name, rng in zip(free_names, irrelevant_rng.spawn(recipe.irrelevant), strict=False):
        columns[name] = rng.random(recipe.rows)
    for name, rng in zip(outputs, noise_rng.spawn(outputs.shape[1]), strict=True):
        values = outputs[name].to_numpy()
        if values.dtype == bool:
            columns[name] = np.where(values ^ (rng.random(recipe.rows) < min(recipe.noise, 0.5)), "yes", "no")
        else:
            columns[name] = values + recipe.noise * rng.standard_normal(recipe.rows)
    return pd.DataFrame(columns)


def truth(recipe: Recipe, table: pd.DataFrame) -> pd.DataFrame:
    """The outputs without noise, for any rows of inputs. A yes or no is a boolean here."""
    input_names = [parse_formula(line).name for line in recipe.inputs]
    known = {name: table[name].to_numpy(np.float64) for name in input_names}
    formulas = map(parse_formula, recipe.outputs)
    return pd.DataFrame({f.name: f.evaluate(known, len(table)) for f in formulas}, index=table.index)


def _check(recipe: Recipe) -> None:
    if not recipe.inputs or not recipe.outputs:
        raise UserError(
            "Give at least one input, such as A = uniform(0, 1), and one output, such as Y = 2*A."
        )
    if len(recipe.inputs) + len(recipe.outputs) > MAX_FORMULAS:
        raise UserError(f"An example may have {MAX_FORMULAS} formulas at most.")
    if not MIN_ROWS <= recipe.rows <= MAX_ROWS:
        raise UserError(f"An example has from {MIN_ROWS} to {MAX_ROWS:,} rows.")
    if not 0 <= recipe.irrelevant <= MAX_IRRELEVANT:
        raise UserError(f"An example has from 0 to {MAX_IRRELEVANT} irrelevant inputs.")
    if not 0 <= recipe.noise < np.inf:
        raise UserError("The noise must be 0 or more.")
    names = [parse_formula(line).name for line in (*recipe.inputs, *recipe.outputs)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"{repeated[0]} has two formulas. Give each column one.")
