"""Entropy of counts."""

import numpy as np


def entropy_bits(counts: np.ndarray) -> float:
    """Shannon entropy of a contingency table of any shape.

    >>> entropy_bits(np.array([[5, 0], [0, 5]]))
    1.0
    """
    shares = counts[counts > 0] / counts.sum()
    return float((shares * np.log2(1 / shares)).sum())
