"""Put whole audits through faults, and check that each ends as an undisturbed one does.

Every trial is one run on a small synthetic table, with simulated experts answering over HTTP.

A fault counts only if it caught a running fold or made an answer fail. The crashing job and the deletion must
make none fail, and count only if answers came in meanwhile. Leases and sweeps are shortened, and killed
services are restarted as a service manager would. The seed fixes the order and the intended moment of the
faults, but not the operating system's timing.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.installation import installed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup", choices=["embedded", "shared"], help="shared: PostgreSQL and Redis")
    parser.add_argument("--times", type=int, default=10, help="how often each fault strikes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--small-disk", type=Path, help="a file system of its own, up to 1 GB, to install on and to fill up"
    )
    args = parser.parse_args()
    if args.small_disk:
        if args.setup == "shared" or shutil.disk_usage(args.small_disk).total > 2**30:
            parser.error("--small-disk is for the embedded set-up and a file system of up to 1 GB")
        tempfile.tempdir = str(args.small_disk)
    with installed(
        shared=args.setup == "shared",
        LABELAUDIT_LEASE_SECONDS="4",
        LABELAUDIT_SWEEP_SECONDS="0.5",
        PYTHONPATH=os.pathsep.join(
            map(str, [Path(__file__).with_name("startup"), Path(__file__).parents[2]])
        ),
    ) as site:
        from benchmarks.faults.trials import run_trials

        for _ in range(2 if site.database else 0):
            site.add_worker("--quick=1", "--heavy=1")
        for fault, times in run_trials(site, args.times, args.seed, bool(args.small_disk)).items():
            print(f"survived {times} times: {fault}")


if __name__ == "__main__":
    main()
