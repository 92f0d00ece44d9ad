"""A study's complete results in order, and latest.json, which names the newest."""

import hashlib
import json
from contextlib import suppress
from datetime import datetime

from lfo_core.errors import StoreError
from lfo_core.exchange import layout
from lfo_core.results.schema import MANIFEST
from lfo_core.store.base import Store, find

Summary = dict[str, str]
# What reading a damaged result can raise.
DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError)


def read_manifests(store: Store, study: str) -> list[bytes]:
    """Oldest first."""
    sound, damaged = sound_manifests(store, study)
    if damaged:
        where = store.locate(f"{layout.results(study)}{damaged[0]}/{MANIFEST}")
        raise StoreError(f"{where} is damaged, or was not published by the service.")
    return sound


def sound_manifests(store: Store, study: str) -> tuple[list[bytes], list[str]]:
    """Oldest first, and the ids of the results whose manifests are damaged."""
    recency, damaged = {}, []
    for entry in store.entries(layout.results(study)):
        if entry.key.split("/")[3:] == [MANIFEST] and (found := store.get(entry.key)) is not None:
            try:
                recency[found] = _recency(summary(found))
            except DAMAGE:
                damaged.append(entry.key.split("/")[2])
    return sorted(recency, key=recency.__getitem__), damaged


def read_latest(store: Store, study: str) -> Summary | None:
    key = layout.latest(study)
    if not find(store, key):
        return None
    if pointer := _parse(store.get(key)):
        return pointer
    raise StoreError(f"{store.locate(key)} is damaged. The next result mends it.")


def advance_latest(store: Store, study: str, manifest: bytes) -> None:
    def newest(content: bytes | None) -> bytes | None:
        current = _parse(content)
        pointer = summary(manifest if current else sound_manifests(store, study)[0][-1])
        if current and _recency(current) >= _recency(pointer):
            return None
        return json.dumps(pointer, indent=2).encode() + b"\n"

    store.update(layout.latest(study), newest)


def summary(manifest: bytes) -> Summary:
    """What latest.json and listings say of a result."""
    try:
        fields = json.loads(manifest)
        return {
            "result_id": fields["result_id"],
            "data_cutoff": fields["data_cutoff"],
            "cut": fields["upload"]["cut"],
            "uploaded_at": fields["upload"]["uploaded_at"],
            "created_at": fields["created_at"],
            "manifest_sha256": hashlib.sha256(manifest).hexdigest(),
        }
    except (ValueError, LookupError, TypeError) as error:
        raise StoreError(
            f"A {MANIFEST} is damaged, or was not published by the service."
        ) from error


def _recency(result: Summary) -> list[datetime]:
    """By data cutoff, then corrections, then reruns."""
    return [datetime.fromisoformat(result[k]) for k in ("data_cutoff", "uploaded_at", "created_at")]


def _parse(content: bytes | None) -> Summary | None:
    with suppress(ValueError, LookupError, TypeError):
        pointer = json.loads(content or b"")
        _recency(pointer)
        return pointer
    return None
