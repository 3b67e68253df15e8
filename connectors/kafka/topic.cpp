#include "connectors/kafka/topic.h"

#include <fmt/core.h>

namespace freshet::kafka {
namespace {

/// News of a topic that was just made takes a moment to reach every broker.
constexpr std::chrono::milliseconds kTopicGrace{500};

bool asks_for_compaction(const rd_kafka_event_t* answer) {
  size_t count = 0;
  const rd_kafka_ConfigResource_t** resources = rd_kafka_DescribeConfigs_result_resources(answer, &count);
  if (count == 0) return false;
  const rd_kafka_ConfigEntry_t** entries = rd_kafka_ConfigResource_configs(resources[0], &count);
  for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
    const char* value = rd_kafka_ConfigEntry_value(entry);
    if (value != nullptr && std::string_view(rd_kafka_ConfigEntry_name(entry)) == "cleanup.policy") {
      return std::string_view(value).find("compact") != std::string_view::npos;
    }
  }
  return false;
}

/// The broker that leads each partition. Empty if there is no such topic.
std::vector<int32_t> find_leaders(const Client& client, const std::stop_token& stop) {
  std::vector<int32_t> leaders;
  std::optional<Instant> missing_since;
  client.persist("reach", stop, [&](int wait) {
    const rd_kafka_metadata_t* answer = nullptr;
    const Code code = rd_kafka_metadata(client.handle(), 0, client.topic(), &answer, wait);
    if (code != kSuccess) return code;
    const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
    const Code verdict = answer->topic_cnt == 1 ? answer->topics->err : RD_KAFKA_RESP_ERR__BAD_MSG;
    if (verdict == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
      if (!missing_since) missing_since = steady_now();
      return steady_now() - *missing_since < kTopicGrace ? verdict : kSuccess;
    }
    if (verdict == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) throw client.failure("use", verdict);
    if (verdict != kSuccess) return verdict;
    for (int i = 0; i < answer->topics->partition_cnt; ++i) leaders.push_back(answer->topics->partitions[i].leader);
    return kSuccess;
  });
  return leaders;
}

}  // namespace

size_t count_partitions(const Client& client, const std::stop_token& stop) { return find_leaders(client, stop).size(); }

Error no_such_topic(const Client& client) {
  return Error(sqlstate::kUndefinedObject, fmt::format("topic \"{}\" does not exist", client.topic_name()))
      .with_hint("Freshet creates no topics.");
}

std::vector<int64_t> find_offsets(const Client& client, size_t partitions, int64_t time, const std::stop_token& stop) {
  std::vector<int64_t> offsets(partitions);
  if (partitions == 0) return offsets;
  client.persist("reach", stop, [&](int wait) {
    const OffsetList list = client.list_of(std::vector(partitions, time));
    const Code code = rd_kafka_offsets_for_times(client.handle(), list.get(), wait);
    if (code != kSuccess) return code;
    for (const rd_kafka_topic_partition_t& entry : std::span(list->elems, list->cnt)) {
      if (entry.err != kSuccess) return entry.err;
      offsets[entry.partition] = entry.offset;
    }
    return kSuccess;
  });
  return offsets;
}

Bounds find_bounds(const Client& client, const std::stop_token& stop) {
  const size_t partitions = count_partitions(client, stop);
  return {.firsts = find_offsets(client, partitions, RD_KAFKA_OFFSET_BEGINNING, stop),
          .ends = find_offsets(client, partitions, RD_KAFKA_OFFSET_END, stop)};
}

bool is_compacted(const Client& client, const std::stop_token& stop) {
  // Any broker can tell. Left to itself librdkafka waits for the controller, which not every cluster names.
  const std::vector<int32_t> leaders = find_leaders(client, stop);
  if (leaders.empty()) throw no_such_topic(client);
  const Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(client.handle(), RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS));
  rd_kafka_AdminOptions_set_broker(options.get(), leaders.front(), nullptr, 0);

  const Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> answers(rd_kafka_queue_new(client.handle()));
  const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> resource(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, client.topic_name().c_str()));
  rd_kafka_ConfigResource_t* resources[] = {resource.get()};
  rd_kafka_DescribeConfigs(client.handle(), resources, 1, options.get(), answers.get());

  Owned<rd_kafka_event_t, rd_kafka_event_destroy> answer;
  client.persist("describe", stop, [&](int wait) {
    answer.reset(rd_kafka_queue_poll(answers.get(), wait));
    return answer ? kSuccess : RD_KAFKA_RESP_ERR__TIMED_OUT;
  });
  const Code code = rd_kafka_event_error(answer.get());
  if (code == RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE) return false;
  if (code != kSuccess) throw client.failure("describe", code);
  return asks_for_compaction(answer.get());
}

}  // namespace freshet::kafka
