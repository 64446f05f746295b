import json
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import pytest

from qorc_helpers.widgets import FilePicker, download_link
from qorc_helpers.widgets.picker import File
from qorc_helpers.widgets.transfer import MAX_UPLOAD

GOOD = "a,b\n1.5,2.5\n0.5,7.5\n3.5,1.5\n"
GAP = "a,b\n1.5,2.5\n0.5,\n3.5,1.5\n"


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch, tmp_path):
    monkeypatch.setattr(FilePicker, "latest", None)
    monkeypatch.chdir(tmp_path)
    Path("one.csv").write_text("x\n1.5\n2.5\n")
    Path("two.csv").write_text("y\n3.5\n4.5\n")


def upload(picker, text, name="mine.csv"):
    file = {"name": name, "type": "", "size": len(text), "content": memoryview(text.encode())}
    picker.upload.set_state({"value": [file | {"last_modified": 0}]})


def test_it_gives_the_chosen_columns_and_never_falls_back_to_an_earlier_file():
    picker = FilePicker()
    assert list(picker.series()) == ["temperature", "humidity"]
    assert picker.read().name == "example-weather.csv"
    upload(picker, GOOD)
    picker.columns.value = ["b"]
    assert picker.series().to_dict("list") == {"b": [2.5, 7.5, 1.5]}
    picker.columns.value = []
    with pytest.raises(ValueError, match="No column is chosen"):
        picker.series()
    upload(picker, GAP, "gap.csv")
    for each in (picker, FilePicker()):
        with pytest.raises(ValueError, match="gap.csv was not read.*fill="):
            each.series()


def test_a_new_picker_keeps_the_upload_and_its_columns_and_takes_new_keywords():
    upload(FilePicker(), GAP)
    picker = FilePicker(fill="previous")
    assert list(picker.series()["b"]) == [2.5, 2.5, 1.5]
    picker.columns.value = ["a"]
    again = FilePicker()
    assert again.columns.value == ("a",) and list(again.series()) == ["a"]
    upload(again, GOOD)
    assert list(again.series()) == ["a", "b"]


@pytest.mark.parametrize(
    "cells, options",
    [
        (["1", "", "3"], {}),
        (["1", "broken", "3"], {}),
        (["1", "-999", "3"], {}),
        (["", "2", "3"], {"fill": "previous"}),
    ],
)
def test_the_column_at_fault_can_be_deselected(cells, options):
    rows = [f"2024-01-2{i},{cell},{i}.5,dry\n" for i, cell in enumerate([*cells, "2", "4", "1"])]
    picker = FilePicker(**options)
    upload(picker, "date,bad,good,note\n" + "".join(rows))
    assert "'bad'" in picker.message.value.replace("&#x27;", "'")
    assert "deselect" in picker.message.value and picker.columns.options == ("bad", "good")
    picker.columns.value = ["good"]
    assert picker.series().shape == (6, 1) and "6 rows" in picker.message.value


def test_the_latest_of_path_and_upload_wins_and_is_shown():
    picker = FilePicker("one.csv")
    assert picker.read().name == "one.csv" and "one.csv (the path)" in picker.message.value
    upload(picker, GOOD)
    picker = FilePicker("one.csv")  # Run All
    assert picker.read().name == "mine.csv" and "replaces the path one.csv" in picker.message.value
    picker.forget.click()
    assert list(picker.series()) == ["x"]
    upload(picker, GOOD)
    assert list(FilePicker("two.csv").series()) == ["y"]
    picker = FilePicker()
    assert picker.read().name == "example-weather.csv"
    upload(FilePicker("two.csv"), GOOD)
    assert FilePicker().read().name == "mine.csv"
    with pytest.raises(ValueError, match="There is no file 'three.csv'"):
        FilePicker("three.csv").read()


def test_a_path_is_read_as_the_file_is_now():
    picker = FilePicker("one.csv")
    Path("one.csv").write_text(GOOD)
    assert list(picker.series()) == ["a", "b"]


def test_a_mistyped_keyword_is_refused_at_once_and_stops_the_earlier_picker():
    picker = FilePicker()
    upload(picker, GOOD)
    with pytest.raises(ValueError, match="no keyword fil=. Did you mean fill="):
        picker = FilePicker("one.csv", fil="previous")
    with pytest.raises(ValueError, match="no keyword fil="):
        picker.series()
    with pytest.raises(ValueError, match="It takes time, columns"):
        FilePicker(xyz=1)
    with pytest.raises(ValueError, match="in quotes"):
        FilePicker(3)
    assert FilePicker().read().name == "mine.csv"


@pytest.mark.parametrize("options", [{"encoding": "latin-99"}, {"sep": 5}, {"fill": "next"}])
def test_a_bad_value_is_shown_and_raised(options):
    picker = FilePicker(**options)
    upload(picker, GOOD)
    assert "mine.csv was not read" in picker.message.value
    with pytest.raises(ValueError, match="mine.csv was not read"):
        picker.series()


def test_the_servers_limit_has_room_for_the_largest_upload():
    settings = Path(__file__).parents[1] / ".jupyter/jupyter_server_config.json"
    tornado = json.loads(settings.read_text())["ServerApp"]["tornado_settings"]
    assert tornado["websocket_max_message_size"] > MAX_UPLOAD + 10_000


@pytest.mark.parametrize(
    "name, stem",
    [
        ("~/data/été 2024.csv", "été_2024"),
        ("..\\<a>:b?.csv", "a_b"),
        ("???.csv", "file"),
        ("x" * 300, "x" * 50),
    ],
)
def test_any_name_gives_a_stem_that_can_be_saved(name, stem):
    assert File(name, None).stem == stem


def test_the_link_holds_the_file_and_its_name_as_text():
    path = Path("a&b'.csv")
    path.write_bytes("°C\n1\n".encode())
    link = ElementTree.fromstring(download_link(path).data)
    assert link.get("download") == path.name and link.text == f"Download {path.name}"
    assert b64decode(link.get("href").partition(",")[2]) == path.read_bytes()
