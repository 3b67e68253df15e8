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
  for (size_t i = 0; before != nullptr && i < after.size(); ++i) {
    if (after[i].kind == Kind::Unchanged && (*before)[i].kind == Kind::Text) after[i] = (*before)[i];
  }
  if (before != nullptr && std::ranges::any_of(target_.key, [&](uint32_t i) { return (*before)[i] != after[i]; })) {
    remove(*before, arena);
  } else if (!just_removed_.empty() && std::ranges::count(after, Kind::Unchanged, &Cell::kind) > 0) {
    // If this row was a dead letter, it would get its unchanged values from that other row. Now none is removed.
    Tuple again(after.size());
    for (size_t i = 0; i < target_.key.size(); ++i) again[target_.key[i]] = {Kind::Text, just_removed_[i]};
    remove(again, arena);
  }
  if (!put(after, arena)) remove(after, arena);
}

void ChunkBuilder::remove(const Tuple& row, Arena& arena) {
  start_row(arena);
  std::vector<std::string> key;
  for (const uint32_t field : target_.key) {
    if (row[field].kind != Kind::Text || convert(row[field], field, arena)) return;  // No row here has such a key.
    key.emplace_back(row[field].text);
  }
  finish_row(RowAction::Remove);
  just_removed_ = std::move(key);
}

void ChunkBuilder::clear(Arena& arena) {
  start_row(arena);
  finish_row(RowAction::Clear);
}

bool ChunkBuilder::put(const Tuple& row, Arena& arena) {
  IncomingRows& incoming = start_row(arena);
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

/// It is all NULL at first.
IncomingRows& ChunkBuilder::start_row(Arena& arena) {
  if (chunks_.empty() || chunks_.back().incoming.rows.size == Batch::kTargetRows) {
    chunks_.push_back({.target = index_,
                       .incoming = {Batch::allocate(target_.fields, Batch::kTargetRows, arena)},
                       .refusal_removes = true});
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
  just_removed_.clear();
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
