"""The ODBC driver that `./dev test` installs, and connection strings for it."""

import sys
from pathlib import Path
from urllib.parse import urlsplit

POSTGRES_DRIVER = Path(sys.prefix).parent / "odbc" / "lib" / "psqlodbcw.so"


def odbc_location(postgres_url: str, **settings: object) -> str:
    """The same database through psqlODBC. `settings` add to those of the URL, or replace them."""
    url = urlsplit(postgres_url)
    usual = {
        "Driver": POSTGRES_DRIVER,
        "Server": url.hostname,
        "Port": url.port,
        "Database": url.path.removeprefix("/"),
        "UID": url.username,
    }
    return "odbc:" + ";".join(f"{name}={value}" for name, value in (usual | settings).items())
