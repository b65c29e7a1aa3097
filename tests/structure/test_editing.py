import pytest

from prestruct_core.errors import UserError
from prestruct_core.structure.editing import describe_change, merge_blocks, split_block, toggle_link
from prestruct_core.structure.structure import Structure

PAPER = Structure.from_blocks("ABC", {"D": ["AB"], "E": ["BC"]})


def test_toggling_a_link_twice_changes_nothing():
    once = toggle_link(PAPER, ("C", "D"))
    assert once.blocks["D"] == [("A", "B", "C")]
    assert toggle_link(once, ("C", "D")) == PAPER


def test_merging_undoes_a_split_of_a_shared_block():
    whole = Structure.dense("ABC", "DE")
    parts = split_block(whole, whole.relations[0], ["A", "BC"])
    assert parts.blocks == {"D": [("A",), ("B", "C")], "E": [("A",), ("B", "C")]}
    assert merge_blocks(parts, *parts.relations) == whole


def test_blocks_of_different_outputs_merge_into_a_shared_block():
    assert merge_blocks(PAPER, *PAPER.relations) == Structure.dense("ABC", "DE")


def test_a_split_cannot_lose_an_input():
    with pytest.raises(UserError):
        split_block(PAPER, PAPER.relations[0], ["A"])


def test_changes_are_named():
    empty = Structure.from_links("ABC", "Y", [])
    pair = empty.with_blocks("Y", ["BA"])
    assert describe_change(empty, pair) == "+ A, B"
    assert describe_change(pair, empty.with_blocks("Y", "AB")) == "split A, B"
    assert describe_change(empty.with_blocks("Y", "AB"), pair) == "join A, B"
    assert describe_change(pair, empty.with_blocks("Y", ["AC"])) == "+ C − B"
    assert describe_change(Structure.dense("ABC", "DE"), PAPER) == "− 2 links"
