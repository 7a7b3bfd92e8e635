"""One HTML file with everything in it. It is put together on request, so later explanations join it."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.template.loader import render_to_string

from labelaudit.audits.models import Run
from labelaudit.audits.results.files import (
    changed_since_upload,
    further_sections,
    label_sections,
    method_sections,
    references,
    side_by_side,
)
from labelaudit.audits.sections import Outline
from labelaudit.jobs import files

MEDIA_TYPES = {"svg": "image/svg+xml", "csv": "text/csv"}


@dataclass(frozen=True)
class Chapter:
    title: str
    sections: list[Outline]
    lines: list[dict[str, object]] = field(default_factory=list)  # the runs side by side


def chapters(run: Run) -> list[Chapter]:
    runs = [run, *run.finished_comparisons()]
    found = [Chapter("", method_sections(run))]
    for position, name in enumerate(run.label_titles):
        sections = [section for each in runs for section in label_sections(each, position)]
        found.append(
            Chapter(f"Results for {name}", sections, side_by_side(runs, position) if runs[1:] else [])
        )
    if further := further_sections(run):
        found.append(Chapter("Further analyses", further))
    return found


def figures(parts: list[Chapter]) -> Iterator[tuple[Outline, Outline, str, bytes]]:
    """Each section's files, with their block and their kind."""
    for section in (section for chapter in parts for section in chapter.sections):
        for block in section["blocks"]:
            for kind in sorted(MEDIA_TYPES.keys() & block.keys()):
                yield section, block, kind, files.load(section["scope"], block[kind])


def render_report(run: Run, nonce: str = "") -> str:
    parts = chapters(run)
    for _, block, kind, content in figures(parts):
        block[f"{kind}_url"] = f"data:{MEDIA_TYPES[kind]};base64,{base64.b64encode(content).decode()}"
    summaries = list(zip(run.summaries, changed_since_upload(run), strict=True))
    cited = references(section for chapter in parts for section in chapter.sections)
    context = {"run": run, "summaries": summaries, "chapters": parts, "references": cited, "nonce": nonce}
    return render_to_string("audits/results/report.html", context)
