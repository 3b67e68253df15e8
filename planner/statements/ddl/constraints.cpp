#include "planner/statements/ddl/constraints.h"

#include <algorithm>
#include <set>

#include "planner/expressions/expression_binder.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

using Kind = ast::Constraint::Kind;

constexpr size_t kMaxConstraints = 2000;

/// In the order in which they are written. One that follows a column lists that column.
std::vector<ast::Constraint> constraints_of(const ast::CreateRelation& syntax, Kind kind) {
  std::vector<ast::Constraint> found;
  for (const ast::ColumnDefinition& column : syntax.columns) {
    for (const ast::Constraint& constraint : column.constraints) {
      if (constraint.kind == kind) found.emplace_back(constraint).columns = {column.name};
    }
  }
  for (const ast::Constraint& constraint : syntax.constraints) {
    if (constraint.kind == kind) found.push_back(constraint);
  }
  std::ranges::sort(found, {}, &ast::Constraint::position);
  if (found.size() > kMaxConstraints) {
    throw error_at(found[kMaxConstraints].position, sqlstate::kProgramLimitExceeded,
                   "a relation can have at most {} constraints of one kind", kMaxConstraints);
  }
  return found;
}

std::string_view whole_characters(std::string_view text, size_t bytes) {
  while (bytes < text.size() && (text[bytes] & 0xc0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

/// The longer of the first two parts gives way.
std::string join_to_fit(std::string_view first, std::string_view second, const std::string& label) {
  const size_t room = kMaxNameLength - label.size() - (second.empty() ? 1 : 2);
  size_t sizes[] = {first.size(), second.size()};
  while (sizes[0] + sizes[1] > room) --sizes[sizes[0] > sizes[1] ? 0 : 1];
  return fmt::format("{}_{}{}{}", whole_characters(first, sizes[0]), whole_characters(second, sizes[1]),
                     second.empty() ? "" : "_", label);
}

struct Key {
  std::vector<uint32_t> columns;
  std::string name;
  size_t position = 0;
  bool primary = false;
};

/// The primary key comes first. Constraints on the same columns are one.
std::vector<Key> distinct_keys(const ast::CreateRelation& syntax, const Relation& relation) {
  std::vector<Key> keys;
  for (const Kind kind : {Kind::PrimaryKey, Kind::Unique}) {
    for (const ast::Constraint& constraint : constraints_of(syntax, kind)) {
      const bool primary = kind == Kind::PrimaryKey;
      if (relation.kind == RelationKind::Stream) {
        throw error_at(constraint.position, sqlstate::kInvalidTableDefinition, "a stream cannot have a {}",
                       primary ? "primary key" : "unique constraint")
            .with_hint("Use a table for rows that have a key.");
      }
      if (primary && !keys.empty()) {
        throw error_at(constraint.position, sqlstate::kInvalidTableDefinition,
                       "multiple primary keys for table \"{}\" are not allowed", relation.name);
      }
      check_index_width(constraint.columns.size(), constraint.position);
      Key key{find_columns(relation, constraint.columns), constraint.name, constraint.position, primary};
      const auto same = std::ranges::find(keys, key.columns, &Key::columns);
      if (same == keys.end()) {
        keys.push_back(std::move(key));
      } else if (same->name.empty()) {
        same->name = key.name;
      }
    }
  }
  return keys;
}

/// The one column that a condition reads, or else none.
std::vector<uint32_t> only_column(const Expr& condition) {
  std::set<uint32_t> read;
  plan::walk(condition, [&](const Expr& part) {
    if (part.kind == Expr::Kind::Column) read.insert(part.index);
  });
  return read.size() == 1 ? std::vector{*read.begin()} : std::vector<uint32_t>();
}

}  // namespace

void define_keys(Context& context, const ast::CreateRelation& syntax, Relation& relation) {
  std::set<std::string> names{relation.name};
  const auto is_taken = [&](const std::string& name) {
    return names.contains(name) || is_name_taken(context.catalog, relation.schema_name, name);
  };
  RelationId id = relation.id;
  for (Key& key : distinct_keys(syntax, relation)) {
    if (key.name.empty()) {
      key.name = key.primary ? default_name(relation, {}, "pkey", is_taken)
                             : default_name(relation, key.columns, "key", is_taken);
    } else if (is_taken(key.name)) {
      throw error_at(key.position, sqlstate::kDuplicateTable, "relation \"{}\" already exists", key.name);
    }
    names.insert(key.name);
    if (!key.primary) {
      relation.indexes.push_back(
          {.name = key.name, .columns = key.columns, .unique = true, .id = ++id, .constraint = true});
      continue;
    }
    relation.key = key.columns;
    relation.key_name = key.name;
    for (const uint32_t column : relation.key) relation.columns[column].nullable = false;
  }
}

void define_checks(Context& context, const ast::CreateRelation& syntax, Relation& relation) {
  std::set<std::string> names{relation.key_name};
  for (const Index& index : relation.indexes) names.insert(index.name);
  const Scope scope = Scope::of(relation.name, relation.columns, relation.visible_columns);
  for (const ast::Constraint& constraint : constraints_of(syntax, Kind::Check)) {
    Expr condition =
        ExpressionBinder(context, scope, {.name = "check constraints"}).bind_condition(*constraint.expr, "CHECK");
    refuse_subqueries({condition, start_of(*constraint.expr)}, "check constraint");
    check_complexity(condition);
    std::string name = constraint.name;
    if (name.empty()) {
      name = default_name(relation, only_column(condition), "check",
                          [&](const std::string& candidate) { return names.contains(candidate); });
    }
    if (!names.insert(name).second) {
      throw error_at(constraint.position, sqlstate::kDuplicateObject,
                     R"(constraint "{}" for relation "{}" already exists)", name, relation.name);
    }
    relation.checks.push_back({std::move(name), std::move(condition), constraint.text});
  }
  std::ranges::sort(relation.checks, {}, &Check::name);
}

void refuse_subqueries(const Typed& value, std::string_view place) {
  plan::walk(value.expr, [&](const Expr& part) {
    if (part.kind != Expr::Kind::Subquery) return;
    throw error_at(value.position, sqlstate::kFeatureNotSupported, "cannot use subquery in {}", place);
  });
}

void check_index_width(size_t columns, size_t position) {
  if (columns <= kMaxIndexColumns) return;
  throw error_at(position, sqlstate::kTooManyColumns, "cannot use more than {} columns in an index", kMaxIndexColumns);
}

std::string default_name(const Relation& relation, std::span<const uint32_t> columns, std::string_view label,
                         const std::function<bool(const std::string&)>& is_taken) {
  std::string middle;
  for (const uint32_t column : columns) middle += (middle.empty() ? "" : "_") + relation.columns[column].name;
  std::string name = join_to_fit(relation.name, middle, std::string(label));
  for (size_t number = 1; is_taken(name); ++number) {
    name = join_to_fit(relation.name, middle, fmt::format("{}{}", label, number));
  }
  return name;
}

}  // namespace freshet::planner
