"""The range of wrong labels that the Flags tab forecasts among the flags, beside their true number."""

from pathlib import Path

import numpy as np

from benchmarks.data_folder import data_parser
from benchmarks.estimates import TABLES
from benchmarks.trained import trained
from pipelines.audit.findings.cost import forecast
from pipelines.audit.methods import method_of
from pipelines.audit.selection import review_order
from pipelines.audit.settings import AuditSettings


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--tables", nargs="+", default=TABLES, help="of noisy/, or TABLE:NOISE of clean/")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--method", default="tuned")
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="keeps the trainings for the next run")
    args = parser.parse_args()
    settings = AuditSettings(args.method, args.seed)
    for name in args.tables:
        case = trained(args.data, name, settings, args.cache)
        flagged = case.flags.flagged
        order = review_order([case.flags], np.zeros_like(flagged))
        low, high = forecast([case.flags], order, method_of(settings).forecast_factors)[:, flagged.sum()]
        wrong = (case.truth != case.label.codes)[flagged].sum()
        print(f"{name}: {flagged.sum()} flags, forecast {low:.0f} to {high:.0f}, wrong {wrong}", flush=True)


if __name__ == "__main__":
    main()
