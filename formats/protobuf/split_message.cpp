#include "formats/protobuf/split_message.h"

#include <fmt/format.h>

namespace freshet::protobuf {
namespace {

constexpr size_t kNone = ~size_t{0};

bool may_come_as(const FieldType& field, WireType found) {
  const WireType plain = field.wire_type();
  const bool is_packed = field.is_repeated() && found == WireType::Sized && plain != WireType::GroupStart;
  return found == plain || is_packed || field.kind == Kind::Unresolved;
}

}  // namespace

void SplitMessage::split(const MessageType& type, Occurrences parts, typed::Reading& reading) {
  reading.spend(type.fields.size());
  type_ = &type;
  if (values_.size() < type.fields.size()) values_.resize(type.fields.size());
  for (size_t i = 0; i < type.fields.size(); ++i) values_[i].clear();
  chosen_.assign(type.oneofs, kNone);

  for (const WireValue& part : parts) {
    for (typed::Input input(part.bytes); !input.rest().empty();) {
      const WireField found = read_field(input);
      const std::optional<size_t> index = type.find(found.number);
      if (!index) continue;
      const FieldType& field = type.fields[*index];
      if (!may_come_as(field, found.value.type)) {
        throw typed::malformed(
            fmt::format("wire type {} does not suit {}", static_cast<int>(found.value.type), field.description))
            .with_context(type.names[*index][0]);
      }
      if (field.oneof) {
        const size_t earlier = std::exchange(chosen_[*field.oneof], *index);
        if (earlier != kNone && earlier != *index) values_[earlier].clear();
      }
      values_[*index].push_back(found.value);
    }
  }
  for (size_t i = 0; i < type.fields.size(); ++i) {
    if (type.fields[i].absence != FieldType::Absence::Error || !values_[i].empty()) continue;
    throw typed::malformed("it is required, but missing").with_context(type.names[i][0]);
  }
}

WireValue SplitMessage::last(size_t field) const {
  if (!values_[field].empty()) return values_[field].back();
  return {.bits = type_->fields[field].default_bits};
}

}  // namespace freshet::protobuf
