"""Simulated audits: how close the estimated scores come to those of a review of every row.

Each table is trained on a few seeds. Each audit then draws new controls and new answers of three
simulated experts on every row. The estimate sees only the answers on flags and controls.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data_folder import data_parser
from benchmarks.planting import Case, clean_table, plant, rated_case
from labelaudit.library.tables import load
from pipelines.audit.controls import draw_controls
from pipelines.audit.estimates import FullReview
from pipelines.audit.flags import Flags
from pipelines.audit.judgement import flag_labels
from pipelines.audit.metrics import MCC, METRICS, Scorer, one_hot
from pipelines.audit.review import Review
from pipelines.audit.runner import cross_validate
from pipelines.audit.settings import AuditSettings
from pipelines.labelled import LabelColumn

ACCURACIES = (1.0, 0.85)
RATED = ("lidc_nodules", "income94")
PLANTED = ("pima:uniform", "cardiotocography:missed")


@dataclass(frozen=True)
class Trained:
    name: str
    label: LabelColumn
    truth: np.ndarray
    flags: Flags


def cases(data: Path, planted: Sequence[str], seed: int) -> Iterator[Case]:
    yield from (rated_case(data, name) for name in RATED)
    for name, noise in (each.split(":") for each in planted):
        yield plant(name, clean_table(data, name), noise, seed=seed)


def train(case: Case, settings: AuditSettings) -> Trained:
    data, _ = load(case.table, label="label", notify=lambda remark: None)
    label = data.labels[0]
    ((folds, outputs),) = cross_validate(data, settings)
    flags = flag_labels(data, label, folds, outputs["plain"], settings)
    truth = pd.Index(label.classes).get_indexer(case.truth.astype(str))
    return Trained(f"{case.name}, {case.noise}", label, truth, flags)


def panel_labels(case: Trained, accuracy: float, random: np.random.Generator) -> np.ndarray:
    """The majority of three experts who err independently; without one, the given label."""
    classes, size = len(case.label.classes), (3, len(case.truth))
    slips = random.integers(1, classes, size) * (random.random(size) >= accuracy)
    first, second, third = (case.truth + slips) % classes
    return np.select(
        [(first == second) | (first == third), second == third], [first, second], case.label.codes
    )


def uniform_controls(
    flagged: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    control = np.zeros_like(flagged)
    control[random.choice(np.flatnonzero(~flagged), count, replace=False)] = True
    return control, np.where(flagged, 1, count / (~flagged).sum())


def audit(case: Trained, accuracy: float, controls: int, seed: int) -> dict[str, float]:
    random, label, flags = np.random.default_rng([seed, 2]), case.label, case.flags
    panel = panel_labels(case, accuracy, random)

    def scores(codes: np.ndarray) -> np.ndarray:
        return Scorer(flags.probabilities, one_hot(codes, len(label.classes)), label.positive).scores()

    def review(control: np.ndarray, probability: np.ndarray) -> tuple[FullReview, np.ndarray]:
        sent = flags.flagged | control
        corrected = np.where(sent, panel, label.codes)
        seen = Review(label, corrected, sent, probability, sent, np.zeros_like(sent))
        return FullReview(seen, seen.weights(), flags.probabilities, seed), corrected

    full, corrected = review(*draw_controls(flags.suspicion, flags.flagged, controls, seed, [label]))
    estimate, left, truth = full.scores(flags.probabilities), full.wrong_labels_left(), scores(panel)
    uniform = review(*uniform_controls(flags.flagged, controls, random))[0].scores(flags.probabilities)
    covered = (estimate.low - 1e-9 <= truth) & (truth <= estimate.high + 1e-9)
    return {
        "full": truth[MCC],
        "corrected": scores(corrected)[MCC],
        "bias": estimate.value[MCC] - truth[MCC],
        "error": abs(estimate.value[MCC] - truth[MCC]),
        "error_uniform": abs(uniform.value[MCC] - truth[MCC]),
        "width": estimate.high[MCC] - estimate.low[MCC],
        "width_uniform": uniform.high[MCC] - uniform.low[MCC],
        **{f"covers_{metric}": float(each) for metric, each in zip(METRICS, covered, strict=True)},
        "covers_left": float(left.low <= (panel != corrected).sum() <= left.high),
    }


def simulate(trained: list[Trained], audits: int, controls: int) -> pd.DataFrame:
    lines = pd.DataFrame(
        {"table": case.name, "experts": accuracy} | audit(case, accuracy, controls, number * audits + repeat)
        for number, case in enumerate(trained)
        for accuracy in ACCURACIES
        for repeat in range(audits)
    )
    groups = lines.groupby(["table", "experts"], sort=False)
    return groups.mean().assign(audits=groups.size())


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--planted", nargs="*", default=PLANTED, metavar="TABLE:NOISE")
    parser.add_argument("--seeds", type=int, default=4, help="trainings of each table")
    parser.add_argument("--audits", type=int, default=125, help="for each training and kind of expert")
    parser.add_argument("--controls", type=int, default=100)
    parser.add_argument("--method", default="tuned")
    args = parser.parse_args()
    trained = [
        train(case, AuditSettings(args.method, seed))
        for seed in range(args.seeds)
        for case in cases(args.data, args.planted, seed)
    ]
    print(simulate(trained, args.audits, args.controls).round(3).to_string())


if __name__ == "__main__":
    main()
