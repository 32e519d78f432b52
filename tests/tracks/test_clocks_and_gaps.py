import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import onlooker as ol


def timed(times, title="time", **options):
    frame = pd.DataFrame({title: times, "x": np.arange(len(times)) + 0.5, "y": 2.0})
    return ol.read_tracks(frame, **options)[0]


def gaps(xy, **options):
    return np.flatnonzero(~ol.read_tracks(xy, **options)[0].seen).tolist()


@pytest.mark.parametrize(
    ("title", "times"),
    [
        ("time", ["00:00.0", "00:01.5", "00:03.0"]),
        ("time", ["14:05:59", "14:06:00,5", "14:06:02"]),
        ("time", ["23:59:59", "00:00:00.5", "00:00:02"]),
        ("time", ["59:59.0", "00:00.5", "00:02.0"]),
        ("time", ["11:59:59 AM", "12:00:00.5 PM", "12:00:02 PM"]),
        ("time", ["01/02/2024 23:59:59", "02/02/2024 00:00:00.5", "02/02/2024 00:00:02"]),
        ("time", ["02/01/2024 23:59:59", "02/02/2024 00:00:00.5", "02/02/2024 00:00:02"]),
        (
            "time",
            ["2024-03-31T01:59:59+01:00", "2024-03-31T03:00:00.5+02:00", "2024-03-31T01:00:02Z"],
        ),
        ("time", pd.to_datetime([0, 1500, 3000], unit="ms")),
        ("time", pd.to_timedelta([0, 1500, 3000], unit="ms")),
        ("timestamp", [1_700_000_000, 1_700_000_001.5, 1_700_000_003]),
        ("timestamp", [1_700_000_000_000, 1_700_000_001_500, 1_700_000_003_000]),
        ("Time (ms)", [0, 1500, 3000]),
        ("time_min", [0, 0.025, 0.05]),
    ],
)
def test_every_clock_gives_seconds(title, times):
    track = timed(times, title)
    assert_allclose(track.t, [0, 1.5, 3])
    assert track.xy[:, 0].tolist() == [0.5, 1.5, 2.5]


@pytest.mark.parametrize(
    ("times", "unit"),
    [(np.arange(20) * 40, "ms"), (45_356.5 + np.arange(20) / 25 / 86_400, "days")],
)
def test_a_clock_that_may_not_count_seconds_needs_its_unit(times, unit):
    with pytest.raises(ol.InputError, match=r"unit of column 'time' .* is unclear"):
        timed(times)
    assert_allclose(timed(times, columns=f"t=time ({unit})").t, np.arange(20) / 25, atol=1e-5)


def test_a_time_in_frames_takes_fps():
    assert timed([4, 5, 6], "Time (frames)", fps=2).t.tolist() == [2, 2.5, 3]


def test_a_coarse_clock_keeps_the_order_of_the_rows():
    assert timed([0, 0, 0, 1, 1, 1]).xy[:, 0].tolist() == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]


def test_a_clock_that_starts_again_is_refused():
    with pytest.raises(ol.InputError, match="name the column that tells tracks apart"):
        timed([0, 1, 2, 3, 0.5, 1.5, 2.5, 3.5])


def test_a_row_without_a_time_is_a_gap():
    track = timed([0, np.nan, 2])
    assert (track.t.tolist(), track.seen.tolist()) == ([0, 1, 2], [True, False, True])


@pytest.mark.parametrize("nowhere", [0, -1, -9999, np.inf, 1.7e308])
def test_stand_ins_for_lost_points_become_counted_gaps(lap, caplog, nowhere):
    lap[:3] = lap[50:70] = nowhere
    assert gaps(lap) == [*range(3), *range(50, 70)]
    assert "23 of 200 points are lost" in caplog.text


def test_passing_through_the_origin_is_no_gap():
    assert gaps(np.linspace((-5, -5), (5, 5), 41)) == []
    assert gaps([(0, 0), (0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) == []


def test_a_leap_away_and_back_is_a_gap_unless_raw(lap):
    lap[80:83] += 40
    assert gaps(lap) == [80, 81, 82]
    assert gaps(lap, raw=True) == []


def test_a_sudden_jump_is_broken_by_a_gap(lap):
    lap[0] += 40
    lap[120:] += 40
    assert gaps(lap) == [0, 120]


def test_a_jump_over_a_pause_in_the_clock_keeps_its_points(lap):
    frame = pd.DataFrame({"t": np.arange(200) / 5, "x": lap[:, 0], "y": lap[:, 1]})
    assert gaps(frame.drop(range(50, 100))) == []


def test_a_dash_after_a_long_rest_is_kept():
    xy = 5 + np.random.default_rng(0).normal(0, 0.01, (1000, 2))
    xy[-9:, 0] += np.cumsum([0.3, 1, 3, 5, 5, 5, 3, 1, 0.3])
    assert gaps(xy) == []


def test_the_users_array_is_left_as_it_was(lap):
    lap[50] = 0
    before = lap.copy()
    ol.read_tracks(lap, scale=2, flip_y=True)
    assert_array_equal(lap, before)


def test_a_date_column_joins_the_time_of_day(save):
    text = "date,time,col,row\n31.01.2024,22:00:00,0,0\n01.02.2024,01:00:00,1,0\n"
    [track] = ol.read_tracks(save(text))
    assert (track.t.tolist(), track.xy[:, 0].tolist()) == ([0, 3 * 3600], [0, 1])


@pytest.mark.parametrize("times", [[12.5] * 6, [0.9, 0.3, 0.5, 0.4, 0.8, 0.2]])
def test_durations_are_no_clock(times, caplog):
    [track] = ol.read_tracks(
        pd.DataFrame({"time": times, "step": range(6), "col": range(6), "row": 0})
    )
    assert (track.t, track.xy[:, 0].tolist()) == (None, [0, 1, 2, 3, 4, 5])
    assert "Did not use the times" in caplog.text
