#include "functions/arrays/array.h"

#include <algorithm>

#include "functions/arrays/element_codec.h"

namespace freshet::functions {
namespace {

constexpr char kPresent = 1;
constexpr char kNull = 2;
constexpr size_t kWord = sizeof(uint32_t);

size_t key_width(ElementWidths widths) { return widths.ordered == 0 ? 0 : 1 + widths.ordered; }

void encode_marked(TypeId type, const void* datum, std::string& key, std::string& extras) {
  key += datum != nullptr ? kPresent : kNull;
  if (datum != nullptr) return encode_element(type, datum, key, extras);
  const ElementWidths widths = element_widths(type);
  key.append(widths.ordered, '\0');
  extras.append(widths.extra, '\0');
}

}  // namespace

ArrayView::ArrayView(const Array& array) : key_(array.key()) {
  extras_ = array.view().substr(key_.size(), array.size() - key_.size() - kWord);
  const ElementWidths widths = element_widths(element_type());
  key_width_ = key_width(widths);
  extra_width_ = widths.extra;
  if (key_width_ != 0) {
    size_ = (key_.size() - 1) / key_width_;
  } else if (!extras_.empty()) {
    // The last word is where the last element's extra bytes end, and so where the table starts.
    const size_t table = load<uint32_t>(extras_.data() + extras_.size() - kWord);
    ends_ = extras_.data() + table;
    size_ = (extras_.size() - table) / (2 * kWord);
  }
}

std::string_view ArrayView::part(std::string_view whole, size_t index, size_t column) const {
  const auto end_of = [&](size_t element) { return load<uint32_t>(ends_ + (2 * element + column) * kWord); };
  const size_t start = index == 0 ? 0 : end_of(index - 1);
  return whole.substr(start, end_of(index) - start);
}

std::string_view ArrayView::key_at(size_t index) const {
  return key_width_ != 0 ? key_.substr(1 + index * key_width_, key_width_) : part(key_.substr(1), index, 0);
}

std::string_view ArrayView::extra_at(size_t index) const {
  return key_width_ != 0 ? extras_.substr(index * extra_width_, extra_width_) : part(extras_, index, 1);
}

bool ArrayView::is_null(size_t index) const { return key_at(index)[0] == kNull; }

Element ArrayView::operator[](size_t index) const {
  const std::string_view key = key_at(index);
  return key[0] == kNull ? Element() : decode_element(element_type(), key.substr(1), extra_at(index));
}

// Varchar and Name are stored as Text, so that the casts between their arrays change nothing.
ArrayBuilder::ArrayBuilder(TypeId element_type)
    : type_(as_parameter(element_type)),
      key_width_(key_width(element_widths(type_))),
      key_(1, static_cast<char>(type_)) {}

void ArrayBuilder::add(const void* datum) {
  encode_marked(type_, datum, key_, extras_);
  end_element();
}

void ArrayBuilder::add(const ArrayView& from, size_t first, size_t count) {
  for (size_t i = first; i < first + count; ++i) {
    key_ += from.key_at(i);
    extras_ += from.extra_at(i);
    end_element();
  }
}

size_t ArrayBuilder::stored_size() const { return key_.size() + extras_.size() + (ends_.size() + 1) * kWord; }

void ArrayBuilder::end_element() {
  if (key_width_ == 0) {
    ends_.push_back(static_cast<uint32_t>(key_.size() - 1));
    ends_.push_back(static_cast<uint32_t>(extras_.size()));
  }
  if (stored_size() > String::kMaxSize) {
    throw Error(sqlstate::kProgramLimitExceeded, "array size exceeds the maximum allowed")
        .with_detail("An array holds at most " + std::to_string(String::kMaxSize) + " bytes.");
  }
}

Array ArrayBuilder::finish(CallContext& context) const {
  char* const bytes = context.arena->allocate(stored_size());
  char* out = std::ranges::copy(extras_, std::ranges::copy(key_, bytes).out).out;
  out = std::copy_n(reinterpret_cast<const char*>(ends_.data()), ends_.size() * kWord, out);
  store(out, static_cast<uint32_t>(key_.size()));
  return {Composite({bytes, stored_size()})};
}

std::string element_key(TypeId type, const void* datum) {
  std::string key;
  std::string extra;
  encode_marked(type, datum, key, extra);
  return key;
}

Error multidimensional_array() {
  return unsupported("an array of more than one dimension", "Use jsonb for nested lists.");
}

}  // namespace freshet::functions
