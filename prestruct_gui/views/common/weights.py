"""A network's size in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from prestruct_core.network.layout import Layout


def weight_summary(layout: Layout) -> str:
    kept, dense = layout.n_weights, layout.n_dense_weights
    if not kept:
        return "No weights: it always guesses the same"
    if kept == dense:
        return f"All {kept:,} weights"
    return f"{kept:,} of {dense:,} weights, {min(1 - kept / dense, 0.99):.0%} pruned"
