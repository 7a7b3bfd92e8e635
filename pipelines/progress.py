from collections.abc import Callable

# Called with the share of the work that is done (0 to 1) and a few words on the current step.
Progress = Callable[[float, str], None]


def silent(done: float, step: str) -> None:
    """The progress callback for callers who do not want any."""


def stretch(progress: Progress, start: float, end: float) -> Progress:
    """For a step that takes the work from `start` to `end`."""
    return lambda done, step: progress(start + (end - start) * done, step)
