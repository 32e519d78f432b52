import json
import re
from pathlib import Path


def test_the_demo_runs_both_jobs_and_links_their_reports(shell):
    result = shell.json("demo")
    assert result["learn"]["share"] > 0.95
    assert result["simulate"]["chance"] > 0.5
    page = Path(result["report"])
    links = re.findall(r'<a href="(.*?)"', page.read_text("utf-8"))
    assert len(links) == 3
    assert all((page.parent / link).is_file() for link in links)


def test_reproduce_prints_the_claims_that_it_writes(shell):
    claims = shell.json("reproduce river --workers 1 --out papers")["claims"]
    written = json.loads(Path("papers/river/results.json").read_text())["claims"]
    assert written
    assert claims == [{"experiment": "river", **claim} for claim in written]
