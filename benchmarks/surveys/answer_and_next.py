"""Time saving an answer and getting the next item, in labelaudit and in Label Studio by turns.

Both serve the same rows from SQLite, as they start by default, and every request is a fresh connection.

labelaudit saves the answer and renders the next item in one request. Label Studio takes two API requests,
submit and next task, and runs on loopback with analytics, version checks and Sentry off.
"""

import time
from pathlib import Path

import numpy as np

from benchmarks.data_folder import data_parser
from benchmarks.installation import installed
from benchmarks.planting import clean_table
from benchmarks.surveys.label_studio import label_studio

ANSWERS_A_TURN = 20


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--label-studio", type=Path, required=True, help="its label-studio program")
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--turns", type=int, default=10)
    args = parser.parse_args()
    rows = clean_table(args.data, "cardio_70k").drop(columns="label").head(args.items)

    with installed(shared=False) as site:
        from benchmarks.surveys.expert import Expert
        from benchmarks.surveys.seeding import QUESTION, create_experts, items_of, open_survey

        people = create_experts(3)
        open_survey(rows, items_of(rows), people)
        with label_studio(args.label_studio.absolute(), rows, QUESTION.choices) as peer:
            tools = {"labelaudit": Expert(site.web.url, people[0].assignments.get()), "Label Studio": peer}
            times: dict[str, list[float]] = {name: [] for name in tools}
            for _ in range(args.turns + 1):
                for name, tool in tools.items():
                    for answer in range(ANSWERS_A_TURN):
                        start = time.perf_counter()
                        tool.answer_and_next(answer % 2)
                        times[name].append(1000 * (time.perf_counter() - start))

    warm = {name: np.percentile(each[ANSWERS_A_TURN:], [50, 95]) for name, each in times.items()}
    for name, (median, slow) in warm.items():
        print(f"{name}: median {median:.1f} ms, 95th percentile {slow:.1f} ms")
    print(f"ratio of medians at {len(rows)} items: {warm['Label Studio'][0] / warm['labelaudit'][0]:.1f}")


if __name__ == "__main__":
    main()
