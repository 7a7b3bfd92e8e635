"""The global analysis as paragraphs, listings and charts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pipelines.charts import COLOURS, new_figure, to_svg
from pipelines.explain.counterfactuals.analysis import GlobalResult, Trial
from pipelines.explain.counterfactuals.groups import LARGEST_GROUP, Groups, other_conditions
from pipelines.explain.counterfactuals.search import Search
from pipelines.explain.counterfactuals.wording import CAUTION, in_a_list, limits, placeholder_note
from pipelines.labelled import LabelColumn, LabelledData
from pipelines.sections import Chart, Listing, Section

ALPHA = 0.05
PERCENTILES = np.arange(5, 100, 5)
MOST_PLOTS, MOST_LINES = 6, 15
EFFECT_WORDS = ((0.5, "large"), (0.3, "medium"), (0.1, "small"), (0.0, "negligible"))  # Cohen's
QUESTIONS = {
    ("affected", "healthy"): "How the two real groups differ.",
    ("affected", "counterfactuals"): "What the model wants changed. The test treats these paired groups as "
    "independent, so its p-values are a guide only.",
    (
        "counterfactuals",
        "healthy",
    ): "Whether the counterfactuals resemble real subjects. They stop soon after "
    "the prediction turns, so expect them to lie between the two real groups.",
}
MOVED, LEFT = ("affected", "counterfactuals"), ("counterfactuals", "healthy")
GLOBAL_METHOD = (
    "The global analysis used the corrected labels, and the subjects whose held-out prediction agreed with "
    "theirs. Each affected subject was explained by the model of the fold that held it out, trained on the "
    "given labels, and its counterfactuals were reduced to their median in each feature. Affected subjects, "
    "these medians and healthy subjects were compared in pairs on each numeric feature that could change, by "
    "two-sided Mann-Whitney U tests (Mann and Whitney, 1947) with Holm's correction over features (Holm, "
    "1979), and with r = z / √n as the effect size. Any such tests were repeated with the other desired "
    "probabilities that the results list."
)
GROUP_COLOURS = {"affected": COLOURS[1], "counterfactuals": COLOURS[0], "healthy": COLOURS[2]}


def global_section(
    data: LabelledData, label: LabelColumn, search: Search, result: GlobalResult, names: Mapping[str, str]
) -> Section:
    """`names` are for what is read. The tests' downloads keep the columns' own."""
    groups, tests = result.groups, result.tests
    blocks: list[str | Listing | Chart] = [
        _who(data, label, search, groups),
        f"{limits(search.goal, names)} {CAUTION}",
    ]
    if note := placeholder_note(search.plausible, names):
        blocks.append(f"{note} The tests and plots leave these values out.")
    if tests.empty:
        blocks += [
            _usage(groups, names),
            "No numeric feature may change, so there is nothing to test or plot.",
        ]
    else:
        moved = _between(tests, *MOVED)
        blocks += [
            _finding(moved, names),
            *_dependence(result, search.goal.probability, names),
            _usage(groups, names),
        ]
        blocks += [_listing(tests, names, *pair) for pair in QUESTIONS]
        blocks += [
            _plot(groups, name, names.get(name, name), place)
            for place, name in enumerate(moved["feature"][:MOST_PLOTS], 1)
        ]
    return Section(f"Counterfactuals for {label.name}", blocks)


def _between(tests: pd.DataFrame, first: str, second: str) -> pd.DataFrame:
    """One comparison's tests, the largest effect first."""
    chosen = tests[(tests["first"] == first) & (tests["second"] == second)]
    return chosen.iloc[np.argsort(-chosen["effect_r"].abs(), kind="stable")]


def _who(data: LabelledData, label: LabelColumn, search: Search, groups: Groups) -> str:
    others = [other.name for other in other_conditions(data, label, search.desired)]
    also = f" and who are negative for {', '.join(others)}" if others else ""
    text = (
        f"“Healthy” means the {len(groups.values['healthy']):,} subjects whose {label.name} is "
        f"“{search.goal.desired}”{also}; “affected” means {len(groups.values['affected']):,} subjects of "
        f"another class. Each affected subject's counterfactuals, up to {search.goal.count}, come from the "
        "model of the fold that held it out, and count once, as their median. Left out: "
        f"{groups.mispredicted:,} wrongly predicted subjects"
    )
    unsolved = groups.without_counterfactuals
    text += f" and {unsolved:,} for whom no counterfactual was found." if unsolved else "."
    if LARGEST_GROUP in (len(groups.values["healthy"]), len(groups.values["affected"]) + unsolved):
        text += f" A group of more than {LARGEST_GROUP:,} subjects was sampled at random to that size."
    return text


def _asked_for(moved: pd.DataFrame, names: Mapping[str, str]) -> list[tuple[str, float]]:
    clear = moved[moved["p_holm"] < ALPHA][:MOST_PLOTS]
    return [
        (f"{'lower' if effect > 0 else 'higher'} {names.get(name, name)}", effect)
        for name, effect in zip(clear["feature"], clear["effect_r"], strict=True)
    ]


def _finding(moved: pd.DataFrame, names: Mapping[str, str]) -> str:
    parts = [f"{change} ({_effect_word(effect)} effect)" for change, effect in _asked_for(moved, names)]
    if not parts:
        return "No feature differs significantly between affected subjects and their median counterfactuals."
    return f"To change its prediction, the model asks for {in_a_list(parts)}."


def _dependence(result: GlobalResult, chosen: float | None, names: Mapping[str, str]) -> list[str | Listing]:
    affected = len(result.found)
    trials = {
        ("Likeliest class" if trial.probability is None else f"{100 * trial.probability:g}%")
        + " (chosen)" * (trial.probability == chosen): trial
        for trial in result.trials
    }
    findings = pd.DataFrame(
        {"Desired probability": name, "Subjects with counterfactuals": f"{trial.solved:,} of {affected:,}"}
        | _findings(trial, names)
        for name, trial in trials.items()
    )
    effects = pd.DataFrame(
        {
            name: _between(trial.tests, *LEFT).set_index("feature")["effect_r"]
            for name, trial in trials.items()
        },
        index=_between(result.tests, *LEFT)["feature"],
    )
    shown = (
        effects.map("{:z.2f}".format, na_action="ignore")
        .rename(index=names)
        .rename_axis("Feature")
        .reset_index()
    )
    data = pd.concat(trial.tests.assign(desired_probability=trial.probability) for trial in result.trials)
    return [
        "How far counterfactuals go is a setting, the desired probability. Whether they resemble healthy "
        "subjects can depend on it, so the analysis was repeated with others. Report it with any finding.",
        Listing(
            "findings-by-probability",
            "Findings by desired probability",
            findings,
            f"Differences with Holm's p below {ALPHA}; at most {MOST_PLOTS} changes are named. Each line has "
            "only the subjects who reach that probability, and with fewer subjects fewer differences show.",
        ),
        Listing(
            "effects-by-probability",
            "Counterfactuals against healthy, by desired probability",
            shown[:MOST_LINES],
            "The effect size r: near 0 where the counterfactuals resemble healthy subjects, and positive "
            "where they are higher. The download holds every test at every probability.",
            data,
        ),
    ]


def _findings(trial: Trial, names: Mapping[str, str]) -> dict[str, str]:
    asked = differ = "too few to compare"
    if not trial.tests.empty:
        changes = _asked_for(_between(trial.tests, *MOVED), names)
        asked = ", ".join(change for change, _ in changes) or "nothing clear"
        left = _between(trial.tests, *LEFT)
        differ = f"{(left['p_holm'] < ALPHA).sum()} of {len(left)}"
    return {"The model asks for": asked, "Features that still differ from healthy": differ}


def _usage(groups: Groups, names: Mapping[str, str]) -> Listing:
    data = groups.usage.rename_axis("feature").reset_index(name="share_changed")
    shown = pd.DataFrame(
        {"Feature": data["feature"].replace(names), "Changed in": data["share_changed"].map("{:.0%}".format)}
    )
    caption = "The share of all counterfactuals that change each feature." + _cut_note(data)
    return Listing("features-changed", "Features changed", shown[:MOST_LINES], caption, data)


def _listing(tests: pd.DataFrame, names: Mapping[str, str], first: str, second: str) -> Listing:
    data = _between(tests, first, second)
    shown = pd.DataFrame(
        {
            "Feature": data["feature"].replace(names),
            f"Median, {first}": data["median_first"].map("{:.5g}".format),
            f"Median, {second}": data["median_second"].map("{:.5g}".format),
            "U": data["u"].map("{:,.0f}".format),
            "p": data["p"].map(_p_text),
            "p (Holm)": data["p_holm"].map(_p_text),
            "r": data["effect_r"].map("{:z.2f}".format),
            "Effect": data["effect_r"].map(_effect_word),
        }
    )
    caption = (
        f"{QUESTIONS[first, second]} Two-sided Mann-Whitney U tests; Holm's p allows for testing several "
        f"features; r = z / √n is positive where the first group is higher.{_cut_note(data)}"
    )
    title = f"{first.capitalize()} against {second}"
    return Listing(f"{first}-against-{second}", title, shown[:MOST_LINES], caption, data)


def _plot(groups: Groups, feature: str, name: str, place: int) -> Chart:
    samples = {group: frame[feature].dropna() for group, frame in groups.values.items()}
    figure = new_figure(height=2.4)
    axes = figure.subplots()
    for position, (group, values) in enumerate(samples.items()):
        if values.nunique() > 1:
            violin = axes.violinplot(
                values, [position], orientation="horizontal", widths=0.85, showextrema=False
            )
            violin["bodies"][0].set(facecolor=GROUP_COLOURS[group], alpha=0.45)  # type: ignore[index]
        low, middle, high = values.quantile([0.25, 0.5, 0.75])
        axes.plot([low, high], [position, position], color="black", linewidth=3)
        axes.plot(middle, position, "o", color="white", markeredgecolor="black")
    axes.set_yticks(range(len(samples)), [group.capitalize() for group in samples])
    axes.set(xlabel=name, ylim=(len(samples) - 0.5, -0.5))
    # Percentiles, not subjects: the report that embeds these numbers gets passed around.
    data = pd.DataFrame(
        {group: values.quantile(PERCENTILES / 100).to_numpy() for group, values in samples.items()}
    )
    data.insert(0, "percentile", PERCENTILES)
    caption = (
        "The width shows how common a value is, the bar the middle half of the group, the dot its median."
    )
    title = f"Distribution of {name}"
    return Chart(f"distribution-{place}", title, to_svg(figure), data, caption)


def _cut_note(data: pd.DataFrame) -> str:
    return f" The download holds all {len(data)} features." if len(data) > MOST_LINES else ""


def _effect_word(effect: float) -> str:
    return next(word for least, word in EFFECT_WORDS if abs(effect) >= least)


def _p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
