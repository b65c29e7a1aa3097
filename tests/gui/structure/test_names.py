import pytest

from prestruct_gui.views.names import Names

FAMILIES = [
    [f"stalk-{part}-{place}-ring" for part in ("surface", "color") for place in ("above", "below")],
    [f"Mean outdoor temperature during the {season} season (°C)" for season in ("heating", "cooling")],
    [f"expression of gene number {i:04} in liver" for i in range(200)],
]


@pytest.mark.parametrize("family", FAMILIES)
def test_shortened_names_fit_and_stay_apart(family):
    short = [Names(family).short(name, 20) for name in family]
    assert len(set(short)) == len(family) and max(map(len, short)) <= 20


def test_names_that_fit_and_the_words_around_them_are_left_alone():
    names = Names(["age", "body mass index of the patient"])
    assert names.short_in("f(age, body mass index of the patient)", 16) == "f(age, body mass index…)"


def test_a_minus_sign_stays_with_its_number():
    assert Names(["-0.6 to -0.21", "-0.2 to 0.21"]).short("-0.6 to -0.21", 6) == "-0.6…"
