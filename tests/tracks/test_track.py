"""The type, and writing it."""

import csv
import dataclasses

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import onlooker as ol
from onlooker.tracks.write import write_table

AWKWARD = ["=1+1", "007", "1.10", "-x", "@a", "1-2", "MAR1", "TRUE", "'a", " a", "a ", "1e5"]
PLAIN = ["12", "NA", "Total", "Zoë", 'a,"b"', "two\nlines", None]


def test_gaps_part_a_track_into_pieces():
    track = ol.Track(
        [(0, 0), (1, 0), (np.inf, 0), (3, 0)], t=[0, 1, 2, 3], extra={"n": [5, 6, 7, 8]}
    )
    assert [piece.t.tolist() for piece in track.pieces()] == [[0, 1], [3]]
    assert track.between(0.5, 2).extra["n"].tolist() == [6, 7]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"xy": [1, 2]}, "shape"),
        ({"xy": [(1, 2), (3,)]}, "equal rows"),
        ({"t": [1, 0]}, "falls from 1 to 0"),
        ({"t": [0, np.nan]}, "missing value"),
        ({"hands": np.zeros((2, 2))}, r"shape \(2, 2, 2\)"),
        ({"layout": "maze.txt"}, "read_layout"),
    ],
)
def test_a_track_checks_itself(fields, cause):
    with pytest.raises(ol.InputError, match=cause):
        ol.Track(**{"xy": [(0, 0), (1, 0)]} | fields)


def test_a_read_track_has_every_field_ready_for_compiled_code(save):
    [track] = ol.read_tracks(save("t,col,row,heading\n0,0,0,0\n1,1,0,0\n"))
    assert list(vars(track)) == [field.name for field in dataclasses.fields(ol.Track)]
    for values in (track.xy, track.t, track.heading):
        assert (values.dtype, values.flags.c_contiguous, values.flags.writeable) == (
            float,
            True,
            True,
        )


def random_track(rng, cells):
    count = rng.integers(2, 30)
    xy = np.cumsum(
        rng.integers(-1, 2, (count, 2)) if cells else rng.normal(size=(count, 2)), axis=0
    )
    xy = xy + 50.0
    xy[rng.integers(count)] = 0  # in a tracker's file, this would be a lost point
    xy[1:][rng.random(count - 1) < 0.2] = np.nan
    optional = {
        "t": rng.choice([0, 2e9]) + np.cumsum(rng.choice([0, 40], count)),
        "heading": rng.uniform(-3, 3, count),
        "hands": np.where(rng.random((count, 2, 1)) < 0.2, np.nan, rng.normal(size=(count, 2, 2))),
    }
    names = [*AWKWARD, *PLAIN]
    return ol.Track(
        xy,
        subject=names[rng.integers(len(names))],
        trial=rng.choice([None, "1", "01"]),
        extra={"day": rng.choice(["a", "=b", ""], count), "likelihood": rng.random(count)},
        **{key: values for key, values in optional.items() if rng.random() < 0.6},
    )


@pytest.mark.parametrize("seed", range(20))
def test_written_tracks_read_back_the_same(tmp_path, seed):
    rng = np.random.default_rng(seed)
    tracks = [random_track(rng, cells=seed % 2) for _ in range(8)]
    ol.write_tracks(tracks, tmp_path / "out.csv")
    for ours, back in zip(tracks, ol.read_tracks(tmp_path / "out.csv"), strict=True):
        assert (back.subject, back.trial) == (ours.subject, ours.trial)
        for key in ("xy", "t", "heading", "hands"):
            if getattr(ours, key) is None:
                assert getattr(back, key) is None
            else:
                assert_allclose(getattr(back, key), getattr(ours, key), rtol=1e-12)
        assert_array_equal(back.extra["day"], ours.extra["day"])
        assert_allclose(back.extra["likelihood"], ours.extra["likelihood"], rtol=1e-12)


def test_written_tracks_find_their_layouts_again(tmp_path):
    layouts = [ol.Layout.from_text("...", name) for name in ("01", "1")]
    ol.write_tracks(
        [ol.Track([(0, 0), (1, 0)], layout=one) for one in layouts], tmp_path / "out.csv"
    )
    assert [track.layout for track in ol.read_tracks(tmp_path / "out.csv", layouts)] == layouts


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_stays_text_in_a_spreadsheet(tmp_path, dtype):
    names = pd.Series([*AWKWARD, *PLAIN], dtype=dtype)
    write_table(pd.DataFrame({"=name": names, "x": -1.5}), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=name", "x"]
    assert rows == [[f"'{name}", "-1.5"] for name in AWKWARD] + [[n or "", "-1.5"] for n in PLAIN]
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")  # or Excel garbles Zoë
