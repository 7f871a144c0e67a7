import pytest

from harness.spark import spark_environment
from harness.spark_cluster import QUICK_JVM, running_cluster
from tests.cluster.runs import write_conf
from tests.sinks.targets import mysql, parquet_folder, postgres

ADAPTERS = {"postgres": postgres, "mysql": mysql, "folder": parquet_folder}


@pytest.fixture(scope="session")
def shared_cluster():
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster, wharf):
    """It has the label "test"."""
    shared_cluster.restore_workers()
    (wharf.folder / "tmp").mkdir()
    wharf.env |= spark_environment() | {
        "WHARF_HOME": str(wharf.folder / "home"),
        "TMPDIR": str(wharf.folder / "tmp"),
        "SPARK_SUBMIT_OPTS": QUICK_JVM,
    }
    wharf.write("home/wharf.toml", f'[clusters.test]\nmaster = "{shared_cluster.url}"\n')
    write_conf(wharf)
    return shared_cluster


@pytest.fixture
def target(request):
    """Named by an indirect parameter."""
    return ADAPTERS[request.param].make(request)
