"""report.html: the whole analysis on one page that needs no other file."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from prestruct_core.data.columns import KIND_NAMES, ROLE_NAMES, Column
from prestruct_core.data.values import as_labels, as_numbers
from prestruct_core.discovery.describe import formula, sentence
from prestruct_core.export.report_figures import curves, diagram, units_text
from prestruct_core.export.templates import render
from prestruct_core.project.overview import judged_transmissions
from prestruct_core.project.project import Project
from prestruct_core.steps import Progress, Steps

MOST_ROWS = 60  # in a table of columns
MOST_SETS = 4  # of each size, for each output


def report_html(project: Project) -> Steps[str]:
    analysis, comparison = project.analysis, project.comparison
    assert analysis and comparison
    model = comparison.prestructured
    used = set(model.structure.used_inputs)
    ranked = sorted(
        project.columns, key=lambda c: (c.role != "output", c.name not in used, c.role != "input")
    )
    summaries = []
    for column in ranked[:MOST_ROWS]:
        yield Progress("Writing report.html")
        summaries.append((column, *_summary(column, project.table[column.name])))
    found = judged_transmissions(project)
    found = found.assign(order=found["inputs"].map(len), beyond_chance=found["bits"] - found["chance_bits"])
    strongest = (
        found.sort_values("beyond_chance", ascending=False).groupby(["output", "order"]).head(MOST_SETS)
    )
    return render(
        "report.html",
        project=project,
        version=version("prestruct"),
        formula=formula(model.structure),
        sentence=sentence(model.structure),
        summaries=summaries,
        used=used,
        heatmap=_heatmap(found[found["order"] == 1], [column.name for column in ranked[:MOST_ROWS]]),
        strongest={
            output: rows.sort_values("order", kind="stable").to_dict("records")
            for output, rows in strongest.groupby("output")
        },
        suggestion=None if project.chosen else project.suggestion,
        blocks=[(relation, units_text(model, i)) for i, relation in enumerate(model.structure.relations)],
        diagram=diagram(model),
        curves=curves(comparison),
        scores={out: [s for s in comparison.scores if s.output == out] for out in project.outputs},
        settings=asdict(project.settings) | asdict(project.network),
        simpler=simpler(project),
        kinds=KIND_NAMES,
        roles=ROLE_NAMES,
        most_rows=MOST_ROWS,
        number=_number,
    )


def simpler(project: Project) -> str:
    """The search's own blocks, where cross-validation preferred the coarser ones that were trained."""
    finer = project.suggestion.finer if project.suggestion and not project.chosen else None
    if finer is None:
        return ""
    change = f"{abs(finer.extra_error):.0%} {'less' if finer.extra_error < 0 else 'more'}"
    return f"Simpler, at {change} cross-validated error: {formula(finer.structure)}"


def _number(value: float | None, digits: int = 4) -> str:
    if value is None or not np.isfinite(value):
        return "–"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:,.{digits}g}"


def _summary(column: Column, cells: pd.Series) -> tuple[int, str]:
    """The gaps, and the values in a few words. Ignored columns, such as people's names, are not quoted."""
    gaps = int(cells.isna().sum())
    if column.role == "ignored" or gaps == len(cells):
        return gaps, column.reason
    if column.kind == "nominal":
        codes, labels = as_labels(cells)
        counts = np.bincount(codes[codes >= 0], minlength=len(labels))
        commonest = ", ".join(f"{labels[i]} ({counts[i]:,})" for i in np.argsort(-counts, kind="stable")[:4])
        return gaps, commonest + (f" and {len(labels) - 4:,} more" if len(labels) > 4 else "")
    if column.kind == "time":
        return gaps, f"{cells.min()} to {cells.max()}".replace(" 00:00:00", "")
    numbers = as_numbers(cells)
    low, high, mean = (_number(summarise(numbers), 5) for summarise in (np.nanmin, np.nanmax, np.nanmean))
    return gaps, f"{low} to {high}; mean {mean}"


def _heatmap(singles: pd.DataFrame, names: list[str]) -> dict[str, dict[str, Any]]:
    """By input, then by output."""
    cells: dict[str, dict[str, Any]] = {name: {} for name in names}
    for row in singles[singles["inputs"].str[0].isin(names)].to_dict("records"):
        cells[row["inputs"][0]][row["output"]] = row
    return {name: row for name, row in cells.items() if row}
