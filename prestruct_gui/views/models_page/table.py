"""OCCAM's report as a sortable table."""

from typing import Any

from PySide6.QtWidgets import QAbstractItemView

from prestruct_gui.views.common.frame_view import Format, FrameView
from prestruct_gui.views.models_page.shown import SPARSE, UNCONVERGED, Shown


def _amount(value: Any) -> str:
    return f"{value:,.1f}" if abs(value) < 1e9 else f"{value:.3g}"


def _count(value: Any) -> str:
    return f"{value:,.0f}" if value < 1e9 else f"{value:.3g}"


def _chance(value: Any) -> str:
    return f"{value:.4f}" if value >= 0.0001 else "< 0.0001"


# By key in the results: the header, the format and the tooltip.
COLUMNS: dict[str, tuple[str, Format, str]] = {
    "model": ("Model", str, "Colons part the sets of variables that act together. IV stands for all inputs."),
    "best": ("Best", str, "The best of these models by BIC, and by AIC."),
    "dBIC": (
        "dBIC",
        _amount,
        "Fit less ln(rows) for each degree of freedom, against the reference. Higher is better.",
    ),
    "dAIC": (
        "dAIC",
        _amount,
        "Fit less 2 for each degree of freedom, against the reference. Higher is better.",
    ),
    "pct_dH_DV": ("%dH(DV)", ".2f", "The share of the outputs' uncertainty that the model removes."),
    "dDF": ("dDF", _count, "Complexity: how many parameters lie between this model and the reference."),
    "pct_C": (
        "%C",
        ".1f",
        "Training rows whose output state is predicted correctly; the mean over the outputs.",
    ),
    "pct_C_test": ("%C test", ".1f", "The same on the held-out rows, which the model never saw."),
    "notes": ("Notes", str, f"loops: fitted by iteration.\nsparse: {SPARSE}\nnot converged: {UNCONVERGED}"),
    "level": ("Level", "d", "Steps from the start of the search."),
    "dLR": ("dLR", _amount, "The likelihood-ratio chi-square between this model and the reference."),
    "alpha": ("Alpha", _chance, "The chance of so large a dLR if the simpler of the two models were true."),
    "inc_alpha": ("Inc.Alpha", _chance, "The same, against the model that this one came from."),
    "Inf": ("Inf", ".4f", "Information kept: 0 for the bottom model, 1 for the data itself."),
    "H": ("H", ".4f", "The entropy of the fitted distribution of all variables, in bits."),
    "pct_cover": (
        "%cover",
        ".1f",
        "The share of the predicting inputs' joint states that occur in the data.",
    ),
}


class ModelTable(FrameView):
    def __init__(self) -> None:
        super().__init__("models_table", "Models and their scores")
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)

    def show_models(self, shown: Shown) -> None:
        models = shown.models
        flags = zip(models.loops, models.too_sparse, ~models.converged, strict=True)
        words = ("loops", "sparse", "not converged")
        notes = [
            ", ".join(word for word, applies in zip(words, row, strict=True) if applies) for row in flags
        ]
        models = models.assign(notes=notes)
        headers = {key: header for key, (header, _, _) in COLUMNS.items() if key in models}
        colours = [
            "error" if not converged else "good" if best else "muted" if sparse else None
            for converged, best, sparse in zip(models.converged, models.best, models.too_sparse, strict=True)
        ]
        self.show_frame(
            models[list(headers)].rename(columns=headers),
            {header: form for header, form, _ in COLUMNS.values()},
            {header: tip for header, _, tip in COLUMNS.values()},
            colours.__getitem__,
        )
        self.setColumnWidth(0, min(self.columnWidth(0), max(self.width() // 3, 200)))
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("BIC, AIC") + 18)
