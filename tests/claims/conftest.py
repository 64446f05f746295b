"""Each lesson is run once, for its own claims and for the rules that all lessons share."""

from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace

import bench
import pytest

HERE = Path(__file__).parent


def stem_of(item):
    """The lesson that a test is about: its parameter `stem`, or else its file's name."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return str(parameters.get("stem", item.path.stem.removeprefix("test_")))


def pytest_configure(config):
    config.addinivalue_line("markers", "says(*words): the lesson's words that this test holds")


def pytest_collection_modifyitems(items):
    """Keep the tests of a lesson together, so that one run is in memory at a time."""
    items.sort(key=lambda item: stem_of(item) if item.path.parent == HERE else "")


@lru_cache(maxsize=1)
def run_all(stem):
    return bench.Run(stem)


@pytest.fixture
def run(request):
    return run_all(stem_of(request.node))


@pytest.fixture
def lesson(run):
    """The lesson's variables after Run All, with the solutions filled in."""
    return SimpleNamespace(**run.variables)


@pytest.fixture(autouse=True)
def quoted_words(request):
    """A claim must quote its lesson, and fails when the words are gone."""
    stem = request.node.path.stem.removeprefix("test_")
    if stem in bench.SCRIPTS:
        quotes = [words for mark in request.node.iter_markers("says") for words in mark.args]
        assert quotes, "Quote the lesson's words with @pytest.mark.says(...)."
        gone = [words for words in quotes if bench.plain(words) not in bench.prose(stem)]
        assert not gone, f"{stem} no longer says: {gone}"
