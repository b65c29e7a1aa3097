"""The binned variables of one system, and how well a model fits them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from prestruct_core.data.binning import Binned
from prestruct_core.errors import UserError
from prestruct_core.information.entropy import entropy_bits
from prestruct_core.information.fit import Fit
from prestruct_core.information.measuring import Meter, counted_rows
from prestruct_core.information.sample import Sample
from prestruct_core.information.states import joint_states
from prestruct_core.steps import Steps
from prestruct_core.structure.components import (
    Components,
    Freedom,
    linked_groups,
    maximal,
    members,
    peel,
    singles,
    union,
)
from prestruct_core.structure.notation import Notation

# How far a margin may be off, as a share of all rows; and the most passes over the table.
_EXACT = (1e-10, 5000)
_ROUGH = (5e-5, 60)  # enough to rank candidates: the likelihood's error is of second order


@dataclass(frozen=True)
class Gain:
    """Of a model over the bottom one."""

    bits: float
    converged: bool = True


class System:
    """Rows that have every output, with variables in the order of `notation`. It remembers what it fits."""

    def __init__(self, sample: Sample) -> None:
        if len(sample.inputs) < (1 if sample.outputs else 2):
            raise UserError("A model needs an input and an output, or two variables and no output.")
        self.notation = Notation(sample.inputs, sample.outputs, sample.abbreviations)
        self.inputs = self.notation.inputs
        self.outputs = [] if self.notation.neutral else members(self.notation.everything & ~self.inputs)
        self.train = _arranged(sample.binned, self.notation.names, sample.outputs)
        if not self.train.codes.size:
            raise UserError("No row has a value for every output. Choose fewer outputs.")
        test = sample.test and _arranged(sample.test, self.notation.names, sample.outputs)
        self.test = test if test and test.codes.size else None
        self.total = float(
            self.train.codes.shape[1] if self.train.weights is None else self.train.weights.sum()
        )
        self.statistic_per_bit = 2 * np.log(2) * self.total
        self.freedom = Freedom(self.train.states.tolist())
        self._weights = weights_of(self.train)
        self._entropies: dict[int, float] = {0: 0.0}
        self._rough: dict[Components, Gain] = {}
        self._exact: dict[Components, Gain] = {}
        self._meters: dict[int, Meter] = {}

    @cached_property
    def top(self) -> Components:
        return frozenset({self.notation.everything})

    def entropy_bits(self, variables: int) -> float:
        if variables not in self._entropies:
            numbers, _ = joint_states(self.train.codes, self.train.states, members(variables))
            self._entropies[variables] = entropy_bits(np.bincount(numbers, self.train.weights))
        return self._entropies[variables]

    def lone_bits(self, variables: int) -> float:
        """The entropy of the outputs among these variables, if they were all independent."""
        return sum(self.entropy_bits(1 << output) for output in members(variables & ~self.inputs))

    def degrees(self, model: Components) -> int:
        """Degrees of freedom beyond the bottom model's."""
        total = 0
        for group in linked_groups(model, self.inputs):
            lone = [self.freedom.cells(output) - 1 for output in singles(union(group) & ~self.inputs)]
            among_inputs = self.freedom.of(maximal(component & self.inputs for component in group))
            total += (
                among_inputs * lone[0] if len(lone) == 1 else self.freedom.of(group) - among_inputs
            ) - sum(lone)
        return total

    def meter(self, output: int) -> Meter:
        if output not in self._meters:
            self._meters[output] = Meter(self.train, output)
        return self._meters[output]

    def fit(self, group: Components, exact: bool = True, start: Fit | None = None) -> Steps[Fit]:
        components = sorted(map(members, group))
        fit = Fit(self.train.codes, self.train.states, self._weights, components, self.notation.first_output)
        if start:
            fit.start_from(start)
        yield from fit.converge(*(_EXACT if exact else _ROUGH))
        return fit

    def gain(self, model: Components, fit: Callable[[Components], Steps[Fit]], exact: bool) -> Steps[Gain]:
        """In closed form as far as possible. Loops go to `fit`, and `exact` says how well it does them."""
        bits, converged = 0.0, True
        for group in linked_groups(model, self.inputs):
            gain = self._exact.get(group) or (None if exact else self._rough.get(group))
            if gain is None:
                peeled, loops = peel(self._deciding(group), self.inputs)
                left = sum(self.entropy_bits(whole) - self.entropy_bits(rest) for whole, rest in peeled)
                fits = []
                for loop in linked_groups(loops, self.inputs):
                    fits.append((yield from fit(loop)))
                left += sum(done.entropy_bits() for done in fits)
                gain = Gain(max(self.lone_bits(union(group)) - left, 0.0), all(f.converged for f in fits))
                (self._exact if exact or not loops else self._rough)[group] = gain
            bits, converged = bits + gain.bits, converged and gain.converged
        return Gain(bits, converged)

    def _deciding(self, group: Components) -> Components:
        """Near the top of a wide table, one component may tell all rows apart. The others add nothing."""
        outputs = union(group) & ~self.inputs
        if len(group) > 1 and self.inputs:
            for component in sorted(group):
                inputs = component & self.inputs
                if (
                    component & outputs == outputs
                    and self.freedom.cells(inputs) > self.train.codes.shape[1] ** 1.5  # else it is unlikely
                    and self.entropy_bits(inputs) == self.entropy_bits(self.inputs)
                ):
                    return frozenset({component})
        return group

    def count_ahead(self, output: int, input_sets: Iterable[int], beginning: int) -> Steps[None]:
        """Find the gains of one-component models all at once, which is quick where they share `beginning`."""
        groups = {inputs: frozenset({inputs | 1 << output}) for inputs in input_sets}
        sets = [
            (members(inputs & beginning) + members(inputs & ~beginning), group)
            for inputs, group in groups.items()
            if group not in self._exact
        ]
        sets.sort(key=lambda entry: (len(entry[0]), entry[0]))
        for _, entries in groupby(sets, lambda entry: len(entry[0])):
            variables, models = zip(*entries, strict=True)
            measured = yield from self.meter(output).measure(np.array(variables), "Counting")
            self._exact.update(zip(models, map(Gain, measured.bits.tolist()), strict=True))


def weights_of(binned: Binned) -> np.ndarray:
    """As the kernels take them."""
    return np.empty(0) if binned.weights is None else binned.weights


def _arranged(binned: Binned, names: tuple[str, ...], outputs: tuple[str, ...]) -> Binned:
    """The variables in this order, on the rows that count. The outputs lose their state for gaps."""
    order = [binned.index[name] for name in names]
    rows = counted_rows(binned, [binned.index[name] for name in outputs])
    codes = binned.codes[order]
    labels = tuple(
        binned.labels[v][:-1] if binned.names[v] in outputs and binned.gap_state[v] >= 0 else binned.labels[v]
        for v in order
    )
    weights = None if binned.weights is None else binned.weights[rows]
    codes = codes if len(rows) == codes.shape[1] else codes.take(rows, axis=1)
    return Binned(names, codes, labels, weights, np.full(len(names), -1))
