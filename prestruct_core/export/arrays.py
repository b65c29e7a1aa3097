"""Masks and weights as npz, labelled CSV and safetensors."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from prestruct_core.export.description import Description
from prestruct_core.export.tables import write_csv
from prestruct_core.network.model import Model
from prestruct_core.steps import Steps

Arrays = dict[str, np.ndarray]


def mask_arrays(model: Model) -> Arrays:
    return {f"layer{i}": mask.astype(np.uint8) for i, mask in enumerate(model.layout.masks(), 1)}


def weight_arrays(model: Model) -> Arrays:
    arrays = {}
    for i, layer in enumerate(model.layers(), 1):
        arrays[f"layer{i}"], arrays[f"layer{i}_bias"] = layer.weights, layer.biases
    return arrays


def node_names(model: Model) -> list[list[str]]:
    """The names in each layer, from the input features to the output units."""
    layout = model.layout
    hidden = []
    for layer in range(layout.depth):
        relations = [block.relation for block in layout.blocks for _ in range(block.units[layer])]
        hidden.append([f"h{layer + 1}.{unit} (block {r + 1})" for unit, r in enumerate(relations, 1)])
    return [[feature.name for feature in model.encoding.features], *hidden, list(model.encoding.unit_names)]


def write_arrays(model: Model, arrays: Arrays, folder: Path, stem: str) -> Steps[None]:
    """One npz file, and a CSV file for each layer, whose last row holds the biases if there are any."""
    np.savez(folder / f"{stem}.npz", allow_pickle=False, **arrays)
    names = node_names(model)
    for i in range(1, len(names)):
        values, sources = arrays[f"layer{i}"], names[i - 1]
        if (biases := arrays.get(f"layer{i}_bias")) is not None:
            values, sources = np.vstack([values, biases]), [*sources, "(bias)"]
        table = pd.DataFrame(values, columns=names[i])
        table.insert(0, "from \\ to", sources, allow_duplicates=True)
        yield from write_csv(table, folder / f"{stem}_layer{i}.csv")


def safetensors_bytes(model: Model, description: Description) -> bytes:
    """Shaped (to, from) and named as PyTorch expects: this is the state of the module in model_torch.py."""
    from safetensors.numpy import save

    tensors = {}
    for i, layer in enumerate(model.layers(), 1):
        tensors[f"layer{i}.weight"] = np.ascontiguousarray(layer.weights.T)
        tensors[f"layer{i}.mask"] = np.ascontiguousarray(layer.mask.T)
        tensors[f"layer{i}.bias"] = layer.biases
    return save(tensors, metadata={"network": json.dumps(description)})
