"""Which pretrained models are asked for, and which were used. Free of numeric imports."""

from dataclasses import dataclass

from pipelines.options import Options, option

MODEL_HELP = "A Hugging Face name or a folder. Needs the extra `models`."


@dataclass(frozen=True)
class ContentOptions(Options):
    images: str | None = option(
        None, "Images", "Learn from the images in this zip, which are named after the row id.", metavar="ZIP"
    )
    text_model: str | None = option(None, "Text model", f"Also embed the texts. {MODEL_HELP}")
    image_model: str | None = option(None, "Image model", f"Also embed the images. {MODEL_HELP}")


@dataclass(frozen=True)
class Pretrained:
    embeds: str  # "texts" or "images"
    name: str
    revision: str  # the commit on Hugging Face, or the SHA-256 of a folder's weights

    def __str__(self) -> str:
        return f"The {self.embeds} were embedded with the pretrained model {self.name} ({self.revision})."
