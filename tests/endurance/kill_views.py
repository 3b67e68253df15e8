"""The relations of the kill test, beside those of event_time's History and cases.

`bulk` and `items` are large, so that state spills and a backfill takes a while. Views
of them add their rows up, so that they are quick to compare.
"""

import random

TIMED = "k INT, v INT, note TEXT, ts TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '5s'"

SCHEMA = [
    f"CREATE STREAM bulk (id INT, {TIMED})",
    f"CREATE STREAM passing (id INT, {TIMED}) WITH (retention = '0')",
    "CREATE STREAM brief (k INT, v INT, at AS PROCTIME()) WITH (retention = '1 min')",
    "CREATE TABLE items (k INT PRIMARY KEY, v INT, note TEXT)",
    "CREATE TABLE notes (id INT, v INT)",
]


def summed(query: str, *values: str) -> str:
    sums = "".join(f", sum({value}) AS s{i}" for i, value in enumerate(values))
    return f"SELECT k % 8 AS k, count(*) AS n{sums} FROM ({query}) AS q GROUP BY 1"


def letter(note: str, number: str) -> str:
    """It depends on two rows, so that an operator has to keep the whole note."""
    return f"ascii(substr({note}, {number} % 90 + 1, 1))"


def matches(source: str, measures: str, clauses: str) -> str:
    return (
        f"SELECT * FROM {source} MATCH_RECOGNIZE "
        f"(PARTITION BY k ORDER BY ts MEASURES {measures} {clauses})"
    )


def joined(kind: str) -> str:
    return f"SELECT b.id, d.k, d.v FROM b {kind} JOIN d ON d.k = b.k AND d.v > 9 * b.v"


# Once the input has ended, each equals its query as a plain SELECT.
REPEATABLE = {
    "filtered": "SELECT id, k, v * 2 AS v, ts FROM a WHERE v > 0",
    "grouped": """SELECT k, count(DISTINCT v) AS kinds, min(v), max(v), avg(v),
        string_agg(v::TEXT, '' ORDER BY id) AS all_v FROM filtered GROUP BY k""",
    "on_grouped": "SELECT max(kinds) AS kinds, sum(avg) AS total FROM grouped",
    "rolled_up": "SELECT k, v, count(*) FROM b GROUP BY ROLLUP (k, v)",
    "extremes": """SELECT k % 50 AS k, min(v), max(note), count(DISTINCT v) AS kinds,
        sum(v::FLOAT8) AS total, percentile_disc(0.5) WITHIN GROUP (ORDER BY v) AS mid
        FROM items GROUP BY 1""",
    **{f"{kind}_join": joined(kind) for kind in ["inner", "left", "right", "full"]},
    "cross_join": "SELECT d.k, r.k AS other, d.v + r.v AS v FROM d, r",
    "semi_join": "SELECT id FROM b WHERE EXISTS (SELECT 1 FROM d WHERE d.k = b.k)",
    "anti_join": "SELECT id FROM b WHERE k NOT IN (SELECT k FROM d WHERE v > 30)",
    "subquery": "SELECT k, (SELECT max(id) FROM a WHERE a.k = d.k) AS id FROM d",
    "sets": """SELECT k, v FROM a EXCEPT ALL SELECT k, v FROM b
        UNION SELECT k, v FROM d""",
    "top_items": "SELECT k, v FROM items ORDER BY v DESC, k LIMIT 10",
    "ranks": "SELECT id, rank() OVER (PARTITION BY v % 3 ORDER BY v) FROM notes",
    "expanded": "SELECT k, i FROM d, generate_series(1, v % 4) AS i",
    "rises": matches(
        "a",
        "x.id AS low, LAST(up.id) AS high, sum(up.v) AS total",
        "PATTERN (x up+) WITHIN INTERVAL '30' SECOND DEFINE up AS v > PREV(v)",
    ),
    "absences": matches(
        "a",
        "x.id AS id, MATCH_ROWTIME() AS due",
        "AFTER MATCH SKIP TO NEXT ROW PATTERN (x -> NOT y) WITHIN INTERVAL '20' SECOND "
        "DEFINE x AS v > 3, y AS v < -1",
    ),
    "bulk_keys": "SELECT k, count(*) AS n, max(note) AS note FROM bulk GROUP BY k",
    "bulk_digest": summed("SELECT * FROM bulk_keys", "n", letter("note", "n::INT")),
    "bulk_join": summed(
        f"""SELECT k, {letter("bulk.note", "items.v")} AS x
        FROM bulk JOIN items USING (k)""",
        "x",
    ),
    "bulk_last": summed(
        """SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY id DESC)
        AS place FROM bulk) AS ranked WHERE place = 1""",
        letter("note", "id"),
    ),
    "bulk_sessions": summed(
        """SELECT k, max(v) AS v FROM SESSION(TABLE bulk PARTITION BY k, DESCRIPTOR(ts),
        INTERVAL '5' MINUTE) GROUP BY k, window_start, window_end""",
        "v",
    ),
    "bulk_pattern": summed(
        matches(
            "bulk",
            f"{letter('x.note', 'y.v')} AS x",
            "PATTERN (x -> y) WITHIN INTERVAL '10' MINUTE DEFINE y AS v > x.v + 300",
        ),
        "x",
    ),
}

# These depend on when rows came, or on rows that are gone. Only the twin judges them.
TIMELY = {
    "passing_keys": "AS " + summed("SELECT * FROM passing", "v", "id"),
    "forgetful": """WITH (state_ttl = '20 seconds') AS
        SELECT k, count(*) AS n, max(v) FROM brief GROUP BY k""",
    "forgetful_join": """WITH (state_ttl = '30 seconds') AS
        SELECT a.id, brief.v FROM a JOIN brief ON brief.k = a.k AND brief.v = a.v""",
    "recent": """AS SELECT k, count(*) AS n, min(v) FROM brief
        WHERE at > now() - INTERVAL '25' SECOND GROUP BY k""",
    "expiring": """WITH (retention = '40 seconds') AS SELECT window_end, count(*) AS n
        FROM TUMBLE(brief, at, INTERVAL '10' SECOND) GROUP BY window_end EMIT FINAL""",
    "failing": "AS SELECT id, 10 / v AS share FROM notes",
    "alerts": "AS SELECT id, 0 AS rule FROM a WHERE v > 0",
    "scores": "AS SELECT k, sum(v) AS score FROM b GROUP BY k",
    "on_alerts": "AS SELECT rule, count(*) AS n, sum(id) FROM alerts GROUP BY rule",
    "on_scores": "AS SELECT max(score), sum(score) FROM scores",
}

# The views that have a file sink.
SUNK = ["alerts", "scores"]

INDEXES = ["CREATE INDEX ON items (v)", "CREATE INDEX ON bulk_keys (n)"]

# What is read of the relations that are not read whole, and of their indexes.
DIGESTS = {
    "bulk": ["SELECT count(*), sum(id), sum(v), min(note) FROM bulk"],
    "items": [
        "SELECT count(*), sum(k * v), min(note) FROM items",
        "SELECT k, note FROM items WHERE v BETWEEN 100 AND 110",
    ],
    # Older rows expire in the background, so one server may be ahead of the other.
    "brief": ["SELECT * FROM brief WHERE at > now() - INTERVAL '30' SECOND"],
    "bulk_keys": ["SELECT count(*), sum(k) FROM bulk_keys WHERE n = 3"],
}


def slow_query(dice: random.Random) -> str:
    """It reads all of `bulk`, and gives the same whenever its view is made."""
    rows = f"(SELECT k, v, note, ts FROM bulk WHERE id % 97 <> {dice.randrange(97)})"
    query = dice.choice(
        [
            f"SELECT k, length(min(note)) + max(v) AS x FROM {rows} AS e GROUP BY k",
            f"SELECT k, e.v + i.v AS x FROM {rows} AS e LEFT JOIN items i USING (k)",
            f"""SELECT k, sum(v) AS x FROM HOP(TABLE {rows}, DESCRIPTOR(ts),
            INTERVAL '1' MINUTE, INTERVAL '2' MINUTE) GROUP BY k, window_end""",
            matches(f"{rows}", "y.v AS x", "PATTERN (x y) DEFINE y AS v > x.v"),
        ]
    )
    return summed(query, "x::INT")
