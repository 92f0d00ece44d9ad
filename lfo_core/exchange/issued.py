"""Add to a result the forecasts that the study's earlier results published."""

from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

import pandas as pd

from lfo_core.errors import StoreUnreachable
from lfo_core.exchange import layout
from lfo_core.exchange.latest import DAMAGE, Summary, sound_manifests, summary
from lfo_core.forecasts.as_issued import NEEDED_TABLES, as_issued
from lfo_core.records.cut import Cut
from lfo_core.results.result import Result
from lfo_core.results.schema import TABLES
from lfo_core.results.stored import load_result
from lfo_core.store.base import Store

_DAMAGED = "it is damaged or cannot be read"


def with_forecasts_as_issued(result: Result, cut: Cut, store: Store, study: str) -> Result:
    manifests, damaged = sound_manifests(store, study)
    published = [summary(manifest) for manifest in manifests]
    listing = [_line({"result_id": result_id}, _DAMAGED) for result_id in damaged]
    rows = defaultdict(list)
    earlier = (each for each in published if each["data_cutoff"] < str(result.data_cutoff))
    for _, versions in groupby(earlier, itemgetter("data_cutoff")):
        shown = None
        for version in by_standing(list(versions), published):
            if shown:
                listing.append(_line(version, f"{shown} stands for this data cutoff"))
                continue
            try:
                tables, band = _laid_over(version, result, cut, store, study)
            except StoreUnreachable:
                # A result is for ever, so it is better tried again than published with a gap.
                raise
            except DAMAGE as error:
                # Its message could quote records.
                listing.append(_line(version, f"{_DAMAGED} ({type(error).__name__})"))
                continue
            shown = version["result_id"]
            listing.append(_line(version, "", band))
            for name, table in tables.items():
                rows[name].append(table)
    tables = {name: pd.concat(parts, ignore_index=True) for name, parts in rows.items()}
    if listing:
        tables["issued"] = _conformed("issued", pd.DataFrame(listing), result)
    return replace(result, tables=result.tables | tables)


def by_standing(versions: list[Summary], published: list[Summary]) -> list[Summary]:
    """The results of one data cutoff, best first. A correction or rerun counts as issued only if
    it came before any later cut's result, which could have lent it hindsight.
    """
    later = [_made(each) for each in published if each["data_cutoff"] > versions[0]["data_cutoff"]]
    in_time = [each for each in versions if not later or _made(each) < min(later)]
    late = [each for each in versions if each not in in_time]
    return [*reversed(in_time), *sorted(late, key=_made)]


def _laid_over(
    version: Summary, result: Result, cut: Cut, store: Store, study: str
) -> tuple[dict[str, pd.DataFrame], float]:
    folder = layout.result_folder(study, version["result_id"])
    needed = [TABLES[name].path for name in NEEDED_TABLES]
    earlier = load_result(store, folder, True, version["manifest_sha256"], only=needed)
    settings, cutoff = earlier.manifest["settings"], date.fromisoformat(version["data_cutoff"])
    tables = as_issued(earlier.tables, cutoff, settings.get("target_trial"), cut)
    conformed = {
        name: _conformed(name, rows.assign(issued_id=version["result_id"]), result)
        for name, rows in tables.items()
    }
    return conformed, float(settings["band"])


def _conformed(name: str, rows: pd.DataFrame, result: Result) -> pd.DataFrame:
    return TABLES[name].conform(rows.assign(**result.identity))


def _made(version: Summary) -> datetime:
    return datetime.fromisoformat(version["created_at"])


def _line(version: Summary, reason: str, band: float = float("nan")) -> dict[str, Any]:
    return {
        "issued_id": version["result_id"],
        "cutoff": pd.Timestamp(version.get("data_cutoff")),
        "issued_on": pd.Timestamp(version.get("created_at", "")[:10]),
        "band": band,
        "shown": not reason,
        "reason": reason,
    }
