"""A row's images as features, alone or beside other input."""

from dataclasses import dataclass

from pipelines.inputs.kind import InputKind


@dataclass(frozen=True)
class Images(InputKind):
    no_counterfactuals = "They change numbers and categories in small steps, and an image has no such steps."
    no_importance = (
        "LIME and SHAP rank columns of numbers and categories here, and this model looks at images. "
        "To study the columns alone, leave the images out."
    )

    def describe(self) -> str:
        return "each row's images, as histograms of edge directions and colours"
