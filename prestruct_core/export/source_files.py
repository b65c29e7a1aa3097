"""Python files that stand alone. The user's text enters them only as literals."""

import base64
import io

import numpy as np

from prestruct_core.export.arrays import Arrays
from prestruct_core.export.description import Description
from prestruct_core.export.templates import render


def numpy_source(description: Description, weights: Arrays) -> str:
    return render("model.py", network=description, packed=_pack(weights))


def torch_source(description: Description, weights: Arrays, masks: Arrays) -> str:
    arrays = weights | {f"{name}_mask": mask for name, mask in masks.items()}
    return render("model_torch.py", network=description, packed=_pack(arrays), layers=list(masks))


def _pack(arrays: Arrays) -> str:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return base64.encodebytes(file.getvalue()).decode()
