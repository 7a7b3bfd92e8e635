"""Instructions: Markdown in, safe HTML out. HTML in the text stays text, and no image comes from outside."""

from base64 import b64encode
from collections.abc import Callable, Collection, Iterator, Mapping
from urllib.parse import unquote
from uuid import UUID

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

from surveys.models import Survey
from surveys.records import SurveyError

# Criteria often begin with "> 40°", or are indented. These rules would swallow the sign or the line.
UNWANTED_RULES = ["blockquote", "code", "lheading", "reference"]
MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable(UNWANTED_RULES)


def examples_in(text: str, known: Collection[str]) -> list[str]:
    """The names of the images that the text shows. Raises SurveyError if one is not `known`."""
    images = (token for token in _all(MARKDOWN.parse(text)) if token.type == "image")
    names = list(dict.fromkeys(map(_name, images)))
    for name in names:
        if name not in known:
            raise SurveyError(
                f"The instructions show the image “{name}”, which is not among the example images. "
                "Upload it and use its file name: nothing is fetched from elsewhere."
            )
    return names


def render_instructions(text: str, address_of: Callable[[str], str]) -> SafeString:
    """`address_of` takes each name that `examples_in` gives."""
    tokens = MARKDOWN.parse(text)
    for token in _all(tokens):
        if token.type == "image":
            token.attrs |= {"src": address_of(_name(token)), "loading": "lazy"}
        elif token.type == "link_open":
            token.attrs |= {"target": "_blank", "rel": "noreferrer"}
        elif token.type in ("heading_open", "heading_close"):
            token.tag = "h2" if token.tag in ("h1", "h2") else "h3"  # the page has its own h1
        elif token.type == "list_item_open" and token.info:
            token.attrs["value"] = int(token.info)  # grades 0, 2 and 4 must not turn into 0, 1 and 2
        elif token.type == "table_open":
            token.attrs["tabindex"] = 0  # it may scroll
        elif style := token.attrs.pop("style", None):  # which the content security policy forbids
            token.attrs["class"] = str(style).replace("text-align:", "align-")
    return mark_safe(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


def store_instructions(survey: Survey, text: str, examples: Mapping[str, bytes]) -> None:
    """Images go by number, as a file name may say anything."""
    numbers = {name: number for number, name in enumerate(examples_in(text, examples), start=1)}
    survey.examples.all().delete()
    for name, number in numbers.items():
        survey.examples.create(number=number, webp=examples[name])
    survey.instructions = render_instructions(
        text, lambda name: reverse("surveys:example", args=[survey.pk, numbers[name]])
    )
    survey.save(update_fields=["instructions"])


def shown_instructions(survey_id: UUID) -> SafeString:
    """As the experts saw them, with the images inside."""
    survey = Survey.objects.get(pk=survey_id)
    html = survey.instructions
    for example in survey.examples.all():
        address = reverse("surveys:example", args=[survey.pk, example.number])
        html = html.replace(
            f'src="{address}"', f'src="data:image/webp;base64,{b64encode(example.webp).decode()}"'
        )
    return mark_safe(html)


def _all(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _all(token.children or [])


def _name(image: Token) -> str:
    return unquote(str(image.attrs["src"]))
