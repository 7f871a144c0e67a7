from tests.object_stores.bucket import Bucket
from tests.sinks.target import Target


class S3Object(Target):
    key = "out/t.parquet"

    def __init__(self, request):
        self.bucket = Bucket(request)

    @property
    def arguments(self):
        return [f"{self.bucket.url}/{self.key}"]

    def exists(self):
        return self.key in self.bucket.objects()

    def read(self):
        table = self.bucket.parquet(self.key)
        return table.column_names, list(zip(*table.to_pydict().values(), strict=True))

    def debris(self):
        return sorted(set(self.bucket.objects()) - {self.key})


def make(request):
    return S3Object(request)
