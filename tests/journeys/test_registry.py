"""A synthetic registry export with its data dictionary: in the browser, and alike through every interface."""

import io
import re

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

import labelaudit
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.models import Run
from labelaudit.cli import main
from tests.journeys.test_parity import EXPERTS, TIEBREAKER, figures_of_results, figures_of_scores, submit
from tests.support import driving
from tests.support.registry import DICTIONARY, STAGES, registry

pytestmark = pytest.mark.long
EXPORT, TRUTH = registry()
SIGNS = {"signs___1": "Ascites", "signs___2": "Spiders", "signs____1": "Ödem"}


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    EXPORT.to_csv("export.csv", index=False)
    (tmp_path / "dictionary.csv").write_bytes(DICTIONARY)


def test_from_export_to_report_without_typing_a_column_name(server, open_page):
    admin = open_page(server.url)
    driving.become_first_admin(admin, server)
    driving.upload(admin, "export.csv", "dictionary.csv")
    expect(admin.get_by_label("Role of stage", exact=True)).to_have_value("label")
    driving.confirm_roles(admin)
    expect(admin.get_by_text("Experts could tell “stage” from “varices”")).to_be_visible()
    admin.get_by_label("Hide it from the experts").check()
    driving.launch_audit(admin, {"Most flagged rows": 3, "Controls": 2})
    pages = [open_page(server.url) for _ in range(3)]
    driving.accept_invitations(admin, pages)
    expect(admin.get_by_text("pass on the invitations")).to_have_count(0)
    decided = {}

    def keys_for(text):
        (row,) = EXPORT.index[EXPORT["bili"] == float(re.search(r"Bilirubin\s+([\d.]+) mg/dl", text)[1])]
        own = EXPORT.loc[row]
        signs = ", ".join(words for name, words in SIGNS.items() if own[name]) or "none ticked"
        assert re.search(rf"Sex\s+{['Male', 'Female'][own['sex'] - 1]}\s+Signs\s+{signs}\s", text)
        assert re.search(r"“Histologic stage”.*" + ".*".join(STAGES.values()), text, re.DOTALL)
        assert not re.search(f"(?i)varices|hospital|{own['mrn']}|___|complete", text)
        # The first row gets the stage that no row has.
        return [str(decided.setdefault(row, TRUTH[row] if decided else 2))]

    for page in pages[:2]:
        driving.rate(page, keys_for)
    expect(admin.get_by_role("link", name="Open the report")).to_be_visible()
    expected = EXPORT.copy()
    expected.loc[list(decided), "stage"] = list(decided.values())
    corrected = driving.download(admin, "Download the corrected table")
    assert len(decided) == 5 and corrected.read_bytes() == expected.to_csv(index=False).encode()
    admin.get_by_role("link", name="Open the report").click()
    for words in ("Results for Histologic stage", "by Histologic stage", "Periportal", "dictionary.csv"):
        expect(admin.locator("body")).to_contain_text(words)
    expect(admin.locator("body")).to_contain_text("features (Sex, Signs: Ascites, Signs: Spiders,")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_interface_reads_the_dictionary_alike(client, owner, answer, run_jobs):
    def uploads():
        table = SimpleUploadedFile("export.csv", EXPORT.to_csv(index=False).encode())
        return {"file": table, "dictionary": SimpleUploadedFile("dictionary.csv", DICTIONARY)}

    def send(method, route, body):
        reply = getattr(client, method)(f"/api/{route}", body, "application/json", headers=headers)
        assert reply.status_code < 300, reply.text
        run_jobs()
        return reply.json()

    client.force_login(owner)
    headers = {"Authorization": f"Bearer {create_token(owner, 'script')}"}
    columns = submit(client, "/datasets/upload/", uploads())
    run_jobs()
    launch = submit(client, columns, {"role-9": "label"})
    hide = {re.search(r'name="(show_\w+)"', client.get(launch).text)[1]: "hide"}
    panel = {"first_expert": EXPERTS[0], "second_expert": EXPERTS[1], "tiebreaker": TIEBREAKER}
    submit(client, launch, panel | hide)
    dataset = client.post("/api/datasets", uploads(), headers=headers).json()["id"]
    run_jobs()
    send(
        "put", f"datasets/{dataset}/columns", {"labels": ["stage"], "columns": {"varices": {"shown": False}}}
    )
    send("post", f"datasets/{dataset}/runs", {"experts": EXPERTS, "tiebreaker": TIEBREAKER})
    truth = TRUTH.map(STAGES).where(TRUTH.index % 20 > 0, STAGES[2]).to_frame("stage")
    on_pages, by_api = (answer(run, truth) for run in Run.objects.order_by("pk"))

    def export(name):
        client.get(f"/runs/{on_pages.pk}/exports/{name}").getvalue()
        run_jobs()
        content = client.get(f"/runs/{on_pages.pk}/exports/{name}").getvalue()
        assert client.get(f"/api/runs/{by_api.pk}/exports/{name}", headers=headers).getvalue() == content
        return pd.read_csv(io.BytesIO(content))

    command = ["export.csv", "--dictionary", "dictionary.csv", "--label", "stage"]
    assert main(["flag", *command, "--out", "flags.csv"]) == 0
    flags, lines = (
        pd.read_csv("flags.csv"),
        labelaudit.flag(EXPORT, label="stage", dictionary="dictionary.csv"),
    )
    pd.testing.assert_frame_equal(export("rows.csv")[flags.columns], flags)
    pd.testing.assert_frame_equal(lines, flags, check_dtype=False)
    assert list(flags["given_label"]) == list(EXPORT["stage"].map(STAGES))

    corrected = export("corrected.csv")
    assert set(corrected["stage"]) == set(STAGES)
    scores = labelaudit.evaluate(
        EXPORT, label="stage", dictionary="dictionary.csv", flags=lines, corrected=corrected[["stage"]]
    )
    results = client.get(f"/api/runs/{by_api.pk}/results", headers=headers).json()
    assert figures_of_scores(scores) == pytest.approx(figures_of_results(results), nan_ok=True)
