import io
import re

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

import labelaudit
from labelaudit.audits.counterfactuals import actions
from labelaudit.audits.runs import files, review
from labelaudit.audits.runs.launch import start_comparison
from labelaudit.jobs import files as stored
from labelaudit.jobs.models import StoredFile
from pipelines.explain.counterfactuals.wording import percent
from pipelines.tables.dictionary.record import Display

SETTINGS = {"desired": "no", "proximity": 1, "diversity": 1, "freedom-0": "fixed", "freedom-1": "fixed"}
VISITS = """subject,day,sex,age,KI%,FC%,FL%
<b>A,2024-06-01,male,40,9.0,9.5,8
B,2024-01-01,diverse,40,10,12,8
<b>A,2024-01-15,male,40,13.5,17.0,8
"""


@pytest.fixture
def url(finished_run, client, owner, run_jobs):
    """Addresses of the run's pages, with the owner signed in and the models ready."""

    def url(name, **query):
        return reverse(f"audits:{name}", args=[finished_run.pk], query=query)

    client.force_login(owner)
    assert "Preparing the models" in client.get(url("counterfactuals")).text
    run_jobs()
    return url


def downloaded(response):
    return pd.read_csv(io.BytesIO(response.getvalue()))


def test_one_subject_the_settings_and_the_global_analysis(
    url, client, finished_run, example, run_jobs, subtests, monkeypatch
):
    with subtests.test("the page opens on an affected subject, with the audit's own held-out probability"):
        page = client.get(url("counterfactuals"))
        row, result = page.context["row"], page.context["result"]
        assert result["probability"] == percent(
            files.load_probabilities(finished_run, 0, "plain")[row - 1, 1]
        )
        assert len(result["lines"]) == 10
        assert f"the probability of hyperkyphosis falls from {result['probability']} to" in page.text
        assert "fixed: sex, age" in page.text

    with subtests.test("any row can be found, and a healthy one is asked the opposite"):
        healthy = int(files.load_probabilities(finished_run, 0, "plain")[:, 1].argmin())
        page = client.post(
            url("counterfactuals"), {"subject": example.table["subject"][healthy]}, follow=True
        )
        assert page.context["row"] == healthy + 1 and "hyperkyphosis rises" in page.text
        assert "No row has this subject" in client.post(url("counterfactuals"), {"subject": "nobody"}).text
        for query in ({"row": 151}, {"row": "x"}, {"label": 2}):
            assert client.get(url("counterfactuals", **query)).status_code == 404

    with subtests.test("the global analysis joins the report and exports"):
        finished_run.dataset.display = {"FC%": Display("Neck curve")}
        finished_run.dataset.save()
        client.post(url("counterfactual_analysis"))
        run_jobs()
        page = client.get(url("counterfactual_analysis"))
        assert "lower Neck curve" in page.text and "FC%" not in page.text and not page.context["is_outdated"]
        assert "Counterfactuals against healthy" in client.get(url("report")).text
        lines = downloaded(client.get(page.context["download"]))
        own = downloaded(client.get(url("counterfactuals", row=row, download=1)))
        assert lines.query("row == @row")["FC%"].tolist() == own["FC%"].tolist()
        assert set(own["desired_class"]) == {"no"} and own["probability"].equals(own["probability_no"])
        assert list(map(percent, own["probability_yes"])) == [line["probability"] for line in result["lines"]]

    with subtests.test("the report has the method, and shows what the desired probability does"):
        methods, results = client.get(url("report")).text.split("Results for hyperkyphosis")
        assert "is not DiCE" in methods and "Changed values were kept within: KI%" in methods
        assert "Findings by desired probability" in results and "Likeliest class (chosen)" in results

    with subtests.test("examples join the report only when asked for, and go by row number"):

        def examples(**fields):
            client.post(url("counterfactual_examples"), fields)
            run_jobs()
            report = client.get(url("report")).text
            return list(map(int, re.findall(r"<h3>Counterfactuals for row (\d+)", report))), report

        assert examples(action="remove", row=1)[0] == []
        (marked, mild), report = examples(action="typical")
        chances = files.load_probabilities(finished_run, 0, "plain")[:, 1]
        assert chances[marked - 1] > chances[mild - 1] > 0.5 and "chosen by a rule" in report
        assert example.table["subject"][marked - 1] not in report
        assert report.count("is not DiCE") == report.count("Mothilal, R. K.") == 1
        assert (
            client.get(url("counterfactuals", row=mild)).context["result"]["lines"][0]["sentence"] in report
        )
        monkeypatch.setattr(actions, "MOST_EXAMPLES", 2)
        third = {"action": "add", "row": healthy + 1}
        assert "Remove one first" in client.post(url("counterfactual_examples"), third, follow=True).text
        for action, number in (
            ("remove", marked),
            ("add", healthy + 1),
            ("add", healthy + 1),
            ("remove", mild),
        ):
            client.post(url("counterfactual_examples"), {"action": action, "row": number})
        chosen, report = examples()
        assert chosen == [healthy + 1] and "desired class already" in report and "by a rule" not in report
        assert client.post(url("counterfactual_examples"), {"action": "add", "row": 151}).status_code == 404
        assert "Example subjects" not in examples(action="remove", row=healthy + 1)[1]

    with subtests.test("an analysis from before the method was recorded can be run again"):
        stored.delete(page.context["analysis"].scope, "sections/method.json")
        assert "An earlier version" in client.get(url("counterfactual_analysis")).text
        assert not client.post(url("counterfactual_analysis"), follow=True).context["analysis"].is_done

    with subtests.test("settings are checked, kept and obeyed"):
        page = client.post(url("counterfactual_settings"), SETTINGS | {"lowest-3": 9, "highest-3": 8})
        assert "holds no value" in page.text
        wishes = SETTINGS | {"probability": 60, "freedom-2": "fixed", "lowest-3": 5}
        answer = client.post(url("counterfactual_settings", next="//example.invalid/"), wishes)
        assert answer["Location"] == url("counterfactuals", label=1)
        own = downloaded(client.get(url("counterfactuals", row=row, download=1)))
        assert own["probability"].min() >= 0.6 and own["FC%"].min() >= 5
        assert set(own["KI%"]) == {example.table["KI%"][row - 1]}
        assert "settings have changed" in client.get(url("counterfactual_analysis")).text

    with subtests.test("a goal that nobody can reach is explained"):
        client.post(
            url("counterfactual_settings"),
            SETTINGS | {f"freedom-{n}": "up" for n in (2, 3, 4)} | {"probability": 99},
        )
        assert "No counterfactual" in client.get(url("counterfactuals")).text
        client.post(url("counterfactual_analysis"))
        run_jobs()
        assert "too few to compare" in client.get(url("counterfactual_analysis")).text
        assert "ounterfactuals" not in client.get(url("report")).text

    with subtests.test("a comparison's analysis joins the report of its audit"):
        other = start_comparison(finished_run, finished_run.launched_by, ["KI%", "FC%"], "logistic")
        address = reverse("audits:counterfactual_analysis", args=[other.pk])
        for send in (client.get, client.post):
            run_jobs()
            send(address, {"examples": "on"})
        run_jobs()
        assert f'href="{url("report")}">Open the report' in client.get(address).text
        report = client.get(url("report")).text
        assert "by the model of run 2" in report and "For hyperkyphosis in run 2" in report
        assert "Example subjects for hyperkyphosis, by the model of run 2" in report


@pytest.mark.long
def test_new_subjects(url, client, finished_run, example, run_jobs, subtests):
    def upload(text, **fields):
        table = SimpleUploadedFile("visits.csv", text.encode())
        address = client.post(url("new_tables"), {"table": table, **fields})["Location"]
        run_jobs()
        return address

    with subtests.test("an uploaded table is scored by a model of the corrected labels"):
        address = upload(VISITS)
        page = client.get(address)
        assert "diverse" in page.text and "<b>" not in page.text
        scores = downloaded(client.get(page.context["predictions"]))
        (label,) = review.corrected_labels(finished_run)
        corrected = example.table.assign(hyperkyphosis=[label.classes[code] for code in label.codes])
        visits = pd.read_csv(io.StringIO(VISITS))
        expected = labelaudit.predict(
            corrected, visits, label=label.name, features=example.features, notify=print
        )
        assert scores["probability_yes"].tolist() == pytest.approx(
            expected["probability_yes"].tolist(), abs=1e-4
        )
        assert downloaded(client.get(page.context["counterfactuals"])).query("row == 3")["day"].count() == 10

    with subtests.test("repeated measurements are plotted in order of time"):
        marks = client.get(address + "&row=1").context["timeline"]["marks"]
        assert [mark["visit"] for mark in marks] == ["2024-01-15", "2024-06-01"]
        assert [mark["probability"] for mark in marks] == list(
            map(percent, scores["probability_yes"][[2, 0]])
        )
        assert client.get(address + "&row=2").context["timeline"] is None

    with subtests.test("typed-in measurements give the same course"):
        first = {"value-0": 1, "value-1": 40, "value-2": 13.5, "value-3": 17, "value-4": 8}
        earlier = client.post(url("new_subject"), first).context["form"]["earlier"].value()
        later = first | {"value-2": 9, "value-3": 9.5, "earlier": earlier}
        typed = client.post(url("new_subject"), later).context["timeline"]["marks"]
        assert [mark["probability"] for mark in typed] == [mark["probability"] for mark in marks]
        both = later | {"earlier": client.post(url("new_subject"), later).context["form"]["earlier"].value()}
        page = client.post(url("new_subject"), both)
        assert len(page.context["timeline"]["marks"]) == 3
        # Enter presses the form's first button, which sends no name.
        assert page.text.split('class="measurements"')[1].split("<button")[1].startswith(">Add as a later")
        assert client.post(url("new_subject"), both | {"replace": ""}).context["timeline"]["marks"] == typed
        assert "model is guessing" in client.post(url("new_subject"), first | {"value-1": 400}).text
        assert "at least one value" in client.post(url("new_subject"), {"value-1": ""}).text

    with subtests.test("columns may have the names that the pages show, unless those are ambiguous"):
        dataset = finished_run.dataset
        dataset.display = {"KI%": Display("Kyphosis index"), "age": Display("Alter", "Jahre")}
        dataset.save()
        renamed = VISITS.replace("KI%", "kyphosis index").replace("age", "Alter (Jahre)")
        assert downloaded(client.get(client.get(upload(renamed)).context["predictions"])).equals(scores)
        dataset.display["FC%"] = Display("Kyphosis index")
        dataset.save()
        assert "could be" in client.get(upload(renamed.replace("FC%", "other"))).text

    with subtests.test("a table that lacks a feature is refused, and uploads can be deleted"):
        assert "There is no column" in client.get(upload(VISITS.replace("KI%", "other"))).text
        scope = client.get(address).context["analysis"].scope
        assert StoredFile.objects.filter(scope=scope).exists()
        client.post(address)
        assert client.get(address).status_code == 404
        assert not StoredFile.objects.filter(scope=scope).exists()
