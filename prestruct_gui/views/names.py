"""Long column names, shortened so that they can still be told apart."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import takewhile

GAP = "…"
SEPARATORS = " \t\n_,-"
MAX_RIVALS = 50


class Names:
    """Cutting the end or the middle would often leave several names alike. This cuts what they share.

    >>> names = Names(["Energy used for heating in a year", "Energy used for cooling in a year"])
    >>> names.short("Energy used for cooling in a year", 16)
    'Energy…cooling…'
    """

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names = tuple(names)

    def short(self, name: str, room: float, measure: Callable[[str], float] = len) -> str:
        """Whole words: those that set it apart, then its first ones. If one word is too long, so is this."""
        if measure(name) <= room or len(words := _words(name)) < 2:
            return name
        kept = self._telling(words) | ({0} if len(words) < 4 else set())
        for place in range(len(words)):
            if measure(_joined(words, kept | {place})) > room:
                break
            kept.add(place)
        if max(kept) >= len(kept):
            return _joined(words, kept)
        end = len("".join(words[: len(kept)]))  # only its end is cut, so part of another word may fit
        longer = takewhile(lambda n: measure(name[:n] + GAP) <= room, range(end + 3, len(name)))
        return name[: max(longer, default=end)].rstrip(SEPARATORS) + GAP if end < len(name) else name

    def short_in(self, text: str, characters: int) -> str:
        """The text, with each name in it shortened."""
        for name in self._longest_first:
            if len(name) <= characters:
                break
            if name in text:
                text = text.replace(name, self.short(name, characters))
        return text

    def _telling(self, words: list[str]) -> set[int]:
        """The places of the words that the names which begin alike do not all have."""
        own, kept = [_bare(word) for word in words], set()
        holders = self._holders.get(own[0], {})
        sharing = [holders.get(word, set()) for word in own]
        rivals = sharing[0] - set.intersection(*sharing)
        while rivals:
            left = [rivals & each for each in sharing]
            rivals = min(left, key=len)
            kept.add(left.index(rivals))
        return kept or {0}

    @cached_property
    def _longest_first(self) -> list[str]:
        return sorted(self._names, key=len, reverse=True)

    @cached_property
    def _holders(self) -> dict[str, dict[str, set[str]]]:
        """By first word, the names that hold each word."""
        groups: dict[str, dict[str, set[str]]] = {}
        for name in self._names:
            if match := _WORD.match(name):
                holders = groups.setdefault(first := _bare(match[0]), {})
                if len(holders.get(first, ())) < MAX_RIVALS:
                    for word in _words(name):
                        holders.setdefault(_bare(word), set()).add(name)
        return groups


_WORD = re.compile(r"\S+?(?:[\s_]+|(?<=\w)-(?=\w)|$)")  # a minus sign is no hyphen


def _words(name: str) -> list[str]:
    """Each with the separators after it."""
    return _WORD.findall(name)


def _bare(word: str) -> str:
    return word.rstrip(SEPARATORS)


def _joined(words: list[str], kept: set[int]) -> str:
    parts = (
        GAP if i not in kept else word if i + 1 in kept else _bare(word)
        for i, word in enumerate(words)
        if i in kept or i - 1 in kept or i == 0
    )
    return "".join(parts)
