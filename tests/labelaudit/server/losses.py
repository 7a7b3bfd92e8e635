"""What an earlier release showed and this one does not. New wording and additions are no loss."""

import re

WITH_FIGURES = re.compile(r"/(results|flags|compare|report|counterfactuals|explanations/\{\d+\})/")
NUMBER = re.compile(r"[-−]?\d+(?:[.,]\d+)*")
# Not stored but computed on request, so its last digits depend on the processor. The page has its figures.
COMPUTED_DOWNLOAD = "Download these counterfactuals (CSV)"
# One subject's counterfactuals are searched for on request, and a release may search better. What is stored
# stays compared: the row's labels and prediction above them, its values below, and the settings.
SEARCHED = re.compile(r"What would have to change for “.*?All of this subject's values")
RENAMED_FIELDS = {"sensor=on": "as_offered=on"} | {
    # A comparison has one box for all the samples of a channel.
    f"features=accel-{axis}-{sample}": f"features=accel-{axis}"
    for axis in "xyz"
    for sample in range(10)
}


def losses(then, now):
    """Takes two results of `visitor.record`, and gives a line for each loss."""
    for address, page in then["pages"].items():
        shown = [facts(each, now["pages"].get(each, {})) for each in successors(address, now["pages"])]
        if missing := facts(address, page).difference(*shown):
            yield f"{address} lacks {sorted(missing)}"
    for path, reply in then["api"].items():
        kept = reply if reply["status"] == 200 else {"status": reply["status"]}  # a refusal is only words
        yield from changed_values(kept, now["api"].get(path), f"/api/{path}")


def successors(address, pages):
    """The results of a label column were one page, and are now the tabs that its address leads to."""
    path, _, query = address.partition("?")
    if not path.endswith("/results/"):
        return [address]
    tab = re.compile(rf"{path}\w+/\?{query or 'label=1'}")
    return [address, *filter(tab.fullmatch, pages)]


def facts(address, page):
    text = SEARCHED.sub("", page.get("text", "")) if WITH_FIGURES.search(address) else ""
    for field in RENAMED_FIELDS.keys() & page.get("fields", []):  # a box is labelled with its value
        text = text.replace(field.partition("=")[2], RENAMED_FIELDS[field].partition("=")[2])
    return {
        f"status {page.get('status')}",
        *(f"number {number}" for number in NUMBER.findall(text)),
        *(f"field {RENAMED_FIELDS.get(field, field)}" for field in page.get("fields", [])),
        *(f"image {digest}" for digest in page.get("images", [])),
        *(
            f"download {file['saved_as' if link == COMPUTED_DOWNLOAD else 'sha256']}"
            for link, file in page.get("downloads", {}).items()
        ),
    }


def changed_values(then, now, path):
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from changed_values(value, now.get(key, "(missing)"), f"{path} {key}")
    elif isinstance(then, list) and isinstance(now, list) and path.endswith(" exports"):
        yield from (f"{path} lacks {name}" for name in then if name not in now)
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for position, pair in enumerate(zip(then, now, strict=True)):
            yield from changed_values(*pair, f"{path} {position}")
    elif then != now:
        yield f"{path} was {then!r} and is {now!r}"
