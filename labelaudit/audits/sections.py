"""Workers store sections as an outline with SVG and CSV files, so that pages need no numeric library."""

import json
from typing import TYPE_CHECKING, Any

from django.urls import reverse

from labelaudit.jobs import files

if TYPE_CHECKING:
    from pipelines.sections import Section

FOLDER = "sections/"
OUTLINE = ".json"
Outline = dict[str, Any]


def section_files(name: str, section: "Section") -> dict[str, bytes]:
    """The files for a job's outcome. `name` is a slug."""
    from pipelines.sections import Chart
    from pipelines.tables.csv_writer import frame_to_csv

    stored: dict[str, bytes] = {}
    blocks: list[dict[str, Any]] = []
    for block in section.blocks:
        if isinstance(block, str):
            blocks.append({"kind": "text", "text": block})
            continue
        stem = f"{FOLDER}{name}/{block.name}"
        outline: dict[str, Any] = {"name": block.name, "title": block.title, "caption": block.caption}
        if isinstance(block, Chart):
            outline |= {"kind": "chart", "svg": f"{stem}.svg"}
            stored[f"{stem}.svg"], data = block.svg.encode(), block.data
        else:
            cells = block.shown.astype(object).fillna("").map(str)
            outline |= {"kind": "listing", "header": list(map(str, cells)), "rows": cells.to_numpy().tolist()}
            data = block.shown if block.data is None else block.data
        stored[f"{stem}.csv"] = frame_to_csv(data)
        blocks.append(outline | {"csv": f"{stem}.csv"})
    stored[f"{FOLDER}{name}{OUTLINE}"] = json.dumps({"title": section.title, "blocks": blocks}).encode()
    return stored


def has_section(scope: str, name: str) -> bool:
    return files.exists(scope, f"{FOLDER}{name}{OUTLINE}")


def load_section(scope: str, name: str) -> Outline:
    """What audits/_section.html shows. A block's `svg` and `csv` name files in `scope`."""
    section = json.loads(files.load(scope, f"{FOLDER}{name}{OUTLINE}"))
    for block in section["blocks"]:
        for kind in {"svg", "csv"} & set(block):
            block[f"{kind}_url"] = file_address(scope, block[kind])
    return {**section, "name": name, "scope": scope}


def file_address(scope: str, name: str) -> str:
    """Where the dataset's admins get a file that lies in the sections' folder."""
    _, dataset_id, within_dataset = scope.split("/", 2)
    return reverse("audits:section_file", args=[dataset_id, within_dataset + name])
