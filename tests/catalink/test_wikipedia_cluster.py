"""The anchor dictionary, built by real Dask processes on loopback."""

from importer.wikipedia import xml_pages
from tests.catalink.test_cluster import distributed, scheduler, scheduler_process, workers  # noqa: F401
from tests.importer.test_wikipedia import PAGES, contents
from tests.importer.wikipedia_samples import import_pages


def test_workers_build_the_same_dictionary(store, tmp_path, monkeypatch, scheduler, workers):  # noqa: F811
    monkeypatch.setattr(xml_pages, "BLOCK_SIZE", 1000)
    import_pages(store, tmp_path, PAGES, {"Paris": "Q90"})
    here = contents(store)
    monkeypatch.setenv("CATALINK_CLUSTER_SCHEDULER", scheduler)
    monkeypatch.setattr("runtime.cluster.map_partitions", None)  # Nothing that is distributed may run here.
    assert import_pages(store, tmp_path, PAGES, {"Paris": "Q90"})
    assert contents(store) == here
