from pathlib import Path

import pytest

import cyclecast

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def at_the_root(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(ROOT)


@pytest.fixture(scope="session")
def kernels() -> cyclecast.Models:
    return cyclecast.load(ROOT / "samples/python/kernel.rs")


@pytest.fixture(scope="session")
def models() -> cyclecast.Models:
    return cyclecast.load(ROOT / "python/tests/models.rs")
