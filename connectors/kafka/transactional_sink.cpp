#include "connectors/kafka/transactional_sink.h"

#include <fmt/core.h>

#include "connectors/connector.h"
#include "connectors/http/registry_client.h"
#include "connectors/kafka/partitioner.h"
#include "connectors/kafka/topic.h"

namespace freshet::kafka {
namespace {

using namespace std::chrono_literals;

constexpr auto kCountEvery = 5s;
constexpr int kAbortMillis = 500;

/// In effect without end: librdkafka fails a record that is not delivered within the transaction's timeout.
constexpr auto kDeliveryPatience = 1h;

/// The bytes of an empty value must not be at address 0, which means that there is none.
char* address_of(const std::optional<std::string_view>& bytes) {
  return bytes ? const_cast<char*>(bytes->empty() ? "" : bytes->data()) : nullptr;
}

}  // namespace

TransactionalSink::TransactionalSink(const SinkSpec& spec, bool probe, std::stop_token stop)
    : stop_(std::move(stop)), name_("freshet-" + spec.relation->connector->identity) {
  ConnectorOptions options = options_of(*spec.relation);
  settings_ = take_settings(options);
  encoder_ = open_message_encoder({.name = spec.input,
                                   .topic = settings_.topic,
                                   .fields = spec.columns,
                                   .key = spec.key,
                                   .append_only = spec.append_only,
                                   .registry = open_registry(options, probe, stop_)},
                                  options);
  options.require_all_taken("kafka", R"(The options are brokers, topic, key, partition_by, snapshot, spool_bytes, )"
                                     R"("kafka.PROPERTY", format and those of the format.)");
  producer_.emplace(RD_KAFKA_PRODUCER, settings_,
                    std::vector<Option>{{"transactional.id", name_},
                                        {"delivery.report.only.error", "true"},
                                        {"queue.buffering.max.kbytes", std::to_string(128 << 10)}});
  producer_->refuse_ignored_properties();
}

// An open transaction holds back the topic's readers until it times out or the sink is opened again.
TransactionalSink::~TransactionalSink() {
  if (in_transaction_) rd_kafka_error_destroy(rd_kafka_abort_transaction(producer_->handle(), kAbortMillis));
}

// A transaction takes several round trips and leaves a marker in each partition, and must end within its timeout.
Sink::Cuts TransactionalSink::cuts() const { return {.most_rows = 500'000, .pause_micros = 10'000}; }

uint64_t TransactionalSink::recover() {
  recount_partitions();
  // This fences any earlier producer and settles its last transaction, so the position can no longer change.
  constexpr std::string_view kTask = "start transactions for";
  producer_->persist(kTask, stop_, [&](int wait) {
    return check(kTask, rd_kafka_init_transactions(producer_->handle(), wait), /*can_resume=*/true);
  });
  return committed_position();
}

void TransactionalSink::recount_partitions() {
  partitions_ = static_cast<int32_t>(count_partitions(*producer_, stop_));
  if (partitions_ == 0) throw no_such_topic(*producer_);
  counted_at_ = steady_now();
}

uint64_t TransactionalSink::committed_position() const {
  const Client consumer(RD_KAFKA_CONSUMER, settings_,
                        {{"group.id", name_}, {"isolation.level", "read_committed"}, {"enable.auto.commit", "false"}});
  const OffsetList list = consumer.list_of(std::vector<int64_t>{RD_KAFKA_OFFSET_INVALID});
  consumer.persist(fmt::format("read the offset of group \"{}\" in", name_), stop_, [&](int wait) {
    const Code code = rd_kafka_committed(consumer.handle(), list.get(), wait);
    return code != kSuccess ? code : list->elems->err;
  });
  return std::max<int64_t>(list->elems->offset, 0);
}

void TransactionalSink::begin(uint64_t /*position*/) {
  if (steady_now() - counted_at_ >= kCountEvery) recount_partitions();
  check("write to", rd_kafka_begin_transaction(producer_->handle()));
  in_transaction_ = true;
}

void TransactionalSink::write(const OutgoingRows& changes) {
  for (size_t row = 0; row < changes.rows.size; ++row) {
    for (const Message& message : encoder_->encode(changes, row)) {
      produce(message, partition_for(message, changes.routing, row));
    }
  }
}

int32_t TransactionalSink::partition_for(const Message& message, const Batch& routing, size_t row) {
  if (routing.columns.empty()) return message.key ? partition_of(*message.key, partitions_) : 0;
  routing_bytes_.clear();
  append_routing_bytes(routing_bytes_, routing, row);
  return partition_of(routing_bytes_, partitions_);
}

void TransactionalSink::produce(const Message& message, int32_t partition) {
  const size_t key_size = message.key.value_or("").size();
  const size_t value_size = message.value.value_or("").size();
  const auto enqueue = [&] {
    const int result = rd_kafka_produce(producer_->topic(), partition, RD_KAFKA_MSG_F_COPY, address_of(message.value),
                                        value_size, address_of(message.key), key_size, nullptr);
    return result == 0 ? kSuccess : rd_kafka_last_error();
  };
  Code code = enqueue();
  if (code == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
    flush();
    code = enqueue();
  }
  if (code == kSuccess) return;
  check_deliveries();
  if (code != RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE && code != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
    throw producer_->failure("write to", code);
  }
  throw Error(sqlstate::kProgramLimitExceeded,
              fmt::format("a record of {} bytes is too large for topic \"{}\"", key_size + value_size, settings_.topic))
      .with_hint(code == RD_KAFKA_RESP_ERR__QUEUE_FULL ? R"(The limit is "kafka.queue.buffering.max.kbytes".)"
                                                       : R"(The limit is "kafka.message.max.bytes".)");
}

void TransactionalSink::flush() const {
  const auto attempt = [&](int wait) {
    const Code code = rd_kafka_flush(producer_->handle(), wait);
    check_deliveries();
    return code;
  };
  producer_->persist("write to", stop_, attempt, kDeliveryPatience);
}

void TransactionalSink::commit(uint64_t position) {
  constexpr std::string_view kTask = "commit to";
  flush();
  const Owned<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy> group(
      rd_kafka_consumer_group_metadata_new(name_.c_str()));
  const OffsetList list = producer_->list_of(std::vector{static_cast<int64_t>(position)});
  // Unlike the other calls this cannot be resumed, so it gets all its time at once.
  const auto wait = static_cast<int>(Connector::kConnectTimeout / 1ms);
  check(kTask, rd_kafka_send_offsets_to_transaction(producer_->handle(), list.get(), group.get(), wait));
  producer_->persist(kTask, stop_, [&](int wait) {
    return check(kTask, rd_kafka_commit_transaction(producer_->handle(), wait), /*can_resume=*/true);
  });
  in_transaction_ = false;
}

void TransactionalSink::check_deliveries() const {
  if (const Code code = producer_->delivery_error(); code != kSuccess) throw producer_->failure("write to", code);
}

/// Frees the outcome of a call. Throws, unless that succeeded or may be resumed.
Code TransactionalSink::check(std::string_view task, rd_kafka_error_t* outcome, bool can_resume) const {
  if (outcome == nullptr) return kSuccess;
  const Owned<rd_kafka_error_t, rd_kafka_error_destroy> error(outcome);
  const Code code = rd_kafka_error_code(outcome);
  if (can_resume && rd_kafka_error_is_retriable(outcome) != 0) return code;
  throw producer_->failure(task, code).with_detail(rd_kafka_error_string(outcome));
}

}  // namespace freshet::kafka
