"""The four patterns on Nexmark's bids beside Esper, with the input already decoded."""

import argparse
import sys
from pathlib import Path

from harness import ROOT, WORKERS, output_of, scratch
from nexmark.events import Events, add_event_flags
from nexmark.queries import PATTERNS
from nexmark.rivals import Command, compare

sys.path.append(str(ROOT / "tests"))
from interop.kafka.broker import fetch_jars  # noqa: E402

SOURCES = Path(__file__).with_name("esper")
JVM = ["-XX:+UseParallelGC", "-XX:+UseTransparentHugePages", "-Xms8g", "-Xmx8g"]

# A condition on time stands for WITHIN, since a window over the stream is slower.
EPL = {
    "p1": """select auction, low, high, ended_time
        from Bid match_recognize (partition by auction
        measures A.auction as auction, A.price as low, C.price as high,
          C.time as ended_time
        after match skip past last row pattern (A B C)
        define B as B.price > A.price,
          C as C.price > B.price and C.time - A.time < 10000)""",
    "p2": """select auction, high, low, rebound
        from Bid match_recognize (partition by auction
        measures A.auction as auction, A.price as high, last(B.price) as low,
          C.price as rebound
        after match skip past last row pattern (A B+ C)
        define B as B.price < prev(B.price),
          C as C.price > prev(C.price) and C.time - A.time < 10000)""",
    "p3": """select bidder, bids, total, high
        from Bid match_recognize (partition by bidder
        measures B.bidder as bidder, count(A.price) as bids, sum(A.price) as total,
          B.price as high
        after match skip past last row pattern (A{3,} B)
        define A as A.price < 100000,
          B as B.price >= 1000000 and B.time - A[0].time < 10000)""",
    # Its match_recognize drops an earlier attempt when a later one matches first.
    "p4": """select a.auction as auction, a.price as high, c.price as low,
          c.bidder as low_bidder
        from pattern [every a=Bid(price >= 10000000)
          -> c=Bid(auction = a.auction, price * 1000 < a.price)
             where timer:within(10 seconds)]""",
}


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_event_flags(parser)


def run(given: argparse.Namespace) -> None:
    jars = f"{fetch_jars(SOURCES / 'pom.xml')}/*"
    with scratch() as classes:
        output_of(["javac", "-cp", jars, "-d", classes, *SOURCES.glob("*.java")])

        def command_for(name: str, events: Events) -> Command:
            java = ["java", *JVM, "-cp", f"{jars}:{classes}", "EsperPattern"]
            key = str(PATTERNS[name].ordered_by)
            return [*java, events.folder() / "bid.csv", key, str(WORKERS), EPL[name]]

        compare("Esper", PATTERNS, command_for, given)
