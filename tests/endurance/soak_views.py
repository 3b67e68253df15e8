"""The soak's input, its views, and the total that each must show.

A commit is one second of event time. It brings new keys, each of which takes the steps
0 to 3 in that commit and the next three, and then never returns.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

STEPS = 4
CURRENCIES = 20
DEADLINE = 5
KEPT = "'20 seconds'"

SCHEMA = f"""
CREATE STREAM events (k BIGINT, step INT, currency INT, note TEXT, ts TIMESTAMP,
  arrived AS PROCTIME(), WATERMARK FOR ts AS ts) WITH (retention = {KEPT});
CREATE TABLE rates (currency INT PRIMARY KEY, rate INT, ts TIMESTAMP,
  WATERMARK FOR ts AS ts) WITH (retention = {KEPT});
CREATE TABLE desks (currency INT PRIMARY KEY, commits INT);
INSERT INTO desks SELECT i, 0 FROM generate_series(0, {CURRENCIES - 1}) AS i;
CREATE VIEW recent AS SELECT currency, count(*) AS n FROM events
  WHERE arrived > now() - INTERVAL '10' SECOND GROUP BY currency;
"""


def commit(number: int, keys: int) -> str:
    time = f"TIMESTAMP '2024-01-01' + {number} * INTERVAL '1 second'"
    return f"""
        INSERT INTO rates SELECT i, 1, {time}
        FROM generate_series(0, {CURRENCIES - 1}) AS i;
        UPDATE desks SET commits = {number + 1};
        INSERT INTO events (k, step, currency, note, ts)
        SELECT ({number} - step)::BIGINT * {keys} + i, step, i % {CURRENCIES},
          repeat(to_hex((i + {number}) * 2654435761), 8), {time}
        FROM generate_series(0, {min(number, STEPS - 1)}) AS step,
          generate_series(0, {keys - 1}) AS i"""


def reached(step: int, commits: int) -> int:
    """Of how many commits the new keys have come as far as this."""
    return max(0, commits - step)


def events(commits: int) -> int:
    return sum(reached(step, commits) for step in range(STEPS))


def successors(commits: int) -> int:
    return events(commits) - commits


@dataclass(frozen=True)
class View:
    """Its column x adds up to `total` of the commits, times the new keys of each."""

    sql: str
    total: Callable[[int], int]
    options: str = f"retention = {KEPT}"


def windows(call: str, value: str = "count(*)") -> str:
    return (
        f"SELECT k, window_end, {value} AS x FROM {call} "
        "GROUP BY k, window_start, window_end"
    )


def pattern(clauses: str) -> str:
    return (
        "SELECT * FROM events MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts "
        f"MEASURES 1 AS x, a.note AS note, MATCH_ROWTIME() AS at {clauses})"
    )


VIEWS = {
    "tumbling": View(windows("TUMBLE(events, ts, INTERVAL '10' SECOND)"), events),
    "hopping": View(
        windows("HOP(events, ts, INTERVAL '5' SECOND, INTERVAL '10' SECOND)"),
        lambda commits: 2 * events(commits),
    ),
    "sessions": View(
        windows(
            "SESSION(TABLE events PARTITION BY k, DESCRIPTOR(ts), INTERVAL '3' SECOND)",
            "count(DISTINCT currency)",
        ),
        lambda commits: commits,
    ),
    "pairs": View(
        """SELECT a.k, a.ts, b.note, 1 AS x FROM events a JOIN events b ON a.k = b.k
        AND b.step = a.step + 1 AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '5' SECOND""",
        successors,
    ),
    "priced": View(
        """SELECT e.k, e.ts, r.rate AS x FROM events e
        JOIN rates FOR SYSTEM_TIME AS OF e.ts AS r ON r.currency = e.currency""",
        events,
    ),
    "routed": View(
        """SELECT e.k, e.ts, d.commits, 1 AS x FROM events e
        JOIN desks FOR SYSTEM_TIME AS OF PROCTIME() AS d ON d.currency = e.currency""",
        events,
    ),
    "gaps": View(
        """SELECT k, ts, step - lag(step) OVER (PARTITION BY k ORDER BY ts) AS x
        FROM events""",
        successors,
        f"retention = {KEPT}, state_ttl = '1 minute'",
    ),
    "completed": View(
        pattern(
            "PATTERN (a -> b) WITHIN INTERVAL '10' SECOND "
            f"DEFINE a AS step = 0, b AS step = {STEPS - 1}"
        ),
        lambda commits: reached(STEPS - 1, commits),
    ),
    "abandoned": View(
        pattern(
            f"PATTERN (a -> NOT b) WITHIN INTERVAL '{DEADLINE}' SECOND "
            f"DEFINE a AS step = {STEPS - 1}, b AS step = 0"
        ),
        lambda commits: reached(STEPS - 1 + DEADLINE, commits),
    ),
}


def new_condition(dice: random.Random) -> str:
    """It is true of all events, and nearly always needs a kernel never seen before."""
    terms = dice.choices(["k", "step", "currency", "length(note)", "abs(k - 9)"], k=7)
    operators = dice.choices(["+", "|", "&"], k=len(terms))
    return "(" * 7 + "k" + "".join(map("{} {})".format, operators, terms)) + " >= 0"


def passing_query(dice: random.Random) -> str:
    """For each commit that is retained, a row whose n is the number of new keys."""
    firsts = f"(SELECT * FROM events WHERE step = 0 AND {new_condition(dice)})"
    source = dice.choice(
        [
            f"{firsts} AS e",
            f"{firsts} AS e JOIN desks USING (currency)",
            f"{firsts} AS e JOIN (SELECT DISTINCT k FROM events) AS seen USING (k)",
            f"""{firsts} MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts
            MEASURES a.ts AS ts PATTERN (a) DEFINE a AS step = 0)""",
        ]
    )
    return f"SELECT ts, count(*) AS n FROM {source} GROUP BY ts"
