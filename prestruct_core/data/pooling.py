"""The one rule for labels that are too rare to learn from."""

import numpy as np

FEW_LABELS = 20  # a column with no more than these keeps them all
RARE_ROWS = 5  # a label on fewer rows than this is rare
MOST_LABELS = 100
POOL_NAME = "(rare)"


def rare_labels(counts: np.ndarray, most: int = MOST_LABELS) -> np.ndarray:
    """True for each label that is pooled with the other rare ones, given its number of training rows.

    >>> int(rare_labels(np.array([50, 40, 1])).sum()), int(rare_labels(np.array([50, 40] + [1] * 30)).sum())
    (0, 30)
    """
    rare = np.zeros(len(counts), bool)
    if len(counts) > FEW_LABELS:
        rare = counts < RARE_ROWS
        rare[np.argsort(-counts, kind="stable")[most:]] = True
    return rare if rare.sum() > 1 else np.zeros_like(rare)
