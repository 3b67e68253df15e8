#pragma once

// A chunk is a batch as bytes, column by column, for the log and for row files. Each column has its own checksum and
// can be read without the others.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/batch.h"

namespace freshet {

class RowFile;

/// Appends one chunk, with the batch's weights if it has them. A column with no `values` is left out, and cannot be
/// read.
void append_chunk(std::string& out, const Batch& batch);

/// For a reader that numbers the rows of several chunks: so many numbers are skipped before this row.
struct Gap {
  size_t row = 0;
  uint32_t numbers = 0;
};

/// Records the gap between a chunk and the one that it will follow.
void set_gap(std::string& chunk, uint32_t numbers);

/// How to read chunks that were written while their schema had fewer or more columns. The `hidden` last ones are in
/// every chunk, and columns are only ever added just before those.
struct Widening {
  size_t hidden = 0;
  std::vector<Value> added;  ///< For the last columns before the hidden ones: what they hold in a chunk without them.
};

/// Takes one chunk off the front of `bytes`. The batch has all columns of `schema`, but values only in those that
/// `wanted` marks. Long text points into `bytes` or the arena. Throws XX001 on damage.
Batch read_chunk(std::string_view& bytes, std::span<const Field> schema, const std::vector<bool>& wanted, Arena& arena,
                 const Widening* widening = nullptr);

/// The same for all the chunks in a range of a file, as one batch in the arena: many small chunks come out as cheap to
/// process as a large one, and of a single large chunk only the wanted columns are read from the file.
Batch read_chunks(const RowFile& file, uint64_t offset, uint64_t bytes, std::span<const Field> schema,
                  const std::vector<bool>& wanted, Arena& arena, std::vector<Gap>* gaps = nullptr,
                  const Widening* widening = nullptr);

}  // namespace freshet
