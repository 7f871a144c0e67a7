import pytest

from harness.mysql import Mariadb
from tests.sinks.targets import mysql
from tests.sinks.targets.mysql import MysqlTable


def make(request) -> MysqlTable:
    if Mariadb.PROGRAM is None:
        pytest.skip("MariaDB is not installed")
    return mysql.make(request, Mariadb)
