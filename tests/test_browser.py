import pytest
from lab import BROWSER, NOTEBOOK, running_lab
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(
    not BROWSER, reason="No Chromium on PATH; install it, or set CHROMIUM to a browser's path"
)


@pytest.fixture
def lab():
    with running_lab() as lab:
        yield lab


def test_both_sliders_change_the_rollout(lab):
    lab.open("05_rollout")
    lab.run_all()
    explorer = lab.explorers().first
    explorer.scroll_into_view_if_needed()
    pictures = [explorer.locator("img").screenshot()]
    for slider in (0, 1):
        lab.press(explorer, slider, "ArrowRight")
        pictures.append(explorer.locator("img").screenshot())
    assert len(set(pictures)) == 3
    assert explorer.locator(".widget-readout").all_inner_texts() == ["3", "32"]


def test_a_slide_has_a_live_slider(lab):
    lab.open("01_data")
    lab.run_all()
    lab.page.set_viewport_size({"width": 1280, "height": 720})
    lab.page.locator(f"{NOTEBOOK} h1").click()
    lab.command("deck:start")
    explorer = lab.explorers().first
    expect(explorer).to_be_hidden()
    for _ in range(30):
        if not explorer.is_visible():
            lab.command("deck:forward")
            lab.page.wait_for_timeout(300)
    expect(explorer).to_be_in_viewport(ratio=1)
    lab.press(explorer, 0, "ArrowRight")
    expect(explorer).to_be_visible()
    assert explorer.locator(".widget-readout").inner_text() == "0.01"


def test_an_uploaded_file_shows_its_column_names_as_text(lab):
    notebook = lab.folder / "notebooks/upload.ipynb"
    source = "from qorc_helpers.widgets import FilePicker\\nFilePicker()"
    notebook.write_text(
        '{"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": {"name": "python3",'
        '"display_name": "Python"}}, "cells": [{"cell_type": "code", "metadata": {},'
        f'"outputs": [], "execution_count": null, "source": "{source}"}}]}}'
    )
    data = lab.folder / "mine.csv"
    data.write_text("<b>bold</b>,$x^2$,<i>note</i>\n1.5,2.5,a\n0.5,3.5,b\n2.5,1.5,c\n")
    lab.open("upload")
    lab.run_all()
    with lab.page.expect_file_chooser() as chooser:
        lab.page.get_by_role("button", name="Upload CSV").click()
    chooser.value.set_files(data)
    box = lab.page.locator(f"{NOTEBOOK} .widget-vbox")
    expect(box.locator("option")).to_have_text(["<b>bold</b>", "$x^2$"], timeout=60_000)
    expect(box).to_contain_text("Left out the column '<i>note</i>'")
    assert box.locator("b, mjx-container, .widget-html i").count() == 0
