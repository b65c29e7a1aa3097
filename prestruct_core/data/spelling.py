"""Columns' names as people retype them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable


def other_spellings(written: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """The known name for each that differs from it in case, blanks and underscores, if only one fits.

    >>> other_spellings(["Fly Ash", "age", "T"], ["fly_ash", "AGE", "Age", "t", "T"])
    {'Fly Ash': 'fly_ash'}
    """
    written, known = dict.fromkeys(written), dict.fromkeys(known)
    meant = _by_letters([name for name in known if name not in written])
    unknown = _by_letters([name for name in written if name not in known])
    return {name: meant[key] for key, name in unknown.items() if key in meant}


def as_spelled_in(known: Iterable[str], typed: Iterable[str]) -> tuple[str, ...]:
    meant = other_spellings(typed := tuple(typed), known)
    return tuple(meant.get(name, name) for name in typed)


def _by_letters(names: list[str]) -> dict[str, str]:
    keys = [re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", str(name)).casefold()) for name in names]
    counts = Counter(keys)
    return {key: name for key, name in zip(keys, names, strict=True) if counts[key] == 1}
