"""What librdkafka's mock cluster cannot show."""

import json
from datetime import datetime, timedelta, timezone
from pathlib import Path

import psycopg2

from ..transcript import error_of, expect
from .broker import USER, Broker
from .clients import Producer, create_topics, delete_topic, eventually, grow_topic
from .clients import read_topic
from .freshet import Freshet, options

# What Kafka 4 takes of SCRAM, librdkafka gets right from this version on.
SCRAM_VERSION = "2.6.1"


class Features:
    def __init__(self, broker: Broker, server: Freshet, tls: Path) -> None:
        self.broker = broker
        self.server = server
        self.trust = {"kafka_ssl_ca_location": tls / "cert.pem"}

    def link(self, topic: str, **more: object) -> str:
        given = {"connector": "kafka", "brokers": self.broker.address, "topic": topic}
        return f"WITH ({options(**given | {'format': 'json'} | more)})"

    def topic(self, name: str, partitions: int = 1, **settings: object) -> Producer:
        create_topics(self.broker, name, partitions=partitions)
        return Producer(self.broker, name, **settings)

    def follow(self, name: str, **more: object) -> None:
        self.server.run(f"CREATE STREAM {name} (id INT) {self.link(name, **more)}")

    def await_ids(self, stream: str, *ids: int) -> None:
        query = f"SELECT id FROM {stream} ORDER BY id"
        eventually(lambda: self.server.column(query), sorted(ids))

    def source(self, name: str, columns: str) -> tuple[object, ...]:
        query = f"SELECT {columns} FROM freshet.sources WHERE name = '{name}'"
        return self.server.run(query)[0]

    def await_complaint(self, name: str, words: str) -> None:
        def gist() -> tuple[object, object]:
            state, error = self.source(name, "state, last_error")
            return state, words if words in str(error) else error

        eventually(gist, ("retrying", words))

    def aborted_and_open_transactions_are_not_read(self) -> None:
        writer = self.topic("orders", transactional_id="orders")
        writer.client.init_transactions()
        commit = writer.client.commit_transaction
        abort = writer.client.abort_transaction
        for ids, end in ([1, 2], commit), ([3, 4], abort), ([5], commit):
            writer.client.begin_transaction()
            writer.send_ids(ids)
            end()
        writer.client.begin_transaction()
        writer.send_ids([6])
        Producer(self.broker, "orders").send_ids([7])
        self.follow("orders")
        self.await_ids("orders", 1, 2, 5)
        abort()
        self.await_ids("orders", 1, 2, 5, 7)
        # The topic ends in a transaction's marker, which no consumer is ever given.
        eventually(lambda: self.source("orders", "state, lag"), ("running", 0))

    def partitions_added_later_are_read_from_their_start(self) -> None:
        self.topic("growing").send_ids([1])
        self.follow("growing", start="latest")
        grow_topic(self.broker, "growing", 2)
        Producer(self.broker, "growing").send_ids([2, 3], partition=1)
        self.await_ids("growing", 2, 3)

        self.server.kill()
        grow_topic(self.broker, "growing", 3)
        Producer(self.broker, "growing").send_ids([4], partition=2)
        self.server.start()
        self.await_ids("growing", 2, 3, 4)

    def kafkas_own_tool_shows_the_lag(self) -> None:
        def offsets_and_lags() -> dict[str, tuple[str, str]]:
            flags = ["--describe", "--group", "watched"]
            report = self.broker.tool("consumer.group.ConsumerGroupCommand", *flags)
            rows = [line.split() for line in report.splitlines()]
            return {r[2]: (r[3], r[5]) for r in rows if r[:2] == ["watched", "lagging"]}

        writer = self.topic("lagging", partitions=2)
        writer.send_ids([1, 2, 3], partition=0)
        writer.send_ids([4], partition=1)
        self.follow("lagging", group="watched")
        eventually(offsets_and_lags, {"0": ("3", "0"), "1": ("1", "0")})
        self.server.run("ALTER STREAM lagging PAUSE")
        writer.send_ids([5, 6], partition=1)
        expect(offsets_and_lags(), {"0": ("3", "0"), "1": ("1", "2")})

    def deleted_records_stop_the_source_until_it_is_reset(self) -> None:
        writer = self.topic("trimmed")
        writer.send_ids([0, 1])
        self.follow("trimmed")
        self.await_ids("trimmed", 0, 1)
        self.server.run("ALTER STREAM trimmed PAUSE")
        writer.send_ids(range(2, 8))
        request = self.broker.folder / "delete.json"
        before = {"topic": "trimmed", "partition": 0, "offset": 5}
        request.write_text(json.dumps({"version": 1, "partitions": [before]}))
        self.broker.tool("DeleteRecordsCommand", "--offset-json-file", str(request))

        self.server.run("ALTER STREAM trimmed RESUME")
        self.await_complaint("trimmed", "not read: offsets 2 to 4 of partition 0")
        self.await_ids("trimmed", 0, 1)
        self.server.run("ALTER STREAM trimmed RESET TO OFFSET 6")
        self.await_ids("trimmed", 0, 1, 6, 7)

    def a_topic_that_is_made_anew_stops_the_source_until_it_is_reset(self) -> None:
        self.topic("remade").send_ids([1, 2])
        self.follow("remade")
        self.await_ids("remade", 1, 2)
        delete_topic(self.broker, "remade")
        writer = self.topic("remade")
        self.await_complaint("remade", "ends at offset 0, but was read up to 2")
        writer.send_ids([3, 4, 5])  # Now the old offset is in range again.
        self.await_complaint("remade", "is not the record that was read")
        self.await_ids("remade", 1, 2)
        self.server.run("ALTER STREAM remade RESET TO 'earliest'")
        self.await_ids("remade", 1, 2, 3, 4, 5)

    def recovery_does_not_depend_on_what_compaction_removes(self) -> None:
        eager = {"segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
        create_topics(
            self.broker, "compact", config=eager | {"cleanup.policy": "compact"}
        )
        self.follow("compact", retention="0")
        self.server.run("CREATE VIEW seen AS SELECT id FROM compact")
        writer = Producer(self.broker, "compact")
        for number in range(5):
            writer.send({"id": number}, key="same")
            writer.flush()
            self.await_ids("seen", *range(number + 1))
        self.server.kill()
        writer.send({"id": 5}, key="other")  # The newest segment is never compacted.
        writer.flush()
        eventually(lambda: self.ids_in("compact"), [4, 5])
        self.server.start()
        self.await_ids("seen", *range(6))

    def recovery_gives_a_backlog_the_times_that_it_had(self) -> None:
        self.topic("backlog").send_ids(range(50_000))
        link = self.link("backlog", retention="0", start="latest")
        self.server.run(
            f"CREATE STREAM backlog (id INT, seen AS PROCTIME()) {link}",
            "CREATE VIEW arrivals AS SELECT seen, count(*) FROM backlog GROUP BY seen",
            "ALTER STREAM backlog RESET TO 'earliest'",
        )
        eventually(
            lambda: self.server.column("SELECT sum(count) FROM arrivals"), [50_000]
        )
        before = self.server.run("SELECT * FROM arrivals ORDER BY seen")
        self.server.kill()
        self.server.start()
        expect(self.server.run("SELECT * FROM arrivals ORDER BY seen"), before)

    def a_source_starts_at_a_time_and_is_reset_to_one(self) -> None:
        writer = self.topic("timed", partitions=2)
        midnight = datetime(2024, 1, 1, tzinfo=timezone.utc)
        for hour in range(6):
            millis = int((midnight + timedelta(hours=hour)).timestamp() * 1000)
            writer.send({"id": hour}, partition=hour % 2, timestamp=millis)
        writer.flush()
        # The even hours' partition has nothing so late.
        self.follow("timed", start="2024-01-01 04:30:00+00")
        self.await_ids("timed", 5)
        self.server.run("ALTER STREAM timed RESET TO TIMESTAMP '2024-01-01 03:00:00'")
        self.await_ids("timed", 5, 3, 4, 5)

    def compressed_records_are_read_and_written(self) -> None:
        codecs = ["gzip", "snappy", "lz4", "zstd"]
        create_topics(self.broker, "packed", *codecs)
        for at, codec in enumerate(codecs):
            lines = [f'{{"id": {100 * at + n}}}\n' for n in range(100)]
            flags = ["--topic", "packed", "--compression-codec", codec]
            self.broker.tool("ConsoleProducer", *flags, lines=lines)
        self.follow("packed")
        self.await_ids("packed", *range(400))
        for codec in codecs:
            link = self.link(codec, kafka_compression_type=codec)
            self.server.run(f"CREATE SINK {codec} FROM packed {link}")
            eventually(lambda: self.ids_in(codec), list(range(400)))

    def ids_in(self, topic: str) -> list[int]:
        messages = read_topic(self.broker, topic)
        return sorted(json.loads(message.value())["id"] for message in messages)

    def keys_go_where_the_java_client_puts_them(self) -> None:
        def places(topic: str) -> dict[bytes, int]:
            return {m.key(): m.partition() for m in read_topic(self.broker, topic)}

        create_topics(self.broker, "ours", "theirs", partitions=7)
        self.server.run(
            "CREATE TABLE names (name TEXT PRIMARY KEY, n INT)",
            """INSERT INTO names SELECT repeat('é', n % 3) || repeat('x', n % 5) || n, n
            FROM generate_series(1, 300) AS n""",
            f"CREATE SINK placed FROM names {self.link('ours')}",
        )
        eventually(lambda: len(places("ours")), 300)
        ours = places("ours")
        flags = ["--topic", "theirs", "--property", "parse.key=true"]
        lines = [f"{key.decode()}\tvalue\n" for key in ours]
        self.broker.tool("ConsoleProducer", *flags, lines=lines)
        expect(ours, places("theirs"))

    def round_trip(self, name: str, **access: object) -> None:
        create_topics(self.broker, name)
        self.server.run(
            f"CREATE STREAM {name}_input (id INT)",
            f"CREATE SINK {name}_sink FROM {name}_input {self.link(name, **access)}",
            f"INSERT INTO {name}_input VALUES (1), (2)",
        )
        self.follow(name, **access)
        self.await_ids(name, 1, 2)

    def refusal(self, topic: str, **access: object) -> str:
        """The error of a source's CREATE. A sink's must fail too."""
        link = self.link(topic, **access)
        error_of(self.server.run, f"CREATE SINK refused FROM {topic} {link}")
        error = error_of(self.server.run, f"CREATE STREAM refused (id INT) {link}")
        print(error)
        return str(error)

    def tls_needs_a_trusted_certificate(self) -> None:
        access = {"brokers": self.broker.listeners["SSL"]}
        access |= {"kafka_security_protocol": "ssl"}
        self.round_trip("tls", **access, **self.trust)
        expect("certificate verify failed" in self.refusal("tls", **access), True)

    def login(self, mechanism: str, password: str) -> dict[str, object]:
        return self.trust | {
            "brokers": self.broker.listeners["SASL_SSL"],
            "kafka_security_protocol": "sasl_ssl",
            "kafka_sasl_mechanism": mechanism,
            "kafka_sasl_username": USER,
            "kafka_sasl_password": password,
        }

    def sasl_needs_the_right_password(self) -> None:
        self.round_trip("sasl", **self.login("PLAIN", self.broker.password))
        error = self.refusal("sasl", **self.login("PLAIN", "not-the-password"))
        expect("Invalid username or password" in error, True)
        shown = error + self.server.log.read_text()
        shown += str(self.server.run("SHOW CREATE SINK sasl_sink"))
        expect(
            [p for p in [self.broker.password, "not-the-password"] if p in shown], []
        )

    def scram_works_or_names_the_librdkafka_that_it_needs(self) -> None:
        try:
            self.round_trip(
                "scram", **self.login("SCRAM-SHA-256", self.broker.password)
            )
        except psycopg2.Error as error:
            print(error)
            expect(SCRAM_VERSION in str(error), True)


CHECKS = [
    Features.aborted_and_open_transactions_are_not_read,
    Features.partitions_added_later_are_read_from_their_start,
    Features.kafkas_own_tool_shows_the_lag,
    Features.deleted_records_stop_the_source_until_it_is_reset,
    Features.a_topic_that_is_made_anew_stops_the_source_until_it_is_reset,
    Features.recovery_does_not_depend_on_what_compaction_removes,
    Features.recovery_gives_a_backlog_the_times_that_it_had,
    Features.a_source_starts_at_a_time_and_is_reset_to_one,
    Features.compressed_records_are_read_and_written,
    Features.keys_go_where_the_java_client_puts_them,
    Features.tls_needs_a_trusted_certificate,
    Features.sasl_needs_the_right_password,
    Features.scram_works_or_names_the_librdkafka_that_it_needs,
]
