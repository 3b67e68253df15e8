#include "connectors/postgres/chunk_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/utf8.h"
#include "formats/json/json_writer.h"
#include "functions/text_form.h"

namespace freshet::postgres {
namespace {

using Kind = Cell::Kind;

/// Leaves out the values that are unknown, or not text.
std::string json_object(const Schema& fields, const Tuple& row, std::span<const uint32_t> members) {
  std::string out = "{";
  for (const uint32_t field : members) {
    const Cell& cell = row[field];
    if (cell.kind == Kind::Unchanged || find_invalid_utf8(cell.text)) continue;
    if (out.size() > 1) out += ',';
    append_json_string(out, fields[field].name);
    out += ':';
    if (cell.kind == Kind::Null) {
      out += "null";
    } else {
      append_json_string(out, cell.text);
    }
  }
  return out + '}';
}

}  // namespace

void ChunkBuilder::insert(const Tuple& row, Arena& arena) { put(row, arena); }

void ChunkBuilder::update(const Tuple* before, Tuple after, Arena& arena) {
  room_for(2, arena);  // The row with a new key may need values of the one that is removed just before it.
  if (before != nullptr) {
    for (size_t i = 0; i < after.size(); ++i) {
      if (after[i].kind == Kind::Unchanged && (*before)[i].kind == Kind::Text) after[i] = (*before)[i];
    }
    if (std::ranges::any_of(target_.key, [&](uint32_t i) { return (*before)[i] != after[i]; })) remove(*before, arena);
  }
  if (!put(after, arena)) remove(after, arena);
}

void ChunkBuilder::remove(const Tuple& row, Arena& arena) {
  room_for(1, arena);
  for (const uint32_t field : target_.key) {
    if (row[field].kind != Kind::Text || convert(row[field], field, arena)) return;  // No row here has such a key.
  }
  finish_row(RowAction::Remove);
}

void ChunkBuilder::clear(Arena& arena) {
  room_for(1, arena);
  finish_row(RowAction::Clear);
}

bool ChunkBuilder::put(const Tuple& row, Arena& arena) {
  IncomingRows& incoming = room_for(1, arena);
  const size_t width = row.size();
  for (uint32_t field = 0; field < width; ++field) {
    if (const std::optional<Error> error = convert(row[field], field, arena)) {
      const std::string reason = fmt::format("column \"{}\": {}", target_.fields[field].name, error->message);
      chunks_.back().dead_letters.push_back(dead_letter(row, reason));
      return false;
    }
  }
  for (size_t field = 0; field < width; ++field) {
    if (row[field].kind != Kind::Unchanged) continue;
    incoming.unchanged.resize(Batch::kTargetRows * width);
    incoming.unchanged[incoming.rows.size * width + field] = true;
  }
  finish_row(RowAction::Put);
  return true;
}

/// Starts the next row, as all NULL.
IncomingRows& ChunkBuilder::room_for(size_t rows, Arena& arena) {
  if (chunks_.empty() || chunks_.back().incoming.rows.size + rows > Batch::kTargetRows) {
    chunks_.push_back({.target = index_, .incoming = {Batch::allocate(target_.fields, Batch::kTargetRows, arena)}});
    chunks_.back().incoming.rows.size = 0;
  }
  IncomingRows& incoming = chunks_.back().incoming;
  for (const Column& column : incoming.rows.columns) column.nulls[incoming.rows.size] = 1;
  return incoming;
}

std::optional<Error> ChunkBuilder::convert(const Cell& cell, uint32_t field, Arena& arena) {
  if (cell.kind != Kind::Text) return std::nullopt;
  if (const std::optional<size_t> invalid = find_invalid_utf8(cell.text)) return invalid_utf8(cell.text, *invalid);
  const Batch& rows = chunks_.back().incoming.rows;
  const Column& column = rows.columns[field];
  CallContext context{.arena = &arena};
  Decimal datum;  // The widest.
  parse_datum(context, column.type, cell.text, &datum);
  if (!context.error) column.set(rows.size, &datum, arena);
  return std::move(context.error);
}

void ChunkBuilder::finish_row(RowAction action) {
  IncomingRows& incoming = chunks_.back().incoming;
  ++incoming.rows.size;
  incoming.actions.push_back(action);
  incoming.times.push_back(transaction_ ? transaction_->time : kTimeMinusInfinity);
}

DeadLetter ChunkBuilder::dead_letter(const Tuple& row, std::string reason) const {
  std::vector<uint32_t> all(row.size());
  std::iota(all.begin(), all.end(), 0);
  return {.position = transaction_ ? "LSN " + lsn_text(transaction_->commit) : "snapshot",
          .key = json_object(target_.fields, row, target_.key),
          .value = json_object(target_.fields, row, all),
          .reason = std::move(reason)};
}

void ChunkBuilder::take(std::vector<SourceChunk>& chunks) {
  for (SourceChunk& chunk : chunks_) {
    IncomingRows& incoming = chunk.incoming;
    if (!incoming.unchanged.empty()) incoming.unchanged.resize(incoming.rows.size * target_.fields.size());
    chunks.push_back(std::move(chunk));
  }
  chunks_.clear();
}

}  // namespace freshet::postgres
