#include "functions/json/node.h"

#include <algorithm>
#include <charconv>

#include "functions/scanner.h"

namespace freshet::functions::json {

Jsonb store_document(CallContext& context, std::string_view key, std::string_view scales) {
  const size_t size = key.size() + scales.size() + sizeof(uint32_t);
  char room[String::kInlineSize];
  char* const bytes = size <= sizeof room ? room : context.arena->allocate(size);
  char* const end = std::ranges::copy(scales, std::ranges::copy(key, bytes).out).out;
  store(end, static_cast<uint32_t>(key.size()));
  if (static_cast<Tag>(key[0]) == Tag::Array && key[1] == 0) bytes[0] = static_cast<char>(Tag::EmptyDocument);
  return {Composite({bytes, size})};
}

Node::Node(const Jsonb& document)
    : bytes_(document.key()),
      document_(bytes_.data()),
      document_scales_(reinterpret_cast<const ScaleEntry*>(document_ + bytes_.size()),
                       (document.size() - bytes_.size() - sizeof(uint32_t)) / sizeof(ScaleEntry)) {}

Kind Node::kind() const {
  using enum Kind;
  constexpr Kind kKindOfTag[] = {Array, Null, String, Number, Number, Number, Boolean, Boolean, Array, Object};
  return kKindOfTag[static_cast<size_t>(tag())];
}

std::span<const ScaleEntry> Node::scales() const {
  const auto first_at = [&](size_t at) {
    return std::ranges::partition_point(document_scales_, [&](const ScaleEntry& entry) { return entry.offset < at; });
  };
  return {first_at(offset()), first_at(offset() + bytes_.size())};
}

Number Node::number() const {
  Number number = Number::decode(bytes_);
  for (const ScaleEntry& entry : scales()) number.scale = entry.scale;
  return number;
}

size_t Node::size() const {
  if (is_scalar()) return 0;
  const auto count = static_cast<uint8_t>(bytes_[1]);
  return count < kLongCount ? count : __builtin_bswap32(load<uint32_t>(&bytes_[2]));
}

size_t Node::height() const { return is_scalar() ? 0 : load<Height>(&bytes_[bytes_.size() - sizeof(Height)]); }

std::string_view Node::child(size_t index) const {
  const size_t count = size();
  const size_t width = offset_width(bytes_.size());
  const char* const ends = &bytes_[bytes_.size() - sizeof(Height) - count * width];
  const auto end_of = [&](size_t i) -> size_t {
    const char* const end = ends + i * width;
    return width == 1 ? load<uint8_t>(end) : width == 2 ? load<uint16_t>(end) : load<uint32_t>(end);
  };
  const size_t start = index > 0 ? end_of(index - 1) : count < kLongCount ? 2 : 2 + sizeof(uint32_t);
  return bytes_.substr(start, end_of(index) - start);
}

std::string_view Node::name(size_t index) const {
  const std::string_view member = child(index);
  return member.substr(0, member.find('\0'));
}

Node Node::operator[](size_t index) const {
  Node node = *this;
  node.bytes_ = child(index);
  if (tag() == Tag::Object) node.bytes_.remove_prefix(node.bytes_.find('\0') + 1);
  return node;
}

size_t Node::lower_bound(std::string_view wanted) const {
  size_t low = 0;
  for (size_t high = size(); low < high;) {
    const size_t middle = (low + high) / 2;
    // One byte more than `wanted` has shows that a name is longer, however long it is.
    const std::string_view start = child(middle).substr(0, wanted.size() + 1);
    if (name_precedes(start.substr(0, start.find('\0')), wanted)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::optional<Node> Node::member(std::string_view wanted) const {
  if (!is_object()) return std::nullopt;
  const size_t index = lower_bound(wanted);
  if (index == size()) return std::nullopt;
  const std::string_view found = child(index);
  if (!found.starts_with(wanted) || found[wanted.size()] != '\0') return std::nullopt;
  return (*this)[index];
}

std::optional<Node> Node::element(int64_t index) const {
  const auto count = static_cast<int64_t>(size());
  if (!is_array() || index < -count || index >= count) return std::nullopt;
  return (*this)[static_cast<size_t>(index < 0 ? count + index : index)];
}

void Node::copy_scales(std::string& out, size_t to) const {
  for (ScaleEntry entry : scales()) {
    entry.offset = static_cast<uint32_t>(entry.offset - offset() + to);
    out.append(reinterpret_cast<const char*>(&entry), sizeof entry);
  }
}

Jsonb Node::extract(CallContext& context) const {
  std::string own_scales;
  copy_scales(own_scales, 0);
  return store_document(context, bytes_, own_scales);
}

std::optional<int32_t> parse_index(std::string_view step) {
  while (!step.empty() && is_space(step[0])) step.remove_prefix(1);
  if (step.size() > 1 && step[0] == '+' && is_digit(step[1])) step.remove_prefix(1);
  int32_t index = 0;
  const auto [end, failure] = std::from_chars(step.data(), step.data() + step.size(), index);
  if (failure != std::errc() || end != step.data() + step.size()) return std::nullopt;
  return index;
}

}  // namespace freshet::functions::json
