#pragma once

#include <vector>

#include "connectors/kafka/position.h"
#include "formats/messages.h"

namespace freshet::kafka {

inline Stamp stamp_of(const rd_kafka_message_t& message) {
  return {message.offset, rd_kafka_message_timestamp(&message, nullptr)};
}

/// Consecutive records of one partition. Their bytes lie in an arena.
struct Records {
  bool with_headers = false;
  int32_t partition = 0;
  std::vector<Message> messages;
  std::vector<Stamp> stamps;
  std::vector<std::optional<Composite>> headers;  ///< As jsonb, if they are wanted. None where they cannot be read.
  size_t bytes = 0;

  size_t size() const { return messages.size(); }
  void add(const rd_kafka_message_t& message, Arena& arena);
};

/// Keeps the memory of one poll's Records for the next.
class RecordsPool {
 public:
  explicit RecordsPool(bool with_headers) : with_headers_(with_headers) {}

  /// Empty, and in its place until the next reset().
  Records& lend(int32_t partition);
  void reset() { lent_ = 0; }

 private:
  bool with_headers_;
  std::vector<std::unique_ptr<Records>> all_;
  size_t lent_ = 0;
};

}  // namespace freshet::kafka
