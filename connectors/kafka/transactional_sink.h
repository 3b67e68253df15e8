#pragma once

#include "connectors/kafka/client.h"
#include "connectors/sink.h"
#include "formats/messages.h"

namespace freshet::kafka {

/// Writes a topic in Kafka's transactions. Each also holds the outbox's position, as the offset that a group of the
/// sink's own has reached in partition 0. So either both the records and the position are there, or neither.
class TransactionalSink final : public Sink {
 public:
  /// Throws if an option is wrong. With `probe` it also asks the schema registry, if there is one.
  TransactionalSink(const SinkSpec& spec, bool probe, std::stop_token stop);
  ~TransactionalSink() override;

  Cuts cuts() const override;
  uint64_t recover() override;
  void begin(uint64_t position) override;
  void write(const OutgoingRows& changes) override;
  void commit(uint64_t position) override;

 private:
  void recount_partitions();
  uint64_t committed_position() const;
  int32_t partition_for(const Message& message, const Batch& routing, size_t row);
  void produce(const Message& message, int32_t partition);
  void flush() const;
  void check_deliveries() const;
  Code check(std::string_view task, rd_kafka_error_t* outcome, bool can_resume = false) const;

  std::stop_token stop_;
  std::string name_;  ///< Of both the transactions and the group.
  Settings settings_;
  std::unique_ptr<MessageEncoder> encoder_;
  std::optional<Client> producer_;
  int32_t partitions_ = 0;
  Instant counted_at_;
  bool in_transaction_ = false;
  std::string routing_bytes_;
};

}  // namespace freshet::kafka
