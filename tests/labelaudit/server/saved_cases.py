"""Fills an installation with every kind of stored data. All tables are synthetic, all experts simulated."""

import io
from zipfile import ZipFile

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from labelaudit.accounts.models import User
from labelaudit.audits.models import Analysis, Run
from labelaudit.jobs.execution import attempt, claim_next
from labelaudit.jobs.models import Lane
from pipelines.examples import posture_table
from surveys.api import simulate_answers
from tests.labelaudit.server.visitor import EXPLAINED_ROW, Visitor, answer_everything, wait_for_worker
from tests.support.recordings import recordings

EXPERTS, TIEBREAKER = ["expert-1", "expert-2"], "expert-3"
EXAMPLE = posture_table(subjects=80)
TABLE = EXAMPLE.table[[EXAMPLE.id, *EXAMPLE.features, *EXAMPLE.labels]]
ONE_LABEL = TABLE.drop(columns="hyperlordosis").to_csv(index=False)
VISITS = """subject,day,sex,age,KI%,FC%,FL%
N1,2024-06-01,male,40,9.0,9.5,8
N2,2024-01-01,female,55,10,12,8
N1,2024-01-15,male,40,13.5,17.0,8
"""


def as_file(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def images_of(ids):
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for shade, name in enumerate(ids):
            with archive.open(f"{name}.png", "w") as file:
                Image.new("L", (8, 8), 3 * shade).save(file, "PNG")
    return as_file("images.zip", packed.getvalue())


def answer_some(run_id, name, choice, limit=None):
    run, expert = Run.objects.get(pk=run_id), User.objects.get(username=name)
    simulate_answers(run.survey_id, expert.pk, lambda item: [choice] * len(run.label_names), limit=limit)


def do_heavy_jobs(count):
    """A real worker cannot be stopped at an exact point."""
    for _ in range(count):
        attempt(claim_next(Lane.HEAVY, ""))


class Cases:
    """`index` gives each case's id, or its address if it has no id in the API."""

    def __init__(self):
        self.admin = Visitor(User.objects.create_user("admin", "admin@example.org", is_admin=True))
        self.datasets, self.runs, self.pages = {}, {}, {}
        self.index = {"datasets": self.datasets, "runs": self.runs, "pages": self.pages}

    def add_finished_work(self):
        """Needs a worker."""
        self.invite_people()
        self.add_main_dataset()
        self.add_finished_runs()
        self.add_counterfactuals()
        self.add_studies()
        self.add_sensor_data()
        self.add_unfinished_runs()
        self.add_unconfirmed_datasets()
        self.admin.submit(f"/runs/{self.runs['finished']}/bundle/")
        wait_for_worker()

    def add_waiting_work(self):
        """Needs the worker to be gone."""
        main, plain = self.datasets["main"], self.datasets["plain"]
        self.study("cancelled study", plain, classifiers=["tree"])
        do_heavy_jobs(1)
        self.admin.steer(Analysis.objects.latest("pk"), "cancel")
        self.study("partly done study", plain, classifiers=["tree", "knn"])
        do_heavy_jobs(2)
        self.study("unstarted study", main, label="hyperlordosis", classifiers=["tree"])

        self.admin.api("POST", f"runs/{self.launch('cancelled in training', plain)}/cancel")
        self.launch("just launched", main, seed=1)
        self.upload("not yet read", ONE_LABEL)
        self.admin.submit(f"/datasets/{plain}/images/", file=images_of(TABLE[EXAMPLE.id][:5]))
        analysis = f"/runs/{self.runs['finished']}/counterfactuals/global/?label=2"
        self.pages["waiting analysis"] = self.admin.submit(analysis)
        self.score("waiting new table", VISITS)
        self.pages["waiting bundle"] = self.admin.submit(f"/runs/{self.runs['second round']}/bundle/")
        self.admin.submit(f"/runs/{self.runs['half answered']}/remind/")

    def invite_people(self):
        for name, role in {"admin-2": "admin", **dict.fromkeys([*EXPERTS, TIEBREAKER], "expert")}.items():
            fields = {"username": name, "email": f"{name}@example.org", "role": role}
            self.admin.client.post("/accounts/people/", fields)
            # Signing in takes up the invitation.
            self.admin.client_for(User.objects.get(username=name))

    def add_main_dataset(self):
        table = TABLE.assign(rater=["rater-a", "rater-b"] * 40)
        table.loc[3, "age"] = -99
        main = self.upload("main", "Synthetic scans\n" + table.to_csv(index=False, sep=";", decimal=","))
        wait_for_worker()
        reading = {"separator": ";", "decimal": ",", "header": 2, "missing": ["-99"]}
        self.admin.api("PUT", f"datasets/{main}/reading", reading)
        columns = {
            "rater": {"role": "rater"},
            "age": {"name": "Age", "unit": "years"},
            "KI%": {"name": "Kyphosis index", "unit": "%", "help": "In percent of the trunk's length."},
        }
        self.confirm(main, EXAMPLE.labels, {EXAMPLE.id: {"role": "id"}, **columns})
        self.admin.submit(f"/datasets/{main}/sharing/", admin=User.objects.get(username="admin-2").pk)
        for ids in ([*TABLE[EXAMPLE.id][:-2], "stray"], ["stray"]):  # the second upload fails
            self.admin.submit(f"/datasets/{main}/images/", file=images_of(ids))
            wait_for_worker()

    def add_finished_runs(self):
        wording = {"instructions": "Judge the values.", "questions": {"hyperkyphosis": "Is the back round?"}}
        first = self.launch("finished", self.datasets["main"], **wording)
        wait_for_worker()
        answer_some(first, EXPERTS[0], None, limit=1)
        answer_some(first, EXPERTS[1], 1, limit=3)
        answer_everything(first)
        wait_for_worker()
        self.admin.submit(f"/runs/{first}/compare/add/", classifier="logistic", features=["KI%", "FC%"])
        self.runs["comparison"] = self.newest_run(self.datasets["main"])
        self.runs["second round"] = self.admin.api("POST", f"runs/{first}/next-round")["id"]
        wait_for_worker()
        answer_everything(self.runs["second round"])

    def add_counterfactuals(self):
        root = f"/runs/{self.runs['finished']}/counterfactuals/"
        for label in (1, 2):
            self.admin.client.get(f"{root}?label={label}")  # the first visit asks for the models
        wait_for_worker()
        limits = {"freedom-0": "fixed", "freedom-1": "fixed", "freedom-2": "down", "lowest-3": 5}
        self.admin.submit(
            f"{root}settings/", desired="no", probability=60, proximity=2, diversity=1, **limits
        )
        self.pages["analysis"] = self.admin.submit(f"{root}global/")
        self.score("new table", VISITS, subject="subject", time="day")
        self.score("failed new table", VISITS.replace("KI%", "other"))

    def add_studies(self):
        main = self.datasets["main"]
        self.study("study of given labels", main, classifiers=["tree", "knn"])
        self.study("study of corrected labels", main, classifiers=["tree"], run=self.runs["finished"])
        wait_for_worker()
        self.pages["explained row"] = self.admin.submit(
            self.pages["study of given labels"], row=EXPLAINED_ROW
        )

    def add_sensor_data(self):
        raw = self.upload("recordings", recordings(seconds=4, rate=10).round(2).to_csv(index=False))
        wait_for_worker()
        columns = {"label": "activity", "subject": "user", "time": "time"}
        signals = {"accel": ["acc_x", "acc_y", "acc_z"], "rate": 10, "seconds": 1, "rename": "sit=rest"}
        self.admin.submit(f"/datasets/{raw}/sensor/", **columns, **signals)
        wait_for_worker()
        windows = self.datasets["windows"] = self.admin.api("GET", "datasets")[0]["id"]
        self.confirm(windows, ["activity"], {})
        page = f"/datasets/{windows}/sensor/"
        self.admin.submit(page, save="", reducer="pca", size=3, spectrum="log", rate=10)
        compared = {"label": "activity", "reducers": ["pca", "kpca"], "sizes": "3, 4", "spectra": "log"}
        self.admin.submit(page, compare="", **{f"compare-{name}": value for name, value in compared.items()})
        run = self.launch("sensor", windows, controls=4)
        wait_for_worker()
        answer_everything(run)

    def add_unfinished_runs(self):
        plain = self.upload("plain", ONE_LABEL)
        self.confirm(plain, ["hyperkyphosis"], {EXAMPLE.id: {"role": "id"}})
        half, tied, cancelled = (
            self.launch(case, plain) for case in ("half answered", "waiting tiebreak", "cancelled")
        )
        panel = {"first_expert": EXPERTS[0], "second_expert": EXPERTS[1], "tiebreaker": TIEBREAKER}
        settings = {"controls": 6, "method": "tuned", "repeat_percent": 10, "seed": 0, "ask_first": "on"}
        self.admin.submit(f"/datasets/{plain}/launch/", question_0="Is the back round?", **panel, **settings)
        self.runs["waiting for approval"] = self.newest_run(plain)
        wait_for_worker()
        for choice, name in enumerate(EXPERTS):
            # Not the first class, so that losing these answers would change the corrected labels.
            answer_some(half, name, 1, limit=8)
            answer_some(tied, name, choice)
        answer_some(cancelled, EXPERTS[0], 1, limit=2)
        self.admin.api("POST", f"runs/{cancelled}/cancel")

    def add_unconfirmed_datasets(self):
        self.upload("unconfirmed", ONE_LABEL)
        self.upload("open question", "size;label\n" + "1,234;a\n2,345;b\n" * 30)
        self.upload("failed to read", b"PK\x03\x04 is how a workbook starts, but this is none")

    def upload(self, case, content):
        file = as_file(f"{case.replace(' ', '-')}.csv", content)
        reply = self.admin.client.post("/api/datasets", {"file": file}, headers=self.admin.authorization)
        self.datasets[case] = reply.json()["id"]
        return self.datasets[case]

    def confirm(self, dataset, labels, columns):
        wait_for_worker()
        self.admin.api("PUT", f"datasets/{dataset}/columns", {"labels": labels, "columns": columns})

    def launch(self, case, dataset, **settings):
        body = {"experts": EXPERTS, "tiebreaker": TIEBREAKER, "budget": 6, "controls": 8, **settings}
        self.runs[case] = self.admin.api("POST", f"datasets/{dataset}/runs", body)["id"]
        return self.runs[case]

    def newest_run(self, dataset):
        return max(self.admin.api("GET", f"datasets/{dataset}")["runs"])

    def study(self, case, dataset, label="hyperkyphosis", **fields):
        self.pages[case] = self.admin.submit(f"/datasets/{dataset}/explanations/", label=label, **fields)

    def score(self, case, table, **fields):
        page = f"/runs/{self.runs['finished']}/counterfactuals/new-tables/"
        file = as_file(f"{case.replace(' ', '-')}.csv", table)
        self.pages[case] = self.admin.submit(page, table=file, **fields)
