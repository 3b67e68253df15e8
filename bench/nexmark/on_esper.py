"""The four patterns on Nexmark's bids beside Esper, with the input already decoded."""

import argparse
import subprocess
import sys
from pathlib import Path

from digest import DIGESTER, Digest
from harness import ROOT, WORKERS, BenchError, describe_machine, output_of
from harness import print_table, scratch
from nexmark.events import Events, add_event_flags
from nexmark.on_freshet import run_query
from nexmark.queries import PATTERNS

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


def run_esper(name: str, events: Events, class_path: str) -> tuple[float, Digest]:
    """Gives its seconds and its matches."""
    command = ["java", *JVM, "-cp", class_path, "EsperPattern"]
    command += [str(events.folder() / "bid.csv"), str(PATTERNS[name].ordered_by)]
    command += [str(WORKERS), EPL[name]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as esper:
        assert esper.stdout
        seconds = esper.stdout.readline()
        digest = subprocess.check_output([DIGESTER], stdin=esper.stdout, text=True)
    if esper.returncode != 0:
        raise BenchError(f"Esper failed on {name}")
    return float(seconds), Digest.parse(digest)


def run(given: argparse.Namespace) -> None:
    events = Events(given.events)
    jars = f"{fetch_jars(SOURCES / 'pom.xml')}/*"
    table = [["million events a second", "Freshet", "Esper", "ratio"]]
    with scratch() as classes:
        output_of(["javac", "-cp", jars, "-d", classes, *SOURCES.glob("*.java")])
        for name, query in PATTERNS.items():
            theirs, expected = run_esper(name, events, f"{jars}:{classes}")
            ours = run_query(query, events, given.commit_events, expected=expected)
            seconds = ours.commit_seconds
            rates = [f"{events.count / each / 1e6:.2f}" for each in (seconds, theirs)]
            table.append([name, *rates, f"{theirs / seconds:.2f}"])
            print(*table[-1], file=sys.stderr)
    print(f"{events.count:,} events on {describe_machine()}. The results are equal.")
    print_table(table)
