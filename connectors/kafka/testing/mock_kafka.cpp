#include "connectors/kafka/testing/mock_kafka.h"

#include <arpa/inet.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <map>
#include <stdexcept>

#include "common/big_endian.h"

namespace freshet::testing {
namespace {

using namespace std::string_view_literals;

constexpr int kTimeoutMillis = 30'000;
constexpr int32_t kBroker = 1;
constexpr int16_t kProduceRequest = 0;

using Handle = std::unique_ptr<rd_kafka_t, decltype(&rd_kafka_destroy)>;
using Topic = std::unique_ptr<rd_kafka_topic_t, decltype(&rd_kafka_topic_destroy)>;
using Offsets = std::unique_ptr<rd_kafka_topic_partition_list_t, decltype(&rd_kafka_topic_partition_list_destroy)>;

void check(rd_kafka_resp_err_t code) {
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw std::runtime_error(std::string("mock Kafka: ") + rd_kafka_err2str(code));
}

Handle open_handle(rd_kafka_type_t type, std::map<std::string, std::string> properties) {
  properties.insert({{"log_level", "0"}, {"reconnect.backoff.max.ms", "100"}, {"socket.nagle.disable", "true"}});
  char problem[256] = {};
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  for (const auto& [name, value] : properties) {
    if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), problem, sizeof problem) != RD_KAFKA_CONF_OK) {
      throw std::runtime_error(problem);
    }
  }
  Handle handle(rd_kafka_new(type, conf, problem, sizeof problem), rd_kafka_destroy);
  if (!handle) throw std::runtime_error(problem);
  return handle;
}

Offsets one_offset(const std::string& topic, int32_t partition, int64_t offset) {
  Offsets list(rd_kafka_topic_partition_list_new(1), rd_kafka_topic_partition_list_destroy);
  rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = offset;
  return list;
}

std::optional<std::string> bytes_of(const void* data, size_t size) {
  if (data == nullptr) return std::nullopt;
  return std::string(static_cast<const char*>(data), size);
}

std::string with_length(std::string_view bytes) {
  std::string out;
  append_big_endian(out, static_cast<int32_t>(bytes.size()));
  return out.append(bytes);
}

/// A record batch of version 2 that holds one control record. Nobody checks its checksum.
std::string commit_marker_batch() {
  constexpr int16_t kTransactionalControl = 0x30;
  std::string body(4, '\0');  // The leader's epoch.
  body += "\2\0\0\0\0"sv;     // The version and the checksum.
  append_big_endian(body, kTransactionalControl);
  body.append(4 + 8 + 8 + 8 + 2 + 4, '\0');  // The last offset's delta, two times, and the producer.
  append_big_endian(body, int32_t{1});
  body += "\x20\0\0\0\x08\0\0\0\1\x0c\0\0\0\0\0\0\0"sv;  // A key that says "commit", and a value of 6 bytes.
  return std::string(8, '\0') + with_length(body);
}

/// Sends one request to a port of loopback, and waits for the answer to begin.
void exchange(uint16_t port, std::string_view request) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  char answer = 0;
  const bool answered = ::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
                        ::write(socket, request.data(), request.size()) == std::ssize(request) &&
                        ::read(socket, &answer, 1) == 1;
  ::close(socket);
  if (!answered) check(RD_KAFKA_RESP_ERR__TRANSPORT);
}

}  // namespace

struct MockKafka::State {
  Handle host = open_handle(RD_KAFKA_PRODUCER, {});
  std::unique_ptr<rd_kafka_mock_cluster_t, decltype(&rd_kafka_mock_cluster_destroy)> cluster{
      rd_kafka_mock_cluster_new(host.get(), 1), rd_kafka_mock_cluster_destroy};
  std::string brokers = rd_kafka_mock_cluster_bootstraps(cluster.get());
  std::map<std::string, int> partitions;

  Handle open_group(const std::string& group) const {
    return open_handle(RD_KAFKA_CONSUMER, {{"bootstrap.servers", brokers}, {"group.id", group}});
  }
};

MockKafka::MockKafka() : state_(std::make_unique<State>()) {}
MockKafka::~MockKafka() = default;

std::string MockKafka::brokers() const { return state_->brokers; }

void MockKafka::create_topic(const std::string& topic, int partitions) {
  check(rd_kafka_mock_topic_create(state_->cluster.get(), topic.c_str(), partitions, 1));
  state_->partitions[topic] = partitions;
}

void MockKafka::deny_topic(const std::string& topic) {
  rd_kafka_mock_topic_set_error(state_->cluster.get(), topic.c_str(), RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART);
}

void MockKafka::produce(const std::string& topic, const std::vector<KafkaRecord>& records) {
  const Handle producer = open_handle(
      RD_KAFKA_PRODUCER,
      {{"bootstrap.servers", brokers()}, {"max.in.flight", "1"}, {"queue.buffering.max.messages", "10000000"}});
  // A topic that is first named after the connection is up would be looked for only a second later.
  const Topic named(rd_kafka_topic_new(producer.get(), topic.c_str(), nullptr), rd_kafka_topic_destroy);
  const rd_kafka_metadata_t* metadata = nullptr;
  check(rd_kafka_metadata(producer.get(), 0, named.get(), &metadata, kTimeoutMillis));
  rd_kafka_metadata_destroy(metadata);

  for (const KafkaRecord& record : records) {
    if (record.partition >= state_->partitions.at(topic)) check(RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION);
    rd_kafka_headers_t* headers = rd_kafka_headers_new(record.headers.size());
    for (const auto& [name, value] : record.headers) {
      rd_kafka_header_add(headers, name.data(), std::ssize(name), value ? value->data() : nullptr,
                          value ? std::ssize(*value) : 0);
    }
    const auto key = record.key ? std::string_view(*record.key) : std::string_view();
    const auto value = record.value ? std::string_view(*record.value) : std::string_view();
    check(rd_kafka_producev(producer.get(), RD_KAFKA_V_RKT(named.get()), RD_KAFKA_V_PARTITION(record.partition),
                            RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_TIMESTAMP(record.timestamp),
                            RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_KEY(key.data(), key.size()),
                            RD_KAFKA_V_VALUE(const_cast<char*>(value.data()), value.size()), RD_KAFKA_V_END));
  }
  check(rd_kafka_flush(producer.get(), kTimeoutMillis));
}

void MockKafka::produce_values(const std::string& topic, const std::vector<std::string>& values, int32_t partition) {
  std::vector<KafkaRecord> records;
  records.reserve(values.size());
  for (const std::string& value : values) records.push_back({.value = value, .partition = partition});
  produce(topic, records);
}

// No client sends a marker, so this is a Produce request of version 0, put together by hand.
void MockKafka::append_commit_marker(const std::string& topic, int32_t partition) {
  std::string request(2 + 2 + 4 + 2, '\0');  // Its kind, version and number, and the client's name.
  append_big_endian(request, int16_t{1});    // Acknowledgements.
  append_big_endian(request, int32_t{kTimeoutMillis});
  append_big_endian(request, int32_t{1});
  append_big_endian(request, static_cast<int16_t>(topic.size()));
  request += topic;
  append_big_endian(request, int32_t{1});
  append_big_endian(request, partition);
  request += with_length(commit_marker_batch());
  exchange(static_cast<uint16_t>(std::stoi(brokers().substr(brokers().find(':') + 1))), with_length(request));
}

std::vector<KafkaRecord> MockKafka::read(const std::string& topic) {
  const Handle consumer =
      open_handle(RD_KAFKA_CONSUMER,
                  {{"bootstrap.servers", brokers()}, {"enable.partition.eof", "true"}, {"fetch.wait.max.ms", "1"}});
  const Topic named(rd_kafka_topic_new(consumer.get(), topic.c_str(), nullptr), rd_kafka_topic_destroy);
  std::vector<KafkaRecord> records;
  for (int32_t partition = 0; partition < state_->partitions.at(topic); ++partition) {
    int64_t first = 0;
    int64_t end = 0;
    check(rd_kafka_query_watermark_offsets(consumer.get(), topic.c_str(), partition, &first, &end, kTimeoutMillis));
    if (first == end) continue;
    rd_kafka_consume_start(named.get(), partition, first);
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    while (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
      rd_kafka_message_t* message = rd_kafka_consume(named.get(), partition, kTimeoutMillis);
      code = message != nullptr ? message->err : RD_KAFKA_RESP_ERR__TIMED_OUT;
      if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
        records.push_back({.key = bytes_of(message->key, message->key_len),
                           .value = bytes_of(message->payload, message->len),
                           .partition = partition,
                           .timestamp = rd_kafka_message_timestamp(message, nullptr),
                           .offset = message->offset});
      }
      if (message != nullptr) rd_kafka_message_destroy(message);
    }
    rd_kafka_consume_stop(named.get(), partition);
    if (code != RD_KAFKA_RESP_ERR__PARTITION_EOF) check(code);
  }
  return records;
}

std::optional<int64_t> MockKafka::committed(const std::string& group, const std::string& topic, int32_t partition) {
  const Offsets list = one_offset(topic, partition, RD_KAFKA_OFFSET_INVALID);
  check(rd_kafka_committed(state_->open_group(group).get(), list.get(), kTimeoutMillis));
  return list->elems[0].offset < 0 ? std::nullopt : std::optional(list->elems[0].offset);
}

void MockKafka::commit(const std::string& group, const std::string& topic, int32_t partition, int64_t offset) {
  check(rd_kafka_commit(state_->open_group(group).get(), one_offset(topic, partition, offset).get(), 0));
}

void MockKafka::set_down() { check(rd_kafka_mock_broker_set_down(state_->cluster.get(), kBroker)); }
void MockKafka::set_up() { check(rd_kafka_mock_broker_set_up(state_->cluster.get(), kBroker)); }

void MockKafka::set_delay(std::chrono::milliseconds delay) {
  check(rd_kafka_mock_broker_set_rtt(state_->cluster.get(), kBroker, static_cast<int>(delay.count())));
}

void MockKafka::refuse_records(bool refuse) {
  rd_kafka_mock_clear_request_errors(state_->cluster.get(), kProduceRequest);
  if (!refuse) return;
  const std::vector errors(1000, RD_KAFKA_RESP_ERR_INVALID_RECORD);
  rd_kafka_mock_push_request_errors_array(state_->cluster.get(), kProduceRequest, errors.size(), errors.data());
}

}  // namespace freshet::testing
