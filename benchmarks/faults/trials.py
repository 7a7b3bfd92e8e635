import hashlib
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

from benchmarks.faults.experts import Panel
from benchmarks.faults.injections import Faults
from benchmarks.installation import Installation
from labelaudit.audits.models import Run
from labelaudit.audits.results.actions import export
from labelaudit.audits.runs.files import load_probabilities
from labelaudit.jobs import files
from pipelines.audit.settings import TRAININGS
from pipelines.examples import posture_table
from tests.support.processes import wait_for

SUBJECTS = 150


def run_trials(site: Installation, times: int, seed: int, may_fill_disk: bool) -> Counter[str]:
    """How often each fault struck. Raises at the first run that does not end like the undisturbed one."""
    example, random = posture_table(seed, SUBJECTS), Random(seed)
    label = example.labels[0]
    dataset = site.upload(example.table[[example.id, *example.features, label]], [label])
    faults = Faults(
        site, random, lambda: Run.objects.get(pk=site.launch(dataset, controls=10)), may_fill_disk
    )
    expected, _ = _finish(site, faults.launch(), None, random)

    training, beside = faults.during_training(), faults.beside_answers()
    answering = {name: partial(_failing, strike) for name, strike in faults.during_answers().items()}
    answering |= {name: partial(_harmless, strike) for name, strike in beside.items()}
    survived = Counter(dict.fromkeys([*training, *answering], 0))
    while min(survived.values()) < times:
        name = min(random.sample(list(training), len(training)), key=survived.__getitem__)
        also = min((each for each in answering if survived[each] < times), key=survived.get, default=None)
        run, struck = training[name]()
        outcome, interrupted = _finish(site, run, answering.get(also), random)
        assert outcome == expected, f"{run} ended differently after: {name}; {also}"
        hits = [name] * struck + [also] * bool(also and interrupted)
        survived.update(hits)
        print(f"{run} ended the same:", "; ".join(hits) or "no fault struck", flush=True)

    logs = site.logs()
    assert site.token not in logs and not any(cell in logs for cell in example.table[example.id])
    return survived


def _failing(strike: Callable[[], None], panel: Panel) -> bool:
    strike()
    return panel.unacknowledged > 0


def _harmless(strike: Callable[[Panel], bool], panel: Panel) -> bool:
    panel.seconds_an_item = 0.4  # so that the answers outlast it
    struck = strike(panel)
    assert not panel.unacknowledged, "an answer failed"
    return struck


def _finish(
    site: Installation, run: Run, strike: Callable[[Panel], bool] | None, random: Random
) -> tuple[dict, bool]:
    """The run's results, and whether the strike met the answers."""
    _wait_until(run, Run.State.REVIEWING)
    panel = Panel(site.web.url, run)
    struck = False
    with ThreadPoolExecutor(1) as pool:
        answering = pool.submit(panel.answer_open_parts)
        if strike:
            wait_for(panel.under_way.is_set, "the first answer")
            time.sleep(random.uniform(0, 0.05))
            struck = strike(panel)
            panel.seconds_an_item = 0
        answering.result()
    while panel.answer_open_parts():  # later parts, and the tiebreaks
        pass
    _wait_until(run, Run.State.DONE)
    panel.check_stored_answers()
    wait_for(lambda: export(run, "traced.csv").is_done, "the export")
    probabilities = b"".join(load_probabilities(run, 0, training).tobytes() for training in TRAININGS)
    outcome = {
        "probabilities": hashlib.sha256(probabilities).hexdigest(),
        "results": run.summaries,
        "labels and votes": files.load(export(run, "traced.csv").scope, "traced.csv"),
    }
    return outcome, struck


def _wait_until(run: Run, state: str) -> None:
    def reached() -> bool:
        run.refresh_from_db()
        assert run.state != Run.State.FAILED, run.error
        return run.state == state

    wait_for(reached, f"{run} to be {state}", patience=300)
