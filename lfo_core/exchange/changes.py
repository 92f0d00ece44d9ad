"""Say where a result came from, what has changed since the one before, and what those forecast."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lfo_core.errors import StoreUnreachable
from lfo_core.exchange import layout
from lfo_core.exchange.attempts import Attempt
from lfo_core.exchange.issued import with_forecasts_as_issued
from lfo_core.exchange.latest import DAMAGE, sound_manifests
from lfo_core.results.result import Changes, Origin, Result
from lfo_core.results.schema import EXCLUSIONS
from lfo_core.store.base import Store
from lfo_core.study import Study


def with_provenance(result: Result, attempt: Attempt, store: Store) -> Result:
    upload = attempt.upload
    origin = Origin(upload.cut, attempt.uploaded_at.isoformat(), attempt.checksums)
    manifests = map(json.loads, sound_manifests(store, upload.study)[0])
    earlier = [m for m in manifests if m["data_cutoff"] <= str(result.data_cutoff)]
    result = replace(
        with_forecasts_as_issued(result, attempt.cut, store, upload.study), upload=origin
    )
    for before in reversed(earlier):
        try:
            return replace(result, changes=_changes(result, before, store))
        except StoreUnreachable:
            raise
        except DAMAGE:
            # A damaged result must not keep the study from ever publishing another.
            continue
    return result


def _changes(result: Result, before: dict[str, Any], store: Store) -> Changes:
    folder = layout.result_folder(before["study"], before["result_id"])
    # A setting that is newer than that result has not changed if it is at its default.
    settings = Study().model_dump(mode="json") | before["settings"]
    settings |= json.loads(store.get(folder + EXCLUSIONS) or "{}")
    return Changes(
        since=before["result_id"],
        revised_cutoffs=tuple(
            cutoff
            for cutoff, fingerprint in result.snapshots.items()
            if before["snapshots"].get(cutoff, fingerprint) != fingerprint
        ),
        changed_settings=tuple(_differences(settings, result.study.model_dump(mode="json"))),
    )


def _differences(old: dict[str, Any], new: dict[str, Any], table: str = "") -> Iterator[str]:
    for key in sorted(old.keys() | new.keys()):
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            yield from _differences(old[key], new[key], f"{table}{key}.")
        elif old.get(key) != new.get(key):
            yield table + key
