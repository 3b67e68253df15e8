#pragma once

// Arrays as they are stored: one dimension, numbered from 1.
//
//   key        the element type, then for each element a mark (1, or 2 for NULL) and its ordered bytes
//   remainder  the extra bytes of each element, then, if their sizes vary, where each element's two parts end
//
// element_codec.h says what those parts are. A NULL of a type of fixed size is padded, so any element is found at once.

#include <string>
#include <string_view>
#include <vector>

#include "functions/signature.h"

namespace freshet::functions {

/// Reads an array, which must outlive it.
class ArrayView {
 public:
  explicit ArrayView(const Array& array);

  TypeId element_type() const { return static_cast<TypeId>(key_[0]); }
  size_t size() const { return size_; }
  bool is_null(size_t index) const;
  Element operator[](size_t index) const;

  /// An element of an array of text, if it is not NULL.
  std::string_view text_at(size_t index) const {
    const std::string_view key = key_at(index);
    return key.substr(1, key.size() - 2);
  }

  /// Bytes that are equal exactly if the elements are, with NULL equal to NULL.
  std::string_view key_at(size_t index) const;

 private:
  friend class ArrayBuilder;

  std::string_view extra_at(size_t index) const;
  std::string_view part(std::string_view whole, size_t index, size_t column) const;

  std::string_view key_;
  std::string_view extras_;
  const char* ends_ = nullptr;
  size_t key_width_ = 0;  // With the mark; 0 if it varies.
  size_t extra_width_ = 0;
  size_t size_ = 0;
};

/// Throws 54000 once the array would be longer than String::kMaxSize.
class ArrayBuilder {
 public:
  explicit ArrayBuilder(TypeId element_type);

  /// A null pointer adds NULL.
  void add(const void* datum);

  /// Copies elements of the same type without decoding them.
  void add(const ArrayView& from, size_t first, size_t count);

  Array finish(CallContext& context) const;

  template <class T>
  ArrayOf<T> finish(CallContext& context) const {
    return {finish(context)};
  }

 private:
  void end_element();
  size_t stored_size() const;

  TypeId type_;
  size_t key_width_;
  std::string key_;
  std::string extras_;
  std::vector<uint32_t> ends_;
};

/// What ArrayView::key_at gives for such an element.
std::string element_key(TypeId type, const void* datum);

/// The 0A000 error for more than one dimension.
Error multidimensional_array();

}  // namespace freshet::functions
