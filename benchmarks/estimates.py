"""Simulated audits: how close the estimates come to a review of every row, however the survey ends.

Each table is trained on a few seeds. Each audit then draws new controls and new votes of three
simulated experts on every row. The estimate sees only the votes that were given when the survey ended.

Errors are planted in up to 2,000 rows of the clean tables: `uniform` changes 10% of the labels, and `missed`
gives 20% of each smaller class to the largest. Parts have 30 items.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data_folder import data_parser
from benchmarks.panels import Panel, vote_shares
from benchmarks.trained import Trained, trained
from pipelines.audit.estimates import FullReview, Interval
from pipelines.audit.live_yield import advice
from pipelines.audit.metrics import DIAGNOSTICS, MCC, METRICS, Scorer, one_hot
from pipelines.audit.parts import part_size
from pipelines.audit.review import NO_VOTE, Review
from pipelines.audit.selection import Selection, select_rows
from pipelines.audit.settings import AuditSettings, Effort
from pipelines.roles.order import on_scale

TABLES = ("lidc_nodules", "income94", "leaves6", "music_genre", "triage", "labelme_features", "colon_polyps")
PANELS = ("perfect", "85%", "hard", "replayed")
ENDINGS = ("quarter", "half", "advice", "end", "ties-open")
UNEVEN_ENDINGS = ("half-ties-open", "one-lags", "one-skips")
FIRST_PARTS = {"one-part": 1, "ten-parts": 10}  # endings for a large table
PART_SIZE = part_size(20)
ONE_GRADE_ACCURACY = 0.7
LAG = 0.4  # the share of the items that a lagging expert has done


def stop(ending: str, panel: Panel, selection: Selection, random: np.random.Generator) -> Review:
    """Each expert takes the parts in turn, in an order of their own. A part's ties follow its hand-ins."""
    sent, part = selection.sent, selection.part
    if ending == "advice":  # the admin looks after every part
        for last in range(part.max() + 1):
            review = panel.review(selection, *[sent & (part <= last)] * 3)
            if not advice([review]).worthwhile:
                return review
    if ending in FIRST_PARTS:
        return panel.review(selection, *[sent & (part < FIRST_PARTS[ending])] * 3)
    share = 0.25 if ending == "quarter" else 0.5 if ending.startswith("half") else 1
    first, second = (
        first_items(selection, each, random) for each in (share, LAG if ending == "one-lags" else share)
    )
    if ending == "one-skips":
        second &= ~panel.hard
    handed_in = ~np.isin(part, part[sent & ~(first & second)])
    return panel.review(selection, first, second, handed_in & (not ending.endswith("ties-open")))


def first_items(selection: Selection, share: float, random: np.random.Generator) -> np.ndarray:
    rows, done = selection.rows, np.zeros_like(selection.sent)
    order = np.argsort(selection.part[rows] + random.random(len(rows)))
    done[rows[order[: round(share * len(rows))]]] = True
    return done


def covers(interval: Interval, truth: np.ndarray) -> np.ndarray:
    return (interval.low - 1e-9 <= truth) & (truth <= interval.high + 1e-9)


def audit(
    case: Trained,
    panel: Panel,
    effort: Effort,
    endings: Sequence[str],
    seed: int,
    earlier: np.ndarray | None = None,
) -> Iterator[dict]:
    label, held_out, random = case.label, case.flags.probabilities, np.random.default_rng([seed, 3])
    selection, labels = select_rows([label], [case.flags], effort, seed, earlier, PART_SIZE), panel.labels

    def scorer(codes: np.ndarray) -> Scorer:
        return Scorer(held_out, one_hot(codes, len(label.classes)), label.positive)

    def by_class(estimate: Interval) -> dict:
        """Over all classes, and for the smallest."""
        covered, smallest = covers(estimate, scorer(labels).diagnostics()), np.bincount(label.codes).argmin()
        lines = {"class": covered.mean(axis=1), "smallest": covered[:, smallest]}
        return {
            f"{kind}_{metric}": float(each)
            for kind, values in lines.items()
            for metric, each in zip(DIAGNOSTICS, values, strict=True)
        }

    truth, whole = scorer(labels).scores(), panel.review(selection, *[selection.sent] * 3)

    def mended(review: Review) -> int:
        return (review.changed & (review.corrected == case.truth)).sum()

    def measure(review: Review) -> dict:
        line = {
            "work": (review.votes != NO_VOTE).sum() / (whole.votes != NO_VOTE).sum(),
            "mended": mended(review) / mended(whole),
        }
        if (full := FullReview.of(review, held_out, seed)) is None:
            return line | {"no_estimate": 1.0}
        estimate, left = full.scores(held_out), full.wrong_labels_left()
        covered, classes = covers(estimate, truth), full.scores_by_class(held_out)
        return line | {
            "no_estimate": 0.0,
            "bias": estimate.value[MCC] - truth[MCC],
            "error": abs(estimate.value[MCC] - truth[MCC]),
            "bias_corrected": scorer(review.corrected).scores()[MCC] - truth[MCC],
            "width": estimate.high[MCC] - estimate.low[MCC],
            "width_left": float(left.high - left.low),
            **{metric: float(held) for metric, held in zip(METRICS, covered, strict=True)},
            "left": float(covers(left, (labels != review.corrected).sum())),
            **{f"width_{name}": (estimate.high - estimate.low)[METRICS.index(name)] for name in DIAGNOSTICS},
            **(by_class(classes) if classes else {}),
        }

    measured = {}  # the advice is often to go on to the end
    for ending in endings:
        review = stop(ending, panel, selection, random)
        if (votes := review.votes.tobytes()) not in measured:
            measured[votes] = measure(review)
        yield {"ending": ending} | measured[votes]


def new_panel(kind: str, case: Trained, shares: np.ndarray | None, seed: int) -> Panel:
    random = np.random.default_rng([seed, 2])
    if kind == "replayed":
        return Panel.replayed(case.label, shares, random)
    if kind == "one-grade":
        return Panel.by_one_grade(case.label, case.truth, ONE_GRADE_ACCURACY, random)
    if kind == "hard":
        return Panel.with_hard_items(case.label, case.truth, random)
    return Panel.independent(case.label, case.truth, 1.0 if kind == "perfect" else 0.85, random)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--tables", nargs="+", default=TABLES, help="of noisy/, or TABLE:NOISE of clean/")
    parser.add_argument("--panels", nargs="+", default=PANELS, choices=[*PANELS, "one-grade"])
    parser.add_argument("--ordered", action="store_true", help="the classes are grades, as in triage")
    parser.add_argument(
        "--endings", nargs="+", default=ENDINGS, choices=[*ENDINGS, *UNEVEN_ENDINGS, *FIRST_PARTS]
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2], help="a training of each table each")
    parser.add_argument("--audits", type=int, default=250, help="for each training; the panels take turns")
    parser.add_argument("--controls", type=int, default=Effort.controls)
    parser.add_argument("--method", default="tuned")
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="keeps the trainings for the next run")
    parser.add_argument("--output", type=Path, metavar="FILE", help="a CSV with the line of every audit")
    args = parser.parse_args()
    lines = []
    for name in args.tables:
        for training in args.seeds:
            case = trained(args.data, name, AuditSettings(args.method, training), args.cache)
            if args.ordered:
                case = replace(case, label=on_scale(case.label, case.label.classes))
            shares = vote_shares(args.data, name, case.label)
            kinds = [kind for kind in args.panels if kind != "replayed" or shares is not None]
            for seed, kind in zip(range(10_000 * training, 10_000 * training + args.audits), cycle(kinds)):
                panel = new_panel(kind, case, shares, seed)
                results = audit(case, panel, Effort(None, args.controls), args.endings, seed)
                lines += [{"table": name, "panel": kind} | line for line in results]
        if args.output:
            pd.DataFrame(lines).to_csv(args.output, index=False)
    for by in (["table", "ending"], ["panel", "ending"], ["ending"]):
        print(pd.DataFrame(lines).groupby(by, sort=False).mean(numeric_only=True).round(3).to_string())


if __name__ == "__main__":
    main()
