"""Topics and their records, through confluent_kafka."""

import json
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import confluent_kafka as kafka
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

from .broker import Broker

PATIENCE_SECONDS = 90


def eventually(observe: Callable[[], object], expected: object = True) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (seen := observe()) != expected:
        if time.monotonic() > deadline:
            raise AssertionError(f"expected {expected!r}, but it stayed {seen!r}")
        time.sleep(0.05)


def settings(broker: Broker) -> dict[str, Any]:
    return {
        "bootstrap.servers": broker.address,
        "reconnect.backoff.max.ms": 500,
        "log_level": 0,
    }


def create_topics(
    broker: Broker, *topics: str, partitions: int = 1, config: Mapping[str, str] = {}
) -> None:
    admin = AdminClient(settings(broker))
    wanted = [NewTopic(topic, partitions, 1, config=dict(config)) for topic in topics]
    for created in admin.create_topics(wanted).values():
        created.result()
    for topic in topics:
        eventually(lambda: len(partitions_of(admin, topic)), partitions)


def grow_topic(broker: Broker, topic: str, partitions: int) -> None:
    admin = AdminClient(settings(broker))
    admin.create_partitions([NewPartitions(topic, partitions)])[topic].result()
    eventually(lambda: len(partitions_of(admin, topic)), partitions)


def delete_topic(broker: Broker, topic: str) -> None:
    admin = AdminClient(settings(broker))
    admin.delete_topics([topic])[topic].result()
    eventually(lambda: partitions_of(admin, topic), [])


def partitions_of(client: Any, topic: str) -> list[int]:
    return list(client.list_topics(topic, PATIENCE_SECONDS).topics[topic].partitions)


class Producer:
    """Writes each value once and in order, also through an outage."""

    def __init__(self, broker: Broker, topic: str, **more: object) -> None:
        self.topic = topic
        self.errors: list[object] = []
        self.client = kafka.Producer(
            settings(broker)
            | {"enable.idempotence": True, "queue.buffering.max.messages": 10_000_000}
            | {"delivery.report.only.error": True, "on_delivery": self._failed}
            | {name.replace("_", "."): value for name, value in more.items()}
        )

    def _failed(self, error: object, _message: object) -> None:
        self.errors.append(error)

    def send(self, value: object, **how: object) -> None:
        self.client.produce(self.topic, json.dumps(value), **how)

    def flush(self) -> None:
        if self.client.flush(PATIENCE_SECONDS) or self.errors:
            raise AssertionError(f"records were not written: {self.errors[:3]}")

    def send_ids(self, ids: Iterable[int], partition: int = 0) -> None:
        for number in ids:
            self.send({"id": number}, partition=partition)
        self.flush()


def read_topic(
    broker: Broker, topic: str, isolation: str = "read_committed"
) -> list[Any]:
    """All the messages that a consumer can get now, in order within each partition."""
    consumer = kafka.Consumer(
        settings(broker)
        | {"group.id": "reader", "enable.auto.commit": False, "fetch.wait.max.ms": 10}
        | {"isolation.level": isolation, "enable.partition.eof": True}
    )
    try:
        unfinished = set(partitions_of(consumer, topic))
        start = kafka.OFFSET_BEGINNING
        consumer.assign([kafka.TopicPartition(topic, p, start) for p in unfinished])
        messages = []
        while unfinished:
            if (message := consumer.poll(PATIENCE_SECONDS)) is None:
                raise AssertionError(f"the end of {topic} was not reached")
            if not message.error():
                messages.append(message)
            elif message.error().code() == kafka.KafkaError._PARTITION_EOF:
                unfinished.discard(message.partition())
            else:
                raise kafka.KafkaException(message.error())
        return messages
    finally:
        consumer.close()
