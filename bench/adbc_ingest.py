"""Appends a Parquet file to a table through ADBC, and prints the seconds that it took.

Starting Python and importing the libraries are left out, in the peer's favour.
"""

import sys
import time

import adbc_driver_postgresql.dbapi
import pyarrow
import pyarrow.parquet


def main(path: str, url: str, table: str) -> None:
    start = time.perf_counter()
    file = pyarrow.parquet.ParquetFile(path)
    rows = pyarrow.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())
    with adbc_driver_postgresql.dbapi.connect(url) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest(table, rows, mode="append")
        connection.commit()
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
