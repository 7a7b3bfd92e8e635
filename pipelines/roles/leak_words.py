"""What the words of a cell say about the row's class, in any language."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from pipelines.inputs.texts.words import WORD
from pipelines.roles.leak_rules import BEYOND_CHANCE, PURE, Given, Rule, surprise
from pipelines.tables.spellings import fold

MOST_WORDS = 2000
AGREEMENT = 0.5  # the share of the mentions that chance would get wrong and that are right
# Log-likelihood ratios. A class's name in a sentence needs less proof than a number does.
SOME_PROOF, FIRM_PROOF = 1.3, 11


def words_in(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(fold(text))[:MOST_WORDS])


def naming_rows(cells: Sequence[tuple[str, ...]], keys: np.ndarray, given: Given) -> np.ndarray:
    """The rows whose cell names their own class, if that is no coincidence. `keys` index `cells`.

    Mentions are also judged by the word before or after them: `stage 3` tells, and `day 3` does not.
    """
    names = {words_in(name): code for code, name in enumerate(given.classes)}
    mentions: dict[tuple[str, str], set[tuple[int, int]]] = defaultdict(set)
    for key, words in enumerate(cells):
        for start, name in _names_in(words, names):
            end = start + len(name)
            contexts = [("anywhere", "")] + [("prose", "")] * (len(words) > len(name) and _is_word(name))
            contexts += [("after", word) for word in words[max(0, start - 1) : start]]
            contexts += [("before", word) for word in words[end : end + 1]]
            for context in contexts:
                mentions[context].add((key, names[name]))
    pairs, shares = keys * len(given.classes) + given.codes, given.sizes / len(keys)
    rows_of_key, rows_of_pair = np.bincount(keys), np.bincount(pairs, minlength=len(cells) * len(shares))
    telling = []
    for (place, _), found in mentions.items():
        where, codes = np.array(list(found)).T
        if place == "anywhere" and not np.ptp(codes) and not _is_word(words_in(given.classes[codes[0]])):
            continue  # a code that happens to be spelt like one class
        own = where * len(shares) + codes
        total, right = rows_of_key[where].sum(), rows_of_pair[own].sum()
        expected = rows_of_key[where] @ shares[codes]
        if right > expected + AGREEMENT * (total - expected):
            wrong = total - right
            proof = right * np.log(right / expected) + wrong * np.log(max(wrong, 1) / (total - expected))
            if proof >= (SOME_PROOF if place == "prose" else FIRM_PROOF):
                telling += own.tolist()
    return np.isin(pairs, telling)


def word_rules(cells: Sequence[tuple[str, ...]], keys: np.ndarray, given: Given) -> Iterator[Rule]:
    """For each class, the rows with a word that is hardly ever used of another."""
    vocabulary: dict[str, int] = {}
    uses = [
        (key, vocabulary.setdefault(word, len(vocabulary)))
        for key, words in enumerate(cells)
        for word in {*words, *(a + b for a, b in pairwise(words) if len(a) == 1)}
    ]
    if not uses:
        return
    where, word = np.array(uses).T
    rows = np.bincount(word, np.bincount(keys)[where])
    for code, size in enumerate(given.sizes):
        members = given.codes == code
        hits = np.bincount(word, np.bincount(keys, members)[where])
        telling = (hits >= PURE * rows) & (surprise(hits, rows, size, len(keys)) >= BEYOND_CHANCE)
        yield Rule(np.isin(keys, where[telling[word]]), members)


def _is_word(name: tuple[str, ...]) -> bool:
    """Unlike `3`, `B` or `no`, which turn up anywhere."""
    letters = "".join(name)
    return any(map(str.isalpha, letters)) and (len(letters) > 3 or not letters.isascii())


def _names_in(
    words: tuple[str, ...], names: dict[tuple[str, ...], int]
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The longest name wins, so `not suspicious` is no mention of `suspicious`."""
    longest_first, end = sorted(filter(None, names), key=len, reverse=True), 0
    first_words = {name[0] for name in longest_first}
    for start, word in enumerate(words):
        if start >= end and word in first_words:
            for name in longest_first:
                if words[start : start + len(name)] == name:
                    yield start, name
                    end = start + len(name)
                    break
