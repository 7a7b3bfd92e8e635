"""From held-out probabilities to flags."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pipelines.audit.checks import beats_chance, learned_classes, table_warnings
from pipelines.audit.flags import Flags, join_folds
from pipelines.audit.methods import method_of
from pipelines.audit.metrics import for_classes
from pipelines.audit.settings import AuditSettings
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData
from pipelines.models.threads import single_threaded


def flag_labels(
    data: LabelledData,
    label: LabelColumn,
    folds: np.ndarray,
    plain_outputs: Sequence[Mapping[str, np.ndarray]],
    settings: AuditSettings,
) -> Flags:
    """Flags from what `train_fold` gave for each fold under plain training."""
    companions = sorted(set.intersection(*map(set, plain_outputs)) - {"probabilities"})
    members = [join_folds(folds, plain_outputs, key) for key in ["probabilities", *companions]]
    members[0] = for_classes(members[0], len(label.classes))  # the user's model knows none that experts added
    learned = learned_classes(label, folds, settings)
    labelled = label.codes != NO_LABEL
    codes, folds, held_out = label.codes[labelled], folds[labelled], [each[labelled] for each in members]
    with single_threaded():
        informed = beats_chance(codes, np.mean(held_out, axis=0), folds)
        *verdicts, warning = method_of(settings).judge(
            replace(label, codes=codes), held_out, folds, informed, learned
        )
        warnings = tuple(filter(None, [*table_warnings(data, label, learned, settings), warning]))
    suspicion, flagged = np.full(len(labelled), np.nan), np.zeros(len(labelled), bool)
    suggested = np.full(len(labelled), NO_LABEL)
    suspicion[labelled], flagged[labelled], suggested[labelled] = verdicts
    return Flags(suspicion, flagged, suggested, members[0], warnings)
