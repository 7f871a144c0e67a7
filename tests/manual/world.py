"""What the manual's examples take for granted: files, and databases on the host `db`."""

import csv
import re
import shutil
from datetime import date
from decimal import Decimal

import psycopg
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from harness.odbc import POSTGRES_DRIVER
from tests.manual.pages import ROOT

PASSWORD = "open-sesame"
_ORDERS = ROOT / "examples" / "orders.csv"
_TABLES = [
    """CREATE TABLE orders (id bigint PRIMARY KEY, ordered_at timestamp, customer text,
         country text, postcode text, status text, quantity int, total decimal(12,2),
         gift boolean, ship_by date, note text)""",
    "CREATE TABLE events (id bigint PRIMARY KEY, kind text)",
    "INSERT INTO events VALUES (1, 'visit'), (2, 'order')",
]
_FILES = {
    "secret": PASSWORD,
    "run/secrets/db": PASSWORD,
    "srv/data/.keep": "",
    "backups/.keep": "",
    "logs/app.csv": "at,level,message\n2025-03-01 09:00:00,info,started\n",
    "events.jsonl": '{"id": 3, "kind": "visit", "day": "2025-03-01", "tags": ["new"]}\n',
    "feed.xml": "<rss><channel><item><title>Spring sale</title></item></channel></rss>",
    "changes.csv": "id,status,seq,gone\n1001,returned,1,false\n1002,,2,true\n",
    "payments.csv": "id,amt\n1,9.50\n2,n/a\n",
    "baskets.csv": 'id,items\n1,"[{""sku"": ""a"", ""price"": 2.5}]"\n',
    "sales.csv": "sold;price\n01/03/25 09:14 AM;2,5\n",
    "data/events/part-m-00000": "3\tvisit\n4\t\\N\n",
    "warehouse/orders/000000_0": "1\x01a\x01sizes\x031\x042\n",
}


def make_files(folder):
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("out"))
    for name in ("orders.csv", "regions.csv"):
        shutil.copy(ROOT / "examples" / name, folder)
    for name, content in _FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    types = pyarrow.csv.ConvertOptions(column_types={"total": pa.decimal128(12, 2)})
    orders = pyarrow.csv.read_csv(_ORDERS, convert_options=types)
    pq.write_table(orders, folder / "orders.parquet")
    pq.write_to_dataset(orders, folder / "lake/orders")
    visits = {"id": [1, 2], "spent": [Decimal(5), None], "day": [date(2025, 3, d) for d in (1, 2)]}
    pq.write_to_dataset(pa.table(visits), folder / "lake/visits", partition_cols=["day"])


def _fill(cursor):
    for statement in _TABLES:
        cursor.execute(statement)
    with _ORDERS.open() as file:
        for row in list(csv.reader(file))[1:]:
            values = [{"": None, "true": "1", "false": "0"}.get(value, value) for value in row]
            cursor.execute(f"INSERT INTO orders VALUES ({', '.join(['%s'] * len(row))})", values)


class Servers:
    """Private ones, in the place of the hosts that the examples name."""

    def __init__(self, postgres, mysql, minio):
        self.postgres, self.mysql, self.minio = postgres, mysql, minio
        with psycopg.connect(postgres.url(), autocommit=True) as admin, mysql.connect() as root:
            for user in ("app", "ro"):
                admin.execute(f"CREATE ROLE {user} LOGIN SUPERUSER PASSWORD '{PASSWORD}'")
                root.query(f"CREATE USER {user} IDENTIFIED BY '{PASSWORD}'")
                root.query(f"GRANT ALL ON *.* TO {user}")
        self._s3 = minio.client()
        for bucket in ("lake", "logs"):
            self._s3.create_bucket(Bucket=bucket)
        self._s3.put_object(Bucket="logs", Key="2025-03-01/a.json", Body=b'{"id": 1}\n')

    def reset(self):
        """Makes the database `shop` anew on both, and an empty `reports` on MySQL."""
        with psycopg.connect(self.postgres.url(), autocommit=True) as admin:
            admin.execute("DROP DATABASE IF EXISTS shop WITH (FORCE)")
            admin.execute("CREATE DATABASE shop STRATEGY file_copy")
        with psycopg.connect(self.postgres.url("shop")) as shop:
            _fill(shop.cursor())
        with self.mysql.connect() as root:
            for name in ("shop", "reports"):
                root.query(f"DROP DATABASE IF EXISTS {name}")
                root.query(f"CREATE DATABASE {name}")
            root.select_db("shop")
            _fill(root.cursor())

    def environment(self):
        passwords = dict.fromkeys(("PGPASSWORD", "MYSQL_PWD", "DB_PASSWORD"), PASSWORD)
        return passwords | self.minio.environment()

    def mapped(self, command):
        """With these servers for `db` and for the ODBC data source `warehouse`."""
        for scheme, port in [("postgresql", self.postgres.port), ("mysql", self.mysql.port)]:
            command = re.sub(rf"({scheme}://(?:\S*@)?)db/", rf"\g<1>127.0.0.1:{port}/", command)
        source = (
            f"Driver={POSTGRES_DRIVER};Server=127.0.0.1;Port={self.postgres.port};Database=shop"
        )
        return command.replace("DSN=warehouse", source)
