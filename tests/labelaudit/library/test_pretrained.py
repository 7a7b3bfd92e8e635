"""Needs the extra `models`, and fetches three small models. `.ci/run` runs it."""

import json

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from sklearn.metrics import average_precision_score

import labelaudit
from pipelines.errors import InputError
from pipelines.example_notes import intake_notes
from pipelines.inputs.pretrained.source import find_model
from pipelines.inputs.texts.embedding import embed_texts
from pipelines.progress import silent
from tests.support.images import patterns

pytest.importorskip("transformers")

TEXT_MODEL, SAME_AS_ONNX = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"
IMAGE_MODEL = "facebook/dinov2-small"


def test_both_formats_of_weights_give_the_same_meaning():
    texts = pd.Series(
        ["He broke his wrist.", " ", "The tram is late again. " * 200, "a fracture of the forearm"]
    )
    ours, onnx = (
        embed_texts(texts, find_model(name, "texts"), silent) for name in (TEXT_MODEL, SAME_AS_ONNX)
    )
    assert (ours * onnx).sum(axis=1) == pytest.approx([1, 0, 1, 1], abs=0.01)
    assert ours[0] @ ours[3] > ours[0] @ ours[2] + 0.3


def test_the_report_names_the_operators_model(client, owner, make_dataset, launch, answer, settings):
    settings.TEXT_MODEL, notes = TEXT_MODEL, intake_notes(rows=150)
    run = answer(launch(make_dataset(notes.table, ["injury"])), notes.truth)
    client.force_login(owner)
    revision = find_model(TEXT_MODEL, "texts").folder.name
    assert f"{TEXT_MODEL} (revision {revision})" in client.get(reverse("audits:report", args=[run.pk])).text


def test_an_image_model_from_a_folder(tmp_path):
    table, truth, zipped = patterns(45)
    (tmp_path / "scans.zip").write_bytes(zipped)
    said, options = [], {"label": "stripes", "images": tmp_path / "scans.zip"}
    lines = labelaudit.flag(
        table, image_model=find_model(IMAGE_MODEL, "images").folder, notify=said.append, **options
    )
    assert average_precision_score(table["stripes"] != truth["stripes"], lines["suspicion"]) > 0.9
    assert "SHA-256" in " ".join(said)
    with pytest.raises(InputError, match="cannot embed images"):
        labelaudit.flag(table, image_model=TEXT_MODEL, notify=print, **options)


def test_neither_pickles_nor_a_models_own_code_are_run(tmp_path):
    from safetensors.numpy import save_file

    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(InputError, match="Pickles can run code"):
        find_model(str(tmp_path), "texts")
    save_file({"weight": np.zeros(1)}, tmp_path / "model.safetensors")
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="custom code"):
        embed_texts(pd.Series(["a"]), find_model(str(tmp_path), "texts"), silent)
    assert not (tmp_path / "ran").exists()
