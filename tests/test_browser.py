import nbformat
import numpy as np
import pandas as pd
import pytest
from lab import BROWSER, NOTEBOOK, running_lab
from playwright.sync_api import expect

expect.set_options(timeout=30_000)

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
    explorer = lab.explorers().filter(has_text="hidden size")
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


PICKER = """# %%
from qorc_helpers.widgets import FilePicker
picker = FilePicker()
picker
# %%
file = picker.read()
print("Read", file.name, file.series.shape)
"""
SMALL = "a,b\n1.5,2.5\n0.5,7.5\n3.5,1.5\n"


def open_picker(lab):
    lab.write("upload", PICKER)
    lab.open("upload")
    lab.run_all()
    return lab.page.locator(f"{NOTEBOOK} .widget-vbox")


def megabytes(n):
    """A file of 10,000 rows for each megabyte."""
    return "a,b,c,d,e\n" + (",".join(["1.23456789012345678"] * 5) + "\n") * 10_000 * n


def test_an_uploaded_file_shows_its_names_as_text(lab):
    box = open_picker(lab)
    lab.upload("<b>$y$.csv", "<b>bold</b>,$x^2$,<i>note</i>\n1.5,2.5,a\n0.5,3.5,b\n2.5,1.5,c\n")
    expect(box.locator("option")).to_have_text(["<b>bold</b>", "$x^2$"])
    expect(box).to_contain_text("Left out the column '<i>note</i>'")
    expect(box).to_contain_text("Using <b>$y$.csv (uploaded)")
    assert box.locator("b, mjx-container, .widget-html i").count() == 0


@pytest.mark.parametrize("ours", [True, False], ids=["our server", "another server"])
def test_a_large_upload_is_read_or_refused_and_the_button_lives_on(ours):
    with running_lab(our_settings=ours) as lab:
        box = open_picker(lab)
        expect(box).to_contain_text("Up to 50 MB")
        large = "Read large.csv (110000, 5)" if ours else "too large for this server"
        for name, text, message, result in [
            ("large.csv", megabytes(11), "110,000 rows" if ours else large, large),
            ("small.csv", SMALL, "Using small.csv", "Read small.csv (3, 2)"),
            ("huge.csv", megabytes(53), "over the limit of 50 MB", "huge.csv was not read"),
            ("small.csv", SMALL, "Using small.csv", "Read small.csv (3, 2)"),
        ]:
            lab.upload(name, text)
            expect(box).to_contain_text(message)
            expect(lab.run_cell("picker.read()")).to_contain_text(result)
        lab.command("docmanager:save")
        lab.open("upload")  # the page is loaded again, and the kernel is still there
        expect(box).to_contain_text("Using small.csv")
        lab.upload("huge.csv", megabytes(53))
        expect(box).to_contain_text("over the limit")
        lab.upload("last.csv", SMALL)
        expect(box).to_contain_text("Using last.csv")
        lab.run_all()
        expect(lab.run_cell("picker.read()")).to_contain_text("Read last.csv")


def monthly(level, n_rows=96):
    """Sales near `level` with a yearly wave, beside a column that has a gap."""
    rows = np.arange(n_rows)
    sales = level * (1 + 0.2 * np.sin(2 * np.pi * rows / 12))
    dates = pd.date_range("2016-01", periods=n_rows, freq="MS", name="month")
    return pd.DataFrame({"sales": sales, "staff": np.where(rows == 2, np.nan, rows % 5)}, dates)


def test_lesson_11_from_a_refused_upload_to_the_download(lab):
    def forecast():
        return lab.run_cell("def forecast_file")

    def downloaded(output):
        with lab.page.expect_download() as download:
            output.get_by_role("link", name="Download").click()
        name, path = download.value.suggested_filename, download.value.path()
        assert path.read_bytes() == (lab.folder / "notebooks" / name).read_bytes()
        return name, pd.read_csv(path, index_col=0)

    def check_refused(words):
        output = forecast()
        expect(output).to_contain_text(words)
        assert output.locator("img, a[download]").count() == 0

    lab.open("11_your_data")
    lab.run_cell("import qorc_helpers")
    box = lab.run_cell("FilePicker()")
    expect(box).to_contain_text("Using example-weather.csv")

    lab.upload("my shop.csv", monthly(1000).to_csv())
    expect(box).to_contain_text("'staff' has no value")
    check_refused("my shop.csv was not read")
    box.locator("select").select_option(["sales"])
    expect(box).to_contain_text("Using my shop.csv (uploaded): 96 rows")
    output = forecast()
    expect(output).to_contain_text("my shop.csv: ")
    name, table = downloaded(output)
    assert name == "my_shop-forecast.csv" and table.shape == (30, 3)
    assert table.index[0] == "2024-01-01" and table.stack().between(700, 1300).all()

    lab.upload("short.csv", monthly(5, n_rows=2).to_csv())  # it is read, but the forecast fails
    expect(box).to_contain_text("Using short.csv")
    check_refused("ValueError")

    lab.upload("other.csv", monthly(10).to_csv())
    expect(box).to_contain_text("Pass fill='previous'")
    lab.run_cell("FilePicker()", "FilePicker(fil='previous')")
    expect(box).to_contain_text("Did you mean fill=?")
    check_refused("no keyword fil=")
    lab.run_cell("fil=", "fill=")
    expect(box).to_contain_text("Using other.csv (uploaded)")
    name, table = downloaded(forecast())
    assert name == "other-forecast.csv" and table.shape == (30, 6) and table.stack().max() < 20
    assert len(list(lab.folder.glob("notebooks/*.csv"))) == 2


EVERY_WIDGET = """# %%
import time
import ipywidgets, matplotlib.pyplot as plt
from qorc_helpers import explorers, progress, widgets
# %%
explorers.butterfly.show()
# %%
def draw(n):
    plt.bar(range(n), 1)
slider = ipywidgets.IntSlider(2, min=1, max=5, continuous_update=False)
widgets.show(ipywidgets.interactive(draw, n=slider))
# %%
explorers.race.show()
# %%
widgets.FilePicker()
# %%
for _ in progress(range(15), "a loop"):
    time.sleep(0.1)
for total in (100, 5):  # one stops short and one runs over
    with progress(label="an optimiser", total=total) as bar:
        for _ in range(15):
            time.sleep(0.1)
            bar.update()
"""


def check_page(lab, live):
    """Three pictures either way; then live widgets or notes, and nothing else."""
    outputs = lab.page.locator(f"{NOTEBOOK} .jp-OutputArea")
    expect(outputs.locator(".noUi-handle:visible")).to_have_count(3 if live else 0)
    expect(outputs.locator(".widget-upload:visible")).to_have_count(1 if live else 0)
    expect(outputs.locator("p:visible", has_text="Run this cell")).to_have_count(0 if live else 4)
    expect(outputs.locator("img:visible")).to_have_count(3)
    assert all(
        image.bounding_box()["height"] > 200 for image in outputs.locator("img:visible").all()
    )
    texts = outputs.all_inner_texts()
    assert "Error" not in "".join(texts) and "Loading" not in "".join(texts)
    assert texts[-1].strip() == ""  # the progress bars' cell
    assert outputs.last.evaluate("area => area.offsetHeight") < 30  # a line at most, for three bars


def test_widgets_and_bars_survive_saving_and_reopening():
    with running_lab(TQDM_DISABLE="") as lab:
        lab.write("all", EVERY_WIDGET)
        lab.open("all")
        lab.page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")
        expect(lab.page.locator(f"{NOTEBOOK} progress")).to_be_visible()
        expect(lab.page.locator(f"{NOTEBOOK} .jp-InputPrompt").last).to_have_text("[6]:")
        check_page(lab, live=True)
        lab.command("docmanager:save")
        saved = nbformat.read(lab.folder / "notebooks/all.ipynb", 4)
        assert "widgets" not in saved.metadata
        assert [output.data for output in saved.cells[-1].outputs] == [{"text/html": ""}] * 3

        lab.open("all")  # the kernel is still there
        check_page(lab, live=True)
        for explorer in lab.explorers().all():
            lab.press(explorer, 0, "ArrowRight")

        lab.kernel("restartKernel")  # the sliders stay on the page, but are dead
        notes = lab.page.locator(f"{NOTEBOOK} p:visible", has_text="Run this cell")
        expect(notes).to_have_count(4)
        lab.kernel("shutdown")
        lab.open("all")
        lab.page.get_by_text("model not found").first.wait_for(state="attached")
        check_page(lab, live=False)
        lab.run_all()
        check_page(lab, live=True)

        (lab.folder / "notebooks/all.ipynb").unlink()
        saved.cells[0].source += " "  # without its signature, as on another computer
        nbformat.write(saved, lab.folder / "notebooks/moved.ipynb")
        lab.open("moved")
        check_page(lab, live=False)


WAITING = """from pathlib import Path
import time
from qorc_helpers.widgets import Explorer, Slider

def draw(figure, n):
    while n == 2 and not Path("go").exists():
        time.sleep(0.05)
    figure.suptitle(n)

Explorer(draw, n=Slider("n", [1, 2, 3], 1)).show()
"""


def test_a_slider_takes_no_typing_and_shows_when_it_is_busy(lab):
    lab.write("wait", WAITING)
    lab.open("wait")
    lab.run_all()
    explorer = lab.explorers().first
    number, image = explorer.locator(".widget-readout"), explorer.locator("img")
    number.click(force=True)
    lab.page.keyboard.type("7")
    explorer.locator(".noUi-handle").press("Tab")
    lab.page.keyboard.type("7")
    assert number.inner_text() == "1"

    place = image.bounding_box()
    explorer.locator(".noUi-handle").press("ArrowRight")
    expect(explorer).to_contain_text("Redrawing")
    expect(image).to_have_css("opacity", "0.4")
    assert image.bounding_box()["y"] == place["y"]
    (lab.folder / "notebooks/go").touch()
    expect(explorer).not_to_contain_text("Redrawing")
    expect(image).to_have_css("opacity", "1")


SLOW_FILM = """import time
from qorc_helpers.widgets import Film

def draw(figure):
    text = figure.text(0.5, 0.5, "", animated=True)
    def move(frame):
        time.sleep(0.2)  # five frames' worth
        text.set_text(frame)
        with open("frames", "a") as log:
            print(frame, file=log)
        return [text]
    return move

Film(draw, 1000).show()
"""


def test_a_slow_film_skips_frames_and_stops_where_it_is_paused(lab):
    lab.write("film", SLOW_FILM)
    lab.open("film")
    lab.run_all()
    log = lab.folder / "notebooks/frames"
    log.unlink()
    film = lab.films().first
    times = lab.play(film, 4)
    frames = [int(line) for line in log.read_text().split()]
    assert frames == sorted(frames) and frames[-1] == int(
        film.locator(".widget-readout").inner_text()
    )
    assert 2 < len(frames) < frames[-1] / 2
    assert sum(time > 0 for time in times) <= 3  # the one being drawn, and the newest
