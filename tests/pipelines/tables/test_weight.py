import gzip
import io
import zipfile

import pandas as pd
import pytest

from pipelines.tables.weight import LIGHT_BYTES, is_light

FEW, MANY = b"0,1\n" * 100, b"0,1\n" * (LIGHT_BYTES + 1)


def workbook(sheet):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", sheet)
    return packed.getvalue()


@pytest.mark.parametrize(
    "pack", [bytes, lambda raw: gzip.compress(raw, 1), workbook, lambda raw: gzip.compress(workbook(raw))]
)
def test_a_file_is_weighed_unpacked(pack):
    assert is_light(pack(FEW)) and not is_light(pack(MANY))


def test_parquet_can_hide_any_size_and_damage_is_left_to_the_reader():
    assert not is_light(pd.DataFrame({"a": [0]}).to_parquet())
    assert is_light(gzip.compress(FEW)[:20]) and is_light(workbook(FEW)[:50])
