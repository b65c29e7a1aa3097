"""How much of an output some functions of the inputs explain, on rows that they were not fitted to."""

import math

import numpy as np
from scipy.special import softmax

MOST_CHOSEN = 80
CLASS_STEPS = 14
LEAST_LEFT = 1e-4  # of the output's variation; an error below it shows in no score
NEW = 1e-3  # the share of a function that must be left beside those already chosen


def explained_share(
    functions: np.ndarray, targets: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> float:
    """The cross-validated R², from 0 to 1. Classes count as a 0 or 1 for each label.

    `functions` come simplest first. They and `targets` have a column for each row; a gap in the targets is
    NaN. Each fold keeps only the functions that stand out from chance, so idle ones earn nothing.
    """
    known = ~np.isnan(targets[0])
    columns, width = np.vstack([np.ones(len(weights)), functions, targets], dtype=np.float32), len(targets)
    weights, folds = weights[known], folds[known]
    columns, roots = columns[:, known], np.sqrt(weights).astype(np.float32)
    products = {}
    for fold in np.unique(folds):
        part = columns[:, folds == fold] * roots[folds == fold]
        products[fold] = (part @ part.T).astype(float)
    if len(products) < 2:
        return 0.0
    whole, targets = sum(products.values()), columns[-width:]
    fitted = guessed = 0.0
    for fold, own in products.items():
        trained, held_out = whole - own, folds == fold
        chosen = _choose(trained, width)
        used = columns[chosen]
        # Times the rows' errors, this gives the change of the coefficients that least squares would make.
        solver = np.linalg.inv(trained[np.ix_(chosen, chosen)]) @ (used * weights * ~held_out)
        if width > 1:
            predicted = _class_chances(used, targets, solver.astype(np.float32))
        else:
            predicted = (targets @ solver.T @ used).clip(targets.min(), targets.max())
        mean = trained[-width:, :1] / trained[0, 0]
        fitted += ((predicted - targets) ** 2).sum(axis=0) @ (weights * held_out)
        guessed += ((mean - targets) ** 2).sum(axis=0) @ (weights * held_out)
    return float(max(1 - fitted / guessed, 0)) if guessed else 0.0


def _class_chances(functions: np.ndarray, targets: np.ndarray, solver: np.ndarray) -> np.ndarray:
    """A multinomial logit, since blocks add up before the softmax. Its curvature is at most a half."""
    scores, last = np.zeros_like(targets), np.zeros_like(targets)
    for step in range(CLASS_STEPS):
        moved = scores + 2 * ((targets - softmax(scores, axis=0)) @ solver.T) @ functions
        scores, last = moved + step / (step + 3) * (moved - last), moved
    return softmax(scores, axis=0)


def _choose(products: np.ndarray, width: int) -> list[int]:
    """Forward selection, from the products of a constant, the functions and the `width` targets."""
    cases, count = products[0, 0], len(products) - width
    sizes, matches = np.diag(products).copy(), products[:count, count:].copy()
    needed = NEW * sizes[:count] + 1e-9
    # The further down the list, the more rivals a function has had, and the more it must gain.
    bars = (2 + 2 * np.log(np.arange(count) + 2)) / math.sqrt(max(width - 1, 1))
    factors = np.zeros((MOST_CHOSEN, len(products)))
    chosen, best, floor = [], 0, 0.0
    for step in range(max(min(MOST_CHOSEN, int(cases / 2)), 1)):
        chosen.append(best)
        factor = factors[step] = (products[best] - factors[:step, best] @ factors[:step]) / math.sqrt(
            sizes[best]
        )
        sizes -= factor**2
        matches -= factor[:count, None] * factor[count:]
        left = sizes[count:].sum()
        floor = floor or LEAST_LEFT * left
        gains = (matches**2).sum(axis=1) / np.where(sizes[:count] > needed, sizes[:count], np.inf)
        best = int((gains / bars).argmax())
        if left <= floor or gains[best] * (cases - step - 2) <= bars[best] * max(left - gains[best], floor):
            break
    return chosen
