import pyarrow.parquet as pq

from tests.sinks.target import FileTarget


class ParquetFile(FileTarget):
    def read(self):
        table = pq.ParquetFile(self.path).read()
        return table.column_names, list(zip(*table.to_pydict().values(), strict=True))


def make(request):
    return ParquetFile(request, "t.parquet")
