import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt, label

import onlooker as ol
from onlooker.layouts.rooms import is_on_table, read_room

ROOM = """\
format: 1
size: [4, 3]
start: [0.5, 0.5]
treasure: [2.5, 1.3]
tables:
- [2, 1, 3.2, 1.6]
radiators:
- [0, 2.85, 1, 3]
unique:
  door: [0, 0, 0.05, 0.9]
"""


def test_a_room_file_gives_furniture_in_metres(tmp_path):
    (tmp_path / "study.room").write_text(ROOM)
    room = ol.read_layout(tmp_path / "study.room")
    assert (room.name, room.start, room.goal) == ("study", (0.5, 0.5), (2.5, 1.3))
    assert room.blocked.sum() * room.cell_size**2 == pytest.approx(1.2 * 0.6 + 0.15)
    points = [(1.99, 1.3), (2.01, 1.3), (0.02, 0.4), (4.01, 1)]
    assert room.is_floor(points).tolist() == [True, False, True, False]
    assert [(thing.kind, thing.name) for thing in room.things][-1] == ("unique", "door")


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("format: 1", "format: 2", "at format"),
        ("[4, 3]", "[400, 3]", "1 to 100 metres"),
        ("[4, 3]", "[4, .nan]", "at size.1"),
        ("[4, 3]", "[4, 3", "not YAML"),
        ("tables:", "tabels:", "at tabels .*walls, tables"),
        ("[2, 1, 3.2, 1.6]", "[2, 1, 4.2, 1.6]", r"table at \[2.0, 1.0, 4.2, 1.6\]"),
        ("[2, 1, 3.2, 1.6]", "[2, 1, 1.2, 0.6]", "left, top, right, bottom"),
        ("[2, 1, 3.2, 1.6]", "[2, 1, 1.0e+308, 1.6]", "inside the room"),
        ("[0.5, 0.5]", "[2.5, 1.5]", "start"),
        ("[2.5, 1.3]", "[0.5, 2.9]", "on a table or on the floor"),
        (ROOM, "just words", "no entries"),
        ("radiators:", "tables:", "'tables' again on line 7"),
        ("unique:", "unique:\n  door: [1, 0, 2, 0.05]", "'door' again"),
    ],
)
def test_a_faulty_room_file_is_refused_with_the_cause(tmp_path, good, bad, message):
    (tmp_path / "bad.room").write_text(ROOM.replace(good, bad))
    with pytest.raises(ol.InputError, match=message):
        read_room(tmp_path / "bad.room")


def test_an_entry_may_be_empty_and_a_name_may_be_a_number(tmp_path):
    (tmp_path / "a.room").write_text(ROOM.replace("door", "101") + "cupboards:\n")
    assert [thing.name for thing in read_room(tmp_path / "a.room").things] == ["", "", "101"]


def test_a_written_room_reads_back_the_same(tmp_path):
    room = ol.generate_room(3)
    ol.write_room(room, tmp_path / "a.room")
    again = read_room(tmp_path / "a.room")
    assert np.array_equal(again.blocked, room.blocked)
    assert set(again.things) == set(room.things)
    assert again.goal == room.goal


def test_a_body_can_get_everywhere_in_bundled_and_generated_rooms():
    fit, unseen = ol.bundled_rooms("fit"), ol.bundled_rooms("unseen")
    assert (len(fit), len(unseen)) == (4, 6)
    rooms = [*fit, *unseen, *map(ol.generate_room, range(15))]
    assert len({room.blocked.tobytes() for room in rooms}) == len(rooms)
    assert {is_on_table(room, room.goal) for room in rooms} == {True, False}
    for room in rooms:
        roomy = distance_transform_edt(np.pad(~room.blocked, 1)) * room.cell_size > 0.3
        assert label(roomy)[1] == 1, room.name
        assert {"table", "cupboard", "unique"} <= {thing.kind for thing in room.things}, room.name


def test_the_generator_keeps_to_its_seed_and_size():
    assert ol.generate_room(5).things == ol.generate_room(5).things
    assert ol.generate_room(0, size=(20, 12)).blocked.shape == (240, 400)
    assert ol.generate_room(0, size=(1, 1)).blocked.shape == (20, 20)
