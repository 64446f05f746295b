"""A link to a section of a page must reach it on GitHub and in JupyterLab alike.

GitHub names a section by its heading in lower case. JupyterLab keeps capitals and punctuation,
so a linked heading has an anchor with GitHub's name above it.
"""

import re

import bench
import pytest
from lab import BROWSER, ROOT, running_lab
from playwright.sync_api import expect

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
TEXTS |= {script: bench.prose(stem) for stem, script in bench.SCRIPTS.items()}
LINKS = {
    (page, path, anchor)
    for page, text in TEXTS.items()
    for path, anchor in re.findall(r"\]\(([\w./-]*)#([^)\s]+)\)", text)
}


def target_of(page, path):
    return (page.parent / path).resolve() if path else page


def heading_of(target, anchor):
    """The heading right below an anchor, or None."""
    found = re.search(rf'^<a id="{re.escape(anchor)}"></a>\n\n#+ (.*)', TEXTS[target], re.MULTILINE)
    return found and found[1]


def test_every_linked_section_has_an_anchor_with_githubs_name():
    assert LINKS
    for page, path, anchor in sorted(LINKS):
        target = target_of(page, path)
        heading = heading_of(target, anchor)
        assert heading, (
            f'{page.name} links to {path}#{anchor}. Put <a id="{anchor}"></a> and an empty line '
            f"above that heading of {target.name}."
        )
        assert re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") == anchor


@pytest.mark.skipif(not BROWSER, reason="No Chromium on PATH")
def test_links_reach_their_sections_in_jupyterlab():
    with running_lab(height=600) as lab:
        (lab.folder / "docs").mkdir()
        for page in PAGES:
            (lab.folder / page.relative_to(ROOT)).write_bytes(page.read_bytes())
        lab.open("00_start")
        for page, path, anchor in sorted(LINKS):
            lab.page.evaluate("[...jupyterapp.shell.widgets('main')].forEach(tab => tab.dispose())")
            name = page.relative_to(ROOT).as_posix().replace(".py", ".ipynb")
            lab.page.evaluate(
                """async path => {
                    const kernelPreference = {shouldStart: false, canStart: false};
                    await jupyterapp.commands.execute('docmanager:open', {path, kernelPreference});
                }""",
                name,
            )
            lab.page.locator(f"a[href$='#{anchor}']:not(.jp-InternalAnchorLink)").first.click()
            words = heading_of(target_of(page, path), anchor).replace("`", "")
            heading = lab.page.locator(".jp-MarkdownViewer:visible :is(h2, h3, h4)").filter(
                has_text=re.compile(f"^{re.escape(words)}¶$")
            )
            expect(heading, f"{name}: {path}#{anchor}").to_be_in_viewport(timeout=30_000)
