"""What became of every row."""

import numpy as np
import pandas as pd

from pipelines.audit.agreement import cross_table
from pipelines.audit.findings.change_sizes import change_size_blocks
from pipelines.audit.findings.wording import MOST_LISTED, counted, share_with_limits
from pipelines.audit.review import Review, Votes
from pipelines.charts import COLOURS, new_figure, to_svg
from pipelines.sections import Chart, Listing, Section

OUTCOMES = ("confirmed", "changed", "unresolved", "unanswered")
MOST_RATERS_SHOWN = 30


def review_counts(review: Review, votes: Votes) -> pd.DataFrame:
    """A line for each kind of item. The OUTCOMES add up to `sent`; `disputed` cuts across them."""
    withdrawn = np.zeros_like(review.sent) if votes.withdrawn is None else votes.withdrawn
    masks = {
        "sent": ~withdrawn,
        "disputed": votes.disputed,
        "confirmed": review.answered & ~review.changed & ~votes.unresolved,
        "changed": review.changed,
        "unresolved": votes.unresolved,
        "unanswered": ~review.answered & ~withdrawn,
    } | ({"withdrawn": withdrawn} if withdrawn.any() else {})
    counts = {
        kind: {name: int((rows & mask).sum()) for name, mask in masks.items()}
        for kind, rows in votes.kinds(review).items()
    }
    return pd.DataFrame.from_dict(counts, orient="index")


def flow_section(review: Review, votes: Votes, raters: pd.Series | None) -> Section:
    counts = review_counts(review, votes)
    total = counts.sum()
    why = "no two votes matched" + ", and they had no median" * bool(review.label.order)
    summary = (
        f"Of {counted(total['sent'], 'row')} sent to the experts, {total['changed']:,} had their label "
        f"changed and {total['confirmed']:,} had it confirmed; {total['unresolved']:,} stayed unresolved "
        f"({why}) and {total['unanswered']:,} unanswered. Unresolved and unanswered rows keep "
        "their given label."
    )
    if withdrawn := total.get("withdrawn"):
        summary += f" The survey was stopped before a further {counted(withdrawn, 'row')} could be sent."
    shown = counts.map("{:,}".format).rename(columns=str.capitalize)
    shown["Changed, of those answered"] = [
        share_with_limits(line.changed, line.sent - line.unanswered) for _, line in counts.iterrows()
    ]
    caption = (
        "Disputed: the first two experts gave different answers, counting “Cannot assess”. If the model "
        "finds wrong labels, flags are changed far more often than controls. Brackets hold 95% intervals."
    )
    shown, data = (frame.reset_index(names="Items") for frame in (shown, counts))
    blocks: list[str | Listing | Chart] = [
        summary,
        _flow_chart(review, counts),
        Listing("counts", "Flags and controls", shown, caption, data.rename(columns=str.lower)),
        *change_size_blocks(review),
        _class_sizes(review),
    ]
    if raters is not None:
        blocks.append(_by_rater(review, raters))
    return Section("What the review changed", blocks)


def _flow_chart(review: Review, counts: pd.DataFrame) -> Chart:
    labelled, earlier = int(review.labelled.sum()), int((review.labelled & review.earlier).sum())
    sent = int(counts["sent"].sum())
    reasons = counts["sent"].to_dict()
    aside = {"Not sent": labelled - sent - earlier} | ({"Decided earlier": earlier} if earlier else {})
    inside, outside = (
        ("With a label", "Without a label") if review.label.aside is None else ("Audited", "Not audited")
    )
    levels = [
        {"Rows in the table": len(review.sent)},
        {inside: labelled} | ({outside: gap} if (gap := len(review.sent) - labelled) else {}),
        reasons | aside,
        {"Sent to the experts": sent},
        {outcome.capitalize(): int(counts[outcome].sum()) for outcome in OUTCOMES},
    ]
    sources = [["Rows in the table"], [inside], list(reasons), ["Sent to the experts"]]
    figure = new_figure(6.4, 4.2)
    axes = figure.subplots()
    axes.set(xlim=(0, 1), ylim=(len(levels) - 0.6, -0.4))
    axes.set_axis_off()
    places = {}
    for depth, level in enumerate(levels):
        for position, (name, count) in enumerate(level.items()):
            places[name] = (position + 0.5) / len(level)
            box = {"boxstyle": "round,pad=0.4", "facecolor": "#eef5fa", "edgecolor": COLOURS[0]}
            text = name.replace(" another ", "\nanother ") + ("\n" if len(name) < 20 else ": ") + f"{count:,}"
            axes.text(places[name], depth, text, ha="center", va="center", bbox=box, size=9)
            for source in sources[depth - 1] if depth else []:
                start, end = (places[source], depth - 1), (places[name], depth)
                heights = [start[1], depth - 0.52, depth - 0.52, depth - 0.32]
                axes.plot([start[0], start[0], end[0], end[0]], heights, color=COLOURS[-1], linewidth=0.8)
                axes.plot(end[0], depth - 0.33, "v", color=COLOURS[-1], markersize=4)
    data = pd.DataFrame([step for level in levels for step in level.items()], columns=["step", "rows"])
    return Chart("flow", "Flow of rows", to_svg(figure), data, "From the table to the panel's decisions.")


def _class_sizes(review: Review) -> Listing:
    rows, classes = review.labelled, review.label.classes
    moves = cross_table(review.label.codes[rows], review.corrected[rows], len(classes))
    counts = {
        "Given": moves.sum(axis=1),
        "Changed away": moves.sum(axis=1) - np.diag(moves),
        "Changed to it": moves.sum(axis=0) - np.diag(moves),
        "Corrected": moves.sum(axis=0),
    }
    caption = "Changes that mostly run one way point to a bias in the original labels, such as missed cases."
    shown = data = pd.DataFrame({"Class": classes} | counts).iloc[review.label.listing]
    if len(classes) > MOST_LISTED:
        shown = data.loc[(data["Changed away"] + data["Changed to it"]).nlargest(MOST_LISTED).index]
        caption += f" These {MOST_LISTED} of {len(classes)} classes changed most; the CSV has all."
    return Listing("classes", "Rows by class", shown, caption, data)


def _by_rater(review: Review, raters: pd.Series) -> Listing:
    rows = {
        "labels": review.labelled,
        "reviewed": review.labelled & review.answered,
        "changed": review.changed,
    }
    names = raters.fillna("").replace("", "(not recorded)").to_numpy()
    data = pd.DataFrame(rows).groupby(names).sum().query("labels > 0").reset_index(names="rater")
    largest = data.nlargest(MOST_RATERS_SHOWN, "labels")
    shown = largest.rename(columns=str.capitalize)
    shown["Of those reviewed"] = list(map(share_with_limits, largest["changed"], largest["reviewed"]))
    shown["Of all their labels"] = (largest["changed"] / largest["labels"]).map("{:.1%}".format)
    caption = (
        "Reviewed rows are mostly suspicious ones, so the first rate overstates a rater's errors; the second "
        "leaves out the errors that nobody looked at. Raters may also have seen different kinds of case."
    )
    if len(largest) < len(data):
        caption += f" These are the {len(largest)} busiest of {len(data):,} raters; the CSV has all."
    return Listing("raters", "Changes by original rater", shown, caption, data)
