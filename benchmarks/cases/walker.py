"""The walker: simulating beside RatInABox, and fitting. A step is one sample of a path."""

import numpy as np

import onlooker as ol

SECONDS, PEER_STEPS = 600, 1000


def people(data):
    folder = data / "humans_vr_search"
    return ol.read_tracks(folder / "tracks", folder / "layouts")


def simulating(scale, data, senses):
    """Ten-minute runs in a maze of 100 x 47 cells that the fit has not seen."""
    if data is None:
        return None
    tracks = people(data)
    real = next(track for track in tracks if track.layout.name == "e1_1")
    others = [track for track in tracks if not track.layout.name.startswith("e1_1")]
    strategy = ol.Strategy.fit(others, senses=senses)

    def run():
        runs = strategy.simulate(
            real.layout, real.xy[0], seconds=SECONDS, runs=30 * scale, until_goal=False
        )
        return sum(map(len, runs))

    return {"onlooker": run, "RatInABox": lambda: ratinabox(strategy.body.tick)}


def ratinabox(tick):
    """Its own random motion, on the same clock, in a box with four inner walls: far fewer."""
    from ratinabox.Agent import Agent
    from ratinabox.Environment import Environment

    np.random.seed(0)  # it has no generator of its own
    box = Environment()
    for x, y in (0.2, 0.0), (0.4, 0.4), (0.6, 0.0), (0.8, 0.4):
        box.add_wall([[x, y], [x, y + 0.6]])
    agent = Agent(box, {"dt": tick})
    for _ in range(PEER_STEPS):
        agent.update()
    return PEER_STEPS


def case_walking_by_touch(scale, data):
    """Simulating a walker with touch, in samples of path"""
    return simulating(scale, data, ("touch",))


def case_walking_by_sight(scale, data):
    """Simulating a walker with sight, in samples of path"""
    return simulating(scale, data, ("touch", "sight"))


def case_fitting_walker(scale, data):
    """Fitting a walker to all of humans_vr_search, in samples"""
    if data is None:
        return None
    tracks = people(data) * scale

    def run():
        ol.Strategy.fit(tracks)
        return sum(map(len, tracks))

    return {"onlooker": run}
