"""A row that was carried over unresolved is never asked again, so a later consensus on it has to follow."""

from collections import Counter
from dataclasses import replace

from labelaudit.audits.models import Run
from labelaudit.audits.runs import carried, review
from labelaudit.audits.runs.earlier import with_origin
from labelaudit.audits.runs.trail import load_trails
from labelaudit.jobs import files
from pipelines.tables.spellings import matching_names
from pipelines.versions.record import Fate


def pass_on(source: Run, heir: Run) -> bool:
    """From an audit's last decided round to the first round of a later version's. True if that changed."""
    origin = source.dataset.version, source.rounds()[0].number
    decisions, arrays = carried.load_decisions(heir), carried.load_arrays(heir)
    trails = dict(zip(source.label_names, load_trails(source), strict=True))
    agreed = {label.name: label for label in review.corrected_labels(source)}
    labels, has_changed = review.given_labels(heir), False
    assert heir.carried
    fates = {column: Counter(counts) for column, counts in heir.carried.fates.items()}
    for place, one in enumerate(decisions):
        if (one.version, one.run) != origin or not arrays["settled"][one.row]:
            continue
        column, position = (
            matching_names(one.column, source.label_names)[0],
            heir.label_names.index(one.column),
        )
        trail, classes = trails[column][one.first_row], labels[position].classes
        entries = with_origin(source, trail.entries)
        name = agreed[column].classes[agreed[column].codes[one.first_row]]
        if entries.get("consensus") == one.trail.get("consensus") or not (
            found := matching_names(name, classes)
        ):
            continue
        code, uploaded = classes.index(found[0]), arrays["uploaded"][position, one.row]
        if uploaded != labels[position].codes[one.row] or one.given == one.label:  # else the file has it now
            was_corrected = one.given != one.label
            fates[one.column][_fate(was_corrected, one.outcome == "decided")] -= 1
            fates[one.column][_fate(code != uploaded, trail.is_decided)] += 1
            label = one.given if code == uploaded else found[0]
            outcome = "decided" if trail.is_decided else "unresolved"
            decisions[place] = replace(one, label=label, outcome=outcome, trail=entries)  # type: ignore[arg-type]
            arrays["late"][position, one.row], has_changed = code, True
    if has_changed:
        for name, content in carried.decision_files(decisions, heir.label_names, arrays).items():
            files.save(heir.scope, name, content)
        heir.carried = replace(heir.carried, fates={column: dict(+each) for column, each in fates.items()})
        heir.save(update_fields=["carried"])
    return has_changed


def _fate(is_corrected: bool, is_decided: bool) -> Fate:
    return Fate.CORRECTED if is_corrected else Fate.CONFIRMED if is_decided else Fate.UNRESOLVED
