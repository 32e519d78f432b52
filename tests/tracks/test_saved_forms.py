"""One small table, saved in the ways that people and spreadsheets save it."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

import onlooker as ol

HEADER = "subject,time,x,y\n"
ROWS = [
    "Zoë,0,1200.5,-3.25\n",
    "Zoë,0.5,1201.75,-4\n",
    "Zoë,1,1203,-5.5\n",
    "007,0,1100.25,7\n",
    "007,0.5,1101,8.5\n",
    "007,1,1102.5,9\n",
]
BODY = "".join(ROWS)
CLEAN = HEADER + BODY
EXPECTED = {
    "Zoë": ([0, 0.5, 1], [[1200.5, -3.25], [1201.75, -4], [1203, -5.5]]),
    "007": ([0, 0.5, 1], [[1100.25, 7], [1101, 8.5], [1102.5, 9]]),
}
FORMS = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace(";12", ";1.2"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "quoted after spaces": CLEAN.replace(",", '", "').replace("\n", '"\n"').join('" ')[:-2],
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "decomposed accent": CLEAN.replace("ë", "e\N{COMBINING DIAERESIS}"),
    "letter case": CLEAN.replace(HEADER, " Subject ID,TIME,Pos X,Pos Y\n"),
    "units in header": CLEAN.replace(HEADER, "subject,Time (s),x [cm],y_cm\n"),
    "units row": HEADER + "\n,s,cm,cm\n" + BODY,
    "title rows": "Open field, day 2\nExported by,Ann\n\n" + CLEAN,
    "comment": "# time in s, subject, x is east, y is north\n" + CLEAN,
    "blank rows": HEADER + ",,,\n".join(ROWS) + "\n\n",
    "totals": CLEAN + "Total,3,6909,11.75\n",
    "unlabelled totals": CLEAN + ",3,6909,11.75\n",
    "subtotals": HEADER + "".join([*ROWS[:3], "Zoë Total,1.5,3605.25,-12.75\n", *ROWS[3:]]),
    "remark": CLEAN + "Checked by Ann\n",
    "joined files": HEADER + "".join([*ROWS[:3], HEADER, *ROWS[3:]]),
    "unsorted": HEADER + "".join(ROWS[at] for at in (4, 2, 0, 5, 1, 3)),
    "merged cells": CLEAN.replace("Zoë,0.", ",0.")
    .replace("Zoë,1", ",1")
    .replace("007,0.", ",0.")
    .replace("007,1", ",1"),
    "one name in capitals": CLEAN.replace("Zoë,0,", "ZOË,0,"),
    "one name left out": CLEAN.replace("Zoë,0.5", ",0.5"),
}


def read(source, **options):
    return {t.subject: (t.t.tolist(), t.xy.tolist()) for t in ol.read_tracks(source, **options)}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_result(save, form):
    assert read(save(FORMS[form])) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings(save, encoding):
    assert read(save(CLEAN, encoding=encoding)) == EXPECTED


def test_workbook_with_notes_before_the_data_and_times_of_day(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the experiment"])
    sheet = book.create_sheet("Data")
    sheet.append(HEADER.strip().split(","))
    for subject, (times, positions) in EXPECTED.items():
        for t, xy in zip(times, positions, strict=True):
            sheet.append([subject, datetime.time(14, 5, int(t), int(t % 1 * 1e6)), *xy])
    book.save(tmp_path / "runs.xlsx")
    assert read(tmp_path / "runs.xlsx") == EXPECTED


def test_data_frame_with_an_index(save):
    frame = pd.read_csv(save(CLEAN)).set_index(["subject", "time"])
    assert read(frame) == EXPECTED


def test_names_that_all_look_like_numbers_stay_apart(save):
    names = ["007", "7", "1.10", "1.1", "1e3"]
    path = save("subject,x,y\n" + "".join(f"{name},1,2\n" for name in names))
    assert [track.subject for track in ol.read_tracks(path)] == names


def test_a_word_far_down_a_long_column_leaves_the_other_numbers_alone(save):
    rows = "a;1,125;2,5\n" * 300_000  # pandas parses this in several pieces
    [track] = ol.read_tracks(save(f"subject;x;y\n{rows}a;#DIV/0!;2,5\na;1,5;2,5\n"))
    np.testing.assert_array_equal(track.xy[[0, -3, -2, -1], 0], [1.125, 1.125, np.nan, 1.5])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (HEADER, "no rows of data"),
        ("a,b\n1,2\n", "no x and y .* 'a', 'b'"),
        (CLEAN.replace("1203", "about 1203"), "'about 1203' in column 'x', data row 3"),
        (CLEAN.replace(".", ","), "do not line up"),
        (CLEAN.replace("Zoë,1", '"Zoë,1'), "check its quotes"),
        ("frame,id,x1,y1,x2,y2\n0,1,1,2,5,6\n1,1,2,2,6,6\n", "corners of a box"),
        ("x,y,X\n1,2,3\n", "columns 'x' and 'X'"),
        ("x;y\n1.234;2,5\n1.240;3,5\n", "may or may not count thousands"),
        (CLEAN.replace("subject", "who"), "two places at time or step 0"),
    ],
)
def test_an_unclear_file_is_refused_with_its_cause(save, text, cause):
    with pytest.raises(ol.InputError, match=cause):
        ol.read_tracks(save(text))


@pytest.mark.parametrize("name", ["runs.csv", "runs.xlsx", "runs.h5"])
def test_damaged_files_raise_only_input_errors(tmp_path, name):
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(60):
        data = np.frombuffer(CLEAN.encode(), dtype=np.uint8).copy()
        data[rng.integers(len(data), size=6)] = rng.choice(list(b'\0\n\r",;:.e-9 \xff'), 6)
        (tmp_path / name).write_bytes(data[: rng.integers(len(data))].tobytes())
        try:
            ol.read_tracks(tmp_path / name)
        except ol.InputError:
            refused += 1
    assert refused > 20
