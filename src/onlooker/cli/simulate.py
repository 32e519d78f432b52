"""`onlooker simulate`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from onlooker.cli.explain import Saved, load_strategy
from onlooker.cli.options import Reading, Seed, option, pair
from onlooker.cli.output import Output

if TYPE_CHECKING:
    from onlooker.report.page import Part, Report
    from onlooker.strategy.survey import Survey
    from onlooker.tracks.track import Track

REAL = "Recorded tracks to draw beside the runs, which then start where those did."


def simulate(
    saved: Saved,
    place: Annotated[Path, Argument(metavar="LAYOUT", help="The layout to search.")],
    output: Output,
    sources: Annotated[list[str] | None, Argument(metavar="TRACKS", help=REAL)] = None,
    start: Annotated[str | None, option("X,Y", "[default: the layout's]")] = None,
    seconds: Annotated[float | None, option("S", "[default: the longest fitted track's]")] = None,
    steps: Annotated[int | None, option("N", "In place of --seconds.")] = None,
    runs: Annotated[int, option("N", "How many searchers.")] = 100,
    past_goal: Annotated[bool, Option("--past-goal", help="Search on after the goal.")] = False,
    seed: Seed = 0,
    *,
    reading: Reading,
) -> "Report":
    """Run a strategy in a layout: where do searchers go, and do they find the goal?"""
    from onlooker.report.page import Report
    from onlooker.tracks.write import write_tracks

    output.claim("simulate", [saved, place, reading.trials, *(sources or [])])
    strategy, layout = load_strategy(saved), reading.layout(place)
    real = [t for t in reading.tracks(sources, layout) if t.seen.any()] if sources else []
    firsts = [track.xy[track.seen.argmax()] for track in real]
    starts: Any = pair(start, "--start") if start else list(filter(layout.is_floor, firsts)) or None
    survey = strategy.survey(
        layout, starts, seconds=seconds, steps=steps, runs=runs, seed=seed, until_goal=not past_goal
    )
    write_tracks(survey.runs, output.folder / "runs.csv")

    names = ("chance", "median_time", "duration", "unit", "coverage", "unfound")
    facts = {name: getattr(survey, name) for name in names}
    facts |= {"runs": output.folder / "runs.csv", "seed": seed}
    question = f"How would they search {layout.name}?"
    return Report(question, [survey.summary()], _parts(survey, real), facts)


def _parts(survey: "Survey", real: "list[Track]") -> "dict[str, Part]":
    from onlooker.report.figures import new_figure
    from onlooker.report.page import Part, Plot, Table
    from onlooker.report.places import panel_size, paths_figure
    from onlooker.report.replay import Replay
    from onlooker.report.survey import plot_finding, plot_visits

    layout, groups = survey.layout, {"recorded": real, "simulated": survey.runs}
    width, height = panel_size(layout)
    summed, panels = new_figure(1, 2 if layout.goals else 1, size=(width + 1, max(height, 3.5)))
    plot_visits(survey, panels[0])
    if layout.goals:
        plot_finding(survey, panels[1])
    parts: dict[str, Part] = {
        "Paths": Plot("paths", paths_figure(groups, layout), "Every run is in runs.csv."),
        "Where the time goes": Plot("visits", summed),
        "Replay": Replay(layout, groups),
    }
    if len(survey.unfound):
        parts["Places that nobody finds"] = Table("unfound", survey.unfound)
    parts["Visits"] = Table("visits", survey.places)
    return parts
