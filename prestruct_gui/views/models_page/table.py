"""OCCAM's report as a sortable table."""

from typing import Any

from PySide6.QtCore import Qt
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
    "meaning": (
        "Relations",
        str,
        "The model in column names: × joins what acts together, and + adds its parts.",
    ),
    "model": (
        "Model",
        str,
        "OCCAM's notation: colons part the sets that act together. IV stands for all inputs.",
    ),
    "step": ("Step", str, "The change from the model that this one came from."),
    "notes": ("Notes", str, f"The best by BIC, and by AIC.\nsparse: {SPARSE}\nnot converged: {UNCONVERGED}"),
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
        self.shows_notation = True  # in the first column; else that has the column names
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)

    def show_models(self, shown: Shown) -> None:
        models = shown.models
        notes = [
            ", ".join(
                [f"best {best}"] * bool(best) + ["sparse"] * sparse + ["not converged"] * (not converged)
            )
            for best, sparse, converged in zip(models.best, models.too_sparse, models.converged, strict=True)
        ]
        models = models.assign(notes=notes, meaning=shown.meanings, step=shown.steps)
        keys = [key for key in COLUMNS if key in models]
        self.shows_notation = "".join(shown.position).isupper()
        keys.append(keys.pop(0 if self.shows_notation else 1))  # the form that is harder to read goes last
        headers = {key: COLUMNS[key][0] for key in keys}
        fresh = self.frame_model.frame.columns.tolist() != list(headers.values())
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
        if fresh:
            self.sortByColumn(keys.index("dBIC"), Qt.SortOrder.DescendingOrder)
        unit = self.fontMetrics().horizontalAdvance("0")
        self.setColumnWidth(0, min(self.columnWidth(0), max(self.width() * 2 // 5, 30 * unit)))
        self.setColumnWidth(1, min(self.columnWidth(1), 16 * unit))
        self.setColumnWidth(2, self.fontMetrics().horizontalAdvance(max("Notes", *notes, key=len)) + 2 * unit)
