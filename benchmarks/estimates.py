"""Simulated audits: how close the estimates come to a review of every row, however the survey ends.

Each table is trained on a few seeds. Each audit then draws new controls and new votes of three
simulated experts on every row. The estimate sees only the votes that were given when the survey ended.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data_folder import data_parser
from benchmarks.panels import Panel, vote_shares
from benchmarks.trained import Trained, trained
from pipelines.audit.estimates import FullReview
from pipelines.audit.metrics import MCC, METRICS, Scorer, one_hot
from pipelines.audit.review import Review
from pipelines.audit.selection import Selection, select_rows
from pipelines.audit.settings import AuditSettings, Effort

TABLES = ("lidc_nodules", "income94", "leaves6", "music_genre", "triage", "labelme_features", "colon_polyps")
PANELS = ("perfect", "85%", "hard", "replayed")
ENDINGS = ("end", "ties-open", "one-lags", "one-skips")


def stop(ending: str, panel: Panel, selection: Selection, random: np.random.Generator) -> Review:
    sent = selection.sent
    lagging = sent & (random.random(len(sent)) < 0.4)
    second = {"one-lags": lagging, "one-skips": sent & ~panel.hard}.get(ending, sent)
    return panel.review(selection, sent, second, sent & (ending == "end"))


def audit(case: Trained, panel: Panel, effort: Effort, endings: Sequence[str], seed: int) -> Iterator[dict]:
    label, held_out, random = case.label, case.flags.probabilities, np.random.default_rng([seed, 3])
    selection, labels = select_rows([label], [case.flags], effort, seed), panel.labels
    truth = Scorer(held_out, one_hot(labels, len(label.classes)), label.positive).scores()
    for ending in endings:
        review = stop(ending, panel, selection, random)
        line = {"ending": ending}
        if (full := FullReview.of(review, held_out, seed)) is None:
            yield line | {"none": 1.0}
            continue
        estimate, left = full.scores(held_out), full.wrong_labels_left()
        covered = (estimate.low - 1e-9 <= truth) & (truth <= estimate.high + 1e-9)
        yield line | {
            "none": 0.0,
            "bias": estimate.value[MCC] - truth[MCC],
            "width": estimate.high[MCC] - estimate.low[MCC],
            "width_left": left.high - left.low,
            **{metric: float(covered[METRICS.index(metric)]) for metric in ("mcc", "prauc")},
            "left": float(left.low - 1e-9 <= (labels != review.corrected).sum() <= left.high + 1e-9),
        }


def new_panel(kind: str, case: Trained, shares: np.ndarray | None, seed: int) -> Panel:
    random = np.random.default_rng([seed, 2])
    if kind == "replayed":
        return Panel.replayed(case.label, shares, random)
    if kind == "hard":
        return Panel.with_hard_items(case.label, case.truth, random)
    return Panel.independent(case.label, case.truth, 1.0 if kind == "perfect" else 0.85, random)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--tables", nargs="+", default=TABLES, help="of noisy/, or TABLE:NOISE of clean/")
    parser.add_argument("--panels", nargs="+", default=PANELS, choices=PANELS)
    parser.add_argument("--endings", nargs="+", default=ENDINGS, choices=ENDINGS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2], help="a training of each table each")
    parser.add_argument("--audits", type=int, default=250, help="for each training and panel")
    parser.add_argument("--controls", type=int, default=Effort.controls)
    parser.add_argument("--method", default="tuned")
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="keeps the trainings for the next run")
    args = parser.parse_args()
    for name in args.tables:
        lines = []
        for training in args.seeds:
            case = trained(args.data, name, AuditSettings(args.method, training), args.cache)
            shares = vote_shares(args.data, name, case.label)
            for kind in (kind for kind in args.panels if kind != "replayed" or shares is not None):
                for seed in range(10_000 * training, 10_000 * training + args.audits):
                    panel = new_panel(kind, case, shares, seed)
                    results = audit(case, panel, Effort(None, args.controls), args.endings, seed)
                    lines += [{"table": name, "panel": kind} | line for line in results]
        means = pd.DataFrame(lines).groupby(["table", "panel", "ending"], sort=False).mean()
        print(means.round(3).to_csv(header=name == args.tables[0]), end="", flush=True)


if __name__ == "__main__":
    main()
