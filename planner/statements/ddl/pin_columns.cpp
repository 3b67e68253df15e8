#include "planner/statements/ddl/pin_columns.h"

#include <algorithm>
#include <ranges>

#include "planner/statements/ddl/definition_text.h"
#include "planner/statements/ddl/meaning.h"

namespace freshet::planner {
namespace {

/// False if there was nothing to pin.
bool pin(std::vector<BoundName>& names, const Relation& relation) {
  bool found = false;
  for (BoundName& name : names) {
    if (name.id != relation.id) continue;
    name.columns = name.columns.value_or(relation.visible_columns);
    found = true;
  }
  return found;
}

/// The change's own copy of an object, which is made if there is none.
template <class Object>
Object& copy_in(std::vector<Object>& changed, const Object& object) {
  const auto found = std::ranges::find(changed, object.id, &Object::id);
  return found != changed.end() ? *found : changed.emplace_back(object);
}

/// Some columns have no spelling, such as one of two with the same name. The text then stays as it is.
void spell_out(const Context& context, Relation& view, std::span<const Field> added) {
  try {
    std::map<size_t, std::string> spellings;
    const Meaning before = meaning_of(view, context.catalog, context.session, &spellings);
    Relation spelled = view;
    for (const auto& [position, spelling] : spellings | std::views::reverse) {
      const std::vector<Word> parts = name_at(view.definition, position);
      if (parts.empty()) continue;
      const bool is_star = view.definition[parts.back().begin] == '*';
      if (!is_star && std::ranges::count(added, parts.back().name, &Field::name) == 0) continue;
      replace_word(spelled.definition, {.begin = parts.front().begin, .end = parts.back().end}, spelling);
    }
    const Meaning after = meaning_of(spelled, context.catalog, context.session);
    if (after.plan == before.plan && after.columns == before.columns) view.definition = std::move(spelled.definition);
  } catch (const Error&) {
    return;
  }
}

}  // namespace

void pin_columns(const Context& context, const Relation& relation, std::span<const Field> added,
                 CatalogChange& change) {
  for (const auto& [id, reader] : context.catalog.relations()) {
    if (std::ranges::count(reader->uses, relation.id) == 0) continue;
    Relation& pinned = copy_in(change.relations, *reader);
    if (pin(pinned.bound_names, relation) && !pinned.sink) spell_out(context, pinned, added);
  }
  for (const auto& [id, function] : context.catalog.functions()) {
    if (std::ranges::count(function->uses, relation.id) > 0) {
      pin(copy_in(change.functions, *function).bound_names, relation);
    }
  }
}

}  // namespace freshet::planner
