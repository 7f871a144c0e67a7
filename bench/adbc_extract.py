"""Writes a table to Parquet through ADBC and pyarrow, and prints the seconds that it took.

Starting Python and importing the libraries are left out, in the peer's favour.
"""

import os
import sys
import time

import adbc_driver_postgresql.dbapi
import pyarrow.parquet


def main(url: str, table: str, path: str) -> None:
    start = time.perf_counter()
    with adbc_driver_postgresql.dbapi.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {table}")
        rows = cursor.fetch_record_batch()
        with pyarrow.parquet.ParquetWriter(path, rows.schema) as writer:
            for batch in rows:
                writer.write_batch(batch)
    with open(path, "rb") as file:
        os.fsync(file.fileno())
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
