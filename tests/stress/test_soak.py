"""The soak with each trouble once. Only the long one judges the server's footprint."""

from tests.stress.soak import soaking


def test_targets_equal_their_sources_after_every_kind_of_trouble(wharf):
    with soaking(wharf, seed=1) as soak:
        for trouble in soak.troubles(spares_server=False):
            soak.work()
            trouble()
        for database in ("postgres", "mysql"):
            soak.work()
            soak.restart_database(database)
        soak.work()
        soak.check_the_end()
    assert soak.faults == []
