"""What a run freezes before anyone rates: its data, folds, predictions, flags and selected rows.

`position` is a label column's place in `run.label_names`.
"""

import io
import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

from labelaudit.audits.models import Run
from labelaudit.audits.runs.steps import fold_key
from labelaudit.jobs import files
from pipelines.audit.flags import Flags, join_folds
from pipelines.audit.selection import Selection
from pipelines.audit.settings import OWN
from pipelines.inputs.pretrained.record import Pretrained
from pipelines.labelled import Contents, LabelColumn, LabelledData
from pipelines.roles.order import on_scale
from pipelines.row_ids import join_ids


def data_files(data: LabelledData, folds: Sequence[np.ndarray]) -> dict[str, bytes]:
    arrays = {"codes": np.array([label.codes for label in data.labels]), "folds": np.array(folds, np.int8)}
    if data.groups is not None:
        arrays["groups"] = data.groups
    arrays |= {f"aside-{n}": one.aside for n, one in enumerate(data.labels) if one.aside is not None}
    own = {
        f"{fold_key(n, 'plain', 0)}.npz": files.pack_arrays({"probabilities": matrix[folds[n] == 0]})
        for n, matrix in enumerate(data.probabilities)
    }
    if data.cautions:
        arrays["cautions"] = np.array(data.cautions)
    if data.copies is not None:
        arrays["copies"] = data.copies
    labels = [
        {
            "name": one.name,
            "classes": one.classes,
            "positive": one.positive,
            "scale": one.scale,
            "choices": one.choices,
        }
        for one in data.labels
    ]
    frames = {"features": data.features, "ids": data.id_columns, "raters": data.raters}
    contents = {}
    if data.contents:
        frames["texts"] = data.contents.texts
        contents["vectors.npz"] = files.pack_arrays(
            {str(n): each for n, each in enumerate(data.contents.vectors)}
        )
    return contents | {
        "labels.json": json.dumps(labels).encode(),
        "labels.npz": files.pack_arrays(arrays),
        **own,
        **{f"{name}.arrow": _pack_frame(frame) for name, frame in frames.items() if frame is not None},
    }


def load_labels(run: Run) -> tuple[LabelColumn, ...]:
    """The given labels of this round: in a later round, the corrected labels of the one before."""
    described = json.loads(files.load(run.scope, "labels.json"))
    arrays = _load_arrays(run, "labels")
    return tuple(
        on_scale(
            LabelColumn(
                one["name"],
                tuple(one["classes"]),
                codes,
                one["positive"],
                arrays.get(f"aside-{n}"),
                choices=tuple(one.get("choices", ())),
            ),
            one.get("scale", ()),
        )
        for n, (one, codes) in enumerate(zip(described, arrays["codes"], strict=True))
    )


def load_data(run: Run, *, with_features: bool = True) -> LabelledData:
    arrays = _load_arrays(run, "labels")
    rows = pd.RangeIndex(arrays["codes"].shape[1])  # Arrow forgets the length of a frame without columns
    has_contents = with_features and run.roles.contents
    return LabelledData(
        features=_load_frame(run, "features").reindex(rows) if with_features else pd.DataFrame(),
        labels=load_labels(run),
        id_columns=load_id_columns(run),
        groups=arrays.get("groups"),
        cautions=tuple(map(str, arrays.get("cautions", ()))),
        raters=load_text_column(run, "raters"),
        contents=_load_contents(run, rows) if has_contents else None,
        copies=arrays.get("copies"),
    )


def load_features(run: Run) -> pd.DataFrame:
    """The numbers and categories, and then any texts."""
    names = ["features", *["texts"] * bool(run.roles.contents)]
    return pd.concat([_load_frame(run, name) for name in names], axis=1)


def model_files(models: Sequence[Pretrained]) -> dict[str, bytes]:
    return {"pretrained.json": json.dumps(list(map(vars, models))).encode()} if models else {}


def load_models(run: Run) -> list[Pretrained]:
    if not files.exists(run.scope, "pretrained.json"):
        return []
    return [Pretrained(**each) for each in json.loads(files.load(run.scope, "pretrained.json"))]


def load_text_column(run: Run, name: str) -> pd.Series | None:
    """The "ids" or the "raters", one text a row, if the dataset has them."""
    return join_ids(_load_frame(run, name)) if files.exists(run.scope, f"{name}.arrow") else None


def load_id_columns(run: Run) -> pd.DataFrame | None:
    return _load_frame(run, "ids") if files.exists(run.scope, "ids.arrow") else None


def load_folds(run: Run, position: int) -> np.ndarray:
    return _load_arrays(run, "labels")["folds"][position].astype(int)


def load_fold_outputs(run: Run, position: int, training: str) -> list[dict[str, np.ndarray]]:
    return [_load_arrays(run, fold_key(position, training, fold)) for fold in range(run.fold_count)]


def load_probabilities(run: Run, position: int, training: str) -> np.ndarray:
    """The held-out probabilities of "plain" or "confident" training; NaN for rows without a label."""
    return join_folds(load_folds(run, position), load_fold_outputs(run, position, training))


def load_scored(run: Run, position: int) -> dict[str, np.ndarray]:
    """The probabilities of each training. The user's own are stored in the place of plain training's."""
    trained = {training: load_probabilities(run, position, training) for training in run.trainings}
    return trained or {OWN: load_probabilities(run, position, "plain")}


def flag_files(position: int, flags: Flags) -> dict[str, bytes]:
    return {f"flags-{position}.npz": _pack_fields(flags)}


def load_flags(run: Run) -> list[Flags]:
    """All the model's flags, for each label column. The selection says which went to the experts."""
    stored: list[Any] = [_load_arrays(run.reviewed_run, f"flags-{n}") for n in range(len(run.label_names))]
    return [Flags(**each | {"warnings": each["warnings"].tolist()}) for each in stored]


def selection_files(selection: Selection, items: Sequence[UUID]) -> dict[str, bytes]:
    """`items` has the random id of each of `selection.rows`: the only link between a run and its survey."""
    return {"selection.npz": _pack_fields(selection), "items.bin": b"".join(item.bytes for item in items)}


def pilot_files(rows: np.ndarray, items: Sequence[UUID]) -> dict[str, bytes]:
    return {"pilot.json": json.dumps(dict(zip(map(str, items), rows.tolist(), strict=True))).encode()}


def load_pilot_rows(run: Run) -> dict[UUID, int]:
    """The table row (from 0) behind each item of the pilot, if there is one."""
    stored = json.loads(files.load(run.scope, "pilot.json")) if run.pilot else {}
    return {UUID(item): row for item, row in stored.items()}


def load_selection(run: Run) -> Selection:
    stored = _load_arrays(run.reviewed_run, "selection")
    return Selection(**stored) if "part" in stored else Selection.in_one_part(**stored)  # as 0.1.0 stored it


def load_item_rows(run: Run) -> dict[UUID, int]:
    """The table row (from 0) behind each survey item."""
    return {UUID(item): row for item, row in load_rows_by_hex(run).items()}


def load_rows_by_hex(run: Run) -> dict[str, int]:
    items = files.load(run.reviewed_run.scope, "items.bin").hex(" ", 16).split()
    return dict(zip(items, load_selection(run).rows.tolist(), strict=True))


def _load_contents(run: Run, rows: pd.RangeIndex) -> Contents:
    return Contents(_load_frame(run, "texts").reindex(rows), tuple(_load_arrays(run, "vectors").values()))


def _pack_fields(record: Any) -> bytes:
    return files.pack_arrays(
        {field.name: np.asarray(getattr(record, field.name)) for field in fields(record)}
    )


def _load_arrays(run: Run, name: str) -> dict[str, np.ndarray]:
    return files.load_arrays(run.scope, f"{name}.npz")


def _pack_frame(frame: pd.DataFrame | pd.Series) -> bytes:
    packed = io.BytesIO()
    pd.DataFrame(frame).to_feather(packed)
    return packed.getvalue()


def _load_frame(run: Run, name: str) -> pd.DataFrame:
    return pd.read_feather(io.BytesIO(files.load(run.scope, f"{name}.arrow")))
