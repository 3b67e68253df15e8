"""Nexmark's queries, and four patterns on its bids."""

import re
from dataclasses import dataclass, field

from nexmark.events import COLUMNS


@dataclass(frozen=True)
class Query:
    sql: str
    # Each part of the text that Flink spells otherwise, with that spelling.
    in_flink: dict[str, str] = field(default_factory=dict)
    # Whether rows of the result are ever taken back.
    updates: bool = False
    # Whether it ends in windows, which Flink emits once.
    windowed: bool = False
    # The column within whose values the order of bids of equal time matters.
    ordered_by: str | None = None
    # Whether state grows with the input, so that Flink needs a large heap.
    state_grows: bool = False
    flink_settings: dict[str, str] = field(default_factory=dict)
    to_files: bool = False
    # What is compared, where the rows themselves depend on the clock.
    compared: str = "SELECT * FROM result"
    flink_reference: str | None = None

    def reads_clock(self) -> bool:
        return "arrived" in self.sql

    def reads_side(self) -> bool:
        return "JOIN side" in self.sql

    def streams(self) -> list[str]:
        read = re.findall(r"\b(?:FROM|JOIN|TABLE) (\w+)", self.sql)
        return [stream for stream in COLUMNS if stream in read]

    def freshet_sql(self) -> str:
        return f"{self.sql} EMIT FINAL" if self.windowed else self.sql

    def flink_sql(self) -> str:
        text = self.sql
        for ours, theirs in self.in_flink.items():
            text = text.replace(ours, theirs)
        return text


def tumble(stream: str, time: str = "date_time") -> str:
    return f"TABLE(TUMBLE(TABLE {stream}, DESCRIPTOR({time}), INTERVAL '10' SECOND))"


def by_band(count: str, name: str) -> str:
    """A count of all bids, and of those in each band of prices."""
    return f"""{count} AS {name},
          {count} FILTER (WHERE price < 10000) AS low_{name},
          {count} FILTER (WHERE price >= 10000 AND price < 1000000) AS middle_{name},
          {count} FILTER (WHERE price >= 1000000) AS high_{name}"""


def pattern(key: str, clauses: str) -> Query:
    head = f"SELECT * FROM bid MATCH_RECOGNIZE (PARTITION BY {key} ORDER BY date_time"
    return Query(f"{head}{clauses}) AS m", ordered_by=key)


BID = "auction, bidder, price, channel, url, date_time, extra"
DAY = "CAST(date_time AS DATE)"
HOUR = "extract(HOUR FROM date_time)"
BIDS_IN_TIME = """auction a JOIN bid b
          ON a.id = b.auction AND b.date_time BETWEEN a.date_time AND a.expires"""
BIDS_BY_HOP = """SELECT auction, count(*) AS bids, window_start, window_end
          FROM TABLE(HOP(TABLE bid, DESCRIPTOR(date_time),
                         INTERVAL '2' SECOND, INTERVAL '10' SECOND))
          GROUP BY auction, window_start, window_end"""
STATISTICS = f"""{by_band("count(*)", "bids")},
          {by_band("count(DISTINCT bidder)", "bidders")},
          {by_band("count(DISTINCT auction)", "auctions")}"""
CHANNEL_ID = "substring(url FROM '(?:&|^)channel_id=([^&]*)')"
# Flink's average of integers is an integer.
WHOLE_AVERAGE = {"trunc(avg(price))": "avg(price)"}
# With one group, one task would otherwise hold all distinct values.
SPLIT_DISTINCT = {"table.optimizer.distinct-agg.split.enabled": "true"}

NEXMARK = {
    "q0": Query("SELECT auction, bidder, price, date_time, extra FROM bid"),
    "q1": Query(
        "SELECT auction, bidder, 0.908 * price AS price, date_time, extra FROM bid"
    ),
    "q2": Query("SELECT auction, price FROM bid WHERE mod(auction, 123) = 0"),
    "q3": Query(
        """SELECT p.name, p.city, p.state, a.id
        FROM auction a JOIN person p ON a.seller = p.id
        WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')"""
    ),
    "q4": Query(
        f"""SELECT category, trunc(avg(price)) AS average FROM (
          SELECT a.category, max(b.price) AS price FROM {BIDS_IN_TIME}
          GROUP BY a.id, a.category) AS won
        GROUP BY category""",
        WHOLE_AVERAGE,
        updates=True,
        state_grows=True,
    ),
    "q5": Query(
        f"""SELECT counted.auction, counted.bids FROM ({BIDS_BY_HOP}) AS counted
        JOIN (SELECT max(bids) AS bids, window_start, window_end
          FROM ({BIDS_BY_HOP}) AS counted GROUP BY window_start, window_end) AS most
        ON counted.window_start = most.window_start
          AND counted.window_end = most.window_end AND counted.bids >= most.bids""",
        windowed=True,
    ),
    "q6": Query(
        f"""SELECT seller, trunc(avg(price) OVER (
          PARTITION BY seller ORDER BY date_time, id
          ROWS BETWEEN 10 PRECEDING AND CURRENT ROW)) AS average
        FROM (SELECT a.id, a.seller, b.price, b.date_time, row_number() OVER (
            PARTITION BY a.id, a.seller ORDER BY b.price DESC, b.date_time) AS place
          FROM {BIDS_IN_TIME}) AS ranked
        WHERE place <= 1""",
        updates=True,
    ),
    "q7": Query(
        f"""SELECT b.auction, b.price, b.bidder, b.date_time, b.extra FROM bid b
        JOIN (SELECT max(price) AS price, window_time AS ended FROM {tumble("bid")}
          GROUP BY window_start, window_end, window_time) AS highest
        ON b.price = highest.price AND b.date_time <= highest.ended
          AND b.date_time > highest.ended - INTERVAL '10' SECOND""",
        windowed=True,
        state_grows=True,
    ),
    "q8": Query(
        f"""SELECT p.id, p.name, p.window_start
        FROM (SELECT id, name, window_start, window_end FROM {tumble("person")}
          GROUP BY id, name, window_start, window_end) AS p
        JOIN (SELECT seller, window_start, window_end FROM {tumble("auction")}
          GROUP BY seller, window_start, window_end) AS a
        ON p.id = a.seller
          AND p.window_start = a.window_start AND p.window_end = a.window_end""",
        windowed=True,
    ),
    "q9": Query(
        f"""SELECT id, item_name, description, initial_bid, reserve, date_time, expires,
          seller, category, extra, auction, bidder, price, bid_date_time, bid_extra
        FROM (SELECT a.*, b.auction, b.bidder, b.price, b.date_time AS bid_date_time,
            b.extra AS bid_extra, row_number() OVER (
              PARTITION BY a.id ORDER BY b.price DESC, b.date_time, b.extra) AS place
          FROM {BIDS_IN_TIME}) AS ranked
        WHERE place <= 1""",
        updates=True,
        state_grows=True,
    ),
    "q10": Query(
        "SELECT auction, bidder, price, date_time, extra FROM bid", to_files=True
    ),
    "q11": Query(
        """SELECT bidder, count(*) AS bids,
          SESSION_START(date_time, INTERVAL '10' SECOND) AS started,
          SESSION_END(date_time, INTERVAL '10' SECOND) AS ended
        FROM bid GROUP BY bidder, SESSION(date_time, INTERVAL '10' SECOND)""",
        windowed=True,
    ),
    "q12": Query(
        f"""SELECT bidder, count(*) AS bids, window_start, window_end
        FROM {tumble("bid", "arrived")} GROUP BY bidder, window_start, window_end""",
        updates=True,
        compared="SELECT bidder, sum(bids) FROM result GROUP BY bidder",
        flink_reference="SELECT bidder, count(*) FROM bid GROUP BY bidder",
    ),
    "q13": Query(
        """SELECT b.auction, b.bidder, b.price, b.date_time, s.label FROM bid b
        JOIN side FOR SYSTEM_TIME AS OF b.arrived AS s
        ON mod(b.auction, 10000) = s.id"""
    ),
    "q14": Query(
        f"""SELECT auction, bidder, 0.908 * price AS price,
          CASE WHEN {HOUR} BETWEEN 8 AND 18 THEN 'dayTime'
               WHEN {HOUR} <= 6 OR {HOUR} >= 20 THEN 'nightTime'
               ELSE 'otherTime' END AS part_of_day,
          date_time, extra,
          char_length(extra) - char_length(replace(extra, 'c', '')) AS c_count
        FROM bid WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000"""
    ),
    "q15": Query(
        f"SELECT {DAY} AS bid_day, {STATISTICS} FROM bid GROUP BY {DAY}",
        updates=True,
        flink_settings=SPLIT_DISTINCT,
    ),
    "q16": Query(
        f"""SELECT channel, {DAY} AS bid_day, {STATISTICS}
        FROM bid GROUP BY channel, {DAY}""",
        updates=True,
        state_grows=True,
    ),
    "q17": Query(
        f"""SELECT auction, {DAY} AS bid_day, {by_band("count(*)", "bids")},
          min(price) AS lowest, max(price) AS highest, trunc(avg(price)) AS average,
          sum(price) AS total
        FROM bid GROUP BY auction, {DAY}""",
        WHOLE_AVERAGE,
        updates=True,
    ),
    "q18": Query(
        f"""SELECT {BID} FROM (SELECT *, row_number() OVER (
          PARTITION BY bidder, auction ORDER BY date_time DESC) AS place
          FROM bid) AS ranked
        WHERE place <= 1""",
        updates=True,
        ordered_by="auction",
        state_grows=True,
    ),
    "q19": Query(
        f"""SELECT {BID}, place FROM (SELECT *, row_number() OVER (
          PARTITION BY auction ORDER BY price DESC, date_time, extra) AS place
          FROM bid) AS ranked
        WHERE place <= 10""",
        updates=True,
        state_grows=True,
    ),
    "q20": Query(
        """SELECT b.auction, b.bidder, b.price, b.channel, b.url, b.date_time, b.extra,
          a.item_name, a.description, a.initial_bid, a.reserve, a.date_time AS opened,
          a.expires, a.seller, a.category, a.extra AS auction_extra
        FROM bid b JOIN auction a ON b.auction = a.id WHERE a.category = 10""",
        state_grows=True,
    ),
    "q21": Query(
        f"""SELECT auction, bidder, price, channel,
          CASE lower(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1'
            WHEN 'facebook' THEN '2' WHEN 'baidu' THEN '3'
            ELSE {CHANNEL_ID} END AS channel_id
        FROM bid WHERE {CHANNEL_ID} IS NOT NULL
          OR lower(channel) IN ('apple', 'google', 'facebook', 'baidu')""",
        {CHANNEL_ID: "regexp_extract(url, '(?:&|^)channel_id=([^&]*)', 1)"},
    ),
    "q22": Query(
        """SELECT auction, bidder, price, channel, split_part(url, '/', 4) AS dir1,
          split_part(url, '/', 5) AS dir2, split_part(url, '/', 6) AS dir3 FROM bid""",
        {
            f"split_part(url, '/', {part})": f"split_index(url, '/', {part - 1})"
            for part in (4, 5, 6)
        },
    ),
}

PATTERNS = {
    # A fixed sequence: three rising bids.
    "p1": pattern(
        "auction",
        """
        MEASURES A.price AS low, C.price AS high, C.date_time AS ended
        AFTER MATCH SKIP PAST LAST ROW
        PATTERN (A B C) WITHIN INTERVAL '10' SECOND
        DEFINE B AS B.price > A.price, C AS C.price > B.price""",
    ),
    # A loop that looks back: prices fall, and then one rises.
    "p2": pattern(
        "auction",
        """
        MEASURES A.price AS high, LAST(B.price) AS low, C.price AS rebound
        AFTER MATCH SKIP PAST LAST ROW
        PATTERN (A B+ C) WITHIN INTERVAL '10' SECOND
        DEFINE B AS B.price < coalesce(LAST(B.price, 1), A.price),
          C AS C.price > LAST(B.price)""",
    ),
    # A counted loop with aggregates: three or more small bids, and then a large one.
    "p3": pattern(
        "bidder",
        """
        MEASURES count(A.price) AS bids, sum(A.price) AS total, B.price AS high
        AFTER MATCH SKIP PAST LAST ROW
        PATTERN (A{3,} B) WITHIN INTERVAL '10' SECOND
        DEFINE A AS A.price < 100000, B AS B.price >= 1000000""",
    ),
    # Matches that overlap: a large bid, and the next tiny one. B needs no condition by
    # the standard, but without one Flink ends some matches at another row.
    "p4": pattern(
        "auction",
        """
        MEASURES A.price AS high, C.price AS low, C.bidder AS low_bidder
        AFTER MATCH SKIP TO NEXT ROW
        PATTERN (A B*? C) WITHIN INTERVAL '10' SECOND
        DEFINE A AS A.price >= 10000000, B AS B.price * 1000 >= A.price,
          C AS C.price * 1000 < A.price""",
    ),
}

QUERIES = NEXMARK | PATTERNS
