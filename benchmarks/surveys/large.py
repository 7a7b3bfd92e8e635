"""Time each step in the life of a very large survey, with simulated experts who disagree on a fifth of it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.data_folder import data_parser
from benchmarks.installation import installed
from benchmarks.planting import clean_table

PART_SIZE = 200


@contextmanager
def timed(step: str) -> Iterator[None]:
    start, cpu = time.perf_counter(), time.process_time()
    yield
    print(
        f"{step}: {time.perf_counter() - start:.3f} s ({time.process_time() - cpu:.2f} s CPU here)",
        flush=True,
    )


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("setup", choices=["embedded", "shared"], help="shared: PostgreSQL and Redis")
    parser.add_argument("--items", type=int, default=100_000)
    args = parser.parse_args()
    table = clean_table(args.data, "cardio_70k").drop(columns="label")
    rows = table.sample(args.items, replace=True, random_state=0)

    with installed(shared=args.setup == "shared") as site:
        from benchmarks.surveys.expert import Expert
        from benchmarks.surveys.seeding import create_experts, items_of, open_survey
        from surveys import api
        from surveys.lifecycle import hand_in

        people, items = create_experts(3), items_of(rows, PART_SIZE)
        with timed("open the survey"):
            survey = open_survey(rows, items, people)
        first, second, tiebreaker = people
        api.simulate_answers(survey, first.pk, lambda item: [0], limit=args.items // 2)
        api.simulate_answers(survey, first.pk, lambda item: [0], limit=first.assignments.get().part_remaining)
        expert = Expert(site.web.url, first.assignments.get())
        expert.answer_and_next(0)
        with timed("100 times answer and next, halfway through"):
            for _ in range(100):
                expert.answer_and_next(0)
        api.simulate_answers(survey, first.pk, lambda item: [0])
        for person, step in [(second, "hand in a part"), (tiebreaker, "hand in the last part and finish")]:
            api.simulate_answers(survey, person.pk, lambda item: [int(item.int % 5 == 0)], hand_in=False)
            with timed(step):
                hand_in(person.assignments.get())
        with timed("read the decisions"):
            assert len(api.decisions(survey)) == args.items
        with timed("read the answers"):
            api.answers(survey)
        with timed("delete"):
            api.delete_survey(survey)


if __name__ == "__main__":
    main()
