"""Reconstructability Analysis: a search of the lattice of models, with OCCAM's report for each one kept."""

import math
from typing import Any

import pandas as pd

from prestruct_core.information.sample import Names, choose_columns, take_sample
from prestruct_core.information.sharing import share_out
from prestruct_core.information.significance import chi_square_tail
from prestruct_core.steps import Progress, Steps, finish
from prestruct_core.structure.beam import Beam, Parts
from prestruct_core.structure.scores import Report, as_number, with_notes
from prestruct_core.structure.search_options import (
    Criterion,
    Direction,
    Kind,
    ModelSearch,
    Reference,
    SearchOptions,
)
from prestruct_core.structure.search_size import check_size
from prestruct_core.structure.system import System


def search_models(
    table: pd.DataFrame,
    outputs: Names = None,
    kind: Kind = "all",
    direction: Direction = "up",
    width: int = 3,
    levels: int = 7,
    *,
    criterion: Criterion = "bic",
    screen: bool = True,
    reference: Reference = "bottom",
    inputs: Names = None,
    weights: str | None = None,
    bins: int = 5,
    binning: str = "auto",
) -> pd.DataFrame:
    """Search the lattice of variable-based models, keeping the best few at each level.

    Parameters
    ----------
    table : DataFrame
        One read from an OCCAM file brings its own outputs, weights, abbreviations and test rows.
    outputs : names, default those that the table's file declares
        With none, the system is neutral: the search is for relations among all variables.
    kind : "all", "loopless", "disjoint" or "chain"
    direction : "up" from independence, or "down" from the data
    width, levels : the models kept at each level, and the steps taken
    criterion : "bic", "aic" or "information"
    screen : going up, also try the pairs and triples of inputs that tell most together
    reference : "bottom" or "top", the model that dDF, dLR, alpha, dAIC and dBIC compare with
    inputs, weights, bins, binning : as in `transmission`

    Returns
    -------
    DataFrame with a row for each model kept, level by level: `model`, `level`, `H`, `dDF`, `dLR`, `alpha`,
    `Inf`, `pct_dH_DV`, `dAIC`, `dBIC`, `pct_C`, `pct_C_test` (if there are test rows), `pct_cover`,
    `complexity` (dDF against the bottom model), `loops`, `converged`, `too_sparse`, `inc_alpha`, `parent`
    and `best` ("BIC", "AIC", both or neither). `attrs["variables"]` has the column of each abbreviation.

    >>> table = pd.DataFrame({"A": [0, 0, 1, 1], "B": [0, 1, 0, 1], "C": [0, 0, 0, 1], "Z": [0, 1, 1, 0]})
    >>> models = search_models(pd.concat([table] * 9), outputs=["Z"], kind="loopless", inputs=["A", "B"])
    >>> models.model[models.dBIC.idxmax()]
    'ABZ'
    """
    options = SearchOptions(kind, direction, width, levels, criterion, screen, reference)
    sample = finish(take_sample(table, choose_columns(table, outputs, inputs, weights), bins, binning))
    search = finish(search_steps(System(sample), options, snapshots=False))
    return with_notes(search.models, sample, search.coverage)


def search_steps(system: System, options: SearchOptions, snapshots: bool = True) -> Steps[ModelSearch]:
    """Yields a `ModelSearch` after each level, if asked for `snapshots`."""
    check_size(system, options)
    beam, report = Beam(system, options), Report(system, options.reference)
    rows: dict[Parts, dict[str, Any]] = {}

    def result() -> ModelSearch:
        models = pd.DataFrame(list(rows.values()))
        return ModelSearch(options, with_best(models, system.total), " ".join(sorted(beam.notes)).strip())

    def take_level(level: int) -> Steps[None]:
        yield from beam.advance() if level else beam.prepare()
        scores = yield from share_out([report.row(beam.model(parts)) for parts in beam.kept])
        for (parts, origin), row in zip(beam.kept.items(), scores, strict=True):
            parent = rows.get(origin, row)
            degrees = abs(system.degrees(beam.model(parts)) - system.degrees(beam.model(origin)))
            step = float(chi_square_tail(abs(row["dLR"] - parent["dLR"]), as_number(degrees)))
            rows[parts] = {"model": row["model"], "level": level} | row
            rows[parts] |= {"inc_alpha": step, "parent": parent["model"] if level else ""}

    for level in range(options.levels + 1):
        progress = Progress(
            f"Searching level {level}" if level else "Screening", level / (options.levels + 1)
        )
        for _ in take_level(level):
            yield progress
        if not beam.kept:
            break
        if snapshots:
            yield result()
    return result()


def with_best(models: pd.DataFrame, rows: float) -> pd.DataFrame:
    """Mark the best models. Against the top model, dBIC may be too large a number to tell them apart."""
    deviance, complexity = models.H.to_numpy() * 2 * math.log(2) * rows, models.complexity.to_numpy(float)
    marks: list[list[str]] = [[] for _ in complexity]
    for criterion, penalty in (("BIC", math.log(rows)), ("AIC", 2.0)):
        marks[(deviance + penalty * complexity).argmin()].append(criterion)
    return models.assign(best=[", ".join(mark) for mark in marks])
