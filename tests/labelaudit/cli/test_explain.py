import numpy as np
import pandas as pd
import pytest

import labelaudit
from labelaudit.cli import main

QUICK = {"label": "ill", "explained_rows": 6, "removal_steps": 2, "cores": 1}


@pytest.fixture(scope="module")
def table():
    """Synthetic: `ill` follows `dose` and `site`; `salary` is noise in large units."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(150, 4)), columns=["dose", "pulse", "age", "salary"])
    frame = frame.assign(site=random.choice(list("abc"), 150), salary=frame["salary"] * 1e5, ward=1)
    frame["ill"] = np.where(frame["dose"] + 2 * (frame["site"] == "a") > 0.6, "yes", "no")
    frame.loc[:5, "age"] = np.nan
    return frame.assign(part=np.repeat(["train", "validation", " Test"], [100, 10, 40]))


def test_every_classifier_finds_the_features_that_matter(table):
    study = labelaudit.explain(table, split="part", notify=print, **QUICK)
    assert study.agreement["classifier"].tolist() == ["forest", "svm", "knn", "tree", "gp"]
    assert (study.agreement["accuracy"] > 0.7).all() and set(study.consensus["feature"][:2]) == {
        "dose",
        "site",
    }
    np.testing.assert_allclose(study.importance.groupby("classifier")[["lime", "shap"]].sum(), 1)
    assert set(study.importance["feature"]) == {"dose", "pulse", "age", "salary", "site"}
    assert study.local["row"].between(111, 150).all() and study.moved is None
    curves = study.removal.query("removed == 2").groupby("removing")["accuracy"]
    assert curves.size().tolist() == [10, 10] and curves.min()["least"] > curves.max()["most"]


def test_the_command_with_corrected_labels_and_a_row(table, tmp_path, capsys):
    table.assign(ill=np.where(table["pulse"] > 0, "yes", "no")).to_csv(tmp_path / "given.csv", index=False)
    table.to_csv(tmp_path / "fixed.csv", index=False)
    options = [
        "--label",
        "ill",
        "--split",
        "part",
        "--keep",
        "pulse",
        "--classifier",
        "tree",
        "--cores",
        "1",
        "--explained-rows",
        "6",
        "--row",
        "2",
    ]
    files = [
        str(tmp_path / "given.csv"),
        f"--corrected={tmp_path / 'fixed.csv'}",
        f"--out={tmp_path / 'out'}",
    ]
    assert main(["explain", *files, *options]) == 0
    written = {path.stem: pd.read_csv(path) for path in (tmp_path / "out").glob("*.csv")}
    assert list(written["agreement"])[:5] == ["classifier", "accuracy", "pearson", "spearman", "kendall"]
    assert set(written) == {"agreement", "importance", "removal", "consensus", "local", "moved", "row-2"}
    change = written["moved"].set_index("feature")["change"]
    assert change["pulse"] < -0.8 and change["dose"] > 0.3
    assert written["row-2"].set_index("feature").loc["site", "value"] == table["site"][1]
    assert (tmp_path / "out/removal-tree.svg").exists() and "between LIME and SHAP" in capsys.readouterr().out


def test_neither_units_nor_a_rare_flag_decide_the_ranking(table):
    rare = table.assign(flag=np.where(table.index % 75 == 0, "set", "clear"))
    rescaled = rare.assign(dose=rare["dose"] * 1e-12, pulse=rare["pulse"] + 1e9)
    plain, other = (
        labelaudit.explain(frame, split="part", classifiers="knn", notify=print, **QUICK).importance
        for frame in (rare, rescaled)
    )
    pd.testing.assert_frame_equal(plain, other, atol=1e-3)
    assert plain.set_index("feature").loc["flag", ["lime_rank", "shap_rank"]].tolist() == [6, 6]


def test_shuffled_labels_give_no_consensus_and_a_seed_repeats(table):
    shuffled = table.assign(ill=np.random.default_rng(0).permutation(table["ill"]))
    first, second = (
        labelaudit.explain(shuffled, split="part", classifiers="knn", notify=print, **QUICK) for _ in range(2)
    )
    assert not first.agreement["beats_chance"].any() and first.consensus.empty
    pd.testing.assert_frame_equal(first.local, second.local)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--split site", "must say train or test"),
        ("--split pert", "part"),
        ("--row 151", "no row 151"),
        ("--features dose", "at least two features"),
        ("--label site", "one label column"),
        ("--sensor", "No sensor windows"),
        ("--encoder pca --no-sensor", "together with --no-sensor"),
        ("--cores 0", "at least 1"),
    ],
)
def test_a_refusal_leaves_no_folder(table, tmp_path, capsys, options, message):
    table.to_csv(tmp_path / "t.csv", index=False)
    assert (
        main(
            ["explain", str(tmp_path / "t.csv"), f"--out={tmp_path / 'out'}", "--label=ill", *options.split()]
        )
        == 1
    )
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()
