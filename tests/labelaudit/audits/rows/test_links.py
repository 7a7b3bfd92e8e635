"""Links to rows are found by a warning's wording, so the two have to stay in step."""

import re

import numpy as np
import pandas as pd

from labelaudit.audits.models import Run
from labelaudit.audits.templatetags.row_links import with_row_links
from pipelines.audit.checks import table_warnings
from pipelines.audit.settings import AuditSettings
from pipelines.labelled import Contents, LabelColumn, LabelledData


def test_the_rows_that_warnings_name_are_links():
    label = LabelColumn("<b>finding", ("no", "yes"), np.array([0, 1, 0, 1]), positive=1)
    notes = Contents(pd.DataFrame({"note": ["limps", "limps", "coughs", ""]}))
    data = LabelledData(
        pd.DataFrame({"age": [30.0, 30, 40, 50]}), (label,), contents=notes, copies=np.array([0, 0, 1, 2])
    )
    warnings = table_warnings(data, label, np.ones(2, bool), AuditSettings())
    page = " ".join(with_row_links(warning, Run(pk=9)) for warning in warnings)
    assert re.findall(r'href="/runs/9/rows/(\d+)/"', page) == ["1", "2", "4"] and "<b>" not in page
