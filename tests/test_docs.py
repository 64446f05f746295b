import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import qorc_helpers as qh

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_examples_on_the_page(page):
    result = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_examples_in_docstrings():
    modules = [module.name for module in pkgutil.walk_packages(qh.__path__, "qorc_helpers.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in modules]
    assert sum(r.attempted for r in results) and not sum(r.failed for r in results)


def test_the_api_page_covers_every_public_name():
    text = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in qh.__all__ if f"`{name}" not in text] == []


def test_local_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.py")]:
        for link in re.findall(r"\]\((?!http|#)([\w./-]+\.\w+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"
