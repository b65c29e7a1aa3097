import numpy as np
import pandas as pd
import pytest

from prestruct_core import finish, new_project, transmission
from prestruct_core.project.stages import analyse, suggest


def test_two_genes_that_matter_only_together_are_found():
    """Either gene is heterozygous in half of the people, and the illness follows their exclusive or."""
    rng = np.random.default_rng(0)
    genes = pd.DataFrame(rng.binomial(2, 0.5, (1_600, 20))).add_prefix("g")
    table = genes.assign(ill=((genes.g4 == 1) ^ (genes.g15 == 1) ^ (rng.random(1_600) < 0.11)).astype(int))
    bits = transmission(table, ["ill"], max_order=2).set_index("inputs")["bits"].to_dict()
    assert bits["g4", "g15"] == pytest.approx(0.5, abs=0.06)  # 1 - H(0.11)
    assert bits["g4",] < 0.01 and bits["g15",] < 0.01
    project = finish(suggest(finish(analyse(new_project(table, ["ill"])))))
    assert project.structure.blocks == {"ill": [("g4", "g15")]}
