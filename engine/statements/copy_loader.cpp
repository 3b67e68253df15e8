#include "engine/statements/copy_loader.h"

#include <fmt/core.h>

#include "engine/around_failures.h"
#include "engine/builtin_relations.h"
#include "engine/connectors/dead_letters.h"
#include "formats/decoding.h"

namespace freshet {
namespace {

void skip(DecodedBlock& decoded, size_t row, Error error) {
  decoded.skipped.push_back({std::move(error), decoded.origins[row].line, "", decoded.origins[row].record});
}

std::vector<std::optional<uint32_t>> fields_behind_columns(const planned::CopyFrom& copy) {
  std::vector<std::optional<uint32_t>> fields;
  for (uint32_t i = 0; i < copy.fields.size() + copy.format.defaulted.size(); ++i) fields.emplace_back(i);
  for (const plan::Project& stage : copy.completion) {
    std::vector<std::optional<uint32_t>> next;
    for (const plan::Expr& column : stage.columns)
      next.push_back(column.kind == plan::Expr::Kind::Column ? fields[column.index] : std::nullopt);
    fields = std::move(next);
  }
  return fields;
}

}  // namespace

CopyLoader::CopyLoader(Execution& execution, const planned::CopyFrom& copy)
    : execution_(execution),
      target_(*copy.target),
      skips_bad_rows_(copy.format.skips_bad_rows),
      fields_(fields_behind_columns(copy)),
      completer_(execution.engine.compiler, target_, with_missing_flags(copy.fields, copy.format.defaulted.size()),
                 copy.completion),
      writer_(execution, copy.target) {}

void CopyLoader::prepare(Load& load) {
  DecodedBlock& decoded = load.decoded;
  if (decoded.failure || decoded.rows.size == 0) return;
  if (skips_bad_rows_) {
    complete_what_can_be(load);
  } else if (auto refused = completer_.complete(decoded.rows, execution_.query.now, load.arena)) {
    decoded.failure = {std::move(refused->error), load.line_of_row(refused->row)};
    return;
  }
  if (target_.kind == RelationKind::Stream && decoded.rows.size > 0) load.staged = stage(load);
}

Piece CopyLoader::stage(const Load& load) {
  if (!load.decode_again || skips_bad_rows_) return writer_.stager().stage(load.decoded.rows);
  BatchSource source{.bytes = load.kept_bytes};
  std::vector<uint32_t> picked;
  for (const std::optional<uint32_t>& field : fields_) {
    source.gives.push_back(field.has_value());
    picked.push_back(field.value_or(0));
  }
  source.decode = [decode = load.decode_again, picked](Arena& arena) { return decode(arena).pick_columns(picked); };
  return writer_.stager().stage(load.decoded.rows, &source);
}

void CopyLoader::complete_what_can_be(Load& load) const {
  DecodedBlock& decoded = load.decoded;
  std::vector<Batch> parts;
  std::vector<RowOrigin> origins;
  complete_around_failures(
      decoded.rows, [&](Batch& rows) { return completer_.complete(rows, execution_.query.now, load.arena); },
      [&](size_t first, const Batch& rows) {
        parts.push_back(rows);
        std::ranges::copy(std::span(decoded.origins).subspan(first, rows.size), std::back_inserter(origins));
      },
      [&](RowError failure) { skip(decoded, failure.row, std::move(failure.error)); });
  const Schema visible(target_.columns.begin(), target_.columns.begin() + target_.visible_columns);
  decoded.rows = concatenate(visible, parts, load.arena);
  decoded.origins = std::move(origins);
}

void CopyLoader::write(Load& load) {
  DecodedBlock& decoded = load.decoded;
  if (!decoded.failure && decoded.rows.size > 0) {
    if (target_.kind == RelationKind::Stream) {
      writer_.add(std::move(load.staged));
      rows_ += decoded.rows.size;
    } else {
      rows_ += insert(load);
    }
  }
  if (auto& failure = decoded.failure) {
    throw std::move(failure->error)
        .with_context(fmt::format("COPY {}, line {}{}", target_.name, lines_ + failure->line, failure->detail));
  }
  if (!decoded.skipped.empty()) set_aside(decoded.skipped);
  lines_ += decoded.lines;
  writer_.admit(decoded.rows.size + decoded.skipped.size());
}

size_t CopyLoader::insert(Load& load) {
  DecodedBlock& decoded = load.decoded;
  const Batch rows = with_row_numbers(execution_.engine, target_, decoded.rows, load.arena);
  size_t taken = rows.size;
  for (size_t first = 0; auto refused = writer_.insert(rows.slice(first, rows.size - first)); --taken) {
    const size_t row = first + refused->row;
    if (!skips_bad_rows_ || refused->error.code != sqlstate::kUniqueViolation) {
      decoded.failure = {std::move(refused->error),
                         skips_bad_rows_ ? decoded.origins[row].line : load.line_of_row(row)};
      break;
    }
    skip(decoded, row, std::move(refused->error));
    first = row + 1;
  }
  return taken;
}

void CopyLoader::set_aside(std::vector<CopyFailure>& skipped) {
  std::ranges::sort(skipped, {}, [](const CopyFailure& failure) { return failure.record.data(); });
  std::vector<DeadLetter> letters;
  for (const CopyFailure& failure : skipped) {
    letters.push_back(
        {fmt::format("line {}", lines_ + failure.line), std::nullopt, std::string(failure.record), failure.reason()});
  }
  if (!dead_letters_) {
    dead_letters_.emplace(execution_, execution_.catalog().find(kDeadLettersId));
    first_skipped_ = fmt::format("{}: {}", letters.front().position, letters.front().reason);
  }
  dead_letters_->add(stage_dead_letters(dead_letters_->stager(), target_, letters, execution_.query.now));
  skipped_ += letters.size();
}

uint64_t CopyLoader::finish() {
  writer_.finish();
  if (!dead_letters_) return rows_;
  dead_letters_->finish();
  execution_.engine.coordinator.meter().note_set_aside(target_.id, skipped_);
  execution_.client.notice({.message = fmt::format("{} set aside in freshet.dead_letters",
                                                   skipped_ == 1 ? "1 row was" : fmt::format("{} rows were", skipped_)),
                            .hint = "The first is at " + first_skipped_});
  return rows_;
}

}  // namespace freshet
