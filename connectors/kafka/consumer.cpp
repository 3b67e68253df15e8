#include "connectors/kafka/consumer.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::kafka {
namespace {

std::vector<Option> consumer_defaults(const std::string& group, size_t sharers) {
  // librdkafka applies these bounds to each partition.
  const auto share = [&](size_t total, size_t least, size_t most) {
    return std::to_string(std::clamp(total / std::max<size_t>(sharers, 1), least, most));
  };
  return {
      {"group.id", group},
      {"session.timeout.ms", "6000"},  // How long a commit waits for the group's coordinator.
      {"isolation.level", "read_committed"},
      {"auto.offset.reset", "error"},
      {"enable.auto.commit", "false"},
      {"auto.commit.enable", "false"},
      {"enable.auto.offset.store", "false"},
      {"enable.partition.eof", "true"},
      {"consume.callback.max.messages", std::to_string(Batch::kTargetRows)},
      // The records of a longer queue have left the cache by the time that they are read.
      {"queued.min.messages", share(256'000, 2 * Batch::kTargetRows, 32'000)},
      {"queued.max.messages.kbytes", share(128 << 10, 256, 64 << 10)},
      {"max.partition.fetch.bytes", share(16 << 20, 64 << 10, 1 << 20)},
      {"fetch.max.bytes", std::to_string(50 << 20)},
      // While a broker holds a fetch of quiet partitions, a busy one whose queue was full cannot be fetched again.
      {"fetch.wait.max.ms", "50"},
      {"fetch.error.backoff.ms", "100"},
  };
}

}  // namespace

/// One call of take(). A message is copied and freed while it is in the cache, which costs less than to keep it.
struct Consumer::Taking {
  rd_kafka_t* handle;
  Queue& queue;
  Range range;
  Records& records;
  Arena& arena;
  std::optional<Stamp> passed;
  std::optional<int64_t> beyond;  ///< The offset of a record that came off the queue, but lies after the range.
  std::exception_ptr exception;

  /// Returns whether to go on.
  bool accept(const rd_kafka_message_t& message) {
    if (message.err == kSuccess) [[likely]] {
      if (message.offset >= range.end) {
        beyond = message.offset;
        return false;
      }
      if (message.offset < range.first) {
        passed = stamp_of(message);
      } else {
        records.add(message, arena);
      }
      queue.next = message.offset + 1;
    } else if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      queue.next = std::max(queue.next, message.offset);  // Past markers and aborted records.
    } else {
      queue.failure = rd_kafka_message_errstr(&message);  // After some errors librdkafka would skip records.
      return false;
    }
    return queue.next < range.end;
  }

  static void on_message(rd_kafka_message_t* message, void* opaque) {
    Taking& taking = *static_cast<Taking*>(opaque);
    try {
      if (taking.accept(*message)) return;
    } catch (...) {
      taking.exception = std::current_exception();
    }
    rd_kafka_yield(taking.handle);
  }
};

Consumer::Consumer(const Settings& settings, const std::string& group, size_t sharers, const std::stop_token& stop)
    : client_(RD_KAFKA_CONSUMER, settings, consumer_defaults(group, sharers)),
      bounds_(find_bounds(client_, stop)),
      watcher_(client_, bounds_.ends) {}

Consumer::~Consumer() {
  for (int32_t partition = 0; partition < std::ssize(queues_); ++partition) stop_fetching(partition);
}

void Consumer::start(int32_t partition, int64_t offset) {
  while (std::ssize(queues_) <= partition) queues_.emplace_back().owner = this;
  stop_fetching(partition);
  Queue& queue = queues_[partition];
  if (rd_kafka_consume_start(client_.topic(), partition, offset) != 0) {
    throw client_.failure("read", rd_kafka_last_error());
  }
  queue.handle.reset(rd_kafka_queue_get_partition(client_.handle(), client_.topic_name().c_str(), partition));
  rd_kafka_queue_cb_event_enable(queue.handle.get(), on_arrival, &queue);
  queue.has_news = true;
  queue.next = offset;
}

void Consumer::stop_fetching(int32_t partition) {
  Queue& queue = queues_[partition];
  if (!queue.handle) return;
  rd_kafka_queue_cb_event_enable(queue.handle.get(), nullptr, nullptr);
  rd_kafka_consume_stop(client_.topic(), partition);
  queue.handle.reset();
}

int64_t Consumer::fetched_end(int32_t partition) const {
  int64_t first = -1;
  int64_t end = -1;
  rd_kafka_get_watermark_offsets(client_.handle(), client_.topic_name().c_str(), partition, &first, &end);
  return end;
}

// On a thread of librdkafka's, when a queue ceases to be empty.
void Consumer::on_arrival(rd_kafka_t* /*handle*/, void* queue) {
  static_cast<Queue*>(queue)->has_news = true;
  Consumer& consumer = *static_cast<Queue*>(queue)->owner;
  const std::scoped_lock lock(consumer.mutex_);
  consumer.has_arrived_ = true;
  consumer.arrived_.notify_one();
}

void Consumer::wait(Instant deadline) {
  std::unique_lock lock(mutex_);
  arrived_.wait_until(lock, deadline, [&] { return has_arrived_; });
  has_arrived_ = false;
}

std::optional<Stamp> Consumer::take(int32_t partition, Range range, Records& records, Arena& arena) {
  Queue& queue = queues_[partition];
  if (queue.failure) {
    throw Error(sqlstate::kConnectionFailure,
                fmt::format("could not read offset {} of partition {} of topic \"{}\": {}", queue.next, partition,
                            client_.topic_name(), *queue.failure));
  }
  queue.has_news = false;
  Taking taking{client_.handle(), queue, range, records, arena};
  if (rd_kafka_consume_callback(client_.topic(), partition, 0, Taking::on_message, &taking) < 0) {
    queue.failure = rd_kafka_err2str(rd_kafka_last_error());
  }
  if (taking.exception) std::rethrow_exception(taking.exception);
  if (taking.beyond) start(partition, *taking.beyond);
  if (queue.failure || rd_kafka_queue_length(queue.handle.get()) > 0) queue.has_news = true;
  if (fetched_end(partition) > queue.next) watcher_.hurry();
  return taking.passed;
}

}  // namespace freshet::kafka
