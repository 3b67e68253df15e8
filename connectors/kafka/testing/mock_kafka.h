#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace freshet::testing {

struct KafkaRecord {
  std::optional<std::string> key;
  std::optional<std::string> value;
  int32_t partition = 0;
  int64_t timestamp = 0;  ///< In milliseconds. To produce 0 is to produce the present.
  std::vector<std::pair<std::string, std::optional<std::string>>> headers;  ///< Not read back.
  int64_t offset = 0;                                                       ///< Only read back.
};

/// librdkafka's mock of a broker, in this process and on loopback. Whatever fails is thrown.
///
/// Unlike Kafka it makes any topic that it is asked about, keeps only the last 5 MB of a partition, and finds no offset
/// by its time. It shows the records of open and aborted transactions, and forgets the offsets that are sent to one.
class MockKafka {
 public:
  MockKafka();
  ~MockKafka();

  /// For the option `brokers`.
  std::string brokers() const;

  void create_topic(const std::string& topic, int partitions = 1);

  /// From now on the broker says that there is no such topic.
  void deny_topic(const std::string& topic);

  /// These return once the broker has the records.
  void produce(const std::string& topic, const std::vector<KafkaRecord>& records);
  void produce_values(const std::string& topic, const std::vector<std::string>& values, int32_t partition = 0);

  /// Takes up an offset, as the end of a transaction does.
  void append_commit_marker(const std::string& topic, int32_t partition);

  /// All that the topic holds, by partition and offset.
  std::vector<KafkaRecord> read(const std::string& topic);

  std::optional<int64_t> committed(const std::string& group, const std::string& topic, int32_t partition);
  void commit(const std::string& group, const std::string& topic, int32_t partition, int64_t offset);

  /// While it is down, it refuses connections.
  void set_down();
  void set_up();

  /// Holds back every answer for this long.
  void set_delay(std::chrono::milliseconds delay);

  /// While this is set, it answers that the records it is sent are invalid.
  void refuse_records(bool refuse);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace freshet::testing
