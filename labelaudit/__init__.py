"""Find the wrong labels in a table. `labelaudit.flag(frame, label="diagnosis")` is the place to start."""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

from labelaudit.installation import check_not_hidden

if TYPE_CHECKING:
    from labelaudit.library.compare_encoders import compare_encoders
    from labelaudit.library.counterfactuals import counterfactuals
    from labelaudit.library.evaluate import evaluate
    from labelaudit.library.explain import explain
    from labelaudit.library.flag import flag
    from labelaudit.library.predict import predict
    from labelaudit.library.windows import windows
    from pipelines.errors import InputError
    from pipelines.inputs.sensors.kind import SensorWindows as EncoderSettings
    from pipelines.models.gaussian_process import GaussianProcessClassifier

__all__ = [
    "EncoderSettings",
    "GaussianProcessClassifier",
    "InputError",
    "compare_encoders",
    "counterfactuals",
    "evaluate",
    "explain",
    "flag",
    "predict",
    "windows",
]
__version__ = "0.1.0"

_CLASSES = {
    "EncoderSettings": ("pipelines.inputs.sensors.kind", "SensorWindows"),
    "GaussianProcessClassifier": ("pipelines.models.gaussian_process", "GaussianProcessClassifier"),
    "InputError": ("pipelines.errors", "InputError"),
}

check_not_hidden("pipelines")


def __getattr__(name: str) -> Any:
    """Import on first use, so that the web process and `--help` start without the numeric libraries."""
    if name not in __all__:
        raise AttributeError(f"module 'labelaudit' has no attribute {name!r}")
    module, name = _CLASSES.get(name, (f"labelaudit.library.{name}", name))
    with warnings.catch_warnings():  # some libraries add filters as they load
        return getattr(import_module(module), name)
