"""Files, folders, objects and extracts as ends of the matrix."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.data import Shape, generate
from bench.file_peers import read_with_peer
from bench.matrix.endpoint import Endpoint, Options, csv_rows
from bench.measure import run_process
from harness.hyper import HYPERD, Connection, attached, running_hyper
from harness.minio import running_minio


class File(Endpoint):
    """Named as its extension."""

    def stored(self, shape: Shape) -> Path:
        if self.name in ("csv", "parquet"):
            return generate(shape, self.name, self.place.data)
        path = self.place.data / f"{shape.name}-{shape.rows}.{self.name}"
        if not path.exists():
            rows = generate(shape, "parquet", self.place.data)
            run_process([self.place.wharf, "export", rows, path, "--json"], self.place.env)
        return path

    @property
    def path(self) -> Path:
        return self.place.scratch / f"out.{self.name}"

    def source(self, shape: Shape) -> Options:
        return {"source": str(self.stored(shape))}

    def target(self) -> Options:
        return {"target": str(self.path)}

    def reset(self, shape: Shape, old: Shape | None) -> None:
        self.path.unlink(missing_ok=True)
        if old:
            shutil.copy(self.stored(old), self.path)

    def read_back(self, shape: Shape) -> str:
        if self.name == "csv":
            return csv_rows(self.path, shape)
        if self.name == "jsonl":
            return f"read_json('{self.path}', columns = {shape.types()})"
        return f"'{read_with_peer(self.path, self.place.scratch)}'"


class Folder(Endpoint):
    """Of Parquet files."""

    @property
    def _path(self) -> Path:
        return self.place.scratch / "lake"

    def target(self) -> Options:
        return {"target": f"{self._path}/"}

    def reset(self, shape: Shape, old: Shape | None) -> None:
        shutil.rmtree(self._path, ignore_errors=True)
        self._path.mkdir()
        if old:
            shutil.copy(generate(old, "parquet", self.place.data), self._path)

    def read_back(self, shape: Shape) -> str:
        return f"'{self._path}/*.parquet'"


@dataclass
class S3(Endpoint):
    """A Parquet object."""

    @cached_property
    def _client(self) -> Any:
        server = self.place.cleanup.enter_context(running_minio())
        self.place.env.update(server.environment())
        client = server.client()
        client.create_bucket(Bucket="bench")
        return client

    def _put(self, shape: Shape, key: str) -> None:
        self._client.upload_file(generate(shape, "parquet", self.place.data), "bench", key)

    def source(self, shape: Shape) -> Options:
        self._put(shape, "origin.parquet")
        return {"source": "s3://bench/origin.parquet"}

    def target(self) -> Options:
        return {"target": "s3://bench/t.parquet"}

    def reset(self, shape: Shape, old: Shape | None) -> None:
        self._client.delete_object(Bucket="bench", Key="t.parquet")
        if old:
            self._put(old, "t.parquet")

    def read_back(self, shape: Shape) -> str:
        copy = self.place.scratch / "read-back.parquet"
        self._client.download_file("bench", "t.parquet", copy)
        return f"'{copy}'"


class Extract(File):
    @cached_property
    def _engine(self) -> Connection:
        return self.place.cleanup.enter_context(running_hyper())

    def target(self) -> Options:
        self.place.env["WHARF_HYPERD"] = str(HYPERD)
        return super().target()

    def read_back(self, shape: Shape) -> str:
        copy = self.place.scratch / "read-back.csv"
        copy.unlink(missing_ok=True)
        with attached(self._engine, stored=self.path):
            rows = 'SELECT * FROM stored."Extract"."Extract"'
            self._engine.execute(f"COPY ({rows}) TO '{copy}' WITH (FORMAT csv, HEADER)")
        return csv_rows(copy, shape)
