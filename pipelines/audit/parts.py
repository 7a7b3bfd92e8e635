"""The order in which rows go to the experts. Any start of it is a sample of the table; parts only cut it."""

import numpy as np

NO_PART = -1
PART_SECONDS = 600
SMALLEST_PART, LARGEST_PART = 10, 200
FLAGS_A_CONTROL = 2  # at the start of a survey
RANDOM_FLAG_EVERY = 4
NEIGHBOURS = 8


def part_size(seconds: float) -> int:
    """The items that take an expert about ten minutes, at `seconds` an item."""
    return min(max(round(PART_SECONDS / seconds), SMALLEST_PART), LARGEST_PART)


def plan_parts(
    flags: np.ndarray, controls: np.ndarray, rows: int, size: int | None, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's part, and for each flag the part in which its suspicion alone would have had it sent.

    `flags` are rows, the most suspicious first. `controls` are rows too, with similar ones side by side.
    """
    random = np.random.default_rng([seed, 4])
    ranks = _flag_order(len(flags), random) if len(controls) else np.arange(len(flags))
    items = np.concatenate([flags[ranks], controls[_spread(len(controls), random)]])
    times = np.concatenate([np.arange(len(flags)), _control_times(len(controls), len(flags))])
    # Parts of equal size, so that the last is no stub.
    parts = -(-len(items) // size) if size else 1
    part, due = np.full((2, rows), NO_PART)
    part[items[np.argsort(times, kind="stable")]] = np.arange(len(items)) * parts // max(len(items), 1)
    due[flags] = np.maximum.accumulate(part[flags])
    return part, due


def _flag_order(count: int, random: np.random.Generator) -> np.ndarray:
    """Ranks from 0 up, but every few places go to any flag not yet sent, to stand for the later ones."""
    by_rank, by_chance = iter(range(count)), iter(random.permutation(count).tolist())
    taken: dict[int, None] = {}
    for place in range(count):
        source = by_chance if place % RANDOM_FLAG_EVERY == 1 else by_rank
        taken[next(rank for rank in source if rank not in taken)] = None
    return np.array(list(taken), int)


def _spread(count: int, random: np.random.Generator) -> np.ndarray:
    """A random order of a list that takes one from each group of neighbours before it takes a second."""
    groups = np.array_split(range(count), max(count // NEIGHBOURS, 1))
    turns = [
        (random.permutation(len(each)) + random.random(len(each))) / max(len(each), 1) for each in groups
    ]
    return np.argsort(np.concatenate(turns))


def _control_times(controls: int, flags: int) -> np.ndarray:
    """How many flags go before each control.

    The first parts get their full share however long the survey is, since they may be all that is done.
    Where the controls would run out at that pace, they thin out so as to last until the last flag.
    """
    steps = np.arange(controls) + 0.5
    thinning = max(1 - FLAGS_A_CONTROL * controls / max(flags, 1), 0)
    return FLAGS_A_CONTROL * steps / (1 - thinning * steps / max(controls, 1))


def heard_chances(part: np.ndarray, due: np.ndarray, heard: np.ndarray) -> np.ndarray:
    """Each sent row's chance, over the draws of the order, of being among those heard so far.

    Experts take a part's items in random order, so a part that is half heard gave each of them half a chance.
    """
    sent, flag = part != NO_PART, due != NO_PART
    parts = max(part.max(), due.max(), 0) + 1

    def count(values: np.ndarray) -> np.ndarray:
        return np.bincount(values, minlength=parts)

    done = count(part[sent & heard]) / np.maximum(count(part[sent]), 1)
    # Every flag that is not yet sent or due runs the same risk of being drawn into a part.
    drawn = count(part[flag & (part < due)])
    waiting = flag.sum() - np.cumsum(count(part[flag]))
    risk = drawn / np.maximum(drawn + waiting, 1)
    still_waiting = np.concatenate([[1], np.cumprod(1 - risk)[:-1]])
    early = still_waiting * risk * done
    chances = np.zeros(len(part))
    chances[flag] = (np.cumsum(early) - early + still_waiting * done)[due[flag]]
    if (control := sent & ~flag).any():
        chances[control] = done[part[control]].mean()
    return chances.round(12)
