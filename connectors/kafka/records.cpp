#include "connectors/kafka/records.h"

#include "common/utf8.h"
#include "functions/json/builder.h"
#include "functions/text_form.h"

namespace freshet::kafka {
namespace {

std::string_view copy_of(const void* bytes, size_t size, Arena& arena) {
  return {static_cast<char*>(std::memcpy(arena.allocate(size), bytes, size)), size};
}

/// Bytes that are not text are spelled as a bytea is.
std::string_view as_text(std::string_view bytes, Arena& arena) {
  if (!find_invalid_utf8(bytes)) return bytes;
  const String datum(bytes);
  std::string text;
  append_text(text, TypeId::Bytea, &datum);
  return copy_of(text.data(), text.size(), arena);
}

std::optional<Composite> headers_of(const rd_kafka_message_t& message, Arena& arena) {
  rd_kafka_headers_t* headers = nullptr;
  const Code code = rd_kafka_message_headers(&message, &headers);
  if (code != kSuccess && code != RD_KAFKA_RESP_ERR__NOENT) return std::nullopt;
  try {
    std::vector<std::string_view> names;
    std::vector<std::optional<std::string_view>> values;
    const char* name = nullptr;
    const void* value = nullptr;
    size_t size = 0;
    while (code == kSuccess && rd_kafka_header_get_all(headers, names.size(), &name, &value, &size) == kSuccess) {
      names.push_back(as_text(name, arena));
      values.emplace_back();
      if (value != nullptr) values.back() = as_text({static_cast<const char*>(value), size}, arena);
    }
    functions::json::Builder builder;
    builder.add_object(names, [&](size_t i) { values[i] ? builder.add_string(*values[i]) : builder.add_null(); });
    CallContext context{.arena = &arena};
    return builder.finish(context);
  } catch (const Error&) {  // Too long.
    return std::nullopt;
  }
}

}  // namespace

void Records::add(const rd_kafka_message_t& message, Arena& arena) {
  // Filled in place: to copy a struct whose members were just written stalls the processor.
  Message& copy = messages.emplace_back();
  if (message.key != nullptr) copy.key = copy_of(message.key, message.key_len, arena);
  if (message.payload != nullptr) copy.value = copy_of(message.payload, message.len, arena);
  stamps.emplace_back() = stamp_of(message);
  if (with_headers) headers.push_back(headers_of(message, arena));
  bytes += message.key_len + message.len;
}

Records& RecordsPool::lend(int32_t partition) {
  if (lent_ == all_.size()) all_.push_back(std::make_unique<Records>(Records{.with_headers = with_headers_}));
  Records& records = *all_[lent_++];
  records.partition = partition;
  records.messages.clear();
  records.stamps.clear();
  records.headers.clear();
  records.bytes = 0;
  return records;
}

}  // namespace freshet::kafka
