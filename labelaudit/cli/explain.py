"""Can I trust this explanation? Explain each classifier by LIME and by SHAP, and compare the two.

  labelaudit explain patients.csv --label diagnosis --out study
  labelaudit explain patients.csv --label diagnosis --corrected fixed.csv --classifier gp --row 17 --out study

The folder gets a chart (SVG) of each result, and these tables:

  agreement.csv   classifier, accuracy, pearson, spearman, kendall, a verdict, each method with itself
  importance.csv  each feature's share and rank by LIME, by SHAP and by their consensus
  removal.csv     accuracy after retraining without the most, or the least, important features
  consensus.csv   one ranking over both methods and all classifiers that beat chance
  local.csv       both methods' weights for each explained held-out row
  moved.csv       with --corrected: importance under given and under corrected labels
  row-N.csv       with --row N: a closer look at that row"""

import argparse
from pathlib import Path

from labelaudit.cli import report_progress
from labelaudit.cli.arguments import (
    add_options,
    add_sensor_arguments,
    add_table_arguments,
    given,
    sensor_keywords,
    table_keywords,
)
from labelaudit.cli.output import write_csv
from pipelines.errors import InputError
from pipelines.explain.importance.settings import CLASSIFIERS, StudySettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_arguments(parser)
    add = parser.add_argument
    add("--out", metavar="DIR", required=True, help="the folder to write; made if it is missing")
    add("--classifier", choices=CLASSIFIERS, action="append", help="repeatable (default: all)")
    add("--split", metavar="COL", help="a column that says train or test (default: hold out a fifth)")
    add("--corrected", metavar="FILE", help="the table with corrected labels: study those, and what moved")
    add("--row", metavar="N", type=int, action="append", default=[], help="explain this row; 1 is the first")
    add("--cores", metavar="N", type=int, help="how many to use (default: all)")
    add_options(parser, "the study", StudySettings)
    add_sensor_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from labelaudit.library.explain import explain
    from pipelines.explain.importance import wording
    from pipelines.explain.importance.section import row_section, study_section
    from pipelines.sections import Chart

    out = Path(args.out)
    if out.exists() and not out.is_dir():
        raise InputError(f"--out must name a folder, and {out} is a file.")
    study = explain(
        args.table,
        classifiers=args.classifier or tuple(CLASSIFIERS),
        split=args.split,
        corrected=args.corrected,
        rows=args.row,
        cores=args.cores,
        progress=report_progress,
        **table_keywords(args) | sensor_keywords(args) | given(args, StudySettings),
    )
    tables = study.tables() | {f"row-{row}": local for row, local in study.rows.items()}
    sections = [study_section(study), *map(row_section, study.rows.values())]
    for source in filter(None, (args.table, args.corrected)):
        if Path(source).resolve() in [(out / f"{name}.csv").resolve() for name in tables]:
            raise InputError(f"--out would overwrite {source}. Choose another folder.")
    out.mkdir(exist_ok=True)
    for name, table in tables.items():
        write_csv(table, out / f"{name}.csv")
    for chart in (block for section in sections for block in section.blocks if isinstance(block, Chart)):
        (out / f"{chart.name}.svg").write_text(chart.svg, encoding="utf-8")
    print(
        wording.set_up(study),
        *(wording.can_it_be_trusted(study, name) for name in study.classifiers),
        sep="\n",
    )
