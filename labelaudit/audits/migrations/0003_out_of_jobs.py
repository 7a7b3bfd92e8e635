"""Format 2: what users see moves out of job rows, and jobs get stable names.

An analysis keeps the id of its first job, so that the addresses of studies and uploads stay valid.
"""

import json
import re

from django.core.management.color import no_style
from django.db import migrations
from django.db.models.functions import Substr

RUN_STEPS = {
    "prepare_run": "prepare",
    "train_one_fold": "fold",
    "flag_run": "flag",
    "open_survey": "open-survey",
    "score_run": "score",
}
FIELD_TITLES = {
    "encoding": "Encoding",
    "skip-lines": "Lines to skip",
    "exact-spelling": "Keep spellings apart",
}


def as_input(sensor):
    if not sensor:
        return {"kind": "columns"}
    return {
        "kind": "windows",
        "rate": sensor.get("rate"),
        "fit_on": sensor.get("fit_on", []),
        **sensor.get("encoder", {}),
    }


def for_the_page(message):
    return re.sub(f"--({'|'.join(FIELD_TITLES)})", lambda found: f"“{FIELD_TITLES[found[1]]}”", message)


def as_proposal(columns):
    def having(*roles):
        return [column["name"] for column in columns if column["role"] in roles]

    roles = {role: next(iter(having(role)), None) for role in ("id", "group", "rater")}
    roles |= {"labels": having("label"), "features": having("number", "category")}
    roles["shown"] = [column["name"] for column in columns if column["shown"]]
    return {
        "roles": roles,
        "reasons": {each["name"]: each["reason"] for each in columns if each.get("reason")},
    }


class Mover:
    """Has a method for each old handler that stood for something, under that handler's name."""

    def __init__(self, apps):
        self.jobs, self.chunks = (apps.get_model("jobs", name).objects for name in ("Job", "FileChunk"))
        self.datasets, self.runs, self.image_sets, self.analyses = (
            apps.get_model("audits", name).objects for name in ("Dataset", "Run", "ImageSet", "Analysis")
        )

    def move_all(self):
        for model in (self.datasets, self.runs):
            for pk, sensor in list(model.values_list("pk", "sensor")):
                model.filter(pk=pk).update(input=as_input(sensor))
        for pk in list(self.jobs.order_by("pk").values_list("pk", flat=True)):
            job = self.jobs.filter(pk=pk, kind__contains=".").first()  # a study takes its other jobs along
            if job:
                handler = job.kind.rpartition(".")[2]
                (self.step_of_run if handler in RUN_STEPS else getattr(self, handler))(job)
        for run in self.runs.all():
            self.settle_files(run)

    def rename(self, job, kind, params, **fields):
        self.jobs.filter(pk=job.pk).update(kind=kind, params=params, **fields)

    def files(self, scope, prefix=""):
        return self.chunks.filter(scope=scope, name__startswith=prefix)

    def content(self, scope, name):
        chunks = self.chunks.filter(scope=scope, name=name).order_by("position")
        return b"".join(chunks.values_list("content", flat=True))

    def analysis(self, job, kind, request, key="", result=None, **fields):
        """Returns its scope."""
        dataset_id, run_id = re.match(r"dataset/(\d+)/(?:run/(\d+)/)?", job.scope).groups()
        fields = {
            "run_id": run_id,
            "state": "running" if job.state == "waiting" else job.state,
            "error": for_the_page(job.error),
            "finished": job.finished_at,
        } | fields
        self.analyses.create(
            pk=job.pk,
            dataset_id=dataset_id,
            kind=kind,
            key=key,
            request={"kind": kind, **request},
            result=result or None,
            created=job.started_at or job.due_at,
            **fields,
        )
        scope = f"dataset/{dataset_id}/analysis/{job.pk}/"
        self.rename(job, kind, {"analysis_id": job.pk}, scope=scope, key=kind)
        return scope

    def send(self, job):
        account, event = job.params["user"], job.params["event"]
        self.rename(job, "mail", {"account": account, "event": event, "path": job.params["path"]})
        if event in ("survey", "tiebreaks"):
            for run in self.runs.filter(pk=job.scope.split("/")[3]):
                self.runs.filter(pk=run.pk).update(notified=[*run.notified, f"{event}/{account}"])

    def read_upload(self, job):
        dataset = self.datasets.get(pk=job.params["dataset"])
        if preview := job.result.get("preview"):
            if preview.pop("channels") and not (dataset.roles or dataset.sensor):
                dataset.input = {"kind": "windows"}
            dataset.proposal = as_proposal(preview["columns"])
            for column in preview["columns"]:
                column["problems"] = {role: for_the_page(text) for role, text in column["problems"].items()}
                for name in ("role", "shown", "reason", "gives_away"):
                    column.pop(name, None)
            dataset.preview = preview
        dataset.problem = {"text": for_the_page(job.error)} if job.error else job.result.get("question")
        dataset.save()
        self.rename(job, "read", {"dataset_id": dataset.pk, "reading": 1})

    def check_images(self, job):
        images = self.image_sets.create(
            dataset_id=job.params["dataset"],
            id_column=job.params["id_column"],
            summary=job.result or None,
            error=job.error,
        )
        scope = f"{job.scope}images/{images.pk}/"
        for ending, name in ((".zip", "images.zip"), (".json", "index.json")):
            self.files(job.scope, job.key + ending).update(scope=scope, name=name)
        self.rename(job, "images", {"image_set_id": images.pk}, scope=scope, key="images")

    def step_of_run(self, job):
        kind, run_id = RUN_STEPS[job.kind.rpartition(".")[2]], job.params.pop("run")
        if job.result:
            field = {"flag": "flags", "open-survey": "sent", "score": "summaries"}[kind]
            self.runs.filter(pk=run_id).update(
                **{field: job.result["labels"] if kind == "score" else job.result}
            )
        self.rename(job, kind, {"run_id": run_id, **job.params})

    def store_export(self, job):
        name = job.params["name"]
        self.files(job.scope, job.key).update(
            scope=self.analysis(job, "export", {"name": name}, name), name=name
        )

    def build_bundle(self, job):
        self.files(job.scope, "bundle.zip").update(
            scope=self.analysis(job, "bundle", {"asked": job.due_at.isoformat()})
        )

    def fit_models(self, job):
        position = job.params["position"]
        scope = self.analysis(job, "counterfactual-models", {"position": position}, str(position), job.result)
        folder = f"counterfactuals/{position}/"
        self.files(job.scope, folder).exclude(name=folder + "goal").update(
            scope=scope, name=Substr("name", len(folder) + 1)
        )

    def analyse(self, job):
        position = job.params["position"]
        scope = self.analysis(
            job, "global-analysis", {"position": position, "goal": job.params["goal"]}, str(position)
        )
        for ending in (".json", "/"):
            self.files(job.scope, f"sections/report-counterfactuals-{position}{ending}").update(scope=scope)
        download = self.files(job.scope, f"sections/counterfactuals-{position}/")
        download.update(scope=scope, name="sections/new/counterfactuals.csv")

    def score_upload(self, job):
        request = {name: job.params[name] for name in ("position", "goal", "file", "subject", "time")}
        request["asked"] = job.due_at.isoformat()
        self.files(job.scope).update(
            scope=self.analysis(job, "new-table", request, str(request["position"]), job.result)
        )

    def prepare_study(self, job):
        asked, later = job.params, list(self.jobs.filter(scope=job.scope).exclude(pk=job.pk))
        if asked["read_options"] != self.datasets.get(pk=asked["dataset"]).read_options:
            self.jobs.filter(scope=job.scope).delete()  # no page showed it: the file has been read anew
            self.files(job.scope).delete()
            return
        steps = [each for each in later if not each.key.startswith("row-")]
        summary = next((each for each in steps if each.key == "summary" and each.state == "done"), None)
        ended = (each for state in ("failed", "cancelled") for each in (job, *steps) if each.state == state)
        last = next(ended, summary)
        request = {name: asked[name] for name in ("roles", "label", "classifiers", "split")}
        request |= {
            "input": as_input(asked["sensor"]),
            "label_sets": ["given", "corrected"] if asked["run"] else ["given"],
        }
        result = summary and {"examples": [summary.result["example_row"] - 1]}
        state = (
            {"state": last.state, "error": last.error, "finished": last.finished_at}
            if last
            else {"state": "running", "finished": None}
        )
        scope = self.analysis(job, "study", request, result=result, **state)
        for each in later:
            if each.key == "summary":
                self.rename(each, "study-summary", {"analysis_id": job.pk}, scope=scope, key="study-summary")
            elif each in steps:
                self.rename(each, "study-step", {"analysis_id": job.pk, "step": each.key}, scope=scope)
            else:
                row = each.params["row"]
                own = self.analysis(
                    each, "study-row", {"study": job.pk, "row": row}, f"{job.pk}-{row}", run_id=None
                )
                for ending in (".json", "/"):
                    self.files(job.scope, f"sections/{each.key}{ending}").update(scope=own)
        self.files(job.scope).update(scope=scope)

    def windows(self, job):
        made = job.result and {"dataset": int(self.content(job.scope, job.key)), **job.result}
        self.files(job.scope).delete()
        settings = {name: value for name, value in job.params["settings"].items() if value != ""}
        self.analysis(job, "windows", {"admin": job.params["admin"], "settings": settings}, result=made)

    def encoders(self, job):
        request = {
            name: job.params[name] for name in ("roles", "label", "reducers", "sizes", "spectra", "split")
        }
        request["input"] = as_input({"fit_on": job.params["fit_on"]})
        self.files(job.scope).update(scope=self.analysis(job, "encoders", request))

    def settle_files(self, run):
        scope, goals = f"dataset/{run.dataset_id}/run/{run.pk}/", {}
        for position, label in enumerate(run.roles["labels"]):
            if goal := self.content(scope, f"counterfactuals/{position}/goal"):
                goals[label] = json.loads(goal)
        self.runs.filter(pk=run.pk).update(goals=goals)
        for moved in (
            "counterfactuals/",
            "sections/report-lime-shap-",
        ):  # the latter were copies of a study's
            self.files(scope, moved).delete()


def move_out_of_jobs(apps, schema_editor):
    Mover(apps).move_all()
    apps.get_model("jobs", "StoredFormat").objects.update(version=2)
    for statement in schema_editor.connection.ops.sequence_reset_sql(
        no_style(), [apps.get_model("audits", "Analysis")]
    ):
        schema_editor.execute(statement)


def only_when_empty(apps, schema_editor):
    """A restore goes back to an older backup's tables before it loads anything."""
    if apps.get_model("audits", "Dataset").objects.exists():
        raise migrations.exceptions.IrreversibleError("Restore a backup from before the upgrade instead.")


class Migration(migrations.Migration):
    dependencies = [("audits", "0002_records"), ("jobs", "0002_format_version")]
    operations = [migrations.RunPython(move_out_of_jobs, only_when_empty)]
