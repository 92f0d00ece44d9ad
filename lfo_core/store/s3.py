"""A store in S3. Credentials, region and endpoint come from boto3's usual settings."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from lfo_core.errors import PublicInputError, StoreError, StoreUnreachable
from lfo_core.store.base import Change, Entry

# With botocore's backoff, these ride out about half a minute of errors.
_ATTEMPTS_PER_REQUEST = 8
_ATTEMPTS_PER_UPDATE = 100
_LOST_RACE = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


@functools.cache
def aws_client(service: str) -> Any:
    retries = {"mode": "standard", "total_max_attempts": _ATTEMPTS_PER_REQUEST}
    return boto3.Session().client(service, config=Config(retries=retries, connect_timeout=10))


@dataclass(frozen=True)
class S3Store:
    """`root` is empty, or ends with a slash."""

    bucket: str
    root: str

    def locate(self, key: str = "") -> str:
        return f"s3://{self.bucket}/{self.root}{key}".rstrip("/")

    def get(self, key: str) -> bytes | None:
        return self._get(key)[0]

    def put(self, key: str, content: bytes) -> None:
        with self._client(key) as s3:
            s3.put_object(Bucket=self.bucket, Key=self.root + key, Body=content)

    def update(self, key: str, change: Change) -> None:
        content = None
        for _ in range(_ATTEMPTS_PER_UPDATE):
            current, etag = self._get(key)
            # A write whose answer was lost is sent again, and then fails its own condition.
            if content is not None and current == content:
                return
            content = change(current)
            if content is None or self._put_if(key, content, etag):
                return
        raise StoreError(f"{self.locate(key)} keeps being changed by others")

    def entries(self, prefix: str) -> list[Entry]:
        with self._client(prefix) as s3:
            pages = s3.get_paginator("list_objects_v2").paginate(
                Bucket=self.bucket, Prefix=self.root + prefix
            )
            return sorted(
                Entry(
                    item["Key"].removeprefix(self.root),
                    item["Size"],
                    item["LastModified"],
                    f"{item['ETag']}{item['LastModified'].timestamp()}",
                )
                for page in pages
                for item in page.get("Contents", ())
            )

    def delete(self, key: str) -> None:
        with self._client(key) as s3:
            s3.delete_object(Bucket=self.bucket, Key=self.root + key)

    def delete_folder(self, prefix: str) -> None:
        for entry in self.entries(prefix):
            self.delete(entry.key)

    def _get(self, key: str) -> tuple[bytes | None, str | None]:
        with self._client(key) as s3:
            try:
                found = s3.get_object(Bucket=self.bucket, Key=self.root + key)
            except s3.exceptions.NoSuchKey:
                return None, None
            return found["Body"].read(), found["ETag"]

    def _put_if(self, key: str, content: bytes, etag: str | None) -> bool:
        condition = {"IfMatch": etag} if etag else {"IfNoneMatch": "*"}
        with self._client(key) as s3:
            try:
                s3.put_object(Bucket=self.bucket, Key=self.root + key, Body=content, **condition)
            except ClientError as error:
                if error.response["Error"]["Code"] in _LOST_RACE:
                    return False
                raise
        return True

    @contextmanager
    def _client(self, key: str) -> Iterator[Any]:
        try:
            yield aws_client("s3")
        except (BotoCoreError, ClientError) as error:
            code = error.response["Error"]["Code"] if isinstance(error, ClientError) else ""
            kinds = {"NoSuchBucket": PublicInputError, "AccessDenied": PermissionError}
            raise kinds.get(code, StoreUnreachable)(f"{self.locate(key)}: {error}") from error
