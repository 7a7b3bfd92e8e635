"""Follow docs/tutorial.md in a browser, and take its screenshots anew: python -m benchmarks.tutorial

The table is synthetic and the experts are simulated.
"""

from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import Locator, Page

from benchmarks.browser import running_site
from labelaudit.server.startup import start_django
from pipelines.examples import posture_table
from tests.support import driving

IMAGES = Path(__file__).parents[1] / "docs" / "images"
LABEL = "hyperlordosis"
COLUMNS = ["subject", "sex", "age", "KI%", "FC%", "FL%", LABEL]
WIDTH, HEIGHT = 1000, 2400  # so tall that no bar sticks to the edge of the window
MARGIN, COLOURS = 8, 128
SIMULATED_ACCURACY = 0.95


def photograph(page: Page, name: str, first: Locator, last: Locator) -> None:
    """The page from the top of `first` to the bottom of `last`."""
    page.mouse.move(0, 0)
    top = first.evaluate("part => part.getBoundingClientRect().top") - MARGIN
    bottom = last.evaluate("part => part.getBoundingClientRect().bottom") + MARGIN
    shot = page.screenshot(clip={"x": 0, "y": top, "width": WIDTH, "height": bottom - top})
    image = Image.open(BytesIO(shot)).convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE)
    image.save(IMAGES / f"tutorial-{name}.png", optimize=True)


def card(page: Page, heading: str) -> Locator:
    return page.get_by_role("heading", name=heading).first.locator("..")


def answer_as_simulated_experts(truth: pd.Series) -> None:
    from labelaudit.accounts.models import User
    from labelaudit.audits.models import Run
    from labelaudit.audits.runs.files import load_item_rows
    from surveys.api import simulate_answers

    run = Run.objects.get()
    rows = load_item_rows(run)
    for seed, name in enumerate(driving.PANEL.values()):
        slips = np.random.default_rng(seed).random(len(truth)) > SIMULATED_ACCURACY
        codes = ((truth == "yes") ^ slips).astype(int).tolist()
        expert = User.objects.get(username=name)
        simulate_answers(run.survey_id, expert.pk, lambda item, codes=codes: [codes[rows[item]]])


def main() -> None:
    example = posture_table()
    with running_site() as site:
        start_django()
        admin, experts = site.admin, [site.new_page() for _ in driving.PANEL]
        for page in (admin, *experts):
            page.set_viewport_size({"width": WIDTH, "height": HEIGHT})
            page.set_default_timeout(120_000)
        example.table[COLUMNS].to_csv(site.folder / "synthetic.csv", index=False)

        admin.get_by_role("link", name="Upload a table").first.click()
        admin.get_by_label("Table").set_input_files(site.folder / "synthetic.csv")
        photograph(admin, "upload", admin.locator("h1"), admin.locator(".columns"))
        driving.upload(admin, site.folder / "synthetic.csv")
        heading = admin.get_by_role("heading", name="What each column is for")
        photograph(admin, "columns", heading, admin.get_by_role("button", name="Confirm and continue"))
        driving.confirm_roles(admin)

        for field, name in driving.PANEL.items():
            admin.get_by_label(field).fill(name)
        photograph(admin, "launch", card(admin, "Whom to ask"), card(admin, "Whom to ask"))
        driving.launch_audit(admin)
        photograph(admin, "progress", admin.locator("h1"), card(admin, "Next: pass on the invitations"))
        driving.accept_invitations(admin, experts)

        expert = experts[0]
        expert.get_by_role("link", name="Start").click()
        expert.get_by_role("link", name="Show the first item").click()
        expert.get_by_role("heading", name="Item 1 of").wait_for()
        photograph(expert, "item", expert.locator("h1"), expert.locator("main form").first)

        answer_as_simulated_experts(example.truth[LABEL])
        admin.get_by_role("link", name="Open the report").wait_for()
        photograph(admin, "results", admin.locator("h1"), admin.get_by_role("link", name="All scores"))
        corrected = pd.read_csv(driving.download(admin, "Download the corrected table"))

    for name, table in {"uploaded": example.table, "corrected": corrected}.items():
        print(f"wrong labels in the {name} table: {(table[LABEL] != example.truth[LABEL]).sum()}")


if __name__ == "__main__":
    main()
