#include "connectors/kafka/start_point.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/ascii.h"
#include "common/overloaded.h"
#include "functions/text_form.h"

namespace freshet::kafka {
namespace {

Error bad_point(std::string_view text) {
  return Error(sqlstate::kInvalidParameterValue, fmt::format("\"{}\" names no place in a topic", text))
      .with_hint("Give 'earliest', 'latest', a timestamp, an offset, or offsets by partition such as '0:17, 1:42'.");
}

std::optional<int64_t> number_in(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  int64_t value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  return problem == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

AtOffsets parse_offsets(std::string_view text) {
  AtOffsets offsets;
  for (size_t start = 0; start <= text.size();) {
    const std::string_view item = text.substr(start, text.find(',', start) - start);
    const size_t colon = item.find(':');
    if (colon == std::string_view::npos) throw bad_point(text);
    const std::optional<int64_t> partition = number_in(item.substr(0, colon));
    const std::optional<int64_t> offset = number_in(item.substr(colon + 1));
    if (!partition || !offset || !offsets.emplace(*partition, *offset).second) throw bad_point(text);
    start += item.size() + 1;
  }
  return offsets;
}

AtOffsets by_partition(std::span<const int64_t> offsets) {
  AtOffsets result;
  for (size_t id = 0; id < offsets.size(); ++id) result[id] = offsets[id];
  return result;
}

std::vector<int64_t> offsets_at(const Client& client, const Bounds& bounds, int64_t micros,
                                const std::stop_token& stop) {
  if (micros <= 0) return bounds.firsts;
  if (micros == kTimeInfinity) return bounds.ends;
  std::vector<int64_t> offsets = find_offsets(client, bounds.ends.size(), (micros - 1) / 1000 + 1, stop);
  for (size_t id = 0; id < offsets.size(); ++id) {
    if (offsets[id] < 0 || offsets[id] > bounds.ends[id]) offsets[id] = bounds.ends[id];
  }
  return offsets;
}

void move_to(Position& position, const Client& client, const Bounds& bounds, const StartPoint& point,
             const std::stop_token& stop) {
  if (bounds.ends.empty()) throw no_such_topic(client);
  const AtOffsets offsets =
      std::visit(Overloaded{[&](AtTime at) { return by_partition(offsets_at(client, bounds, at.micros, stop)); },
                            [&](AtOffset at) { return by_partition(std::vector(bounds.ends.size(), at.offset)); },
                            [](const AtOffsets& at) { return at; }},
                 point);
  for (const auto [id, offset] : offsets) {
    if (id >= bounds.ends.size()) {
      throw Error(sqlstate::kInvalidParameterValue,
                  fmt::format("topic \"{}\" has no partition {}", client.topic_name(), id));
    }
    if (offset < bounds.firsts[id] || offset > bounds.ends[id]) {
      throw Error(sqlstate::kInvalidParameterValue,
                  fmt::format("partition {} of topic \"{}\" has no offset {}", id, client.topic_name(), offset))
          .with_detail(fmt::format("It starts at {} and ends at {}.", bounds.firsts[id], bounds.ends[id]));
    }
    position.partitions[id].next = offset;
    position.partitions[id].last.reset();
  }
}

}  // namespace

StartPoint parse_start_point(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "earliest") return AtTime{kTimeMinusInfinity};
  if (word == "latest") return AtTime{kTimeInfinity};
  if (const std::optional<int64_t> offset = number_in(text)) return AtOffset{*offset};
  if (text.find_first_not_of("0123456789:, ") == std::string_view::npos) return parse_offsets(text);
  try {
    return AtTime{parse_value(TypeId::TimestampTz, text).as<int64_t>()};
  } catch (const Error&) {
    throw bad_point(text);
  }
}

Position first_position(const Client& client, const StartPoint& point, const std::stop_token& stop) {
  const Bounds bounds = find_bounds(client, stop);
  Position position;
  for (size_t id = 0; id < bounds.ends.size(); ++id)
    position.partitions.push_back({bounds.firsts[id], bounds.ends[id]});
  move_to(position, client, bounds, point, stop);
  return position;
}

Position moved_position(const Client& client, Position position, const StartPoint& point, const std::stop_token& stop) {
  const Bounds bounds = find_bounds(client, stop);
  const bool was_loaded = position.is_loaded();
  position.partitions.resize(bounds.ends.size());
  for (size_t id = 0; id < bounds.ends.size(); ++id) {
    int64_t& load_end = position.partitions[id].load_end;
    load_end = was_loaded ? 0 : std::min(load_end, bounds.ends[id]);
  }
  move_to(position, client, bounds, point, stop);
  return position;
}

}  // namespace freshet::kafka
