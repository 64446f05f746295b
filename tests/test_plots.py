import io
from types import SimpleNamespace
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import date2num
from matplotlib.patches import FancyBboxPatch

from qorc_helpers import plots

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
VALUES = np.random.default_rng(0).uniform(1, 2, (6, 3))
DAYS = pd.date_range("2024-03-01", periods=6)


@pytest.fixture(autouse=True)
def style():
    with plt.style.context(plots.STYLE):
        yield
    plt.close("all")


def written():
    """The texts in the drawn figure. Whatever was set as maths comes apart, and is not found."""
    svg = io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        plt.savefig(svg, format="svg")
    nodes = ElementTree.fromstring(svg.getvalue()).iterfind(".//{*}text")
    return [node.text or "" for node in nodes]


def banded(values):
    return SimpleNamespace(values=values, lower=values - 1, upper=values + 2, level=0.9)


NAMES = {
    "US$ a_b_c $": "US$ a_b_c $",
    "$x$": "$x$",
    r"\$ or $\no{$": r"\$ or $\no{$",
    "_hidden": "_hidden",
    ("north", 2): "north, 2",
    2024: "2024",
    0.125: "0.125",
    pd.Period("1999Q3"): "1999Q3",
}
# Each call, and in how many places it shows the name.
CALLS = {
    "series": (lambda name, table: plots.series(table.rename_axis([name]), {name: table}), 3),
    "forecast": (lambda name, table: plots.forecast(table[:4], banded(table[4:]), title=name), 2),
    "attractors": (lambda name, table: plots.attractors({name: table.rename_axis([name])}), 3),
    "lines": (lambda name, table: plots.lines(table, name, name), 3),
    "bars": (lambda name, table: plots.bars(table.T @ table, name, name), 4),
    "scores": (lambda name, table: plots.scores(table, name), 2),
    "heat_map": (lambda name, table: plots.heat_map(table.T @ table, name, name, name), 5),
}


@pytest.mark.parametrize("name", NAMES, ids=str)
@pytest.mark.parametrize("call", CALLS)
def test_any_name_is_drawn_as_it_is_written(call, name):
    draw, n_places = CALLS[call]
    draw(name, pd.DataFrame(VALUES, columns=[name, "b", "c"]))
    assert sum(text.startswith(NAMES[name]) for text in written()) == n_places


# Each index, and where its rows belong on the axis.
INDEXES = {
    "periods": (DAYS.to_period(), date2num(DAYS)),
    "months": (
        pd.period_range("2024-01", periods=6, freq="M"),
        date2num(pd.date_range("2024-01", periods=6, freq="MS")),
    ),
    "dates": (DAYS, date2num(DAYS)),
    "date objects": (pd.Index(DAYS.date), date2num(DAYS)),
    "zoned": (DAYS.tz_localize("Asia/Tokyo"), date2num(DAYS) - 9 / 24),
    "durations": (pd.to_timedelta(range(6), "h"), range(6)),
    "clock times": (pd.Index(pd.date_range("2024", periods=6, freq="h").time), range(6)),
    "text": (pd.Index([f"US$ a_b_{i} $" for i in range(6)]), range(6)),
    "two levels": (pd.MultiIndex.from_product([[2023, 2024], [1, 2, 3]]), range(6)),
    "intervals": (pd.interval_range(0, 6), range(6)),
    "nullable": (pd.Index(range(10, 16), "Int64"), range(10, 16)),
}


@pytest.mark.parametrize("kind", INDEXES)
def test_truth_forecast_and_border_share_any_time_axis(kind):
    index, places = INDEXES[kind]
    truth = pd.Series(VALUES[:, 0], index, name="sales")
    plots.series(truth, {"forecast": truth.iloc[4:]}, borders=[index[4]])
    assert "sales" in written()
    true, forecast, border = (line.get_xydata() for line in plt.gca().lines)
    np.testing.assert_allclose(true, np.column_stack([places, truth]), rtol=1e-12)
    np.testing.assert_array_equal(forecast, true[4:])
    assert border[0, 0] == true[4, 0]


@pytest.mark.parametrize("kind", INDEXES)
def test_every_plot_takes_any_index(kind):
    index, places = INDEXES[kind]
    table = pd.DataFrame(VALUES, index, list("abc")).astype("Float64")
    plots.lines(table["a"], "x", "y")
    written()
    np.testing.assert_allclose(plt.gca().lines[0].get_xydata()[:, 0], places, rtol=1e-12)
    plots.attractors({"path": table})
    written()
    np.testing.assert_allclose(plt.gcf().axes[0].collections[0].get_array(), places, rtol=1e-12)
    for draw in (plots.bars, plots.scores, lambda rows: plots.heat_map(rows, "x", "y", "z")):
        draw(table["a"])
        ticks = plt.gca().get_xticklabels() if draw is plots.bars else plt.gca().get_yticklabels()
        assert len({tick.get_text() for tick in ticks} & set(written())) == 6


@pytest.mark.parametrize("kind", INDEXES)
@pytest.mark.parametrize("with_truth", [False, True])
def test_a_rising_forecast_and_its_band_stay_in_the_figure(kind, with_truth):
    index, places = INDEXES[kind]
    table = pd.DataFrame(VALUES[:, :2], index, ["a", "b"])
    rising = table.iloc[4:] * 50
    plots.forecast(table.iloc[:4], banded(rising[["b", "a"]]), table[4:] if with_truth else None)
    assert {"forecast", "90% band"} <= set(written())
    for ax, name in zip(plt.gcf().axes, table, strict=True):
        assert list(ax.lines[0].get_ydata()) == list(table[name])[: 6 if with_truth else 4]
        corners = ax.collections[0].get_paths()[0].get_extents()
        np.testing.assert_allclose(corners.intervalx, list(places)[4:], rtol=1e-12)
        assert list(corners.intervaly) == [rising[name].min() - 1, rising[name].max() + 2]
        assert ax.get_ylim()[0] < table[name].min() and corners.y1 < ax.get_ylim()[1]


def test_the_truth_sets_the_scale_only_where_it_is_known():
    truth = pd.Series(VALUES[:, 0], DAYS)
    plots.series(truth, {"strays": 50 * truth.iloc[4:]})
    assert plt.ylim()[1] < 3
    plots.series(truth.iloc[:4], {"rises": 50 * truth.iloc[4:]})
    assert plt.ylim()[1] > 50 * truth.iloc[4:].max()
    plots.series(truth.iloc[:0], {"alone": truth, "empty": truth.iloc[:0]})
    assert plt.ylim()[1] > truth.max()


def test_ticks_show_local_time_and_durations_their_unit():
    hours = pd.date_range("2024-03-01 09:00", periods=6, freq="h", tz="Asia/Tokyo")
    plots.series(pd.Series(VALUES[:, 0], hours), borders=["2024-03-01 11:00"])
    assert {"09:00", "14:00", "value"} <= set(written())
    true, border = (line.get_xydata() for line in plt.gca().lines)
    assert border[0, 0] == true[2, 0]
    plots.series(pd.Series(VALUES[:, 0], hours - hours[0]))
    assert "time (hours)" in written()


def test_rows_named_by_text_keep_their_order():
    week = pd.Series(VALUES[:4, 0], ["Sat", "$Sun$", "Sat", "$Sun$"])
    plots.series(week, {"same rows": week})
    assert [text for text in written() if "S" in text] == list(week.index)
    with pytest.raises(ValueError, match="names repeat"):
        plots.series(week, {"which Sunday?": week.iloc[3:]})
    plots.series(week.iloc[:2], {"later": pd.Series([1, 2], ["Tue", "Mon"])})
    assert list(plt.gca().lines[1].get_xdata()) == [2, 3]


def test_forecasts_are_matched_by_name_and_gaps_are_drawn():
    truth = pd.DataFrame(VALUES, columns=list("abc"))
    truth.iloc[2] = np.nan
    plots.series(truth[["c", "a"]], {"same": truth})
    for ax in plt.gcf().axes:
        np.testing.assert_array_equal(*(line.get_xydata() for line in ax.lines))
    plots.series(truth["a"], {"unnamed": pd.Series(VALUES[:, 1])})
    assert "unnamed" in written()
    twins = truth.set_axis(list("aab"), axis=1)
    plots.series(twins, {"same": twins})
    assert [len(ax.lines) for ax in plt.gcf().axes] == [2, 2, 2]
    with pytest.raises(ValueError, match="'other' has the columns"):
        plots.series(truth["a"], {"other": truth["b"]})
    with pytest.raises(ValueError, match="three columns"):
        plots.attractors({"x": truth["a"]})


def test_photon_patterns_are_written_without_commas():
    plots.bars(pd.Series({(1, 0, 1): 0.5, (0, 2, 0): 0.5}))
    assert {"101", "020"} <= set(written())


@pytest.mark.parametrize(
    "stage, places", [(None, []), ("state", [0]), (["next state", "chip"], [2, 5])]
)
def test_the_loop_marks_its_stages_without_colour(stage, places):
    plots.loop(stage)
    stages = ["state", "phases", "chip", "counts", "readout", "next state"]
    texts = written()
    assert [text for text in texts if text in stages] == stages
    assert texts.count("▼ this lesson") == len(places)
    cards = [patch for patch in plt.gcf().axes[0].patches if isinstance(patch, FancyBboxPatch)]
    assert [i for i, card in enumerate(cards) if card.get_linewidth() > 2] == places
    with pytest.raises(ValueError, match="no stage 'circuit'.*'chip'"):
        plots.loop("circuit")


def test_a_circuit_is_drawn_in_silence(capsys, monkeypatch):
    import perceval as pcvl

    shown = []
    monkeypatch.setattr(plt, "show", lambda: shown.extend(written()))
    plots.circuit(pcvl.Circuit(2) // pcvl.BS() // pcvl.PS(pcvl.P("px0")))
    assert any("px0" in text for text in shown)
    assert capsys.readouterr().out == ""
