"""The stepwise search for the terms of one output."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from prestruct_core.discovery.additive import AdditiveModel, Term
from prestruct_core.discovery.basis import LARGEST_SET, InputSet
from prestruct_core.discovery.screening import Screen
from prestruct_core.steps import Progress, Steps

# The chance of admitting any false set, by its size. Missing a weak input costs more than a false one, once
# it is sure that there is something to find.
FIRST_RISK = {1: 0.02, 2: 0.006, 3: 0.002}
RISK = {1: 0.1, 2: 0.01, 3: 0.004}
LARGE_SET_RISK = 0.001
REFINING_NATS = 2.0  # for a higher degree, or a set inside another: these leave the structure as it is
MOST_ROUNDS = 14
MOST_TERMS = 80


@dataclass(frozen=True)
class Change:
    """A term came or went."""

    inputs: InputSet
    added: bool
    bits: float  # for each row


class TermSearch:
    def __init__(
        self, model: AdditiveModel, allowed: np.ndarray, required: Collection[int], outputs: int
    ) -> None:
        self.model, self._allowed, self._required, self._outputs = model, allowed, required, outputs
        self.covered: dict[int, int] = {}

    def run(self) -> Steps[None]:
        """Yields each `Change`. All pairs and triples are screened only when nearby sets have run out."""
        for index in self._required:
            if offer := self.model.offer((index,)):
                yield self._change((index,), offer[0].up_to(int(offer[1][0])))
        seen = set()
        for _ in range(MOST_ROUNDS):
            before = self._state()
            seen.add(before)
            yield from self._add((yield from self._nearby()))
            if self._state()[0] == before[0]:
                yield from self._add((yield from self._anywhere()))
            yield from self._prune()
            if self._state() in seen:
                break

    def _state(self) -> tuple[frozenset[InputSet], int]:
        return frozenset(self.model.terms), self.model.size

    def _screen(self) -> Screen:
        return Screen(self.model.basis.screened, self._allowed, self.model.pull)

    def _nearby(self) -> Steps[list[InputSet]]:
        screen, terms, used = self._screen(), self.model.terms, sorted(self.model.used)
        few = self._allowed.sum() <= 12
        sets = yield from screen.best_beside([()], 12 if few else 8)
        if few or not used:
            sets += yield from screen.best_sets(2, used, 4)
        sets += yield from screen.best_beside([(index,) for index in used], 8)
        sets += yield from screen.best_beside([s for s in terms if 1 < len(s) < LARGEST_SET], 5)
        inside = (part for s in terms for size in range(1, len(s) + 1) for part in combinations(s, size))
        return [*sets, *inside]

    def _anywhere(self) -> Steps[list[InputSet]]:
        screen, used = self._screen(), sorted(self.model.used)
        pairs = yield from screen.best_sets(2, used, 8)
        triples = yield from screen.best_sets(3, [*used, *(index for pair in pairs for index in pair)], 6)
        self.covered = screen.covered
        # Among few chosen inputs every set is worth an exact look, which sees higher degrees too.
        among = [
            s
            for size in (2, 3)
            if math.comb(len(used), size) <= 45 // (size - 1)
            for s in combinations(used, size)
        ]
        return [*pairs, *triples, *screen.best_fours(2), *among]

    def _add(self, sets: Iterable[InputSet]) -> Steps[None]:
        """Best first. A score from before the last change is renewed before it is trusted."""
        scores = {}
        for inputs in dict.fromkeys(sets):
            scores[inputs] = self._best_offer(inputs)[0]
            yield Progress("Testing sets of inputs")
        floor = max(scores.values(), default=0) / 20  # far weaker sets wait for the next screening
        while scores and scores[inputs := max(scores, key=scores.__getitem__)] > 0:
            score, term = self._best_offer(inputs)
            del scores[inputs]
            if score < 0.8 * max(scores.values(), default=0):
                scores[inputs] = score
                continue
            bar = 0 if len(inputs) == 1 or inputs in self.model.terms else floor
            if term is not None and score > bar and len(self.model.terms) < MOST_TERMS:
                yield self._change(inputs, term)
                # Its parts get their turn at once: a larger set must not stand in for them.
                for size in range(1, len(inputs) + 1):
                    scores.update({part: self._best_offer(part)[0] for part in combinations(inputs, size)})

    def _best_offer(self, inputs: InputSet) -> tuple[float, Term | None]:
        if (offer := self.model.offer(inputs)) is None:
            return -np.inf, None
        term, levels, surprise = offer
        cost = REFINING_NATS if inputs in self.model.terms else self._naming_nats(inputs)
        scores = surprise - cost - _level_nats(len(levels))
        # Smaller sets go first: among correlated inputs, a product can imitate its factors.
        return float(scores.max()) / len(inputs) ** 2, term.up_to(int(levels[scores.argmax()]))

    def _prune(self) -> Steps[None]:
        while self.model.terms:
            worst = []
            for inputs, term in self.model.terms.items():
                levels, surprise = self.model.worth(inputs)
                whole = (
                    -np.inf if len(inputs) == 1 and inputs[0] in self._required else self._naming_nats(inputs)
                )
                costs = np.r_[whole, np.full(len(levels) - 1, REFINING_NATS)] + _level_nats(len(levels))[::-1]
                cut = int(np.argmin(surprise - costs))
                worst.append((surprise[cut] - costs[cut], inputs, int(levels[cut]) - 1, term))
            score, inputs, level, term = min(worst, key=lambda entry: entry[0])
            if score > -0.1:
                return
            yield self._change(inputs, term.up_to(level))

    def _naming_nats(self, inputs: InputSet) -> float:
        """The cost of picking this set among all that are as new to the model: Bonferroni's correction."""
        others = [set(other) for other in self.model.terms if other != inputs]
        if any(set(inputs) <= other for other in others):
            return REFINING_NATS
        used = set().union(*others)
        known = len(used & set(inputs))
        choices = math.comb(len(used), known) * math.comb(
            int(self._allowed.sum()) - len(used), len(inputs) - known
        )
        sure = bool(used - set(self._required))
        risk = (RISK if sure else FIRST_RISK).get(len(inputs), LARGE_SET_RISK) / (
            1 if sure else self._outputs
        )
        # With more rows a true input stands out further, so the bar can rise at no cost.
        hundreds = max(self.model.cases / 100, 1) if sure and len(inputs) == 1 else 1
        return math.log(choices / risk * hundreds * min(hundreds, 4))

    def _change(self, inputs: InputSet, term: Term) -> Change:
        before = self.model.loss_bits()
        if len(term.levels):
            self.model.terms[inputs] = term
        else:
            del self.model.terms[inputs]
        self.model.refit()
        return Change(inputs, bool(len(term.levels)), abs(before - self.model.loss_bits()))


def _level_nats(count: int) -> np.ndarray:
    """The cost of choosing how many levels to take."""
    return 1.5 * np.log(np.arange(1, count + 1))
