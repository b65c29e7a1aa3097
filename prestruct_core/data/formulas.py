"""Typed formulas such as `D = sin(A + B)`. They are read as arithmetic, and never run as code."""

import ast
import keyword
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from prestruct_core.errors import UserError

MAX_CHARACTERS = 400  # which also bounds the work for each row
MAX_DEPTH = 100

CONSTANTS = {"pi": np.pi}
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
}
FUNCTIONS: dict[str, np.ufunc] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "floor": np.floor,
    "min": np.minimum,
    "max": np.maximum,
}
# How many arguments each takes, and how it draws.
DRAWS: dict[str, tuple[int, Callable[..., np.ndarray]]] = {
    "uniform": (2, lambda rng, rows, low, high: low + (high - low) * rng.random(rows)),
    "normal": (2, lambda rng, rows, mean, spread: mean + spread * rng.standard_normal(rows)),
    "coin": (0, lambda rng, rows: rng.random(rows) < 0.5),
}


@dataclass(frozen=True)
class Formula:
    name: str
    tree: ast.expr

    def evaluate(
        self, known: Mapping[str, np.ndarray], rows: int, rng: np.random.Generator | None = None
    ) -> np.ndarray:
        """A value for each row: booleans for a comparison, else numbers. Only with `rng` may it draw.

        >>> parse_formula("y = -x^2 + 1").evaluate({"x": np.array([2.0, 3.0])}, 2)
        array([-3., -8.])
        """

        def numbers(*nodes: ast.expr) -> list[np.ndarray]:
            return [np.asarray(value(node), np.float64) for node in nodes]

        def value(node: ast.expr) -> Any:
            match node:
                case ast.Constant(value=int() | float() as number):
                    return float(str(number)) if type(number) is int else float(number)  # huge gives inf
                case ast.Name(id=name) if name in known or name in CONSTANTS:
                    return known[name] if name in known else CONSTANTS[name]
                case ast.Name(id=name):
                    raise UserError(f"{self.name} uses {name}, which is not an input defined above it.")
                case ast.UnaryOp(op=op, operand=operand) if type(op) in OPERATORS:
                    return OPERATORS[type(op)](*numbers(operand))
                case ast.BinOp(left=left, op=op, right=right) | ast.Compare(left, [op], [right]) if (
                    type(op) in OPERATORS
                ):
                    return OPERATORS[type(op)](*numbers(left, right))
                case ast.BoolOp(op=op, values=parts):
                    return OPERATORS[type(op)].reduce(np.broadcast_arrays(*numbers(*parts)))  # type: ignore[attr-defined]
                case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                    return self._call(name, numbers(*arguments), rows, rng)
            raise UserError(f"In the formula for {self.name}, {ast.unparse(node)} is not arithmetic.")

        with np.errstate(all="ignore"):
            values = np.broadcast_to(value(self.tree), rows).copy()
        if undefined := np.count_nonzero(~np.isfinite(values)):
            raise UserError(
                f"{self.name} has no value in {undefined:,} of {rows:,} rows. Look for a division by 0, "
                "the root or log of a negative number, or a number that is too large."
            )
        return values

    def _call(
        self, name: str, arguments: list[np.ndarray], rows: int, rng: np.random.Generator | None
    ) -> Any:
        if name not in FUNCTIONS and name not in DRAWS:
            raise UserError(
                f"{self.name} uses {name}(). The functions are {', '.join([*FUNCTIONS, *DRAWS])}."
            )
        needed = FUNCTIONS[name].nin if name in FUNCTIONS else DRAWS[name][0]
        if len(arguments) != needed:
            raise UserError(
                f"In the formula for {self.name}, {name}() takes {needed}, not {len(arguments)} values."
            )
        if name in FUNCTIONS:
            return FUNCTIONS[name](*arguments)
        if rng is None:
            raise UserError(f"{self.name} is an output, so it cannot use {name}(). Set the noise instead.")
        # A stream for each draw, so that asking for more rows keeps the earlier ones.
        return DRAWS[name][1](rng.spawn(1)[0], rows, *arguments)


def parse_formula(line: str) -> Formula:
    if len(line) > MAX_CHARACTERS:
        raise UserError(f"A formula may have {MAX_CHARACTERS} characters; {line[:20]}… has {len(line):,}.")
    name, equals, text = (part.strip() for part in line.translate(_AS_TYPESET).partition("="))
    if not equals or not name.isidentifier() or keyword.iskeyword(name):
        raise UserError(
            f"Write {line.strip()!r} as a one-word name, = and a formula, such as D = sin(A + B)."
        )
    try:
        formula = Formula(ast.unparse(ast.parse(name)), ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, MemoryError) as error:
        raise UserError(
            f"The formula for {name} cannot be read. Check its brackets, and write 2*x, not 2x."
        ) from error
    level: list[ast.AST] = [formula.tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise UserError(f"The formula for {name} is nested more than {MAX_DEPTH} deep.")
    return formula


_AS_TYPESET = str.maketrans({"^": "**", "²": "**2", "³": "**3", "−": "-", "×": "*", "·": "*", "π": "pi"})
