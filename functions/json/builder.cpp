#include "functions/json/builder.h"

#include <algorithm>
#include <numeric>

namespace freshet::functions::json {

Error nested_too_deeply() {
  return Error(sqlstate::kStatementTooComplex, "jsonb value is nested too deeply")
      .with_hint("The limit is " + std::to_string(kMaxDepth) + " levels of arrays and objects.");
}

void Builder::end_value(size_t height) {
  if (key_.size() + scales_.size() + sizeof(uint32_t) > String::kMaxSize) {
    throw Error(sqlstate::kProgramLimitExceeded, "jsonb value is too large")
        .with_detail("A jsonb value holds at most " + std::to_string(String::kMaxSize) + " bytes.");
  }
  if (open_.empty()) return;
  if (open_.size() + height > kMaxDepth) throw nested_too_deeply();
  Container& parent = open_.back();
  parent.height = std::max(parent.height, height + 1);
  ends_.push_back(static_cast<uint32_t>(key_.size() - parent.start));
}

void Builder::add_null() {
  key_ += static_cast<char>(Tag::Null);
  end_value();
}

void Builder::add_boolean(bool value) {
  key_ += static_cast<char>(value ? Tag::True : Tag::False);
  end_value();
}

void Builder::add_string(std::string_view text) {
  key_ += static_cast<char>(Tag::String);
  add_name(text);
  end_value();
}

void Builder::add_number(const Number& number) {
  if (number.scale != number.least_scale()) {
    const ScaleEntry entry{static_cast<uint32_t>(key_.size()), static_cast<uint16_t>(number.scale)};
    scales_.append(reinterpret_cast<const char*>(&entry), sizeof entry);
  }
  number.encode(key_);
  end_value();
}

void Builder::add(const Node& node) {
  const size_t start = key_.size();
  node.copy_scales(scales_, start);
  key_ += node.bytes();
  if (node.is_array()) key_[start] = static_cast<char>(Tag::Array);
  end_value(node.height());
}

void Builder::open(Kind kind, size_t count) {
  open_.push_back({key_.size(), ends_.size()});
  key_ += static_cast<char>(kind == Kind::Array ? Tag::Array : Tag::Object);
  key_ += static_cast<char>(std::min<size_t>(count, kLongCount));
  if (count < kLongCount) return;
  for (const int shift : {24, 16, 8, 0}) key_ += static_cast<char>(count >> shift);
}

void Builder::add_name(std::string_view name) {
  key_ += name;
  key_ += '\0';
}

void Builder::close() {
  const Container container = open_.back();
  open_.pop_back();
  const std::span<const uint32_t> ends = std::span(ends_).subspan(container.first_end);
  const size_t size_but_ends = key_.size() - container.start + sizeof(Height);
  size_t width = 1;
  while (offset_width(size_but_ends + ends.size() * width) > width) width *= 2;
  for (const uint32_t& end : ends) key_.append(reinterpret_cast<const char*>(&end), width);
  key_.append(reinterpret_cast<const char*>(&container.height), sizeof(Height));
  ends_.resize(container.first_end);
  end_value(container.height);
}

void Builder::add_object(std::span<const std::string_view> names, const std::function<void(size_t)>& add_value) {
  std::vector<size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, [&](size_t a, size_t b) { return names[a] == names[b] ? a > b : name_precedes(names[a], names[b]); });
  order.erase(std::ranges::unique(order, {}, [&](size_t i) { return names[i]; }).begin(), order.end());
  open(Kind::Object, order.size());
  for (const size_t i : order) {
    add_name(names[i]);
    add_value(i);
  }
  close();
}

void Builder::add_children(const Node& container, size_t first, size_t end) {
  for (size_t i = first; i < end; ++i) {
    if (container.is_object()) add_name(container.name(i));
    add(container[i]);
  }
}

}  // namespace freshet::functions::json
