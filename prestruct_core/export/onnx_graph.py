"""A network as an ONNX graph, from raw columns to the user's units."""

from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from prestruct_core.data.values import GAP
from prestruct_core.export.description import Description
from prestruct_core.network.model import Model

OPSET, IR_VERSION = 19, 9  # the first that compare strings
ACTIVATIONS = {"tanh": "Tanh", "sigmoid": "Sigmoid", "relu": "Relu"}
MEANINGS = {
    "number": "A number; NaN is a gap.",
    "time": "Days since 1970-01-01 UTC; NaN is a gap.",
    "code": "A label that is stored as a number; NaN is a gap.",
    "label": "A label; the empty string is a gap.",
}


class _Graph:
    """Collects nodes. Arrays become constants, and no inner name is ever a column's."""

    def __init__(self, taken: set[str]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names = (name for i in count() if (name := f"t{i}") not in taken)

    def constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, name := next(self._names)))
        return name

    def add(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self.constant(np.asarray(x)) for x in inputs]
        output = output or next(self._names)
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output


def onnx_bytes(model: Model, description: Description) -> bytes:
    inputs, outputs = description["inputs"], description["outputs"]
    taken = {*inputs, *outputs}
    graph = _Graph(taken)
    rows = "rows" if inputs else 1  # with no input there is one answer, for all rows

    def declare(name: str, kind: str, width: int = 1, meaning: str = "") -> onnx.ValueInfoProto:
        element = TensorProto.STRING if kind == "label" else TensorProto.DOUBLE
        return helper.make_tensor_value_info(name, element, [rows, width], meaning or MEANINGS[kind])

    units = graph.add("Cast", _network(graph, model, description), to=TensorProto.DOUBLE)
    answers, probabilities = [], []
    for name, output in outputs.items():
        values = graph.add("Gather", units, np.array(output["units"], np.int64), axis=1)
        answers.append(declare(name, output["kind"]))
        if labels := output.get("labels"):
            graph.add(
                "Gather", _keys(labels, output["kind"]), graph.add("ArgMax", values, axis=1), output=name
            )
            beside = f"{name} probabilities"
            while beside in taken:
                beside += "_"
            taken.add(graph.add("Softmax", values, axis=1, output=beside))
            probabilities.append(declare(beside, "number", len(labels), f"In the order {labels}."))
        else:
            graph.add("Add", graph.add("Mul", values, output["scale"]), output["mean"], output=name)
    declared = [declare(name, column["kind"]) for name, column in inputs.items()]
    return helper.make_model(
        helper.make_graph(graph.nodes, "prestruct", declared, answers + probabilities, graph.constants),
        producer_name="Prestruct",
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    ).SerializeToString()


def _network(graph: _Graph, model: Model, description: Description) -> str:
    first, *others = model.layers()
    if not description["inputs"]:
        return graph.constant(others[-1].biases[None])
    columns = description["inputs"].items()
    encoded = [
        _labels(graph, name, column)
        if column["kind"] in ("label", "code")
        else _curves(graph, name, column, description["gap_numbers"])
        for name, column in columns
    ]
    used = [feature["index"] for _, column in columns for feature in column["features"]]
    values = graph.add("Gemm", graph.add("Concat", *encoded, axis=1), first.weights[used], first.biases)
    for layer, sizes in zip(others, description["block_units"], strict=True):
        if description["activation"] == "potts":
            ends = np.cumsum(sizes, dtype=np.int64)
            blocks = (
                graph.add("Gather", values, np.arange(e - n, e), axis=1)
                for n, e in zip(sizes, ends, strict=True)
            )
            values = graph.add("Concat", *[graph.add("Softmax", block, axis=1) for block in blocks], axis=1)
        else:
            values = graph.add(ACTIVATIONS[description["activation"]], values)
        values = graph.add("Gemm", values, layer.weights, layer.biases)
    return values


def _curves(graph: _Graph, name: str, column: Description, gap_numbers: list[float]) -> str:
    """Each curve is a sum of ramps from knot to knot: in doubles, since a column's offset may be large."""
    features = column["features"]
    knots = np.unique([knot for feature in features for knot in feature["knots"]])
    knots = np.resize(knots, max(len(knots), 2))
    heights = np.array([np.interp(knots, feature["knots"], feature["values"]) for feature in features]).T
    widths = np.diff(knots)
    ramps = graph.add("Div", graph.add("Sub", name, knots[:-1]), np.where(widths > 0, widths, 1))
    curves = graph.add("Gemm", graph.add("Clip", ramps, 0.0, 1.0), np.diff(heights, axis=0), heights[0])
    present = _is_present(graph, name)
    for number in sorted(set(gap_numbers)):
        present = graph.add("Xor", present, graph.add("Equal", name, number))
    filled = graph.add("Where", present, curves, [feature["gap"] for feature in features])
    return graph.add("Cast", filled, to=TensorProto.FLOAT)


def _labels(graph: _Graph, name: str, column: Description) -> str:
    features = column["features"]
    labels = sorted({label for feature in features for label in feature["labels"]})
    members = np.array([np.isin(labels, feature["labels"]) for feature in features], np.float32).T
    if column["kind"] == "code":
        name = graph.add("Where", _is_present(graph, name), name, np.inf)
    matches = graph.add("Equal", name, _keys(labels, column["kind"]))
    return graph.add("MatMul", graph.add("Cast", matches, to=TensorProto.FLOAT), members)


def _keys(labels: list[str], kind: str) -> np.ndarray:
    if kind == "code":
        return np.array([np.inf if label == GAP else float(label) for label in labels])
    return np.array(labels, object)


def _is_present(graph: _Graph, name: str) -> str:
    return graph.add("Less", graph.add("Abs", name), np.inf)
