#include "connectors/postgres/replica.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::postgres {

Position Position::parse(std::string_view text) {
  if (text == kNew || text == kReset) return {};
  const size_t space = text.find(' ');
  return {parse_lsn(text.substr(0, space)), std::string(text.substr(space + 1))};
}

std::string Position::text() const { return lsn ? lsn_text(*lsn) + " " + lineage : std::string(kNew); }

Error gap(const SourceTarget& target, std::string_view cause) {
  const Relation& table = *target.relation;
  return Error(sqlstate::kObjectNotInPrerequisiteState,
               fmt::format("table \"{}\" can no longer follow PostgreSQL: {}", table.name, cause))
      .with_hint(fmt::format("Load it again with ALTER TABLE {}.{} RESET TO '{}'.", quoted_name(table.schema_name),
                             quoted_name(table.name), Position::kReset));
}

Replica::Replica(uint32_t index, const SourceTarget& target, Upstream& upstream)
    : rows_(index, target),
      position_(Position::parse(target.position)),
      table_(loaded() ? upstream.inspect(target) : upstream.publish(target)) {
  if (!loaded()) position_.lineage = table_.lineage;
  require_lineage(table_);
}

void Replica::verify(Upstream& upstream) const { require_lineage(upstream.inspect(target())); }

void Replica::require_lineage(const PublishedTable& table) const {
  if (table.lineage.empty() || table.lineage != position_.lineage) {
    throw gap(target(), fmt::format("{} or one of its columns was replaced, or it left the publication", table.name));
  }
}

void Replica::apply(const pgoutput::Layout& layout) {
  if (layout.table != table_.oid) return;
  layout_ = layout;
  places_.clear();
}

void Replica::apply(const pgoutput::Change& change, const pgoutput::Begin& transaction, Arena& arena) {
  if (change.table != table_.oid || !lacks(transaction)) return;
  if (places_.empty()) find_places();
  rows_.enter(transaction);
  if (change.inserts) return rows_.insert(fields_of(*change.after), arena);

  for (const uint32_t field : target().key) {
    if (!layout_.columns[places_[field]].identifies) {
      throw gap(target(), fmt::format("a row of {} changed while the replica identity lacked column \"{}\"",
                                      table_.name, target().fields[field].name));
    }
  }
  if (!change.after) return rows_.remove(fields_of(*change.before), arena);
  const Tuple before = change.before ? fields_of(*change.before) : Tuple();
  rows_.update(change.before ? &before : nullptr, fields_of(*change.after), arena);
}

void Replica::apply(const pgoutput::Truncate& truncate, const pgoutput::Begin& transaction, Arena& arena) {
  if (std::ranges::count(truncate.tables, table_.oid) == 0 || !lacks(transaction)) return;
  rows_.enter(transaction);
  rows_.clear(arena);
}

void Replica::find_places() {
  for (const Field& field : target().fields) {
    const auto column = std::ranges::find(layout_.columns, field.name, &pgoutput::Layout::Column::name);
    if (column == layout_.columns.end()) {
      throw gap(target(), fmt::format("a row of {} changed while it had no column \"{}\"", table_.name, field.name));
    }
    places_.push_back(column - layout_.columns.begin());
  }
}

Tuple Replica::fields_of(const Tuple& tuple) const {
  if (tuple.size() != layout_.columns.size()) {
    throw Error(sqlstate::kProtocolViolation, fmt::format("PostgreSQL sent a row of {} with {} values for {} columns",
                                                          table_.name, tuple.size(), layout_.columns.size()));
  }
  Tuple fields;
  fields.reserve(places_.size());
  for (const size_t place : places_) fields.push_back(tuple[place]);
  return fields;
}

}  // namespace freshet::postgres
