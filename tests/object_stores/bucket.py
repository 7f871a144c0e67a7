"""A bucket on the private S3 server, seen through boto3."""

import io
import itertools
from contextlib import ExitStack

import pyarrow.parquet as pq
import pytest

from harness.minio import running_minio

_numbers = itertools.count()
_SERVER = pytest.StashKey()


def _minio(config):
    """The server and a client, started on first use and stopped after the last test."""
    if _SERVER not in config.stash:
        stack = ExitStack()
        config.add_cleanup(stack.close)
        server = stack.enter_context(running_minio())
        config.stash[_SERVER] = server, server.client()
    return config.stash[_SERVER]


class Bucket:
    """A new one, which the test's `wharf` has the credentials for."""

    def __init__(self, request):
        self.server, self.client = _minio(request.config)
        self.name = f"bucket-{next(_numbers)}"
        self.url = f"s3://{self.name}"
        self.client.create_bucket(Bucket=self.name)
        request.getfixturevalue("wharf").env |= self.server.environment()

    def put(self, key, content):
        self.client.put_object(Bucket=self.name, Key=key, Body=content)

    def get(self, key):
        return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def parquet(self, key):
        return pq.read_table(io.BytesIO(self.get(key)))

    def objects(self):
        """Without the empty objects that mark folders."""
        listed = self.client.list_objects_v2(Bucket=self.name).get("Contents", [])
        return [entry["Key"] for entry in listed if not entry["Key"].endswith("/")]

    def uploads(self, key):
        """Those that are neither completed nor aborted."""
        return self.client.list_multipart_uploads(Bucket=self.name, Prefix=key).get("Uploads", [])
