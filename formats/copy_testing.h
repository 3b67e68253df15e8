#pragma once

// What the tests of this folder share.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/copy_decoder.h"
#include "functions/text_form.h"

namespace freshet::copy_testing {

using Row = std::vector<std::optional<std::string>>;
using Rows = std::vector<Row>;

inline CopyFormat csv() { return {.kind = CopyFormat::Kind::Csv, .delimiter = ',', .null = ""}; }

/// Columns a, b, c and so on.
inline Schema schema_of(const std::vector<Type>& types) {
  Schema fields;
  for (const Type type : types) fields.push_back({std::string(1, static_cast<char>('a' + fields.size())), type});
  return fields;
}

inline Schema text_columns(size_t count) { return schema_of(std::vector<Type>(count, TypeId::Text)); }

struct Loaded {
  Rows rows;
  std::optional<CopyFailure> failure;  ///< Its line counts from the start of the data.
  size_t blocks = 0;
};

/// Does what a COPY does, with pieces of the sizes that `next_size` gives.
inline Loaded load(
    std::string_view data, const Schema& fields, const CopyFormat& format,
    const std::function<size_t()>& next_size = [] { return size_t{64} << 10; }) {
  CopySplitter splitter(format);
  const CopyDecoder decoder("t", fields, format);
  Loaded loaded;
  uint64_t lines = 0;
  const auto decode = [&](const std::optional<CopyBlock>& block) {
    if (!block || loaded.failure) return;
    Arena arena;
    const DecodedBlock decoded = decoder.decode(*block, arena);
    for (size_t row = 0; row < decoded.rows.size; ++row) {
      Row& values = loaded.rows.emplace_back();
      for (size_t i = 0; i < fields.size(); ++i) {
        const Value value = decoded.rows.value(row, i);
        values.push_back(value.is_null() ? std::nullopt : std::optional(to_text(value)));
      }
    }
    loaded.failure = decoded.failure;
    if (loaded.failure) loaded.failure->line += lines;
    lines += decoded.lines;
    ++loaded.blocks;
  };
  while (!data.empty()) {
    const std::string_view piece = data.substr(0, next_size());
    decode(splitter.feed(piece));
    data.remove_prefix(piece.size());
  }
  decode(splitter.finish());
  return loaded;
}

}  // namespace freshet::copy_testing
