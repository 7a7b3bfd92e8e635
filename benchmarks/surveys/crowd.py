"""Fifty simulated experts answer without a pause while a run trains, and hand in each part at one instant.

Fails on any error, on an answer that is missing, changed or stored twice, and on a wrong set of tiebreaks.
"""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from random import Random
from threading import Barrier
from uuid import UUID, uuid4

import numpy as np

from benchmarks.data_folder import data_parser
from benchmarks.installation import installed
from benchmarks.planting import clean_table
from tests.support.processes import wait_for

EXPERTS, PARTS = 50, 2


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("setup", choices=["embedded", "shared"], help="shared: PostgreSQL and Redis")
    parser.add_argument("--items", type=int, default=1000)
    args = parser.parse_args()
    table = clean_table(args.data, "cardio_70k")
    rows = table.drop(columns="label").head(args.items)

    with installed(shared=args.setup == "shared") as site:
        from benchmarks.surveys.expert import Expert
        from benchmarks.surveys.seeding import create_experts, items_of, open_survey
        from labelaudit.jobs.models import Job

        if site.database:
            site.add_worker()
        people = create_experts(EXPERTS + 1)
        survey = open_survey(rows, items_of(rows, len(rows) // PARTS), people)
        experts = [Expert(site.web.url, person.assignments.get()) for person in people[:-1]]
        dataset = site.upload(table, ["label"])
        for seed in range(3):  # enough work to outlast the answers
            site.launch(dataset, seed=seed)
        folds = Job.objects.filter(kind="fold")
        wait_for(folds.filter(state=Job.State.RUNNING).exists, "training to begin")

        together, acknowledged, waits = Barrier(EXPERTS, timeout=600), [], []

        def work(expert: Expert) -> None:
            random = Random(expert.assignment.expert_id)
            together.wait()
            for part in range(1, PARTS + 1):
                more = True
                while more:
                    choice, note, start = random.randrange(2), uuid4().hex, time.perf_counter()
                    more = expert.answer_and_next(choice, note)
                    waits.append(time.perf_counter() - start)
                    acknowledged.append((expert.assignment.expert_id, (choice,), note))
                together.wait()
                assert expert.hand_in() == (part < PARTS)

        start = time.perf_counter()
        with ThreadPoolExecutor(EXPERTS) as pool:
            list(pool.map(work, experts))
        seconds = time.perf_counter() - start
        assert folds.filter(state__in=Job.PENDING).exists(), "training ended before the answers did"
        assert not Job.objects.filter(state=Job.State.FAILED).exists()
        tiebreaks = check_survey(survey, acknowledged)
        median, slow, slowest = 1000 * np.percentile(waits, [50, 95, 100])
        print(f"{len(waits)} answers in {seconds:.1f} s, no error, each stored once; {tiebreaks} tiebreaks")
        print(f"wait: median {median:.0f} ms, 95th percentile {slow:.0f} ms, longest {slowest:.0f} ms")
        print(f"folds finished meanwhile: {folds.filter(state=Job.State.DONE).count()}")


def check_survey(survey: UUID, acknowledged: list[tuple]) -> int:
    from surveys import api
    from surveys.models import Seat

    stored = api.answers(survey)
    assert sorted((answer.expert_id, answer.choices, answer.note) for answer in stored) == sorted(
        acknowledged
    )
    votes = defaultdict(set)
    for answer in stored:
        if not answer.is_repeat:
            votes[answer.item].add(answer.choices)
    tiebreaks = Seat.objects.filter(assignment__survey=survey, role=Seat.Role.TIEBREAK)
    asked = sorted(tiebreaks.values_list("item__key", flat=True))
    assert asked == sorted(item for item, choices in votes.items() if len(choices) > 1)
    return len(asked)


if __name__ == "__main__":
    main()
