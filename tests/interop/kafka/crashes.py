"""Every result arrives once, in Kafka and in PostgreSQL, while servers are killed."""

import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from differential.postgres import throwaway_postgres

from ..transcript import expect, run_check
from . import payments
from .broker import Broker
from .clients import Producer, create_topics, eventually, read_topic
from .freshet import Freshet, options, rows_of, throwaway_freshet
from .payments import VIEWS, Payer, Row

KILLS = 30
STREAMS = {"kept": {}, "unkept": {"retention": "0"}}
TOPICS = {
    "windows": ("windows", {"format": "json"}),
    "rises": ("rises", {"format": "json", "key": "account"}),
    "totals": ("totals", {"format": "json"}),
    "changes": ("totals", {"format": "debezium-json"}),
}

# An upsert that is applied twice leaves no trace in its table, so a trigger notes each.
HISTORY = """
    CREATE TABLE {0}_history (id serial, LIKE {0});
    CREATE FUNCTION note_{0}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      INSERT INTO public.{0}_history (account, n, total)
      VALUES (NEW.account, NEW.n, NEW.total);
      RETURN NULL;
    END $$;
    CREATE TRIGGER note AFTER INSERT OR UPDATE ON {0}
    FOR EACH ROW EXECUTE FUNCTION note_{0}()"""


def row_of(fields: dict[str, Any]) -> Row:
    return tuple(
        datetime.fromisoformat(value) if isinstance(value, str) else value
        for value in fields.values()
    )


def expect_each_once(rows: Sequence[Row], expected: Sequence[Row]) -> None:
    missing = list((Counter(expected) - Counter(rows)).elements())
    extra = list((Counter(rows) - Counter(expected)).elements())
    if missing or extra or not rows:
        raise AssertionError(
            f"of {len(expected)} rows, {len(missing)} are missing: {missing[:3]}; "
            f"{len(extra)} are wrong or repeated: {extra[:3]}"
        )
    print(len(rows), "rows")


def expect_progress(rows: Sequence[Row], totals: dict[int, list[Row]]) -> None:
    """An account's total may skip payments, but is right, moves on, and ends whole."""
    reached: dict[int, int] = defaultdict(int)
    for row in rows:
        account, n, _ = row
        if n <= reached[account]:
            raise AssertionError(f"{row} came after {reached[account]} payments")
        expect([row], totals[account][n - 1 : n])
        reached[account] = n
    expect(dict(reached), {account: len(own) for account, own in totals.items()})
    print(len(rows), "changes")


class Trial:
    def __init__(self, broker: Broker, server: Freshet, dsn: str, seed: int) -> None:
        self.broker = broker
        self.server = server
        self.dsn = dsn
        self.dice = random.Random(seed)
        create_topics(broker, "payments", partitions=payments.PARTITIONS)
        self.payer = Payer(Producer(broker, "payments"), seed)
        for stream in STREAMS:
            self.create_pipeline(stream)

    def create_pipeline(self, stream: str) -> None:
        kafka = partial(options, connector="kafka", brokers=self.broker.address)
        source = kafka(topic="payments", format="json", **STREAMS[stream])
        self.server.run(f"CREATE STREAM {stream} ({payments.COLUMNS}) WITH ({source})")
        for view, (query, columns) in VIEWS.items():
            name = f"{stream}_{view}"
            rows_of(self.dsn, f"CREATE TABLE {name} ({columns})")
            target = options(connector="postgres", dsn=self.dsn, table=name)
            self.server.run(
                f"CREATE VIEW {name} AS {query.format(stream)}",
                f"CREATE SINK {name}_table FROM {name} WITH ({target})",
            )
        rows_of(self.dsn, HISTORY.format(f"{stream}_totals"))
        create_topics(self.broker, *(f"{stream}_{t}" for t in TOPICS), partitions=2)
        for topic, (view, how) in TOPICS.items():
            name = f"{stream}_{topic}"
            target = kafka(topic=name, **how)
            self.server.run(
                f"CREATE SINK {name}_topic FROM {stream}_{view} WITH ({target})"
            )

    def await_flow(self) -> None:
        """Until each source has read more, and each sink has delivered more."""

        def counts() -> dict[str, int]:
            query = """SELECT name, rows_read FROM freshet.sources
                UNION ALL SELECT name, delivered FROM freshet.sinks"""
            return dict(self.server.run(query))

        before = counts()
        eventually(lambda: [k for k, n in counts().items() if n <= before[k]], [])

    def launch(self) -> None:
        """Recovery starts now from a fresh checkpoint, and now from a long log."""
        self.server.launch(
            f"--workers={self.dice.randint(1, 3)}",
            f"--checkpoint-interval={self.dice.choice([0.1, 1, 30, 30])}",
        )

    def kill_freshet(self) -> None:
        time.sleep(self.dice.uniform(0, 0.4))
        self.server.kill()
        if self.dice.random() < 0.25:  # Once more, as it recovers or reconnects.
            self.launch()
            time.sleep(self.dice.uniform(0, 0.6))
            self.server.kill()
        self.launch()

    def play(self) -> None:
        beneath, together = self.dice.sample(range(KILLS), 2)
        self.payer.start()
        try:
            for kill in range(KILLS):
                self.await_flow()
                if kill == beneath:  # Freshet has to ride it out.
                    self.broker.kill()
                    self.broker.start()
                    self.await_flow()
                if kill == together:  # Freshet has to start without it.
                    self.broker.kill()
                    self.kill_freshet()
                    self.broker.start()
                else:
                    self.kill_freshet()
                self.server.await_recovery()
        finally:
            self.payer.stopping.set()
        self.payer.finish()
        self.await_end()
        print(len(self.payer.sent), "payments")

    def await_end(self) -> None:
        for stream in STREAMS:
            query = f"SELECT sum(n) >= {len(self.payer.sent)} FROM {stream}_totals"
            eventually(lambda: self.server.column(query), [True])
        behind = "SELECT name, state, last_error FROM freshet.sinks WHERE lag > 0"
        eventually(lambda: self.server.run(behind), [])
        expect(self.server.run("SELECT * FROM freshet.dead_letters"), [])

    def values(self, topic: str) -> list[Any]:
        return [json.loads(m.value()) for m in read_topic(self.broker, topic)]

    def check_topic(self, name: str, expected: Sequence[Row]) -> None:
        expect_each_once([row_of(value) for value in self.values(name)], expected)

    def check_table(self, name: str, expected: Sequence[Row]) -> None:
        expect_each_once(rows_of(self.dsn, f"SELECT * FROM {name}"), expected)

    def check_upserts(self, name: str, totals: dict[int, list[Row]]) -> None:
        expect_progress([row_of(value) for value in self.values(name)], totals)

    def check_changes(self, name: str, totals: dict[int, list[Row]]) -> None:
        """Each starts from where the one before it ended, so none can be lost."""
        changes = self.values(name)
        latest: dict[int, Any] = {}
        for change in changes:
            expect(change["before"], latest.get(change["after"]["account"]))
            latest[change["after"]["account"]] = change["after"]
        expect_progress([row_of(change["after"]) for change in changes], totals)

    def check_upserted_table(self, name: str, totals: dict[int, list[Row]]) -> None:
        self.check_table(name, [own[-1] for own in totals.values()])
        history = f"SELECT account, n, total FROM {name}_history ORDER BY id"
        expect_progress(rows_of(self.dsn, history), totals)

    def check_aborts(self) -> None:
        """Without aborted records, the kills would have proved little."""
        topics = [f"{stream}_{topic}" for stream in STREAMS for topic in TOPICS]
        aborted = sum(
            len(read_topic(self.broker, topic, "read_uncommitted"))
            - len(read_topic(self.broker, topic))
            for topic in topics
        )
        print(aborted, "records were aborted")
        expect(aborted > 0, True)

    def check(self) -> None:
        windows = payments.windows(self.payer.sent)
        rises = payments.rises(self.payer.sent)
        totals = payments.running_totals(self.payer.sent)
        checks: list[tuple[str, str, Any, object]] = [
            ("windows", "Kafka", self.check_topic, windows),
            ("rises", "Kafka", self.check_topic, rises),
            ("totals", "Kafka", self.check_upserts, totals),
            ("changes", "Kafka", self.check_changes, totals),
            ("windows", "PostgreSQL", self.check_table, windows),
            ("rises", "PostgreSQL", self.check_table, rises),
            ("totals", "PostgreSQL", self.check_upserted_table, totals),
        ]
        for stream in STREAMS:
            for output, place, check, expected in checks:
                name = f"{stream}_{output}"
                run_check(f"{name} once in {place}", partial(check, name, expected))
        run_check("kills in the midst of transactions", self.check_aborts)


def run_trial(broker: Broker, program: Path, seed: int) -> None:
    """The checks of the results follow as checks of their own."""
    print("seed", seed)
    with throwaway_postgres({"fsync": "off"}) as dsn:
        with throwaway_freshet(program) as server:
            trial = Trial(broker, server, f"{dsn} dbname=postgres", seed)
            trial.play()
        trial.check()
