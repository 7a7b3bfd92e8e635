"""Tables with known wrong labels, trained once and kept, so that simulated audits cost little."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.planting import clean_table, plant, rated_case
from labelaudit.library.tables import load
from pipelines.audit.flags import Flags
from pipelines.audit.judgement import flag_labels
from pipelines.audit.runner import cross_validate
from pipelines.audit.settings import AuditSettings
from pipelines.labelled import LabelColumn


@dataclass(frozen=True)
class Trained:
    name: str
    label: LabelColumn
    truth: np.ndarray
    flags: Flags


def trained(data: Path, name: str, settings: AuditSettings, cache: Path | None) -> Trained:
    """`name` is a table of noisy/, or TABLE:NOISE or TABLE:NOISE:ROWS to plant errors in one of clean/."""
    path = cache and cache / f"{name.replace(':', '-')}-{settings.method}-{settings.seed}.npz"
    kept = dict(np.load(path)) if path and path.exists() else _train(data, name, settings)
    if path and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, **kept)
    positive = int(kept["positive"]) if kept["positive"] >= 0 else None
    label = LabelColumn("label", tuple(kept["classes"]), kept["codes"], positive)
    flags = Flags(kept["suspicion"], kept["flagged"], kept["suggested"], kept["probabilities"])
    return Trained(name, label, kept["truth"], flags)


def _train(data: Path, name: str, settings: AuditSettings) -> dict:
    table, noise, rows = [*name.split(":"), "", ""][:3]
    if noise:
        case = plant(table, clean_table(data, table), noise, rows=int(rows or 2000), seed=settings.seed)
    else:
        case = rated_case(data, table)
    features = [column for column in case.table if column != "label"]
    loaded, _ = load(case.table, label="label", features=features, notify=lambda remark: None)
    label, (folds, outputs) = loaded.labels[0], cross_validate(loaded, settings)[0]
    return vars(flag_labels(loaded, label, folds, outputs["plain"], settings)) | {
        "classes": label.classes,
        "codes": label.codes,
        "positive": -1 if label.positive is None else label.positive,
        "truth": pd.Index(label.classes).get_indexer(case.truth.astype(str)),
    }
