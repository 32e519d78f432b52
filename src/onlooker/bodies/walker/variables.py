"""What a walker's rules may ask about, and the words for it.

Distances are in strides, times in seconds and angles in degrees.
"""

from onlooker.bodies.body import Variable

SITUATION = (
    Variable("wall", "the nearest wall is {} strides away"),
    Variable("room", "the way ahead is clear for {} strides"),
    Variable("standing", "it has stood still for {} s"),
    Variable("going", "it has kept up full speed for {} s"),
    Variable("turned", "it last turned back {} s ago"),
    Variable("stale", "it has been on old ground for {} s"),
    Variable("elapsed", "it has searched for {} s"),
    Variable("nothing_new", "it has come upon nothing new for {} s"),
    Variable("unexplored", "the nearest unexplored place is {} strides away"),
    Variable("goal", "the goal is {} strides away"),
)
(
    WALL, ROOM, STANDING, GOING, TURNED, STALE, ELAPSED, NOTHING_NEW, UNEXPLORED, GOAL,
) = range(len(SITUATION))  # fmt: skip

WAY_VARIABLES = (
    Variable("habit", "that way follows a stride like the last with a chance of {}"),
    Variable("speed", "that way has {}% of full speed"),
    Variable("turn", "that way turns by {} degrees"),
    Variable("winding", "that way brings its recent turning to {} degrees to one side"),
    Variable("wall_after", "that way ends {} strides from a wall"),
    Variable("graze", "that way passes {} strides from a wall"),
    Variable("room_after", "that way leaves {} strides clear ahead"),
    Variable("slant", "that way ends {} degrees off parallel to a nearby wall"),
    Variable("fresh", "that way is {}% new ground"),
    Variable("age", "that way ends where it was {} s ago"),
    Variable("onward", "that way leads {} strides further from where it has lately been"),
    Variable("off_start", "that way ends facing {} degrees off the start"),
    Variable("pull", "that way heads for {}% of the openings"),
    Variable("pull_after", "that way ends facing {}% of the openings"),
    Variable("leadward", "that way gains {} strides toward the main opening"),
    Variable("off_any", "that way ends facing {} degrees off any opening"),
    Variable("unexplored_after", "that way ends facing an opening {} strides away"),
    Variable("goalward", "that way gains {} strides toward the goal"),
    Variable("off_goal", "that way ends facing {} degrees off the goal"),
)
(
    HABIT, SPEED, TURN, WINDING, WALL_AFTER, GRAZE, ROOM_AFTER, SLANT, FRESH, AGE, ONWARD,
    OFF_START, PULL, PULL_AFTER, LEADWARD, OFF_ANY, UNEXPLORED_AFTER, GOALWARD, OFF_GOAL,
) = range(len(WAY_VARIABLES))  # fmt: skip
