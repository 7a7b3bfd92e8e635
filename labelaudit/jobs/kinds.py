"""Every kind of job, under the name that the database stores. Code can move; a name never changes.

A handler is `def handler(progress, *, its: int, parameters: str) -> Outcome`, and the stored parameters are
checked against that signature. It runs outside any transaction and may run more than once, so it changes
the database only through its outcome. Handlers are named, not imported: most need the numeric libraries.
"""

from dataclasses import dataclass

WORK_TASK = "labelaudit.work"  # the one Celery task, which does whatever jobs are waiting


@dataclass(frozen=True)
class Kind:
    handler: str
    then: str = ""  # idempotent; called with the job once that is done or has failed
    lane: str = "heavy"  # unless the job is known to be small


AUDITS = "labelaudit.audits."


def _of_run(handler: str, lane: str = "heavy") -> Kind:
    return Kind(AUDITS + handler, AUDITS + "runs.lifecycle.job_ended", lane)


def _of_analysis(handler: str) -> Kind:
    return Kind(AUDITS + handler, AUDITS + "analyses.actions.job_ended")


KINDS = {
    "mail": Kind("labelaudit.accounts.mail.send", lane="quick"),
    "read": Kind(AUDITS + "datasets.jobs.read_upload", AUDITS + "datasets.jobs.reading_ended"),
    "images": Kind(AUDITS + "datasets.jobs.check_images", AUDITS + "datasets.jobs.check_ended"),
    "prepare": _of_run("runs.jobs.prepare_run"),
    "fold": _of_run("runs.jobs.train_one_fold"),
    "flag": _of_run("runs.jobs.flag_run"),
    "open-survey": _of_run("runs.blind_copy.open_survey", "quick"),
    "yield": _of_run("runs.jobs.measure_yield", "quick"),
    "score": _of_run("results.jobs.score_run", "quick"),
    "changes": _of_analysis("versions.jobs.find_changes"),
    "export": _of_analysis("results.exports.store_export"),
    "bundle": _of_analysis("results.bundle.build_bundle"),
    "word-report": _of_analysis("results.word.store_word_report"),
    "row-index": _of_analysis("rows.jobs.index_rows"),
    "counterfactual-models": _of_analysis("counterfactuals.jobs.fit_models"),
    "global-analysis": _of_analysis("counterfactuals.jobs.analyse"),
    "examples": _of_analysis("counterfactuals.jobs.explain_examples"),
    "new-table": _of_analysis("counterfactuals.jobs.score_upload"),
    "study": _of_analysis("studies.jobs.prepare_study"),
    "study-step": _of_analysis("studies.jobs.run_study_step"),
    "study-summary": _of_analysis("studies.jobs.summarise_study"),
    "study-row": _of_analysis("studies.jobs.explain_one_row"),
    "windows": _of_analysis("sensors.jobs.make_dataset_of_windows"),
    "encoders": _of_analysis("sensors.jobs.compare_encoders"),
}
