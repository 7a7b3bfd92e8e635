"""How the counterfactuals were made, in paragraphs for a manuscript."""

from collections.abc import Mapping

from scipy.special import expit

from pipelines.explain.counterfactuals import moves, plausible, selection
from pipelines.explain.counterfactuals.cohort import MOST_PER_CLASS
from pipelines.explain.counterfactuals.neighbours import ORDINARY
from pipelines.explain.counterfactuals.pool import CHANGE_COST, MOST_KEPT
from pipelines.explain.counterfactuals.search import FEATURES_PER_ROUND, FURTHER_ROUNDS, QUANTILES, Search
from pipelines.explain.counterfactuals.wording import CAUTION, limits, placeholder_note, range_texts

MOST_RANGES = 20


def method_paragraphs(search: Search, subject: str, names: Mapping[str, str]) -> list[str]:
    """`subject` says what was explained. Only the last paragraph depends on it and on the goal."""
    return [_criteria(), _bounds(), _steps(), _selection(), _settings(search, subject, names)]


def _criteria() -> str:
    return (
        "Counterfactuals came from labelaudit's own search, which is not DiCE. It has DiCE's criteria "
        "(Mothilal, Sharma and Tan, 2020): validity, proximity, sparsity and diversity. It uses neither its "
        "code nor its algorithms, and puts plausibility before diversity. The model was queried as a black "
        "box. Distances were sums over features, with numbers in median absolute deviations (standard "
        f"deviations where those are 0) and another category as 1. {CAUTION} Features changed independently "
        "of each other, with no causal model."
    )


def _bounds() -> str:
    return (
        f"Real subjects were represented by up to {MOST_PER_CLASS} of each class, drawn at random from the "
        "whole table. Unless a range was set, a changed number had to lie between the lowest and the highest "
        f"value of any class, after leaving out of each class the values more than {plausible.FENCE} widths "
        f"beyond its middle 80%, and then {plausible.TAIL:.0%} at either end. Features with up to "
        f"{plausible.FEW_VALUES} distinct values kept their whole range. A 0, or a code such as −9 or 999, "
        "that a gap set apart from a feature's other values counted as a placeholder and was left out. "
        "Missing values and placeholders were never changed. Every candidate was rounded to its columns' "
        "precision before the model saw it."
    )


def _steps() -> str:
    return (
        f"For each subject, up to {len(QUANTILES)} typical values of the desired class were tried in one "
        f"feature at a time, in at most {FEATURES_PER_ROUND} features a round, and the helpful changes were "
        f"joined in {moves.COMBINATIONS} random combinations. While valid candidates were scarce, up to "
        f"{FURTHER_ROUNDS} further rounds drew values from the allowed ranges and from real subjects; if "
        f"they stayed scarce and at most {moves.LARGEST_ENUMERATION:,} combinations were allowed, all were "
        "tried. Changes that were not needed were then undone, the rest were pulled back to about "
        f"{moves.AIM:g} log-odds past the goal ({expit(moves.AIM):.0%} for a goal of 50%), and values of "
        f"similar real subjects were tried. The {MOST_KEPT} valid candidates with the smallest change were "
        f"kept, counting the distance plus {CHANGE_COST:g} for each changed feature."
    )


def _selection() -> str:
    return (
        "A candidate counted as plausible if it was no further from the nearest real subject, of any class, "
        f"than the subject was from its nearest neighbour, or than {ORDINARY:.0%} of real subjects were from "
        "theirs. Where plausible ones were scarce, steps towards similar real subjects were added. Others "
        "were taken only when no plausible one was left, "
        "the nearest to a real subject first. The first pick was the smallest plausible change. Each further "
        "pick minimised a sum of the distance from the subject (times the proximity weight) and from the "
        "nearest correctly predicted real subject of the desired class "
        f"(times {selection.PLAUSIBILITY:g}), both relative to the candidates' mean "
        f"distance, and the number of changed features (times {selection.SPARSITY:g}), with a small penalty "
        "for barely reaching the goal. A reward, scaled by the diversity weight, went to distance from the "
        "earlier picks, to changing other features, and in the later half of the picks to varying "
        f"{selection.REACH:g} times as much as similar real subjects."
    )


def _settings(search: Search, subject: str, names: Mapping[str, str]) -> str:
    goal, space = search.goal, search.space
    ranges = [
        f"{names.get(name, name)} {' to '.join(range_texts(search.plausible, place))}"
        for place, name in enumerate(space.names)
        if name not in goal.fixed and not space.categorical[place]
    ]
    sentences = [
        f"For {subject}, up to {goal.count} counterfactuals a subject were sought (seed {search.seed}).",
        limits(goal, names),
        "The desired class only had to become the likeliest." * (goal.probability is None),
        "Both weights were 1." * (goal.proximity == goal.diversity == 1),
        f"Changed values were kept within: {'; '.join(ranges)}." * (0 < len(ranges) <= MOST_RANGES),
        placeholder_note(search.plausible, names),
    ]
    return " ".join(filter(None, sentences))
