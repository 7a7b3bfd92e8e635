"""An audit of real sensor windows with 10% planted errors, from upload to export in a browser.

Two simulated experts recognise each window from its plot alone, and answer with its original label.
"""

import re
from functools import partial

import numpy as np
import pandas as pd
from playwright.sync_api import Page

from benchmarks.browser import Site, running_site
from benchmarks.data_folder import data_parser
from benchmarks.planting import Case
from benchmarks.sensor_audit import planted_windows
from tests.support import driving
from tests.support.processes import wait_for


def key_of_truth(page: Page, case: Case, text: str) -> list[str]:
    assert "accel-x-0" not in text, "the expert should see plots, not numbers"
    path = page.locator("svg.lines path.line-1").first.get_attribute("d") or ""
    drawn = -np.array(re.findall(r" (-?[\d.]+)", path), float)
    windows = case.table.filter(regex="^accel-x-").to_numpy()
    centred = windows - windows.mean(axis=1, keepdims=True)
    row = (centred @ drawn / np.linalg.norm(centred, axis=1)).argmax()
    return [str(sorted(set(case.truth)).index(case.truth[row]) + 1)]


def audit(site: Site, case: Case, flags: int) -> None:
    case.table.to_csv(site.folder / "windows.csv", index=False)
    driving.upload(site.admin, site.folder / "windows.csv")
    driving.confirm_roles(site.admin)
    driving.launch_audit(site.admin, {"Most flagged rows": flags, "Controls": 10})
    pages = [site.new_page() for _ in driving.PANEL]
    driving.accept_invitations(site.admin, pages)
    for page in pages[:2]:
        driving.rate(page, partial(key_of_truth, page, case))
    site.admin.get_by_role("link", name="Downloads").click()
    export = site.admin.get_by_role("link", name="Corrected table as CSV").get_attribute("href") or ""
    wait_for(lambda: "content-disposition" in site.admin.request.get(export).headers, "the export")
    corrected = pd.read_csv(driving.download(site.admin, "Corrected table as CSV"))
    pd.testing.assert_frame_equal(corrected.drop(columns="label"), case.table.drop(columns="label"))
    wrong = corrected["label"].to_numpy() != case.truth
    print(
        f"{len(corrected):,} windows, {case.wrong.sum()} wrong; {flags} flags and 10 controls were rechecked."
    )
    print(f"The export mends {(case.wrong & ~wrong).sum()} labels and spoils {(~case.wrong & wrong).sum()}.")


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--flags", type=int, default=30, help="how many flagged windows the experts recheck")
    args = parser.parse_args()
    with running_site() as site:
        audit(site, planted_windows(args.data), args.flags)


if __name__ == "__main__":
    main()
