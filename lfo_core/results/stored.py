"""Read a written result back, verifying it against its manifest."""

import hashlib
import io
import json
import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from lfo_core.errors import InputError, StoreError
from lfo_core.results.schema import FORMAT_VERSION, MANIFEST, TABLES
from lfo_core.store.base import Store, find
from lfo_core.store.location import open_store

_PLAIN_PATH = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_DOWNLOADS_AT_ONCE = 8


@dataclass(frozen=True)
class StoredResult:
    """`files` holds each file's bytes by path, the manifest last."""

    manifest: dict[str, Any] = field(repr=False)
    files: dict[str, bytes] = field(repr=False)
    newer_failures: tuple[str, ...] = ()

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            name: pq.read_table(io.BytesIO(self.files[table.path])).to_pandas(date_as_object=False)
            for name, table in TABLES.items()
            if table.path in self.files
        }


def read_result(location: str | Path, *, patients: bool = True) -> StoredResult:
    """The result in a folder or under an `s3://` prefix, with every checksum verified."""
    return load_result(open_store(location), "", patients)


def load_result(
    store: Store,
    folder: str,
    patients: bool,
    manifest_sha256: str | None = None,
    only: Collection[str] | None = None,
) -> StoredResult:
    """`only` names the files to read, of those that the result has."""
    if not find(store, folder + MANIFEST):
        raise InputError(f"{store.locate(folder)} holds no complete result: it has no {MANIFEST}.")

    def verified(name: str, checksum: str | None) -> bytes:
        try:
            content = store.get(folder + name) if _PLAIN_PATH.fullmatch(name) else None
        except PermissionError as error:
            advice = ". --no-patients (patients=False) leaves out patient-level files"
            raise StoreError(f"{error}{advice * name.startswith('patients/')}") from error
        if content is None or checksum not in (None, hashlib.sha256(content).hexdigest()):
            fault = "is missing" if content is None else "does not match its checksum"
            raise StoreError(f"The result is damaged: {store.locate(folder + name)} {fault}.")
        return content

    content = verified(MANIFEST, manifest_sha256)
    try:
        manifest = json.loads(content)
        if manifest["format_version"] > FORMAT_VERSION:
            raise StoreError(f"The result has format {manifest['format_version']}. Upgrade lfo.")
        listed = manifest["checksums"].items()
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise StoreError(f"{store.locate(folder + MANIFEST)} is damaged: {error!r}") from error
    wanted = {name: sha for name, sha in listed if patients or not name.startswith("patients/")}
    wanted = {name: sha for name, sha in wanted.items() if only is None or name in only}
    with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as threads:
        files = dict(zip(wanted, threads.map(verified, wanted, wanted.values()), strict=True))
    return StoredResult(manifest, files | {MANIFEST: content})
