#include "codegen/runtime.h"

#include "common/ordering.h"

namespace freshet::codegen::runtime {

template <class T>
uint64_t Datums<T>::hash(uint64_t hash, const void* datum) noexcept {
  return hash_value(hash, *static_cast<const T*>(datum));
}

template <class T>
int32_t Datums<T>::equal(const void* a, const void* b) noexcept {
  return freshet::equal(*static_cast<const T*>(a), *static_cast<const T*>(b)) ? 1 : 0;
}

template <class T>
int32_t Datums<T>::less(const void* a, const void* b) noexcept {
  return compare(*static_cast<const T*>(a), *static_cast<const T*>(b)) < 0 ? 1 : 0;
}

template struct Datums<bool>;
template struct Datums<int16_t>;
template struct Datums<int32_t>;
template struct Datums<int64_t>;
template struct Datums<float>;
template struct Datums<double>;
template struct Datums<Decimal>;
template struct Datums<String>;
template struct Datums<Interval>;
template struct Datums<Composite>;

uint64_t hash_null(uint64_t hash) noexcept { return freshet::hash_null(hash); }

void assign_text(void* owner, const void* text) noexcept {
  String copy = *static_cast<const String*>(text);
  if (!copy.is_inline()) {
    char* bytes = std::allocator<char>().allocate(copy.size());
    std::memcpy(bytes, copy.data(), copy.size());
    copy = String({bytes, copy.size()});
  }
  String& target = *static_cast<String*>(owner);
  if (!target.is_inline()) std::allocator<char>().deallocate(const_cast<char*>(target.data()), target.size());
  target = copy;
}

Entry* fill_bucket(HashTable* table, HashTable::Bucket* bucket, uint64_t hash) noexcept {
  return table->fill(*bucket, hash);
}

void clear_error(CallContext* context) noexcept { context->error.reset(); }

}  // namespace freshet::codegen::runtime
