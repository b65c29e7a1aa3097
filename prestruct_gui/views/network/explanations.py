"""Words and small pictures for the parts of a network diagram."""

from collections.abc import Collection, Iterable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from prestruct_core.network.model import Model
from prestruct_core.network.units import describe_unit, unit_name, unit_response
from prestruct_gui.views.drawing import SIGNS, colour_image, listing
from prestruct_gui.views.network.wiring import Node, Wire, Wiring

MAX_TERMS = 5
PICTURE = 110  # pixels


def explain_unit(model: Model, layer: int, position: int, trained: bool) -> tuple[str, QImage | None]:
    unit, name = describe_unit(model, layer, position), unit_name(model.layout, layer, position)
    function = "softmax" if model.layout.activation == "potts" else model.layout.activation
    if not trained:
        terms = _first_terms([f"+ w·{source}" for source in unit.reads])
        lines = [f"{name} = {function}({terms} + bias)", f"It feeds {listing(list(unit.feeds))}."]
        return "\n".join([*lines, "Training will find each weight w, and the bias."]), None
    columns, values = unit_response(model, layer, position)
    axes = " and ".join(f"{column} ({way})" for column, way in zip(columns, ("across", "up"), strict=False))
    lines = [
        f"{name} = {function}({_first_terms(_terms(unit.reads))} {_signed(unit.bias)})",
        "It passes on "
        + listing([f"{weight:.2f}·{name} to {sink}" for sink, weight in unit.feeds.items()])
        + ".",
        "The inputs are scaled before they enter.",
        f"Its value over {axes}; green is positive:",
    ]
    picture = colour_image(values / (abs(values).max() or 1), SIGNS)
    return "\n".join(lines), picture.scaled(
        PICTURE, PICTURE // (3 - len(columns)), Qt.AspectRatioMode.IgnoreAspectRatio
    )


def explain_wire(model: Model, wiring: Wiring, wire: Wire, trained: bool) -> str:
    ends = " → ".join(_name(model, wiring, node) for node in (wire.source, wire.sink))
    if wire not in wiring.wires:
        return f"{ends}\nPruned: this connection does not exist, and training cannot bring it back."
    index = wiring.wires.index(wire)
    value, count = wiring.values(model.parameters)[index], wiring.weight_counts[index]
    if wiring.detailed:
        return f"{ends}\nWeight {value:+.3f}" if trained else f"{ends}\nA weight for training to find."
    return f"{ends}\n{count:,} weights" + (f", typically of size {value:.2g} (root mean square)" * trained)


def explain_node(model: Model, node: Node) -> str:
    structure = model.structure
    inputs, outputs = _in_order(node.inputs, structure.inputs), _in_order(node.outputs, structure.outputs)
    if node.relations:
        units = " + ".join(str(len(layer)) for layer in node.units)
        members = sum(block.relation == node.relations[0] for block in model.layout.blocks)
        averaged = f", from {members} networks that are averaged" * (members > 1)
        return f"{node.label or 'A block'} of {units} hidden units{averaged}\nReads {inputs}\nFeeds {outputs}"
    if not (inputs and outputs):
        return f"{inputs or outputs}\nNot connected."
    return f"{node.label}\n{inputs} → {outputs}"


def _name(model: Model, wiring: Wiring, node: Node) -> str:
    if node.relations and wiring.detailed:
        layer = next(i for i, column in enumerate(wiring.columns, -1) if node in column)
        return unit_name(model.layout, layer, node.units[0][0])
    return node.label or f"block ({_in_order(node.inputs, model.structure.inputs)})"


def _in_order(names: Collection[str], order: Iterable[str]) -> str:
    return listing([name for name in order if name in names])


def _terms(weights: Mapping[str, float]) -> list[str]:
    names = (
        list(weights) if len(weights) <= MAX_TERMS else sorted(weights, key=lambda name: -abs(weights[name]))
    )
    return [f"{_signed(weights[name])}·{name}" for name in names]


def _first_terms(terms: list[str]) -> str:
    rest = [f"+ {len(terms) - MAX_TERMS:,} more terms"] * (len(terms) > MAX_TERMS)
    return " ".join(terms[:MAX_TERMS] + rest).removeprefix("+ ")


def _signed(value: float) -> str:
    return f"{'−' if value < 0 else '+'} {abs(value):.2f}"
