"""Columns of free text, alone or beside other input."""

from dataclasses import dataclass

from pipelines.inputs.kind import InputKind


@dataclass(frozen=True)
class Texts(InputKind):
    columns: tuple[str, ...]

    no_counterfactuals = "They change numbers and categories in small steps, and a text has no such steps."
    no_importance = (
        "LIME and SHAP rank columns of numbers and categories here, and this model reads text. "
        "To study the other columns alone, leave the text out."
    )

    def describe(self) -> str:
        names = ", ".join(self.columns)
        return f"the text of {names}, as TF-IDF weights of word 1- and 2-grams and character 2- to 5-grams"
