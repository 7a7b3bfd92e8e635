"""The recipes for an audit, under the names that `settings.METHODS` offers and runs store."""

from pipelines.audit.methods.method import Method
from pipelines.audit.methods.paper import Paper
from pipelines.audit.methods.tuned import Tuned
from pipelines.audit.settings import AuditSettings

RECIPES: dict[str, type[Method]] = {"tuned": Tuned, "paper": Paper}


def method_of(settings: AuditSettings) -> Method:
    return RECIPES[settings.method](settings)
