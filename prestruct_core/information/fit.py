"""The maximum-entropy distribution of some outputs given some inputs, with given margins."""

from collections.abc import Sequence

import numpy as np

from prestruct_core.errors import UserError
from prestruct_core.information import ipf
from prestruct_core.information.states import cross_counts, find_states, joint_states
from prestruct_core.steps import Progress, Steps

MAX_CELLS = 30_000_000
_STEP_WORK = 1e7  # cells times components, between two yields
_FIT_WORK = 5e9  # the same, before a fit is given up as not converged


class TooLargeError(UserError):
    def __init__(self) -> None:
        super().__init__(
            f"This model needs a table of more than {MAX_CELLS:,} cells. "
            "Use fewer variables in its loops, or fewer bins."
        )


class Fit:
    """`observed` and `fitted` counts, with a row for each of `input_states` and a column for `output_states`.

    Variables are positions in `codes`; those from `first_output` on are outputs. With one component the fit
    is the data. With more, run `converge`. Empty weights count as 1.
    """

    def __init__(
        self,
        codes: np.ndarray,
        states: np.ndarray,
        weights: np.ndarray,
        components: Sequence[Sequence[int]],
        first_output: int,
    ) -> None:
        variables = sorted({variable for component in components for variable in component})
        self.inputs = [variable for variable in variables if variable < first_output]
        self.outputs = variables[len(self.inputs) :]
        self._states = states
        x, firsts = joint_states(codes, states, self.inputs)
        self._x, self._firsts = x, firsts
        self.input_states = codes[np.array(self.inputs, np.intp)[:, None], firsts]
        if len(self.outputs) == 1:
            self.output_states = np.arange(states[self.outputs[0]], dtype=np.uint8)[None]
            z = codes[self.outputs[0]]
        else:
            self.output_states = _possible_states(codes, states, self.outputs, components)
            z = find_states(self.output_states, codes[self.outputs], states[self.outputs]).astype(np.uint32)
        height, width = len(firsts), self.output_states.shape[1]
        if height * width > MAX_CELLS:
            raise TooLargeError
        self.observed = cross_counts(x, height, z, width, weights)
        self._place_slots(components)
        self._targets = ipf.margins(self.observed, self._by_input, self._by_output, self._bounds[-1])
        self._row_totals = np.einsum("xz->x", self.observed)
        self.converged = len(components) == 1
        if self.converged:
            self.fitted, self._logs = self.observed, _log(self._targets)
        else:
            self.fitted = np.repeat(self._row_totals / width, width).reshape(height, width)
            self._logs = np.zeros(len(self._targets))

    def _place_slots(self, components: Sequence[Sequence[int]]) -> None:
        self._by_input = np.empty((len(components), self.observed.shape[0]), np.uint32)
        self._by_output = np.empty((len(components), self.observed.shape[1]), np.uint32)
        self._factors: list[tuple[list[int], np.ndarray]] = []  # each one's inputs, and rows in their states
        input_sizes, output_sizes, bounds = self._states[self.inputs], self._states[self.outputs], [0]
        for c, component in enumerate(components):
            inputs = [i for i, variable in enumerate(self.inputs) if variable in component]
            outputs = [i for i, variable in enumerate(self.outputs) if variable in component]
            x, firsts = joint_states(self.input_states, input_sizes, inputs)
            z, output_firsts = joint_states(self.output_states, output_sizes, outputs)
            self._by_input[c], self._by_output[c] = x * len(output_firsts), z + bounds[-1]
            self._factors.append((inputs, firsts))
            bounds.append(bounds[-1] + len(firsts) * len(output_firsts))
        self._bounds = np.array(bounds, np.uint32)

    def start_from(self, simpler: "Fit") -> None:
        """Save passes by starting at the fit of a model inside this one. This spoils `odds_for`."""
        if not self.converged:
            rows = simpler._x[self._firsts]
            self.fitted = simpler.fitted.take(rows, axis=0)
            self.fitted *= (self._row_totals / simpler._row_totals[rows])[:, None]

    def converge(self, tolerance: float, passes: int) -> Steps[None]:
        """Until each margin is off by less than `tolerance`, as a share of all rows, or the passes end."""
        work = self.fitted.size * len(self._factors) + 2 * ipf.MEMORY * len(self._logs)
        passes, batch = min(passes, max(50, int(_FIT_WORK / work))), max(1, int(_STEP_WORK / work))
        tolerance *= self._row_totals.sum()
        state, slots = (
            (self.fitted, self._logs, self._row_totals, self._targets),
            (self._by_input, self._by_output),
        )
        mismatch = np.inf
        while passes and not self.converged:
            previous, mismatch = mismatch, ipf.sweep(*state, self._bounds, *slots)
            self.converged, passes = mismatch <= tolerance, passes - 1
            if passes % batch == 0:
                yield Progress("Fitting")
            if mismatch > previous * 0.4:
                break
        if not self.converged:
            memory = np.zeros((2, ipf.MEMORY, len(self._logs)))
            for first in range(0, passes, batch):
                last = min(first + batch, passes)
                self.converged = ipf.climb(*state, *slots, memory, first, last, tolerance) <= tolerance
                if self.converged:
                    break
                yield Progress("Fitting")

    def entropy_bits(self) -> float:
        """Of the outputs given the inputs. It is taken from the likelihood, which converges much sooner."""
        seen = np.flatnonzero(self.observed > 0)
        likelihood = (self.observed.take(seen) * np.log2(self.fitted.take(seen))).sum()
        return float(
            ((self._row_totals * np.log2(self._row_totals)).sum() - likelihood) / self._row_totals.sum()
        )

    def odds_for(self, input_states: np.ndarray) -> np.ndarray:
        """Rows like those of `fitted`, but not scaled. They are 0 where a component never saw the state."""
        logs = np.zeros((input_states.shape[1], self.fitted.shape[1]))
        for c, (inputs, firsts) in enumerate(self._factors):
            known = self.input_states[inputs][:, firsts]
            found = find_states(known, input_states[inputs], self._states[self.inputs][inputs])
            logs += self._logs[self._by_input[c, firsts[found], None] + self._by_output[c]]
            logs[found < 0] = -np.inf
        return np.exp(logs - np.maximum(logs.max(axis=1, keepdims=True), -1e300))


def _log(counts: np.ndarray) -> np.ndarray:
    return np.log(counts, where=counts > 0, out=np.full(len(counts), -np.inf))


def _possible_states(
    codes: np.ndarray, states: np.ndarray, outputs: list[int], components: Sequence[Sequence[int]]
) -> np.ndarray:
    """The joint output states that no component rules out, found by adding one output at a time."""
    cells = np.empty((0, 1), np.uint8)
    for count, output in enumerate(outputs, 1):
        if cells.shape[1] * states[output] * (count + 4 * len(components)) > 8 * MAX_CELLS:
            raise TooLargeError
        added = np.tile(np.arange(states[output], dtype=np.uint8), cells.shape[1])
        cells = np.vstack([np.repeat(cells, states[output], axis=1), added])
        for component in components:
            places = [i for i in range(count) if outputs[i] in component]
            if output in component and len(places) > 1:
                variables = [outputs[i] for i in places]
                seen = codes[np.ix_(np.array(variables), joint_states(codes, states, variables)[1])]
                if seen.shape[1] < states[variables].prod(dtype=float):
                    cells = cells.compress(find_states(seen, cells[places], states[variables]) >= 0, axis=1)
    return np.ascontiguousarray(cells)
