"""From an empty server and a German Excel file to corrected labels and a report, all in the browser."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from labelaudit.audits.datasets.actions import delete_dataset
from pipelines.examples import posture_table
from tests.support import driving

GERMAN = {
    "subject": "Proband",
    "sex": "Geschlecht",
    "weight_kg": "Körpergewicht",
    "hyperkyphosis": "Hyperkyphose",
    "hyperlordosis": "Hyperlordose",
}
LABELS = ["Hyperkyphose", "Hyperlordose"]
MEASURES = ["Körpergewicht", "KI%", "FC%", "FL%"]


def german(frame):
    return frame.rename(columns=GERMAN).replace({"yes": "ja", "no": "nein", "male": "m", "female": "w"})


def save_workbook(table, path):
    """With a title above the header, and one column typed as text with decimal commas."""
    typed = table.assign(Körpergewicht=table["Körpergewicht"].astype(str).str.replace(".", ","))
    with pd.ExcelWriter(path, engine="xlsxwriter") as workbook:
        typed.to_excel(workbook, sheet_name="Messungen", startrow=2, index=False)
        workbook.sheets["Messungen"].write(0, 0, "Haltungsstudie (synthetische Daten)")


def rate(page, opinions):
    """Answer by key, knowing the subject only from the values shown. Returns the rows seen."""
    seen = []

    def keys_for(text):
        assert not re.search(r"(?i)flag|control|suspici|S\d{4}", text)
        shown = {float(number.replace(",", ".")) for number in re.findall(r"\d+(?:[.,]\d+)?", text)}
        (row,) = opinions.index[opinions[MEASURES].isin(shown).all(axis=1)]
        seen.append(row)
        return [{"ja": "1", "nein": "2"}[answer] for answer in opinions.loc[row, LABELS]]

    driving.rate(page, keys_for)
    return seen


@pytest.mark.long
def test_upload_to_export(server, open_page, tmp_path):
    example = posture_table(subjects=200)
    table = german(example.table)[["Proband", "Geschlecht", *MEASURES, *LABELS]]
    truth = table.assign(**german(example.truth))
    save_workbook(table, tmp_path / "Haltung.xlsx")

    admin = open_page(server.url)
    driving.become_first_admin(admin, server)
    driving.upload(admin, tmp_path / "Haltung.xlsx")
    expect(admin.get_by_label("Role of Körpergewicht")).to_have_value("number")
    driving.confirm_roles(admin, Hyperkyphose="label", Hyperlordose="label")
    driving.launch_audit(admin, {"Most flagged rows": 6, "Controls": 4})
    first, second, tiebreaker = pages = [open_page(server.url) for _ in range(3)]
    driving.accept_invitations(admin, pages)

    reviewed = sorted(set(rate(first, truth)))
    disputed = reviewed[:2]
    slips = truth.copy()
    slips.loc[disputed, "Hyperlordose"] = truth["Hyperlordose"].map({"ja": "nein", "nein": "ja"})
    assert len(reviewed) == 10 and set(rate(second, slips)) == set(reviewed)
    assert sorted(rate(tiebreaker, truth)) == disputed

    expect(admin.get_by_role("link", name="Open the report")).to_be_visible()  # with no click
    exported = pd.read_excel(
        driving.download(admin, "Download the corrected table"), header=2, engine="calamine"
    )
    expected = table.copy()
    expected.loc[reviewed, LABELS] = truth[LABELS]
    assert not expected.equals(table)
    unchanged = ["Proband", "Geschlecht", "KI%", *LABELS]
    pd.testing.assert_frame_equal(exported[unchanged], expected[unchanged])

    admin.get_by_role("link", name="Open the report").click()
    for words in ("Methods", "Hyperkyphose", "Hyperlordose", "SHA-256"):
        expect(admin.locator("body")).to_contain_text(words)


def test_an_open_progress_page_follows_a_sign_out_and_a_deletion(
    live_server, open_page, reviewing_run, owner
):
    signed_out, _ = pages = [open_page(live_server.url, owner) for _ in range(2)]
    for page in pages:
        page.goto(reviewing_run.get_absolute_url())
    signed_out.context.clear_cookies(name="sessionid")
    expect(signed_out.get_by_role("heading", level=1)).to_have_text("Sign in")
    delete_dataset(reviewing_run.dataset)
    for page in pages:
        expect(page.get_by_text("The survey is open")).to_have_count(0)
