"""How much each set of inputs tells about each output: the paper's Table 1, for any table."""

import math
import numbers
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from prestruct_core.data.binning import Binned
from prestruct_core.data.columns import names_with_role
from prestruct_core.errors import UserError
from prestruct_core.information.input_sets import Budget, sweep_orders
from prestruct_core.information.measuring import Measured, Meter
from prestruct_core.information.sample import Names, choose_columns, take_sample
from prestruct_core.information.significance import ROWS_PER_CELL, corrected_tail
from prestruct_core.steps import Steps, finish

MAX_RESULTS = 5_000_000  # input sets times outputs, in an exhaustive scan
USUAL_ORDER = 3
_SCAN_WORK = 4e9  # a few seconds of one core
_SCAN_RESULTS = 60_000  # kept beside the single inputs


def transmission(
    table: pd.DataFrame,
    outputs: Names = None,
    max_order: int | None = None,
    bins: int = 5,
    binning: str = "auto",
    *,
    inputs: Names = None,
    weights: str | None = None,
) -> pd.DataFrame:
    """The transmission T(X:Y) = H(X) + H(Y) - H(XY) from every set of inputs X to each output Y.

    Parameters
    ----------
    table : DataFrame
        A gap in an input is a state of its own. A gap in an output leaves that row out for that output.
    outputs : names, default those that the table's file declares
    max_order : int, default 3, or less if that would give over 5,000,000 results
        The largest number of inputs in a set.
    bins, binning : for columns of numbers: "auto", "uniform", "quantile" or "kmeans"
    inputs : names, default all other columns but identifiers and free text
    weights : the column that says how many times each row counts

    Returns
    -------
    DataFrame with a row for each set and output: `inputs` (a tuple of names), `output`, `bits`, `percent`
    (of the output's entropy), `df`, `significance` (1 - p), `p_value`, `chance_bits` (the mean for a
    shuffled output) and `too_sparse` (under 5 rows a cell). `attrs["set_aside"]` says which columns were not
    used, and why.

    >>> table = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "xor": [0, 1, 1, 0]})
    >>> transmission(table, outputs=["xor"])[["inputs", "bits"]]
       inputs  bits
    0    (a,)   0.0
    1    (b,)   0.0
    2  (a, b)   1.0
    """
    return finish(
        transmission_steps(table, outputs, max_order, bins, binning, inputs=inputs, weights=weights)
    )


def transmission_steps(
    table: pd.DataFrame,
    outputs: Names,
    max_order: int | None,
    bins: int,
    binning: str,
    *,
    inputs: Names,
    weights: str | None,
) -> Steps[pd.DataFrame]:
    """`transmission`, with progress."""
    columns = choose_columns(table, outputs, inputs, weights)
    varying, outputs = names_with_role(columns, "input"), names_with_role(columns, "output")
    if not outputs:
        raise UserError("Name at least one output column.")
    order = _checked_order(max_order, len(varying), len(outputs))
    # A constant joins no set, but it is listed alone with its 0 bits.
    constants = [column.name for column in columns if column.reason.startswith("Constant") and inputs is None]
    if not varying and not constants:
        raise UserError("The table has no column left that could be an input.")
    columns = tuple(replace(c, role="input") if c.name in constants else c for c in columns)
    sample = yield from take_sample(table, columns, bins, binning)
    result = yield from _tabulate(sample.binned, varying, outputs, order, Budget())
    if constants:
        zeros = [measure_sets(sample.binned, [(name,) for name in constants], output) for output in outputs]
        result = pd.concat([result, *zeros] if varying else zeros, ignore_index=True)
    lowered = max_order is None and order < min(USUAL_ORDER, len(varying))
    coverage = f"Sets of more than {order} of the {len(varying):,} inputs were too many to list."
    result.attrs = {"coverage": coverage if lowered else "", "set_aside": sample.set_aside}
    return result


def scan(
    binned: Binned, inputs: Sequence[str], outputs: Sequence[str], max_order: int
) -> Steps[pd.DataFrame]:
    """As `transmission`, but in seconds on any table. `attrs["coverage"]` says what that left out."""
    shares = max(len(outputs), 1)
    budget = Budget(_SCAN_WORK / shares, _SCAN_RESULTS // (shares * max_order))
    return (yield from _tabulate(binned, inputs, outputs, max_order, budget))


def measure_sets(binned: Binned, sets: Iterable[Sequence[str]], output: str) -> pd.DataFrame:
    """The rows of `transmission` for just these sets, none of them empty, in the order given."""
    meter = Meter(binned, binned.index[output])
    parts = []
    for _, alike in groupby(sets, len):
        positions = np.array([[binned.index[name] for name in names] for names in alike])
        parts.append(_columns(binned, meter, positions, finish(meter.measure(positions)), output))
    return _frame(parts)


def _checked_order(max_order: int | None, inputs: int, outputs: int) -> int:
    if max_order is not None and (not isinstance(max_order, numbers.Integral) or max_order < 1):
        raise UserError(f"The order must be a whole number of 1 or more, not {max_order}.")
    wanted, results = min(max_order or USUAL_ORDER, inputs), 0
    for order in range(1, wanted + 1):
        results += math.comb(inputs, order) * outputs
        if results > MAX_RESULTS:
            if max_order is None and order > 1:
                return order - 1
            advice = f"Lower the order to {order - 1}, or name" if order > 1 else "Name"
            raise UserError(
                f"Sets of up to {order} of {inputs:,} inputs give {results:,} transmissions; "
                f"the limit is {MAX_RESULTS:,}. {advice} fewer inputs."
            )
    return wanted


def _tabulate(
    binned: Binned, inputs: Sequence[str], outputs: Sequence[str], max_order: int, budget: Budget
) -> Steps[pd.DataFrame]:
    positions = [binned.index[name] for name in inputs]
    parts, dropped = [], False
    covered: dict[int, int] = {}
    for number, output in enumerate(outputs if inputs else ()):
        meter = Meter(binned, binned.index[output])
        message = f"Measuring {output} ({number + 1} of {len(outputs)})" if len(outputs) > 1 else "Measuring"
        sweeps = yield from sweep_orders(meter, positions, max_order, budget, message)
        for order, sweep in enumerate(sweeps, 1):
            dropped |= len(sweep.sets) < math.comb(sweep.among, order)
            covered[order] = min(sweep.among, covered.get(order, len(inputs)))
            parts.append(_columns(binned, meter, sweep.sets, sweep.measured, output))
    result = _frame(parts)
    result.attrs["coverage"] = _coverage(covered, len(inputs), dropped)
    return result


def _coverage(covered: dict[int, int], inputs: int, dropped: bool) -> str:
    sentences = [
        f"{ {2: 'Pairs', 3: 'Triples'}.get(order, f'Sets of {order}') } were measured among the {count:,} "
        f"most informative of the {inputs:,} inputs."
        for order, count in covered.items()
        if count < inputs
    ]
    if dropped:
        sentences.append("Every input is listed alone; of the larger sets, only the strongest.")
    return " ".join(sentences)


def _columns(binned: Binned, meter: Meter, sets: np.ndarray, measured: Measured, output: str) -> dict:
    names = np.fromiter(binned.names, object)
    per_bit, states = meter.statistic_per_bit, meter.output_states
    p_value = corrected_tail(measured.bits * per_bit, measured.df, measured.chance_bits * per_bit)
    cells = (measured.df / max(states - 1, 1) + 1) * states
    return {
        "inputs": np.fromiter(zip(*names[sets.T].tolist(), strict=True), object, len(sets)),
        "output": np.full(len(sets), output, object),
        "bits": measured.bits,
        "percent": 100 * measured.bits / (meter.entropy_bits or 1),
        "df": measured.df.astype(np.int64) if measured.df.max() < 2**53 else measured.df,
        "significance": 1 - p_value,
        "p_value": p_value,
        "chance_bits": measured.chance_bits,
        "too_sparse": meter.total < ROWS_PER_CELL * cells,
    }


def _frame(parts: list[dict]) -> pd.DataFrame:
    keys = [
        "inputs",
        "output",
        "bits",
        "percent",
        "df",
        "significance",
        "p_value",
        "chance_bits",
        "too_sparse",
    ]
    return pd.DataFrame({key: np.concatenate([part[key] for part in parts]) if parts else [] for key in keys})
