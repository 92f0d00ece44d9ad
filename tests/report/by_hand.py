"""Rows of any table, with a plain value in each column that a test does not state."""

from datetime import UTC, date, datetime
from xml.etree import ElementTree

import pandas as pd

from lfo_core import Result, Study
from lfo_core.results.schema import TABLES
from lfo_core.results.table import COUNT, DATE, FLAG, NUMBER, TEXT

THEN, TODAY = pd.Timestamp("2024-12-30"), pd.Timestamp("2025-06-30")
_BY_TYPE = {TEXT: "", NUMBER: float("nan"), COUNT: 0, FLAG: False, DATE: TODAY}
_BY_NAME = {
    "model": "m",
    "endpoint": "os",
    "group_by": "all",
    "group": "all",
    "method": "exact",
    "converged": True,
    "same_patients": True,
    "complete": True,
    "n_patients": 50,
}


def rows(table, **columns):
    size = max((len(value) for value in columns.values() if isinstance(value, list)), default=1)
    schema = TABLES[table].schema
    assert set(columns) <= set(schema.names)
    plain = {field.name: _BY_NAME.get(field.name, _BY_TYPE[field.type]) for field in schema}
    return TABLES[table].conform(pd.DataFrame(plain | columns, index=range(size)))


def result(settings=None, **tables):
    """Of the model `m`, with one fit and every other table empty unless it is given."""
    study = Study.model_validate({"name": "trial", "models": {"m": {}}} | (settings or {}))
    empty = {name: table.empty() for name, table in TABLES.items()}
    tables = empty | {"fits": rows("fits", max_rhat=1.0, min_ess_bulk=500.0)} | tables
    return Result("id", datetime.now(UTC), study, date(2025, 6, 30), "f" * 64, {}, tables)


def curve(table="km", **columns):
    values = {"day": [0, 100, 200], "predicted": [1, 0.8, 0.6], "lower": 0.5, "upper": 1.0}
    return rows(table, **values | columns)


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter() if node.tag.endswith("}text")]
