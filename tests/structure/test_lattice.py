import pytest

from prestruct_core.errors import UserError
from prestruct_core.structure.lattice import (
    arrange,
    general_form,
    general_lattice,
    specific_lattice,
    without_detours,
)
from prestruct_core.structure.structure import Structure

PAPER = Structure.from_blocks("ABC", {"D": ["AB"], "E": ["BC"]})


@pytest.mark.parametrize(
    ("inputs", "outputs", "general", "specific"),
    [(2, 2, 7, 16), (3, 1, 4, 8), (3, 2, 13, 64), (4, 2, 22, 256), (3, 3, 36, 512), (4, 3, 87, 4096)],
)
def test_lattices_count_the_bipartite_graphs(inputs, outputs, general, specific):
    names = "ABCD"[:inputs], "XYZ"[:outputs]
    assert len(specific_lattice(*names).levels) == specific
    assert len(general_lattice(*names, lambda structure: 0).levels) == general


def test_the_papers_lattice_has_its_levels_and_cover_edges():
    general = general_lattice("ABC", "DE", lambda structure: structure == PAPER)
    assert [list(general.levels.values()).count(links) for links in range(7)] == [1, 1, 3, 3, 3, 1, 1]
    assert len(general.edges) == 20
    assert general.levels[PAPER] == 4
    specific = specific_lattice("ABC", "DE")
    assert len(specific.edges) == 192
    assert all(
        lower.links < upper.links and len(upper.links - lower.links) == 1 for upper, lower in specific.edges
    )


def test_renaming_keeps_the_general_form_and_rewiring_does_not():
    assert general_form(PAPER) == general_form(Structure.from_blocks("ABC", {"D": ["CA"], "E": ["AB"]}))
    assert general_form(PAPER) != general_form(Structure.from_blocks("ABC", {"D": ["AB"], "E": ["AB"]}))


def test_a_lattice_too_large_to_list_is_refused():
    with pytest.raises(UserError, match="30"):
        specific_lattice("ABCDEFGHIJ", "XYZ")


def test_detours_are_left_out():
    assert without_detours("abcbbde") == list("abde")


def test_arranging_uncrosses_edges():
    places = arrange({"a": 1, "b": 1, "under b": 0, "under a": 0}, [("a", "under a"), ("b", "under b")])
    assert places["under a"] == (places["a"][0], 1)
    assert places["under b"] == (places["b"][0], 1)
    assert places["a"] != places["b"]
