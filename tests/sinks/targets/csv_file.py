import csv

import pyarrow as pa
import pyarrow.csv

from tests.sinks.target import FileTarget


class CsvFile(FileTarget):
    def read(self):
        with self.path.open(newline="", encoding="utf-8") as file:
            names = next(csv.reader(file))
        table = pyarrow.csv.read_csv(
            self.path,
            parse_options=pyarrow.csv.ParseOptions(
                newlines_in_values=True, ignore_empty_lines=False
            ),
            convert_options=pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
        return names, list(zip(*table.to_pydict().values(), strict=True))


def make(request):
    return CsvFile(request, "t.csv")
