"""A network as plain data: all that is needed, beside its weights, to use it without Prestruct."""

import math
from collections.abc import Iterable
from typing import Any

from prestruct_core.data.columns import Column
from prestruct_core.data.encoding import Feature, GapFeature, LabelFeature, NumberFeature, Target
from prestruct_core.data.values import GAP, label_text
from prestruct_core.network.model import Model
from prestruct_core.project.new_rows import gap_numbers

Description = dict[str, Any]


def describe(model: Model, columns: Iterable[Column], gap_codes: tuple[str, ...] = ()) -> Description:
    """What network.json holds. The ONNX graph and the Python files are built from it."""
    encoding, layout = model.encoding, model.layout
    times = {column.name for column in columns if column.kind == "time"}
    inputs = {}
    for name in model.structure.used_inputs:
        features = [_feature(i, encoding.features[i]) for i in encoding.features_of[name]]
        labels = [label for feature in features for label in feature.get("labels", ())]
        kind = _kind(labels, name in times)
        inputs[name] = {"kind": kind, "features": features}
        for feature in features:
            if GAP in feature.get("labels", ()):
                feature["labels"] += (
                    list(map(label_text, gap_numbers(gap_codes))) if kind == "code" else gap_codes
                )
    return {
        "inputs": inputs,
        "gap_numbers": gap_numbers(gap_codes),
        "n_features": layout.n_features,
        "activation": layout.activation,
        "block_units": [[block.units[layer] for block in layout.blocks] for layer in range(layout.depth)],
        "outputs": {
            target.column: _output(target, encoding.units_of[target.column], target.column in times)
            for target in encoding.targets
        },
    }


def _feature(index: int, feature: Feature) -> Description:
    match feature:
        case NumberFeature():
            return {
                "index": index,
                "knots": list(map(float, feature.knots)),
                "values": list(map(float, feature.values)),
                "gap": float(feature.gap_value),
            }
        case GapFeature():
            return {"index": index, "knots": [0.0], "values": [0.0], "gap": 1.0}
        case LabelFeature():
            return {"index": index, "labels": list(map(str, feature.labels))}


def _output(target: Target, units: tuple[int, ...], is_time: bool) -> Description:
    output = {"kind": _kind(target.labels, is_time), "units": list(units)}
    if target.labels:
        return output | {"labels": list(map(str, target.labels))}
    return output | {"mean": float(target.mean), "scale": float(target.scale)}


def _kind(labels: Iterable[str], is_time: bool) -> str:
    """A code is a label that is stored as a number, such as a count of cylinders."""
    if not labels:
        return "time" if is_time else "number"
    return "code" if all(label == GAP or _is_number(label) for label in labels) else "label"


def _is_number(label: str) -> bool:
    try:
        return math.isfinite(float(label)) and label_text(float(label)) == label
    except ValueError:
        return False
