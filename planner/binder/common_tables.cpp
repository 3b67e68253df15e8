#include "planner/binder/common_tables.h"

#include <algorithm>
#include <set>

#include "planner/algebra/shapes.h"
#include "planner/binder/enclosure.h"
#include "planner/binder/set_operations.h"

namespace freshet::planner {
namespace {

/// Forward references are bound by recursion, and each may lie as deep as the parser allows.
constexpr uintptr_t kMaxStackBytes = uintptr_t{2} << 20;

uintptr_t current_frame() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

void name_columns(Node& rows, const ast::Alias& alias) {
  if (alias.columns.size() > rows.schema.size()) {
    throw error_at(alias.name.position, sqlstate::kInvalidColumnReference,
                   "WITH query \"{}\" has {} columns available but {} columns specified", alias.name.text,
                   rows.schema.size(), alias.columns.size());
  }
  for (size_t i = 0; i < alias.columns.size(); ++i) rows.schema[i].name = alias.columns[i].text;
}

Error misplaced(std::string_view name, size_t position, std::string_view place) {
  return error_at(position, sqlstate::kInvalidRecursion, "recursive reference to query \"{}\" must not appear {}", name,
                  place);
}

/// Whether `node` reads the recursion `id`. Throws if it does so in a way that rounds cannot compute.
bool reads_recursion(const Node& node, uint32_t id, std::string_view name, size_t position) {
  if (const auto* op = as<plan::Reference>(node)) return op->id == id;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (!reads_recursion(node.inputs[i], id, name, position)) continue;
    const auto* join = as<plan::Join>(node);
    if (join != nullptr && (join->kind == plan::Join::Kind::Full || (join->kind == plan::Join::Kind::Left && i == 1))) {
      throw misplaced(name, position, "within an outer join");
    }
    if (const auto* op = as<plan::Aggregate>(node); op != nullptr && !op->calls.empty()) {
      throw misplaced(name, position, "under an aggregate function, INTERSECT or EXCEPT");
    }
    return true;
  }
  return false;
}

void refuse_clauses(const ast::Query& query) {
  const std::string_view clause = !query.order_by.empty() ? "ORDER BY"
                                  : query.offset          ? "OFFSET"
                                  : query.limit           ? "LIMIT"
                                                          : "";
  if (clause.empty()) return;
  throw unsupported(fmt::format("{} in a recursive query", clause), "Put it in the query that reads the table.")
      .at(query.position);
}

void check_types(const Schema& seed, const Schema& all, const ast::Identifier& name) {
  for (size_t i = 0; i < seed.size(); ++i) {
    const bool keeps_modifier = seed[i].type.precision == Type::kUnconstrained || seed[i].type == all[i].type;
    if (seed[i].type.id == all[i].type.id && keeps_modifier) continue;
    throw error_at(name.position, sqlstate::kDatatypeMismatch,
                   "recursive query \"{}\" column {} has type {} in non-recursive term but type {} overall", name.text,
                   i + 1, seed[i].type.name(), all[i].type.name())
        .with_hint("Cast the output of the non-recursive term to the correct type.");
  }
}

}  // namespace

CommonTables::CommonTables(Context& context, const ast::With& with)
    : context_(context),
      outside_(context.surroundings),
      recursive_(with.recursive),
      outermost_frame_(outside_.common_tables != nullptr ? outside_.common_tables->outermost_frame_ : current_frame()) {
  if (with.tables.empty()) return;
  for (const ast::CommonTable& syntax : with.tables) {
    const ast::Identifier& name = syntax.alias.name;
    context.count_sources(1, name.position);
    if (!tables_.emplace(name.text, Table{&syntax}).second) {
      throw error_at(name.position, sqlstate::kDuplicateAlias, "WITH query name \"{}\" specified more than once",
                     name.text);
    }
  }
  for (const ast::CommonTable& syntax : with.tables) {
    Table& table = tables_.at(syntax.alias.name.text);
    if (table.state == Table::State::Unbound) bind(table);
  }
  context.surroundings.common_tables = this;
}

std::optional<Node> CommonTables::read(Context& context, const ast::QualifiedName& name) {
  if (!name.schema.empty()) return std::nullopt;
  for (CommonTables* list = context.surroundings.common_tables; list != nullptr; list = list->outside_.common_tables) {
    const auto found = list->tables_.find(name.name);
    if (found == list->tables_.end() || !(list->recursive_ || found->second.state == Table::State::Bound)) continue;
    return list->read(found->second, name.position);
  }
  return std::nullopt;
}

Node CommonTables::read(Table& table, size_t position) {
  using enum Table::State;
  const std::string& name = table.syntax->alias.name.text;
  if (table.state == Unbound) bind(table);
  if (table.state != Bound && binding_ != &table) {
    throw unsupported("mutual recursion between WITH items", "Make one recursive table of them.").at(position);
  }
  if (table.state == Binding) {
    throw error_at(table.syntax->alias.name.position, sqlstate::kInvalidRecursion,
                   "recursive query \"{}\" does not have the form non-recursive-term UNION [ALL] recursive-term", name);
  }
  if (table.state == InSeed) throw misplaced(name, position, "within its non-recursive term");
  if (table.state == InStep) {
    if (table.recursive_reference) throw misplaced(name, position, "more than once");
    table.recursive_reference = position;
  }
  Node rows = table.rows;
  bottom_up(rows, [&](const Node& node) { context_.count_sources(node.inputs.empty() && &node != &rows, position); });
  renew_ids(rows, context_.next_plan_id);
  replace_outer_values(
      rows, [&](const Expr& value) { return context_.surroundings.enclosure->pass_in(value, outside_.enclosure); });
  return rows;
}

void CommonTables::bind(Table& table) {
  if (outermost_frame_ > current_frame() + kMaxStackBytes) {
    throw error_at(table.syntax->alias.name.position, sqlstate::kStatementTooComplex, "WITH is nested too deeply")
        .with_hint("Define each table before those that read it.");
  }
  const Override surroundings(context_.surroundings, {outside_.enclosure, this});
  const Override binding(binding_, &table);
  table.state = Table::State::Binding;
  const ast::Query& query = *table.syntax->query;
  const auto* operation = std::get_if<ast::SetOperation>(&query.body);
  const bool may_recurse = recursive_ && operation != nullptr && operation->kind == ast::SetOperation::Kind::Union;
  table.rows = may_recurse ? bind_recursion(table, *operation)
                           : bind_query(context_, query, {}, records_under(&table.syntax->alias)).finish(context_);
  name_columns(table.rows, table.syntax->alias);
  if (stands_alone(table.rows)) {
    const uint32_t id = context_.next_plan_id++;
    Node use = reference(id, table.rows.schema);
    context_.common_rows.emplace_back(id, std::exchange(table.rows, std::move(use)));
  }
  table.state = Table::State::Bound;
}

Node CommonTables::bind_recursion(Table& table, const ast::SetOperation& operation) {
  const ast::Query& query = *table.syntax->query;
  const ast::Alias& alias = table.syntax->alias;
  table.state = Table::State::InSeed;
  const CommonTables inner(context_, query.with);
  Operand seed = bind_operand(context_, *operation.left);
  const Schema schema = seed.rows.schema;
  const uint32_t id = context_.next_plan_id++;
  table.rows = reference(id, all_nullable(schema));
  name_columns(table.rows, alias);
  table.state = Table::State::InStep;
  Operand step = bind_operand(context_, *operation.right);
  if (!table.recursive_reference) {
    return order_result(context_, combine(context_, operation, std::move(seed), std::move(step)), query)
        .finish(context_);
  }

  const size_t position = *table.recursive_reference;
  if (!reads_recursion(step.rows, id, alias.name.text, position)) {
    throw misplaced(alias.name.text, position, "within a subquery");
  }
  refuse_clauses(query);
  if (context_.lifetime == Lifetime::Maintained) {
    throw unsupported("WITH RECURSIVE in a view", "Use it in a plain SELECT, or in a view with materialized = false.")
        .at(alias.name.position);
  }
  match_columns(context_, seed, step, "UNION");
  Node rows = recursive(id, !operation.all, std::move(seed.rows), std::move(step.rows));
  check_types(schema, rows.schema, alias.name);
  return rows;
}

bool CommonTables::stands_alone(Node& rows) const {
  std::set<uint32_t> free_ids;
  bottom_up(rows, [&](const Node& node) {
    if (const auto* op = as<plan::Reference>(node)) free_ids.insert(op->id);
    if (const auto* op = as<plan::With>(node)) free_ids.erase(op->id);
    if (const auto* op = as<plan::Recursive>(node)) free_ids.erase(op->id);
  });
  for (const auto& [id, _] : context_.common_rows) free_ids.erase(id);
  return free_ids.empty() && !is_correlated(rows);
}

}  // namespace freshet::planner
