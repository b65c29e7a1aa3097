"""From a structure to a network: its blocks and masks, and how each independent part will be trained."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from prestruct_core.data.encoding import Encoding
from prestruct_core.data.fit_encoding import with_ramps
from prestruct_core.errors import UserError
from prestruct_core.network.layout import Block, Layout
from prestruct_core.network.model import Model
from prestruct_core.network.options import NetworkOptions, Optimiser, Style
from prestruct_core.structure.structure import Relation, Structure

MOST_PARAMETERS = 20_000_000
MOST_LM_PARAMETERS = 3000
LM_WORK = 6e7  # rows x parameters
LM_ROW_WORK = 450**2  # output units x parameters²
LBFGS_WORK = 2e7  # rows x parameters
RAMP_CELLS = 40_000_000
MOST_RAMPS = 300
POTTS_UNITS = 15
OPTIMISER_NAMES = {
    "adam": "Adam",
    "lbfgs": "L-BFGS",
    "lm": "Levenberg-Marquardt",
    "sgd": "gradient descent",
    "dbd": "Delta-Bar-Delta",
    "edbd": "Extended Delta-Bar-Delta",
}


@dataclass(frozen=True)
class Part:
    """Outputs that share no block with any others, as a network of their own."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    layout: Layout  # over the features and units of these inputs and outputs alone
    optimiser: Optimiser
    members: int


@dataclass(frozen=True, eq=False)
class Plan:
    structure: Structure
    encoding: Encoding
    style: Style
    options: NetworkOptions
    parts: tuple[Part, ...]
    layout: Layout  # every member of every part, side by side

    def model(self, members: Iterable[np.ndarray] | None = None) -> Model:
        """The one network that gives the mean of each part's members; without them, all weights are 0."""
        parameters = np.zeros(self.layout.n_parameters, np.float32)
        biases, filled = parameters[-self.layout.n_targets :], 0
        parts = [part for part in self.parts for _ in range(part.members)]
        for part, values in [] if members is None else zip(parts, members, strict=True):
            size = len(values) - part.layout.n_targets
            own = parameters[filled : (filled := filled + size)]
            own[:] = values[:size]
            for patch in part.layout.patches[part.layout.depth :: part.layout.depth + 1]:
                own[patch.weights] /= part.members
            biases[_indices(self.encoding.units_of, part.outputs)] += values[size:] / part.members
        return Model(self.structure, self.encoding, self.layout, parameters)

    @property
    def method(self) -> str:
        """How the network is built and trained, in a line."""
        if not self.layout.blocks:
            return "a constant guess"
        members = max(part.members for part in self.parts)
        activation = {"relu": "ReLU", "potts": "Potts"}.get(self.layout.activation, self.layout.activation)
        phrases = [
            f"one {activation} layer" if self.layout.depth == 1 else f"two {activation} layers",
            " and ".join(dict.fromkeys(OPTIMISER_NAMES[part.optimiser] for part in self.parts)),
            f"mean of {members} starts" if members > 1 else "",
        ]
        if activation == "Potts" and self.options.penalty is not None:
            phrases.append(f"penalty {self.options.penalty:g}" if self.options.penalty else "no penalty")
        return ", ".join(filter(None, phrases))


def plan_network(
    structure: Structure,
    encoding: Encoding,
    n_rows: int,
    options: NetworkOptions,
    style: Style = "smooth",
    sizes: Iterable[tuple[Relation, int]] = (),
) -> Plan:
    """`sizes` are the first hidden layer's units of some blocks; they overrule the options."""
    options.check()
    style = style if options.leaves_style_open else "smooth"
    activation = options.activation or ("tanh" if style == "smooth" else "relu")
    depth = options.layers or (1 if style == "smooth" else 2)
    if style == "sharp":
        encoding = with_ramps(encoding, set(structure.used_inputs), min(MOST_RAMPS, RAMP_CELLS // n_rows))
    sized, parts, blocks = dict(sizes), [], []
    for outputs in _independent_outputs(structure):
        relations = {i: r for i, r in enumerate(structure.relations) if r.outputs[0] in outputs}
        inputs = replace(structure, relations=tuple(relations.values())).used_inputs
        features, targets = _indices(encoding.features_of, inputs), _indices(encoding.units_of, outputs)
        feature_at, target_at = ({index: i for i, index in enumerate(kept)} for kept in (features, targets))
        whole, own = [], []
        for index, relation in relations.items():
            reads = _indices(encoding.features_of, relation.inputs)
            feeds = _indices(encoding.units_of, relation.outputs)
            usual = POTTS_UNITS if activation == "potts" else usual_units(relation, len(feeds), n_rows, style)
            first = int(sized.get(relation) or options.units or usual)
            units = (first, first if options.units else max(first // 2, 2))[:depth]
            whole.append(Block(tuple(reads), tuple(feeds), units, index))
            own.append(
                Block(
                    tuple(map(feature_at.__getitem__, reads)),
                    tuple(map(target_at.__getitem__, feeds)),
                    units,
                    index,
                )
            )
        layout = Layout(len(features), len(targets), tuple(own), activation)
        optimiser = _optimiser(layout, n_rows, options)
        members = (options.members or _members(n_rows, optimiser, options)) if own else 1
        parts.append(Part(inputs, outputs, layout, optimiser, members))
        blocks += whole * members
    layout = Layout(len(encoding.features), len(encoding.unit_names), tuple(blocks), activation)
    if layout.n_parameters > MOST_PARAMETERS:
        raise UserError(
            f"This network would have {layout.n_parameters:,} parameters; the limit is {MOST_PARAMETERS:,}. "
            "Use fewer units, members or inputs."
        )
    return Plan(structure, encoding, style, options, tuple(parts), layout)


def usual_units(relation: Relation, output_units: int, n_rows: int, style: Style) -> int:
    """A block's size when nothing is known about its function but the count of inputs and rows."""
    inputs = len(relation.inputs)
    growth = float(np.clip((n_rows / 1000) ** 0.25, 0.7, 2))
    if style == "sharp":
        return 8 * round(min(inputs, 4) * max(growth, 1) * min(output_units, 16) ** 0.2)
    return round(min(3 * inputs + 2 * (inputs > 1), 12) * growth * min(output_units, 9) ** 0.3)


def _indices(indices_of: dict[str, tuple[int, ...]], names: Iterable[str]) -> list[int]:
    return [index for name in names for index in indices_of[name]]


def _independent_outputs(structure: Structure) -> list[tuple[str, ...]]:
    joined = {output: {output} for output in structure.outputs}
    for relation in structure.relations:
        together = set().union(*(joined[output] for output in relation.outputs))
        joined.update(dict.fromkeys(together, together))
    return list(dict.fromkeys(tuple(o for o in structure.outputs if o in joined[out]) for out in joined))


def _optimiser(layout: Layout, n_rows: int, options: NetworkOptions) -> Optimiser:
    size = layout.n_parameters
    if options.optimiser == "lm" and size > MOST_LM_PARAMETERS:
        raise UserError(
            f"Levenberg-Marquardt can train {MOST_LM_PARAMETERS:,} parameters, and this network has "
            f"{size:,}. Choose another optimiser, or fewer units."
        )
    if options.optimiser:
        return options.optimiser
    if layout.blocks and layout.activation in ("relu", "potts"):
        return "adam"
    if layout.n_targets * size**2 <= LM_ROW_WORK and n_rows * size <= LM_WORK:
        return "lm"
    return "lbfgs" if n_rows * size <= LBFGS_WORK else "adam"


def _members(n_rows: int, optimiser: Optimiser, options: NetworkOptions) -> int:
    if not options.leaves_style_open or n_rows > 30_000:
        return 1
    return 3 if optimiser == "lm" or n_rows > 10_000 else 5
