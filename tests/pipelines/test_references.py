import ast
import re
from pathlib import Path

import pytest

from pipelines.references import cited_in

ROOT = Path(__file__).parents[2]
YEAR = r",? \(?(?:19|20)\d\d(?=[);,])"
CITATION = re.compile(rf"[A-Z]\w+(?: et al\.|(?:, [A-Z]\w+)* and [A-Z]\w+)?{YEAR}")


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("as in Rasmussen and Williams (2006), with SMOTE (Chawla et al., 2002)", ["Chawla", "Rasmussen"]),
        ("(Mothilal, Sharma and Tan, 2020; Lemaître et al. 2017)", ["Lemaître", "Mothilal"]),
        ("(Cohen, 1960, 1968)", ["Cohen", "Cohen"]),
        ("Cohen's kappa of 1960 rows, Wilson intervals, Holm (1980), Stockholm 1979", []),
    ],
)
def test_only_what_is_cited_is_listed(text, cited):
    assert [reference.authors.partition(",")[0] for reference in cited_in(text)] == cited


def test_every_citation_in_the_product_has_its_reference():
    citations = set()
    for file in (file for package in ("pipelines", "labelaudit") for file in (ROOT / package).rglob("*.py")):
        if re.search(YEAR, source := file.read_text(encoding="utf-8")):
            nodes = list(ast.walk(ast.parse(source)))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            for node in nodes:
                if isinstance(node, ast.Constant) and node not in docstrings:
                    citations.update(CITATION.findall(str(node.value)))
    assert "Mothilal, Sharma and Tan, 2020" in citations
    assert [citation for citation in citations if not cited_in(citation)] == []
