"""The table of counts behind a transmission."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from prestruct_core.data.binning import Binned
from prestruct_core.information.entropy import entropy_bits
from prestruct_core.information.measuring import counted_rows
from prestruct_core.information.states import cross_counts, joint_states


@dataclass(frozen=True, eq=False)
class CountTable:
    """A row for each joint state of the inputs that occurs, and a column for each state of the output."""

    observed: pd.DataFrame
    expected: pd.DataFrame  # if the output ignored the inputs
    input_bits: float
    output_bits: float
    joint_bits: float
    rows: float

    @property
    def bits(self) -> float:
        return max(self.input_bits + self.output_bits - self.joint_bits, 0.0)


def count_table(binned: Binned, inputs: Sequence[str], output: str) -> CountTable:
    variables, target = [binned.index[name] for name in inputs], binned.index[output]
    rows = counted_rows(binned, [target])
    codes = binned.codes[variables].take(rows, axis=1)
    numbers, firsts = joint_states(codes, binned.states[variables], range(len(variables)))
    weights = np.empty(0) if binned.weights is None else binned.weights[rows]
    counts = cross_counts(numbers, len(firsts), binned.codes[target][rows], binned.states[target], weights)
    states = codes[:, firsts]
    order, occurring = np.lexsort(states[::-1]), np.flatnonzero(counts.any(axis=0))
    counts = counts[np.ix_(order, occurring)]
    index = state_index(binned, variables, states[:, order])
    header = pd.Index([binned.labels[target][state] for state in occurring], name=output)
    by_input, by_output = counts.sum(axis=1), counts.sum(axis=0)
    return CountTable(
        observed=pd.DataFrame(counts, index, header),
        expected=pd.DataFrame(np.outer(by_input, by_output) / counts.sum(), index, header),
        input_bits=entropy_bits(by_input),
        output_bits=entropy_bits(by_output),
        joint_bits=entropy_bits(counts),
        rows=float(counts.sum()),
    )


def state_index(binned: Binned, variables: Sequence[int], states: np.ndarray) -> pd.Index:
    """Row labels for joint states, given as codes shaped (variables, states)."""
    labels = [np.array(binned.labels[v], object)[codes] for v, codes in zip(variables, states, strict=True)]
    names = [binned.names[variable] for variable in variables]
    return (
        pd.Index(labels[0], name=names[0])
        if len(names) == 1
        else pd.MultiIndex.from_arrays(labels, names=names)
    )
