import io

import numpy as np
import pandas as pd

from pipelines.inputs.kind import PlainColumns
from pipelines.rows.points import point_entries, points_of
from pipelines.rows.shelf import Shelf, pack_shelf
from pipelines.rows.similar import most_similar


def shelved(points):
    return Shelf(io.BytesIO(pack_shelf(point_entries(points))))


def test_a_unit_does_not_decide_what_is_similar():
    random = np.random.default_rng(0)
    features = pd.DataFrame({"grams": random.normal(7e4, 9e3, 60), "metres": random.normal(1.7, 0.1, 60)})
    features.loc[:2] = [[7e4, 1.9], [7e4, 1.5], [7.05e4, 1.9]]
    shelf = shelved(points_of(features, PlainColumns(), [], []))
    assert most_similar(shelf, 0, 1, []).tolist() == [2]
    assert not {0, 2} & set(most_similar(shelf, 0, 60, [2]))


def test_texts_are_alike_by_their_words():
    texts = pd.Series(["left knee gave way", "rash on arm", "right knee gave way", "itchy rash on arm", ""])
    shelf = shelved(points_of(pd.DataFrame(), PlainColumns(), [texts], []))
    assert [most_similar(shelf, row, 1, [])[0] for row in range(4)] == [2, 3, 0, 1]


def test_rows_that_nothing_tells_apart_have_no_points():
    assert points_of(pd.DataFrame({"same": [1.0] * 9}), PlainColumns(), [pd.Series([""] * 9)], []) is None


def test_reading_only_the_nearest_clusters_finds_the_nearest_rows(monkeypatch):
    for module in ("points", "similar"):
        monkeypatch.setattr(f"pipelines.rows.{module}.COMPARED_ROWS", 300)
    monkeypatch.setattr("pipelines.rows.points.CLUSTER_ROWS", 50)
    points = np.random.default_rng(0).normal(size=(1500, 2)).astype(np.float16).astype(np.float32)
    points[1000:] = 9
    shelf = shelved(points)
    for row in range(0, 1000, 100):
        nearest = np.argsort(((points - points[row]) ** 2).sum(axis=1), kind="stable")[1:4]
        assert most_similar(shelf, row, 3, []).tolist() == nearest.tolist()
    assert (most_similar(shelf, 1499, 3, []) >= 1000).all()
