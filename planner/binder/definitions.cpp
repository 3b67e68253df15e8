#include "planner/binder/definitions.h"

#include <algorithm>
#include <set>
#include <utility>

#include "parser/parser.h"
#include "planner/binder/query.h"

namespace freshet::planner {
namespace {

/// Each definition may be nested as deeply as the parser allows, so their number alone does not bound the recursion.
constexpr uintptr_t kMaxStackBytes = uintptr_t{1} << 20;

}  // namespace

void Definitions::note_use(const ast::QualifiedName& name, RelationId id) {
  const auto is_same = [&](const BoundName& other) {
    return other.id == id && other.schema == name.schema && other.name == name.name;
  };
  if (!is_expanding() && std::ranges::none_of(names_, is_same)) names_.push_back({name.schema, name.name, id});
}

std::vector<RelationId> Definitions::uses() const {
  std::set<RelationId> ids;
  for (const BoundName& name : names_) ids.insert(name.id);
  return {ids.begin(), ids.end()};
}

std::vector<RelationId> Definitions::meanings_of(const ast::QualifiedName& name) const {
  std::vector<RelationId> ids;
  for (const BoundName& stored : stored_names_) {
    if (stored.schema == name.schema && stored.name == name.name) ids.push_back(stored.id);
  }
  return ids;
}

uint32_t Definitions::columns_seen(const Relation& relation) const {
  const auto name = std::ranges::find(stored_names_, relation.id, &BoundName::id);
  return name != stored_names_.end() ? name->columns.value_or(relation.visible_columns) : relation.visible_columns;
}

Expansion::Expansion(Context& context, const Relation& view)
    : Expansion(context, view.id, view.definition, view.bound_names) {
  ++context.definitions.views_;
}

Expansion::Expansion(Context& context, const SqlFunction& function)
    : Expansion(context, function.id, function.definition, function.bound_names) {}

Expansion::Expansion(Context& context, RelationId id, std::string_view definition, std::span<const BoundName> names)
    : context_(context), outer_views_(context.definitions.views_) {
  Definitions& all = context.definitions;
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (all.depth_ == 0) all.outermost_frame_ = frame;
  if (all.depth_ == Definitions::kMaxDepth || all.outermost_frame_ - frame > kMaxStackBytes ||
      ++all.expansions_ > Definitions::kMaxExpansions) {
    throw Error(sqlstate::kStatementTooComplex, "too many functions and views to expand")
        .with_hint(fmt::format("A statement may expand {} of them, nested {} deep, or less if each is deep itself.",
                               Definitions::kMaxExpansions, Definitions::kMaxDepth));
  }
  std::shared_ptr<const ast::Statement>& parsed = all.parsed_[id];
  if (parsed == nullptr) parsed = std::make_shared<const ast::Statement>(std::move(parse(definition).front()));
  statement_ = parsed;
  outer_names_ = std::exchange(all.stored_names_, names);
  ++all.depth_;
  outer_literals_ = std::exchange(context.literals, {});
  outer_enclosure_ = std::exchange(context.surroundings.enclosure, nullptr);
  outer_common_tables_ = std::exchange(context.surroundings.common_tables, nullptr);
}

Expansion::~Expansion() {
  context_.literals = std::move(outer_literals_);
  context_.surroundings = {outer_enclosure_, outer_common_tables_};
  context_.definitions.stored_names_ = outer_names_;
  context_.definitions.views_ = outer_views_;
  --context_.definitions.depth_;
}

Node bind_named_query(Context& context, const Relation& view, size_t position) {
  try {
    const Expansion expansion(context, view);
    Node rows = bind_query(context, *std::get<ast::CreateView>(expansion.statement().node).query).finish(context);
    std::vector<std::string> names;
    for (const Field& column : view.columns) names.push_back(column.name);
    std::vector<Expr> columns = columns_of(rows.schema);
    return project(std::move(rows), std::move(columns), names);
  } catch (Error& error) {
    error.position = position;
    if (error.context.empty()) error.context = fmt::format("view \"{}\"", view.name);
    throw;
  }
}

}  // namespace freshet::planner
