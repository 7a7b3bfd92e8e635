"""Our top-level names are common ones, so a user's own module can hide them."""

from importlib.util import find_spec
from pathlib import Path


def check_not_hidden(package: str) -> None:
    found = find_spec(package)
    if (
        found
        and found.origin
        and Path(found.origin).resolve().parent != Path(__file__).resolve().parents[1] / package
    ):
        raise ImportError(
            f"{found.origin} hides the package {package!r} that is part of labelaudit, because Python finds "
            "it first. Rename it, or start Python in another folder."
        )
