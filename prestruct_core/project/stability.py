"""How often each link is found again on other samples of the training rows."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from prestruct_core.parallel import run_jobs
from prestruct_core.project.project import Project
from prestruct_core.project.stages import analysis_of, paper_walk, training_data
from prestruct_core.steps import Steps
from prestruct_core.structure.structure import Link, Structure

SHARE = 0.8  # drawn without replacement: a repeated row would count as evidence twice


def stability(project: Project, repeats: int = 20) -> Steps[dict[Link, float]]:
    """For every link, the share of the samples on which the search chooses it."""
    message = "Searching on resampled rows"
    searches = yield from run_jobs(partial(_links, project), range(repeats), message, threads=False)
    found = Counter(link for links in searches for link in links)
    return {
        link: found[link] / repeats for link in sorted(Structure.dense(project.inputs, project.outputs).links)
    }


def _links(project: Project, repeat: int) -> Steps[frozenset[Link]]:
    from prestruct_core.discovery.automatic import search_blocks

    analysis, seed = analysis_of(project), project.settings.seed
    rows = np.random.default_rng((seed, repeat)).permutation(analysis.train_rows)
    sample = replace(
        project, analysis=replace(analysis, train_rows=np.sort(rows[: max(round(SHARE * len(rows)), 1)]))
    )
    if project.settings.method == "paper":
        return (yield from paper_walk(sample)).structure.links
    return (
        yield from search_blocks((yield from training_data(sample)), project.constraints, seed)
    ).structure.links
