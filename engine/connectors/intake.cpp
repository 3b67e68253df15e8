#include "engine/connectors/intake.h"

#include <algorithm>

#include "engine/builtin_relations.h"
#include "engine/connectors/dead_letters.h"

namespace freshet {
namespace {

/// The same records must give the same rows, which a default such as random() would not.
bool is_repeatable(const Relation& stream) {
  return std::ranges::all_of(stream.rules, [](const ColumnRule& rule) {
    return !rule.default_value || rule.default_value->kind == plan::Expr::Kind::Constant;
  });
}

std::span<const int64_t> times_of(const Relation& stream, const Batch& rows) {
  return {rows.columns[stream.event_time->column].as<int64_t>(), rows.size};
}

/// The fields in the places of a table's columns, for finding rows by key.
Batch as_table_rows(const Relation& table, const Batch& fields) {
  Batch rows{.size = fields.size};
  auto field = fields.columns.begin();
  for (const ColumnRule& rule : table.rules) rows.columns.push_back(rule.generated ? Column() : *field++);
  return rows;
}

bool keeps_values(const IncomingRows& incoming, size_t row) {
  if (incoming.unchanged.empty()) return false;
  const auto width = std::ssize(incoming.rows.columns);
  const auto first = incoming.unchanged.begin() + static_cast<ptrdiff_t>(row) * width;
  return std::find(first, first + width, true) != first + width;
}

}  // namespace

ConnectorProgress source_progress(const Relation& relation, const Snapshot& snapshot) {
  const ConnectorLink& link = *relation.connector;
  const ConnectorProgress* saved = snapshot.progress(relation.id);
  if (saved != nullptr && saved->generation == link.generation) return *saved;
  ConnectorProgress fresh = saved != nullptr ? *saved : ConnectorProgress();
  fresh.generation = link.generation;
  fresh.position = link.start;
  fresh.partitions.clear();
  return fresh;
}

Intake::Intake(codegen::Compiler& compiler, RowFiles& files, RelationPtr relation, std::function<SnapshotPtr()> latest)
    : files_(files),
      latest_(std::move(latest)),
      catalog_(latest_()->catalog),
      written_(relation->versions ? catalog_->find(*relation->versions) : relation),
      progress_(source_progress(*relation, *latest_())),
      target_(source_target(relation, progress_.position)),
      rows_(compiler, target_),
      may_log_recipes_(relation->kind == RelationKind::Stream && relation->retention.keeps_nothing() &&
                       is_repeatable(*relation)) {
  if (written_ == nullptr) throw dropped_meanwhile();
  if (written_->event_time) times_.emplace(*written_->event_time, progress_.partitions);
}

void Intake::take(SourceChunk& chunk, int64_t now, Arena& arena) {
  if (may_log_recipes_) now = *(recipe_time_ = recipe_time_.value_or(now));
  const Relation& relation = *target_.relation;
  const Batch& fields = chunk.incoming.rows;
  has_news_ |= fields.size > 0 || !chunk.dead_letters.empty();
  progress_.rows_read += fields.size;
  if (relation.kind == RelationKind::Table) {
    take_changes(chunk, now, arena);
  } else {
    rows_.complete(chunk, 0, fields, now, arena, [&](const Batch& rows) { take_events(chunk, rows, now, arena); });
  }
  if (chunk.dead_letters.empty()) return;
  progress_.dead_letters += chunk.dead_letters.size();
  Staged& letters = staged(kDeadLettersId);
  letters.pieces.push_back(stage_dead_letters(letters.stager, relation, chunk.dead_letters, now));
}

void Intake::take_events(const SourceChunk& chunk, const Batch& rows, int64_t now, Arena& arena) {
  const auto stage = [&](RelationId id, const Batch& batch) {
    Staged& write = staged(id);
    // A poll is of bounded size, and rows that a recipe stands for must not go to a file.
    const bool in_memory = id == written_->id && may_log_recipes_;
    if (batch.size > 0) write.pieces.push_back(in_memory ? write.stager.hold(batch) : write.stager.stage(batch));
  };
  std::vector<uint32_t> late;
  if (times_) late = times_->judge(chunk.partition, times_of(*written_, rows), now);
  if (late.empty()) return stage(written_->id, rows);

  std::vector<uint32_t> timely;
  std::ranges::set_difference(first_columns(rows.size), late, std::back_inserter(timely));
  stage(written_->id, rows.pick_rows(timely, arena));
  late_rows_ += late.size();
  const EventTime& rules = *written_->event_time;
  if (rules.late_rows == LateRows::SideOutput) stage(rules.late_stream, rows.pick_rows(late, arena));
}

void Intake::take_changes(SourceChunk& chunk, int64_t now, Arena& arena) {
  const IncomingRows& incoming = chunk.incoming;
  if (incoming.rows.size == 0) return;
  if (!mirror_) {
    const SnapshotPtr snapshot = latest_();
    if (snapshot->catalog->find(written_->id) == nullptr) throw dropped_meanwhile();
    mirror_.emplace(*target_.relation, *snapshot, files_);
  }
  const Batch keys = as_table_rows(*target_.relation, incoming.rows);
  const auto is_plain_put = [&](size_t row) {
    return row < keys.size && incoming.action(row) == RowAction::Put && !keeps_values(incoming, row);
  };
  const auto put = [&](const Batch& rows) {
    if (times_) times_->judge(chunk.partition, times_of(*written_, rows), now);  // No version is ever late.
    mirror_->put(rows);
  };
  const auto time_of = [&](size_t row) { return incoming.times.empty() ? kTimeMinusInfinity : incoming.times[row]; };
  const auto lacks_key = [&](size_t row) {
    return std::ranges::any_of(target_.key, [&](uint32_t i) { return incoming.rows.columns[i].nulls[row] != 0; });
  };
  const auto refused = [&](size_t row) {
    if (chunk.refusal_removes && !lacks_key(row)) mirror_->remove(keys, row, time_of(row));
  };

  for (size_t row = 0, end = 0; row < keys.size; row = end) {
    end = row + 1;
    std::optional<std::vector<Value>> removed = std::exchange(removed_, std::nullopt);
    if (is_plain_put(row)) {
      while (is_plain_put(end)) ++end;
      rows_.complete(chunk, row, incoming.rows.slice(row, end - row), now, arena, put, refused);
    } else if (incoming.action(row) == RowAction::Clear) {
      mirror_->clear(time_of(row));
    } else if (lacks_key(row)) {
      refuse_row(chunk, row, "the change does not give the primary key of its row");
    } else if (incoming.action(row) == RowAction::Remove) {
      removed_ = mirror_->find(keys, row);
      mirror_->remove(keys, row, time_of(row));
    } else if (const auto old = mirror_->find(keys, row); old || removed) {
      rows_.complete(chunk, row, with_kept_values(incoming, row, old ? *old : *removed, arena), now, arena, put,
                     refused);
    } else {
      refuse_row(chunk, row, "the change leaves out unchanged values, and the table has no row with its key");
    }
  }
}

Batch Intake::with_kept_values(const IncomingRows& incoming, size_t row, const std::vector<Value>& old,
                               Arena& arena) const {
  const Batch merged = Batch::allocate(target_.fields, 1, arena);
  size_t field = 0;
  for (size_t column = 0; column < old.size(); ++column) {
    if (target_.relation->rules[column].generated) continue;
    const bool is_kept = incoming.unchanged[row * merged.columns.size() + field];
    merged.columns[field].set(0, is_kept ? old[column].data() : incoming.rows.columns[field].at(row), arena);
    ++field;
  }
  return merged;
}

Intake::Staged& Intake::staged(RelationId id) {
  const RelationPtr relation = catalog_->find(id);
  if (relation == nullptr) throw dropped_meanwhile();
  return staged_.try_emplace(id, files_, *relation).first->second;
}

Write Intake::take_write() {
  Write write{.relation = written_->id, .late_rows = std::exchange(late_rows_, 0), .from_source = true};
  if (mirror_) write.pieces = mirror_->take_pieces();
  mirror_.reset();
  if (const auto events = staged_.extract(written_->id)) write.pieces = std::move(events.mapped().pieces);
  return write;
}

void Intake::finish(const SourcePoll& poll, const SourcePoll::Standing& standing, int64_t now, CommitRecord& commit) {
  const int64_t recipe_time = std::exchange(recipe_time_, std::nullopt).value_or(now);
  const int64_t watermark = times_ ? times_->watermark(poll.partitions, now) : kTimeMinusInfinity;
  const bool has_moved = standing.position != progress_.position || (standing.loaded && !progress_.loaded);
  if (!std::exchange(has_news_, false) && !has_moved && watermark <= watermark_) return;

  progress_.position = standing.position;
  progress_.loaded |= standing.loaded;
  if (times_) progress_.partitions = times_->save();
  SourceAdvance& advance = commit.advances.emplace_back(SourceAdvance{target_.relation->id, progress_});

  Write write = take_write();
  if (may_log_recipes_ && !poll.recipe.empty() && !write.pieces.empty()) advance.recipe = {poll.recipe, recipe_time};
  for (auto& [id, others] : std::exchange(staged_, {})) commit.writes.push_back({id, std::move(others.pieces)});
  if (write.pieces.empty() && write.late_rows == 0 && watermark <= watermark_) return;
  write.watermark = watermark_ = std::max(watermark, watermark_);
  commit.writes.push_back(std::move(write));
}

}  // namespace freshet
