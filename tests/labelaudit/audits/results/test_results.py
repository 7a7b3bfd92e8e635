import io
import re
import zipfile
from html import unescape

import docx
import pandas as pd
import pytest
from django.test import Client
from django.urls import reverse
from sklearn.metrics import matthews_corrcoef

from labelaudit.accounts import links
from labelaudit.audits.journal import record
from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.requests import Study
from labelaudit.audits.results import word
from labelaudit.audits.results.report import render_report
from labelaudit.audits.runs import actions, launch
from labelaudit.audits.runs.files import load_probabilities, load_selection
from labelaudit.audits.runs.recipe import RECIPE, load_recipe
from labelaudit.audits.sections import section_files
from labelaudit.jobs import files
from pipelines.audit.methods.tuned import Tuned
from pipelines.sections import Section


@pytest.fixture
def visit(client, owner):
    client.force_login(owner)
    return lambda name, run, **query: client.get(reverse(f"audits:{name}", args=[run.pk]), query)


def test_results_report_and_bundle_of_a_finished_run(finished_run, example, visit, client, owner, run_jobs):
    run = finished_run
    [summary] = run.summaries
    sent, truth = load_selection(run).sent, example.truth["hyperkyphosis"]
    assert summary.counts["controls"].sent == 20
    assert summary.counts["all"].changed == (truth != example.table["hyperkyphosis"])[sent].sum()
    full = matthews_corrcoef(truth == "yes", load_probabilities(run, 0, "plain")[:, 1] > 0.5)
    estimate = summary.scores["plain"]["estimated"]["mcc"]
    assert estimate.low <= full <= estimate.high

    overview = visit("results", run).text
    assert f"<strong>{summary.counts['all'].changed}</strong> labels changed" in overview
    assert f"About <strong>{summary.wrong_labels_left.value:.0f}</strong>" in overview
    assert summary.another_round.reason in overview and "/exports/corrected.csv" in overview
    assert f"Another round?</a> {summary.another_round.reason.split(':')[0]}." in " ".join(overview.split())
    assert "What the review changed" in visit("results_changes", run).text
    assert run.dataset.sha256 in visit("results_methods", run).text
    page = visit("results_scores", run).text
    assert page.index("Had the panel reviewed every row") < page.index("The four scenarios")
    assert f"({estimate.low:.2f} to {estimate.high:.2f})" in overview
    assert visit("results_scores", run, label=2).status_code == 404

    study = Study(run.roles, run.input, "hyperkyphosis", ["tree"], "", ["given"])
    later = run.analyses.create(dataset=run.dataset, kind=study.kind, request=study, state="done")
    for name, content in section_files(study.section, Section("Added later", ["<b>as text</b>"])).items():
        files.save(later.scope, name, content)
    report = visit("report", run).text
    assert all(words in report for words in (run.dataset.sha256, "20 controls", "seed 0", "&lt;b&gt;as text"))
    assert {address.split(":")[0] for address in re.findall(r'(?:src|href)="([^"]*)"', report)} == {"data"}

    record(run, owner, "=did something")
    for _ in range(2):  # a double click packs it once
        client.post(reverse("audits:bundle", args=[run.pk]))
    run_jobs()
    assert "Download the bundle" in visit("bundle", run).text
    bundle = zipfile.ZipFile(io.BytesIO(b"".join(visit("bundle_file", run).streaming_content)))
    names = bundle.namelist()
    assert {"report.html", "exports/corrected.csv", "exports/traced.xlsx", "exports/answers.csv"} < set(names)
    charts = [name for name in names if name.endswith(".svg")]
    assert len(charts) == report.count("<img")
    assert all(name.replace(".svg", ".csv") in names for name in charts)
    document = docx.Document(io.BytesIO(bundle.read("report.docx")))
    assert (len(document.inline_shapes), len(document.tables)) == (len(charts), report.count("<table"))
    log = pd.read_csv(bundle.open("log.csv"))["what"].tolist()
    assert log.count("asked for the bundle") == 1
    assert "launched an audit" in log
    assert "=did something" not in log


def test_a_comparison_and_a_second_round_build_on_the_first(
    finished_run, example, owner, answer, visit, run_jobs
):
    assert "Nothing to compare yet" in visit("compare", finished_run).text
    comparison = launch.start_comparison(finished_run, owner, ["age", "sex"], "logistic")
    run_jobs()
    comparison.refresh_from_db()
    [first], [compared] = finished_run.summaries, comparison.summaries
    assert compared.counts == first.counts
    values = [each.scores["plain"]["estimated"]["mcc"].value for each in (compared, first)]
    assert compared.differences["estimated"]["mcc"].value == pytest.approx(values[0] - values[1])
    for name in ("compare", "report"):
        assert "Run 2 did worse than Run 1" in visit(name, finished_run).text
        assert "Odds ratios for hyperkyphosis" in visit(name, finished_run).text
    assert "Characteristics by hyperkyphosis (corrected)" in visit("results_cohort", finished_run).text

    second = launch.start_next_round(finished_run, owner)
    run_jobs()
    second.refresh_from_db()
    report = visit("report", answer(second, example.truth)).text
    assert "Yield of each round" in report and "Labels changed since the upload" in report
    second.refresh_from_db()
    changed = [each.summaries[0].counts["all"].changed for each in (finished_run, second)]
    assert changed[0] and f"{sum(changed)} since the upload" in visit("results", second).text
    assert f"left out {first.counts['all'].sent} rows reviewed in earlier rounds" in report


def test_a_survey_closed_without_answers_has_results_but_no_estimate(
    reviewing_run, owner, visit, client, run_jobs, monkeypatch
):
    flagged_by = load_recipe(reviewing_run).text
    monkeypatch.setattr(Tuned, "describe", lambda *_: "The recipe of a later release.")
    assert visit("results", reviewing_run).status_code == 302
    assert visit("report", reviewing_run).status_code == 404
    actions.close_early(reviewing_run, owner)
    run_jobs()
    for name, words in [
        ("results", "not estimated"),
        ("results_agreement", "No expert answered"),
        ("results_scores", "The four scenarios"),
    ]:
        assert words in visit(name, reviewing_run).text

    methods = unescape(visit("results_methods", reviewing_run).text)
    assert flagged_by.split("\n")[0] in methods and "later release" not in methods
    assert "Dawid, A. P." not in methods and "Wilson, E. B. (1927)" in methods

    monkeypatch.setattr(word, "to_word", lambda html, progress: html.encode())  # which has its own tests
    assert "Preparing your download" in client.get(visit("word_file", reviewing_run).url).text
    run_jobs()
    assert visit("word_file", reviewing_run).getvalue() == render_report(Run.objects.get()).encode()
    Dataset.objects.update(name="Renamed")  # a report that has changed is written again
    assert visit("word_file", reviewing_run).status_code == 302
    run_jobs()
    assert b"Renamed" in visit("word_file", reviewing_run).getvalue()
    assert reviewing_run.analyses.filter(kind="word-report").count() == 1

    files.delete(reviewing_run.scope, RECIPE)  # as 0.1.0 left it
    assert load_recipe(reviewing_run).software == "labelaudit 0.1.0"
    assert "later release" not in load_recipe(reviewing_run).text


def test_the_report_has_the_instructions_and_says_that_an_account_was_reset(
    dataset, launch, answer, example, owner, experts, visit
):
    def take_up(link):
        password = dict.fromkeys(["new_password1", "new_password2"], "plinth-otter-marmalade")
        assert Client().post(link, password).status_code == 302

    for expert in experts:  # accepting an invitation is no reset
        take_up(links.password_link(expert, owner))
        expert.refresh_from_db()
    take_up(links.password_link(experts[1]))  # before the launch
    run = launch(dataset, budget=3, controls=2, method="paper", instructions="# Criteria\n**Only** the curve")
    links.password_link(experts[2])  # never used
    take_up(links.password_link(experts[0], owner))
    report = visit("report", answer(run, example.truth)).text
    assert "<h3>Criteria</h3>\n<p><strong>Only</strong> the curve" in report and "**" not in report
    assert re.findall(r"The accounts? of [^.]*\.", report) == [
        "The account of 1 expert was reset during the survey (between launch and scoring), "
        "by a link that an admin had made."
    ]
