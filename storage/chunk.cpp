#include "storage/chunk.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/error.h"
#include "storage/bytes.h"
#include "storage/column_codec.h"
#include "storage/row_file.h"

// A chunk is a Header, a Section for each column and one for the weights, and then the bytes of each in turn, as
// column_codec.cpp describes. The weights are a column of bigints, or have no bytes if the batch had none.

namespace freshet {
namespace {

struct [[gnu::packed]] Header {
  uint32_t check;  ///< Of the rest of the header, and the sections.
  uint32_t rows;
  uint32_t columns;
  uint32_t gap;
};

struct [[gnu::packed]] Section {
  uint64_t size;
  uint32_t check;
};

/// Below this size, one read of everything costs less than a read for each column.
constexpr uint64_t kMinBytesReadByColumn = uint64_t{16} << 10;

uint32_t short_checksum(std::string_view bytes) { return static_cast<uint32_t>(checksum(bytes)); }

size_t directory_size(size_t columns) { return sizeof(Header) + (columns + 1) * sizeof(Section); }

Column weights_of(const Batch& batch) { return {batch.weights, nullptr, TypeId::Int64}; }

[[noreturn]] void fail(std::string_view problem) {
  throw Error(sqlstate::kDataCorrupted, fmt::format("stored rows are damaged: {}", problem));
}

/// What chunks are read as.
struct Wanted {
  std::span<const Field> schema;
  const std::vector<bool>& columns;
  const Widening* widening;

  size_t hidden() const { return widening != nullptr ? widening->hidden : 0; }

  bool takes(size_t stored) const {
    return widening != nullptr ? stored + widening->added.size() >= schema.size() : stored == schema.size();
  }
};

/// As far as the header says, which is not yet checked.
size_t claimed_directory_size(std::string_view bytes) {
  return bytes.size() < sizeof(Header) ? sizeof(Header) : directory_size(load_bytes<Header>(bytes.data()).columns);
}

void fill(const Column& column, const Field& field, const Value& value, size_t first, size_t rows, Arena& arena) {
  if (column.values == nullptr || rows == 0) return;
  if (value.is_null() && !field.nullable) {
    throw Error(
        sqlstate::kSerializationFailure,
        fmt::format("column \"{}\", which is NOT NULL, was added after rows that this transaction sees", field.name))
        .with_hint("Run the transaction again.");
  }
  std::fill_n(column.nulls + first, rows, value.is_null() ? 1 : 0);
  const size_t width = column.type.width();
  char* values = column.as<char>() + first * width;
  std::fill_n(values, width, 0);
  column.set(first, value.data(), arena);
  for (size_t row = 1; row < rows; ++row) std::copy_n(values, width, values + row * width);
}

/// The header and sections of a chunk, checked.
class Directory {
 public:
  /// `available` is the most that the whole chunk can take.
  Directory(std::string_view bytes, const Wanted& wanted, uint64_t available) : start_(bytes.data()) {
    size_ = claimed_directory_size(bytes);
    if (bytes.size() < size_) fail("a chunk is cut short");
    const auto header = load_bytes<Header>(start_);
    columns_ = header.columns;
    if (!wanted.takes(columns_)) fail("a chunk has the wrong number of columns");
    if (header.check != short_checksum(bytes.substr(0, size_).substr(sizeof header.check))) {
      fail("a chunk's header has a wrong checksum");
    }
    rows_ = header.rows;
    gap_ = header.gap;
    for (size_t i = 0; i <= columns_; ++i) {
      if (section(i).size > available - size_) fail("a chunk is cut short");
      size_ += section(i).size;
    }
  }

  const char* start() const { return start_; }
  size_t rows() const { return rows_; }
  uint32_t gap() const { return gap_; }
  uint64_t chunk_size() const { return size_; }
  bool has_weights() const { return section(columns_).size != 0; }

  /// Fills the columns that have `values`, from row `first` on. `fetch(offset, size)` gives bytes of the chunk.
  void read(const Batch& batch, const Wanted& wanted, size_t first, Arena& arena, const auto& fetch) const {
    const size_t stored = columns_ - wanted.hidden();
    const size_t visible = wanted.schema.size() - wanted.hidden();
    for (size_t i = stored; i < visible; ++i) {
      const std::vector<Value>& added = wanted.widening->added;
      fill(batch.columns[i], wanted.schema[i], added[added.size() - (visible - i)], first, rows_, arena);
    }
    uint64_t offset = directory_size(columns_);
    for (size_t i = 0; i <= columns_; ++i) {
      const Section part = section(i);
      const Column column = i == columns_ ? weights_of(batch)
                            : i >= stored ? batch.columns[visible + i - stored]
                            : i < visible ? batch.columns[i]
                                          : Column();
      if (column.values != nullptr && i == columns_ && !has_weights()) {
        std::fill_n(batch.weights + first, rows_, 1);
      } else if (column.values != nullptr) {
        const std::string_view bytes(fetch(offset, part.size), part.size);
        if (short_checksum(bytes) != part.check) fail(fmt::format("column {} of a chunk has a wrong checksum", i + 1));
        read_column(bytes, column, first, rows_, arena);
      }
      offset += part.size;
    }
  }

 private:
  Section section(size_t index) const { return load_bytes<Section>(start_ + sizeof(Header) + index * sizeof(Section)); }

  const char* start_;
  size_t columns_ = 0;
  size_t rows_ = 0;
  uint32_t gap_ = 0;
  uint64_t size_ = 0;
};

Directory take_chunk(std::string_view& bytes, const Wanted& wanted) {
  const Directory chunk(bytes, wanted, bytes.size());
  bytes.remove_prefix(chunk.chunk_size());
  return chunk;
}

Batch allocate_for(std::span<const Directory> chunks, const Wanted& wanted, Arena& arena) {
  const std::span<const Field> schema = wanted.schema;
  Batch batch;
  for (const Directory& chunk : chunks) batch.size += chunk.rows();
  batch.columns.reserve(schema.size() + 1);  // A stream's reader adds the arrival.
  for (size_t i = 0; i < schema.size(); ++i) {
    Column& column = batch.columns.emplace_back(Column{.type = schema[i].type});
    if (!wanted.columns[i]) continue;
    column.values = arena.allocate(batch.size * column.type.width());
    column.nulls = arena.allocate<uint8_t>(batch.size);
  }
  if (std::ranges::any_of(chunks, &Directory::has_weights)) batch.weights = arena.allocate<int64_t>(batch.size);
  return batch;
}

Batch read_from_memory(std::span<const Directory> chunks, const Wanted& wanted, Arena& arena) {
  Batch batch = allocate_for(chunks, wanted, arena);
  size_t first = 0;
  for (const Directory& chunk : chunks) {
    chunk.read(batch, wanted, first, arena, [&](uint64_t offset, uint64_t /*size*/) { return chunk.start() + offset; });
    first += chunk.rows();
  }
  return batch;
}

Batch read_from_file(const RowFile& file, uint64_t offset, uint64_t bytes, const Wanted& wanted, Arena& arena,
                     std::vector<Gap>* gaps) {
  if (bytes > file.size() || offset > file.size() - bytes) fail("their file is too short");
  const auto fetch = [&](uint64_t start, uint64_t size) {
    char* piece = arena.allocate(size);
    file.read(offset + start, piece, size);
    return piece;
  };
  if (bytes >= kMinBytesReadByColumn && std::ranges::find(wanted.columns, false) != wanted.columns.end()) {
    const auto start = [&](uint64_t size) {
      return std::string_view(fetch(0, std::min(size, bytes)), std::min(size, bytes));
    };
    std::string_view directory = start(directory_size(wanted.schema.size()));
    if (const size_t size = claimed_directory_size(directory); size > directory.size()) directory = start(size);
    const Directory chunk(directory, wanted, bytes);
    if (chunk.chunk_size() == bytes) {
      Batch batch = allocate_for({&chunk, 1}, wanted, arena);
      chunk.read(batch, wanted, 0, arena, fetch);
      return batch;
    }
  }
  std::vector<Directory> chunks;
  for (std::string_view rest(fetch(0, bytes), bytes); !rest.empty();) chunks.push_back(take_chunk(rest, wanted));
  for (size_t row = 0; const Directory& chunk : chunks) {
    if (gaps != nullptr && row > 0 && chunk.gap() > 0) gaps->push_back({row, chunk.gap()});
    row += chunk.rows();
  }
  return read_from_memory(chunks, wanted, arena);
}

void store_header(char* chunk, Header header) {
  store_bytes(chunk, header);
  store_bytes(chunk,
              short_checksum(std::string_view(chunk, directory_size(header.columns)).substr(sizeof header.check)));
}

}  // namespace

void append_chunk(std::string& out, const Batch& batch) {
  if (batch.size > UINT32_MAX) throw Error(sqlstate::kProgramLimitExceeded, "a batch has too many rows to be stored");
  const size_t columns = batch.columns.size();
  const size_t start = out.size();
  out.resize(start + directory_size(columns));
  for (size_t i = 0; i < columns + (batch.weights != nullptr ? 1 : 0); ++i) {
    const size_t column_start = out.size();
    const Column column = i < columns ? batch.columns[i] : weights_of(batch);
    if (column.values != nullptr) append_column(out, column, batch.size);
    const std::string_view bytes = std::string_view(out).substr(column_start);
    store_bytes(&out[start + sizeof(Header) + i * sizeof(Section)], Section{bytes.size(), short_checksum(bytes)});
  }
  store_header(&out[start], {.rows = static_cast<uint32_t>(batch.size), .columns = static_cast<uint32_t>(columns)});
}

void set_gap(std::string& chunk, uint32_t numbers) {
  auto header = load_bytes<Header>(chunk.data());
  header.gap = numbers;
  store_header(chunk.data(), header);
}

Batch read_chunk(std::string_view& bytes, std::span<const Field> schema, const std::vector<bool>& wanted, Arena& arena,
                 const Widening* widening) {
  const Wanted shape{schema, wanted, widening};
  const Directory chunk = take_chunk(bytes, shape);
  return read_from_memory({&chunk, 1}, shape, arena);
}

Batch read_chunks(const RowFile& file, uint64_t offset, uint64_t bytes, std::span<const Field> schema,
                  const std::vector<bool>& wanted, Arena& arena, std::vector<Gap>* gaps, const Widening* widening) {
  try {
    return read_from_file(file, offset, bytes, {schema, wanted, widening}, arena, gaps);
  } catch (Error& error) {
    if (error.code != sqlstate::kDataCorrupted) throw;
    error.message = fmt::format("could not read bytes {} to {} of \"{}\": {}", offset, offset + bytes,
                                file.path().native(), error.message);
    throw;
  }
}

}  // namespace freshet
