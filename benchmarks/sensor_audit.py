"""Planted errors in real sensor windows: our ranking beside cleanlab + random forest, on the same folds.

With --findings, the study of LIME and SHAP on the untouched windows instead.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import labelaudit
from benchmarks.data_folder import data_parser
from benchmarks.planting import Case, plant
from pipelines.inputs.sensors.kind import SPECTRA


def read_windows(data: Path) -> pd.DataFrame:
    return pd.read_csv(data / "sensor/uci_hapt_20hz_3s.csv.gz").rename(columns={"activity": "label"})


def planted_windows(data: Path, seed: int = 0) -> Case:
    windows = read_windows(data)
    return plant("uci_hapt", windows, "uniform", rows=len(windows), seed=seed)


def forest_ranking(table: pd.DataFrame, folds: np.ndarray) -> pd.DataFrame:
    signals = table.drop(columns=["user", "label"]).to_numpy().reshape(len(table), 6, -1)
    magnitudes = np.abs(np.fft.rfft(signals)).reshape(len(table), -1)
    codes = pd.factorize(table["label"])[0]
    forest, splits = RandomForestClassifier(random_state=0), PredefinedSplit(folds)
    held_out = cross_val_predict(forest, magnitudes, codes, cv=splits, method="predict_proba")
    suspicion = 1 - get_label_quality_scores(codes, held_out)
    return pd.DataFrame({"suspicion": suspicion, "flagged": find_label_issues(codes, held_out, n_jobs=1)})


def detection(data: Path, seeds: int) -> None:
    lines = []
    for seed in range(seeds):
        case = planted_windows(data, seed)
        rankings = {
            f"labelaudit, {spectrum} spectrum": labelaudit.flag(
                case.table, label="label", sensor=labelaudit.EncoderSettings(spectrum=spectrum)
            )
            for spectrum in SPECTRA
        }
        folds = rankings["labelaudit, log spectrum"]["fold"].to_numpy(int)
        assert (case.table.groupby("user").apply(lambda rows, of=folds: len(set(of[rows.index]))) == 1).all()
        rankings["cleanlab + random forest"] = forest_ranking(case.table, folds)
        for name, ranking in rankings.items():
            precision = average_precision_score(case.wrong, ranking["suspicion"])
            lines.append((name, seed, precision, f1_score(case.wrong, ranking["flagged"].astype(bool))))
    scores = pd.DataFrame(lines, columns=["ranking", "seed", "average precision", "F1"])
    print(scores.round(3).to_string(index=False))
    print(scores.drop(columns="seed").groupby("ranking").mean().round(3).to_string())


def findings(data: Path, cores: int | None) -> None:
    for spectrum in SPECTRA:
        encoder = labelaudit.EncoderSettings(spectrum=spectrum)
        study = labelaudit.explain(
            read_windows(data), label="label", sensor=encoder, removal_steps=4, cores=cores
        )
        curves = study.removal.groupby(["classifier", "removing", "removed"], sort=False)["accuracy"].mean()
        print(encoder, study.agreement.round(3).to_string(index=False), sep="\n")
        print(curves.unstack().round(3).to_string(), flush=True)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="how many times to plant errors")
    parser.add_argument("--findings", action="store_true")
    parser.add_argument("--cores", type=int)
    args = parser.parse_args()
    if args.findings:
        findings(args.data, args.cores)
    else:
        detection(args.data, args.seeds)


if __name__ == "__main__":
    main()
