"""lidc_nodules from upload to export in a browser, with its radiologists' other votes as the answers.

A nodule's votes, less the one that is its given label, go in random order to the two experts and the
tiebreaker. Whoever is left without a vote answers "cannot assess".
"""

import re
from random import Random

import pandas as pd

from benchmarks.browser import running_site
from benchmarks.data_folder import data_parser
from tests.support import driving

KEYS = {"not_suspicious": "1", "suspicious": "2"}
CANNOT_ASSESS = "c"


def other_votes(table: pd.DataFrame, votes: pd.DataFrame) -> dict[str, list[str]]:
    random, keys = Random(0), {}
    by_nodule = votes.groupby("row_id")["label"].agg(list)
    for nodule, given in table["label"].items():
        others = list(by_nodule[nodule])
        others.remove(given)
        random.shuffle(others)
        keys[nodule] = [KEYS[vote] for vote in others] + [CANNOT_ASSESS] * 3
    return keys


def main() -> None:
    folder = data_parser(__doc__).parse_args().data / "noisy"
    table = pd.read_csv(folder / "lidc_nodules.csv", index_col="row_id")
    keys = other_votes(table, pd.read_csv(folder / "lidc_nodules.votes.csv"))
    seen: list[set[str]] = [set(), set(), set()]
    with running_site() as site:
        admin = site.admin
        driving.upload(admin, folder / "lidc_nodules.csv")
        admin.get_by_label("Role of row_id").select_option("id")
        admin.get_by_label(re.compile(r"Experts see it.*row_id")).check()  # to look the votes up by
        driving.confirm_roles(admin, label="label", gold="ignored")
        driving.launch_audit(admin)
        print(admin.locator(".stats").inner_text())
        pages = [site.new_page() for _ in seen]
        driving.accept_invitations(admin, pages)
        for seat, page in enumerate(pages):

            def keys_for(text: str, seat: int = seat) -> str:
                assert "gold" not in text
                (nodule,) = re.findall(r"s\d+n\d+", text)
                seen[seat].add(nodule)
                return keys[nodule][seat]

            driving.rate(page, keys_for)
        admin.get_by_role("link", name="Downloads").click()
        corrected = pd.read_csv(driving.download(admin, "Corrected table as CSV"), index_col="row_id")
        traced = pd.read_csv(driving.download(admin, "Traced table as CSV"))

    print(traced.filter(regex="source|selected|sent").value_counts(dropna=False).to_string())
    print(f"items {len(seen[0])}, tiebreaks {len(seen[2])}")
    print(f"changed {(corrected['label'] != table['label']).sum()}")
    for name, labels in {"before": table["label"], "after": corrected["label"]}.items():
        print(f"differing from gold {name}: {(labels != table['gold']).sum()} of {len(table)}")


if __name__ == "__main__":
    main()
