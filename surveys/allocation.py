"""Who sees which item, and in what order. Experts and items are plain ids here."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from random import Random

from surveys.records import SurveyError

MIN_REPEAT_GAP = 5


def share_items(
    parts: Iterable[Mapping[int, Collection[int]]],
    experts: Sequence[int],
    tiebreaker: int | None,
    rng: Random,
) -> dict[int, list[int]]:
    """Two experts for each item, in even shares of each part and varied pairs. A part maps item to barred.

    The tiebreaker stands in where the item bars so many that fewer than two experts are left.
    """
    load: Counter[int] = Counter()
    pairs = {}
    for item, barred in ((item, part[item]) for part in parts for item in _most_restricted_first(part, rng)):
        allowed = [expert for expert in experts if expert not in barred]
        if len(allowed) < 2 and tiebreaker is not None and tiebreaker not in barred:
            allowed.append(tiebreaker)
        if len(allowed) < 2:
            raise SurveyError(
                "Some items are left with fewer than two experts, because nobody may recheck a label "
                "that they gave. Add an expert to the panel."
            )
        pairs[item] = _take_least_loaded(allowed, 2, load, rng)
    return pairs


def share_tiebreaks(
    barred: Mapping[int, Collection[int]], experts: Sequence[int], tiebreaker: int | None, rng: Random
) -> dict[int, int]:
    """The tiebreaker where allowed, otherwise the other experts evenly. Items nobody may see are left out."""
    load: Counter[int] = Counter()
    chosen = {}
    for item in _most_restricted_first(barred, rng):
        if tiebreaker is not None and tiebreaker not in barred[item]:
            chosen[item] = tiebreaker
        elif allowed := [expert for expert in experts if expert not in barred[item]]:
            (chosen[item],) = _take_least_loaded(allowed, 1, load, rng)
    return chosen


def order_with_repeats(
    parts: Iterable[Collection[int]], repeat_share: float, rng: Random
) -> list[list[tuple[int, bool]]]:
    """Each part's items shuffled, as (item, is_repeat). A repeat comes at least a third of a part later.

    Repeats come from the part before, which is harder to remember. The first part repeats its own items.
    """
    ordered: list[list[tuple[int, bool]]] = []
    before: list[int] = []
    repeated: set[int] = set()
    seen = 0
    for items in parts:
        order = rng.sample(sorted(items), len(items))
        both, gap = before + order, max(MIN_REPEAT_GAP, len(order) // 3)
        early = [n for n, item in enumerate(before or order) if n + gap < len(both) and item not in repeated]
        seen += len(order)
        again = rng.sample(early, min(len(early), round(repeat_share * seen) - len(repeated)))
        repeated.update(both[n] for n in again)
        places = [(float(place), item, False) for place, item in enumerate(order, start=len(before))]
        places += [(rng.uniform(max(n + gap, len(before) - 1), len(both)), both[n], True) for n in again]
        ordered.append([(item, is_repeat) for _, item, is_repeat in sorted(places)])
        before = order
    return ordered


def _most_restricted_first(barred: Mapping[int, Collection[int]], rng: Random) -> list[int]:
    """Items that anyone may see come last, where they can even out the shares."""
    return sorted(rng.sample(sorted(barred), len(barred)), key=lambda item: -len(barred[item]))


def _take_least_loaded(allowed: list[int], count: int, load: Counter[int], rng: Random) -> list[int]:
    taken = sorted(allowed, key=lambda expert: load[expert] + rng.random())[:count]
    for expert in taken:
        load[expert] += 1
    return sorted(taken, key=allowed.index)
