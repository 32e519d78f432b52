"""The report, in a real browser."""

import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import onlooker as ol
from onlooker.report.page import Plot, Report, Rerun, Table, write_report
from onlooker.report.places import paths_figure
from onlooker.report.replay import Replay

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
NAME = "=1+1 </script><b>Zoë</b> $x^$"
BLUE = [0, 114, 178, 255]

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on the PATH")


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """The page of a walk along a corridor of five cells, and what the browser met on opening it."""
    layout = ol.Layout.from_text("S...G")
    groups = {NAME: [ol.Track([(col, 0) for col in range(4)], [0, 10, 20, 30], NAME, layout)]}
    parts = {
        "Paths": Plot("paths", paths_figure(groups, layout)),
        "Replay": Replay(layout, groups),
        "Subjects": Table("subjects", pd.DataFrame({"subject": [NAME, "007"]})),
    }
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(Report(NAME, [NAME], parts), Rerun(NAME, {"seed": 5}, [NAME]), path)
    with sync_playwright() as playwright:
        page, errors, requests = (
            playwright.chromium.launch(executable_path=CHROMIUM).new_page(),
            [],
            [],
        )
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        yield page, errors, requests


def colour_of_cell(page, col):
    script = """col => [...document.querySelector("canvas").getContext("2d")
        .getImageData(200 * col + 100, 100, 1, 1).data]"""
    return page.evaluate(script, col)


def test_the_page_needs_no_other_file(opened):
    page, errors, requests = opened
    assert not errors
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert page.evaluate("document.querySelector('img').naturalWidth") > 100


def test_users_text_stays_text(opened):
    page = opened[0]
    expect(page.locator("h1")).to_have_text(NAME)
    expect(page.locator(".scroll td")).to_have_text([NAME, "007"])
    expect(page.locator("b")).to_have_count(0)


def test_the_slider_moves_the_subject(opened):
    page = opened[0]
    expect(page.locator("output")).to_have_text("30 of 30 s")
    assert colour_of_cell(page, 3) == BLUE
    page.get_by_label("Time").fill("12")
    assert colour_of_cell(page, 1) == BLUE != colour_of_cell(page, 3)


def test_play_advances_the_clock(opened):
    page = opened[0]
    page.get_by_label("Time").fill("0")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("output")).not_to_have_text("0 of 30 s")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button")).to_have_text("Play")
