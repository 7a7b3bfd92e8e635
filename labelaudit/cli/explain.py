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

import labelaudit
from labelaudit.cli import arguments
from labelaudit.cli.output import write_csv
from pipelines.errors import InputError
from pipelines.explain.importance.settings import CLASSIFIERS, StudySettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_table_arguments(parser, folder=True)
    add = arguments.add_options(parser, "the study", StudySettings)
    add("--classifier", dest="classifiers", choices=CLASSIFIERS, action="append", help="Default: all.")
    add("--corrected", metavar="FILE", help="The table with corrected labels: study those, and what moved.")
    add(
        "--row", dest="rows", metavar="N", type=int, action="append", help="Explain this row; 1 is the first."
    )
    add("--cores", metavar="N", type=int, help="How many to use. Default: all.")
    arguments.add_sensor_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from pipelines.explain.importance.section import row_section, study_section
    from pipelines.explain.importance.wording import can_it_be_trusted, methods, set_up
    from pipelines.sections import Chart

    out = Path(args.out)
    if out.exists() and not out.is_dir():
        raise InputError(f"--out must name a folder, and {out} is a file.")
    study = labelaudit.explain(**arguments.keywords(args))
    tables = study.tables() | {f"row-{row}": local for row, local in study.rows.items()}
    titles = study.display_names
    sections = [study_section(study, titles), *(row_section(local, titles) for local in study.rows.values())]
    for source in filter(None, (args.table, args.corrected)):
        if Path(source).resolve() in [(out / f"{name}.csv").resolve() for name in tables]:
            raise InputError(f"--out would overwrite {source}. Choose another folder.")
    out.mkdir(exist_ok=True)
    for name, table in tables.items():
        write_csv(table, out / f"{name}.csv")
    for chart in (block for section in sections for block in section.blocks if isinstance(block, Chart)):
        (out / f"{chart.name}.svg").write_text(chart.svg, encoding="utf-8")
    print(set_up(study), *(can_it_be_trusted(study, name, titles) for name in study.classifiers), sep="\n")
    print(methods(study))
