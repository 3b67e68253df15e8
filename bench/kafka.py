"""JSON from a Kafka topic into a window: events for each CPU second, beside Flink."""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import flink
from digest import Digest
from harness import ROOT, BenchError, Server, add_count, add_skips, describe_machine
from harness import fresh_server, not_skipped, print_table, scratch
from peers import Workloads

sys.path.append(str(ROOT / "tests"))
from interop.kafka.broker import Broker, throwaway_broker  # noqa: E402

WORKLOAD = "tumble"
TOPIC = "bids"
PARTITIONS = 2
STALL_SECONDS = 60
CONTESTANTS = {
    "light": "Freshet with retention = '0'",
    "default": "Freshet with its defaults",
    "flink": "Flink, and with it the comparison of results",
}

# The contestant, its name, and its stream's further options.
MODES = {
    "light": ("Freshet, retention = '0'", ", retention = '0'"),
    "default": ("Freshet, defaults", ""),
}

# Of those tried, these cost Flink the least CPU. docs/performance.md names the others.
FLINK_HEAP_MEGABYTES = 4096
FLINK_SETTINGS = {"parallelism.default": "1"}
FLINK_CONSUMER = {
    "isolation.level": "read_committed",
    "check.crcs": "false",
    "max.poll.records": "10000",
    "max.partition.fetch.bytes": str(8 << 20),
    "receive.buffer.bytes": "-1",
}


def as_json(bids: Path) -> Iterator[str]:
    with open(bids) as lines:
        for line in lines:
            auction, bidder, price, channel, url, ts = line.rstrip().split(",")
            yield (
                f'{{"auction":{auction},"bidder":{bidder},"price":{price},'
                f'"channel":"{channel}","url":"{url}","ts":"{ts}"}}\n'
            )


def fill_topic(broker: Broker, bids: Path) -> None:
    print(f"writing the topic {TOPIC}", file=sys.stderr)
    topic = ["--topic", TOPIC]
    broker.tool("TopicCommand", *topic, "--create", f"--partitions={PARTITIONS}")
    batches = ["--batch-size", str(256 << 10)]
    broker.tool("ConsoleProducer", *topic, *batches, lines=as_json(bids))


def await_rows(server: Server, rows: int) -> None:
    """It asks seldom, since the answers are on the server's account too."""
    read, moved = 0, time.monotonic()
    while read < rows:
        time.sleep(0.5)
        if (now := server.number("SELECT rows_read FROM freshet.sources")) > read:
            read, moved = now, time.monotonic()
        elif time.monotonic() > moved + STALL_SECONDS:
            state = server.run("SELECT * FROM freshet.sources;")
            raise BenchError(f"Freshet stopped reading: {state}")


def run_freshet(
    workloads: Workloads, broker: Broker, options: str, expected: Digest | None
) -> float:
    rows = workloads.rows(WORKLOAD)
    with fresh_server() as server:
        # The stream starts at the end, so that no row passes before the view is there.
        server.run(
            f"""
            CREATE STREAM bids ({workloads.columns})
            WITH (connector = 'kafka', brokers = '{broker.address}', topic = '{TOPIC}',
                  format = 'json', start = 'latest'{options});
            CREATE VIEW result AS {workloads.queries[WORKLOAD]} EMIT FINAL;"""
        )
        before = server.cpu_seconds()
        server.run("ALTER STREAM bids RESET TO OFFSET 0;")
        await_rows(server, rows)
        server.run("ALTER STREAM bids ADVANCE WATERMARK TO 'infinity';")
        seconds = server.cpu_seconds() - before

        server.require_no_view_errors()
        if (counted := server.number("SELECT sum(n) FROM result")) != rows:
            raise BenchError(f"the windows hold {counted:,} events of {rows:,}")
        if expected is not None:
            expected.require_equal(Digest.of_query(server))
    return seconds


class FlinkOnKafka:
    def __init__(self, workloads: Workloads, broker: Broker) -> None:
        options = {
            "connector": "kafka",
            "topic": TOPIC,
            "format": "json",
            "scan.startup.mode": "earliest-offset",
            "scan.bounded.mode": "latest-offset",
            "properties.bootstrap.servers": broker.address,
            **{f"properties.{name}": value for name, value in FLINK_CONSUMER.items()},
        }
        self.job = workloads.flink_job(WORKLOAD, options)
        self.job.settings = FLINK_SETTINGS

    def result(self) -> Digest:
        with flink.fresh_cluster(FLINK_HEAP_MEGABYTES) as cluster:
            return cluster.result(self.job)

    def cpu_seconds(self) -> float:
        """The better of a cold and a warm run."""
        with flink.fresh_cluster(FLINK_HEAP_MEGABYTES) as cluster:
            return min(cluster.run(self.job).cpu_seconds for _ in range(2))


def report(rows: int, runs: dict[str, list[float]]) -> None:
    table = [["", "CPU seconds", "million events for each", "times Flink"]]
    for name, each in runs.items():
        seconds = median(each)
        spread = f"{seconds:.2f} ({min(each):.2f} to {max(each):.2f})"
        ratio = f"{median(runs['Flink']) / seconds:.1f}" if "Flink" in runs else ""
        table.append([name, spread, f"{rows / seconds / 1e6:.2f}", ratio])
    print_table(table)


def kafka(rows: int, contestants: Sequence[str], repeat: int, check: bool) -> None:
    workloads = Workloads(rows)
    bids = workloads.input(WORKLOAD)
    modes = [mode for key, mode in MODES.items() if key in contestants]
    runs: dict[str, list[float]] = defaultdict(list)

    def record(name: str, seconds: float) -> None:
        print(f"{name} took {seconds:.2f} CPU seconds", file=sys.stderr)
        runs[name].append(seconds)

    with scratch() as folder, throwaway_broker(parent=folder) as broker:
        peer = FlinkOnKafka(workloads, broker) if "flink" in contestants else None
        fill_topic(broker, bids)
        expected = peer.result() if peer and modes and check else None
        for turn in range(repeat):
            for name, options in modes:
                # As for Flink, the better of a cold and a warm run counts.
                cold = run_freshet(workloads, broker, options, None)
                warm = run_freshet(
                    workloads, broker, options, None if turn else expected
                )
                print(f"{name}: {cold:.2f} cold, {warm:.2f} warm", file=sys.stderr)
                record(name, min(cold, warm))
            if peer:
                record("Flink", peer.cpu_seconds())

    print(f"{rows:,} events on {describe_machine()}; the median of {repeat} run(s).")
    report(rows, runs)
    if expected is not None:
        print(f"The results equal Flink's: {expected.rows:,} rows.")
    else:
        print("The results were not compared with Flink's.")


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_count(parser, "--rows", "of input", 20_000_000)
    add_count(parser, "--repeat", "timed runs", 3)
    add_skips(parser, CONTESTANTS | {"check": "the comparison of results"})


def run(given: argparse.Namespace) -> None:
    kafka(given.rows, not_skipped(given, CONTESTANTS), given.repeat, given.check)
