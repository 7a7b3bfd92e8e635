"""How well wrong labels are found in texts and images, and in how much time.

python -m benchmarks.contents --data FOLDER text [--model sentence-transformers/all-MiniLM-L6-v2]
python -m benchmarks.contents --data FOLDER images [--model facebook/dinov2-small]
"""

import time

import pandas as pd

import labelaudit
from benchmarks.data_folder import data_parser
from benchmarks.detection import scores
from benchmarks.planting import Case, plant


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("what", choices=["text", "images"])
    parser.add_argument("--model", help="a pretrained model")
    args = parser.parse_args()
    for path in sorted((args.data / args.what).glob("*.csv")):
        table = pd.read_csv(path, keep_default_na=False)
        if len(table.columns.drop("gold", errors="ignore")) > 3:
            continue
        if args.what == "text":
            table, options = table.drop(columns="row_id"), {"text": "text", "text_model": args.model}
        else:
            options = {"id": "row_id", "images": path.with_suffix(".zip"), "image_model": args.model}
        if "gold" in table:
            case = Case(path.stem, "real", table.drop(columns="gold"), table["gold"].to_numpy())
        else:
            case = plant(path.stem, table, "uniform", rows=len(table))
        start = time.process_time()
        lines = labelaudit.flag(case.table, label="label", notify=lambda _: None, **options)
        figures = scores(case, lines) | {"cpu_seconds": time.process_time() - start}
        print(case.name, case.noise, pd.Series(figures).round(3).to_dict(), flush=True)


if __name__ == "__main__":
    main()
