"""The walker with hands: simulating beside RatInABox, and fitting. The logs are synthetic."""

import numpy as np

import onlooker as ol

PEER_STEPS = 1000


def case_treasure_hunting(scale, data):
    """Simulating a walker with two hands in an unseen room, in steps"""
    strategy, room = ol.Strategy.fit(ol.treasure_hunt_logs()), ol.bundled_rooms("unseen")[0]

    def run():
        runs = strategy.simulate(room, seconds=600, runs=50 * scale, until_goal=False)
        return sum(map(len, runs))

    return {"onlooker": run, "RatInABox": ratinabox}


def ratinabox():
    """Its own random motion, with no hands, in a room with one table."""
    from ratinabox.Agent import Agent
    from ratinabox.Environment import Environment

    np.random.seed(0)  # it has no generator of its own
    table = [[3, 3], [5, 3], [5, 3.6], [3, 3.6]]
    room = Environment({"boundary": [[0, 0], [8, 0], [8, 7], [0, 7]], "holes": [table], "dx": 0.5})
    agent = Agent(room, {"dt": 0.25, "speed_mean": 0.4})
    for _ in range(PEER_STEPS):
        agent.update()
    return PEER_STEPS


def case_fitting_hands(scale, data):
    """Fitting a walker with hands to ten logs, in steps"""
    logs = [log for seed in range(scale) for log in ol.treasure_hunt_logs(seed)]

    def run():
        ol.Strategy.fit(logs)
        return sum(map(len, logs))

    return {"onlooker": run}
