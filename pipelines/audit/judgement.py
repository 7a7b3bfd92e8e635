"""From held-out probabilities to flags."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pipelines.audit.checks import beats_chance, learned_classes, table_warnings
from pipelines.audit.flags import Flags, join_folds
from pipelines.audit.folds import units_of
from pipelines.audit.methods import method_of
from pipelines.audit.methods.method import Verdicts
from pipelines.audit.metrics import for_classes
from pipelines.audit.settings import AuditSettings
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData
from pipelines.models.left_out import can_leave_out, left_out_probabilities
from pipelines.models.threads import single_threaded

LEFT_OUT = "left_out"


def flag_labels(
    data: LabelledData,
    label: LabelColumn,
    folds: np.ndarray,
    plain_outputs: Sequence[Mapping[str, np.ndarray]],
    settings: AuditSettings,
) -> Flags:
    """Flags from what `train_fold` gave for each fold under plain training."""
    learned, labelled = learned_classes(label, folds, settings), label.codes != NO_LABEL
    with single_threaded():
        members = member_probabilities(data, label, folds, plain_outputs, settings)
        *verdicts, warning = judge(members, label, folds, learned, settings)
        warnings = tuple(filter(None, [*table_warnings(data, label, learned, settings), warning]))
    suspicion, flagged = np.full(len(labelled), np.nan), np.zeros(len(labelled), bool)
    suggested = np.full(len(labelled), NO_LABEL)
    suspicion[labelled], flagged[labelled], suggested[labelled] = verdicts
    probabilities = for_classes(join_folds(folds, plain_outputs), len(label.classes))
    return Flags(suspicion, flagged, suggested, probabilities, warnings)


def member_probabilities(
    data: LabelledData,
    label: LabelColumn,
    folds: np.ndarray,
    plain_outputs: Sequence[Mapping[str, np.ndarray]],
    settings: AuditSettings,
) -> dict[str, np.ndarray]:
    """What each model says of the labelled rows, the classifier first."""
    method, labelled = method_of(settings), label.codes != NO_LABEL
    companions = sorted(set.intersection(*map(set, plain_outputs)) - {"probabilities"})
    members = {key: join_folds(folds, plain_outputs, key)[labelled] for key in ["probabilities", *companions]}
    # The user's model knows no class that experts added.
    members["probabilities"] = for_classes(members["probabilities"], len(label.classes))
    if method.blends and data.features.shape[1] and can_leave_out(label):
        features = data.features[labelled]
        if encoder := settings.input.fit(features):
            features = encoder.transform(features)
        units = units_of(data, method, labelled)
        codes, classes = label.codes[labelled], len(label.classes)
        members[LEFT_OUT] = left_out_probabilities(features, codes, classes, units, settings.seed)
    return members


def judge(
    members: Mapping[str, np.ndarray],
    label: LabelColumn,
    folds: np.ndarray,
    learned: np.ndarray,
    settings: AuditSettings,
) -> Verdicts:
    labelled = label.codes != NO_LABEL
    label, folds = replace(label, codes=label.codes[labelled]), folds[labelled]
    of_folds = np.mean([each for name, each in members.items() if name != LEFT_OUT], axis=0)
    informed = beats_chance(label.codes, of_folds, folds)
    return method_of(settings).judge(label, list(members.values()), folds, informed, learned)
