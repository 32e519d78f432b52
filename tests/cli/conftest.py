import json
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import onlooker as ol
from onlooker.cli import app

ROOMS = """\
S...#....
....#....
.........
....#....
##.###.##
....#....
.........
....#...G
"""


class Shell:
    """Runs commands in the test's own folder."""

    def run(self, line):
        return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)

    def json(self, line):
        result = self.run(f"{line} --json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def refusal(self, line):
        """The one sentence with which the command is refused."""
        result = self.run(line)
        assert result.exit_code == 2, result.output
        (sentence,) = [s for s in result.stderr.splitlines() if not s.startswith(("Note", "Comp"))]
        return sentence


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """A folder with rooms.txt, and tracks.csv of four synthetic subjects who head for its goal."""
    monkeypatch.chdir(tmp_path)
    Path("rooms.txt").write_text(ROOMS)
    episodes = ol.solve(ol.GridWorld(ol.read_layout("rooms.txt"), noise=0.2)).episodes(24)
    tracks = [ol.Track(e, subject=f"s{n % 4}", trial=str(n)) for n, e in enumerate(episodes)]
    ol.write_tracks(tracks, "tracks.csv")
    return Shell()
