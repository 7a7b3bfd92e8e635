"""What the user can mend, in words that suit every interface."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager


class InputError(ValueError):
    """`text` is one line naming the cause and the remedy. `option` is the setting that mends it, if any.

    Each interface points to that setting in its own terms. `str()` gives Python's.
    """

    def __init__(self, text: str, option: str = "") -> None:
        super().__init__(f"{text} See the option `{option}`." if option else text)
        self.text, self.option = text, option


class Question(InputError):
    """The input can mean several things. `choices` has the option's possible values, with their meanings."""

    def __init__(self, text: str, option: str = "", choices: Mapping[str, str] | None = None) -> None:
        self.choices = dict(choices or {})
        answers = ", or ".join(
            f"{option}={value if value.isdigit() else repr(value)} ({meaning})"
            for value, meaning in self.choices.items()
        )
        super().__init__(f"{text} Pass {answers}." if answers else text)
        self.text, self.option = text, option


class ColumnQuestion(Question):
    """Each of the `ways` to answer is an option, its columns (or False, for none) and what that means."""

    def __init__(self, text: str, ways: Sequence[tuple[str, str | list[str] | bool, str]]) -> None:
        answers = ", or ".join(f"{option}={value!r} ({meaning})" for option, value, meaning in ways)
        super().__init__(f"{text} Pass {answers}.")
        self.text, self.ways = text, ways


class Decision(str):
    """A line that tells the user what was decided, and which `option` overrules it. It reads as Python's."""

    text: str
    option: str

    def __new__(cls, text: str, option: str = "") -> "Decision":
        decision = super().__new__(
            cls, f"{text} To overrule that, see the option `{option}`." if option else text
        )
        decision.text, decision.option = text, option
        return decision


@contextmanager
def about(which: str, *, has_options: bool = True) -> Iterator[None]:
    """With two files in play, a message has to say which one it means. Options may apply only to one."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{which}: {error.text}", error.option * has_options) from None
