import os
from types import SimpleNamespace

import pytest

from rigs import docker
from rigs.harness import repository_with_a_future, swebench_rows, write_rows


@pytest.fixture(scope="session")
def shop(tmp_path_factory, docker_engine):
    folder = tmp_path_factory.mktemp("clones") / "shop"
    base, future = repository_with_a_future(folder)
    with docker.image("gnu", folder) as image:
        yield SimpleNamespace(folder=folder, base=base, future=future, image=image)


@pytest.fixture
def bench(shop, tmp_path):
    """Writes a benchmark with one task for each statement, and returns the arguments that run it."""

    def make(*statements):
        rows = write_rows(tmp_path / "rows.jsonl", swebench_rows(shop.image, *statements))
        return ["run", "--bench", rows, "--logs-dir", tmp_path / "logs"]

    yield make
    assert docker.containers_of(shop.image) == []


@pytest.fixture(autouse=True)
def own_folder_and_variables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    before = dict(os.environ)
    yield
    for name in os.environ.keys() - before.keys():  # loading a .env file sets them
        del os.environ[name]
