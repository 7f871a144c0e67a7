import pyarrow.parquet as pq

from tests.sinks.target import Target


class ParquetFolder(Target):
    def __init__(self, request):
        self.path = request.getfixturevalue("tmp_path") / "target"

    @property
    def arguments(self):
        return [f"{self.path}/"]

    def exists(self):
        return any(self.path.glob("*.parquet"))

    def read(self):
        table = pq.read_table(self.path)
        return table.column_names, list(zip(*table.to_pydict().values(), strict=True))

    def debris(self):
        return [path.name for path in self.path.glob("*") if path.suffix != ".parquet"]


def make(request):
    return ParquetFolder(request)
