#pragma once

// The objects that arguments of system functions stand for. An oid that means nothing gives null; a name throws.

#include <string>
#include <string_view>

#include "engine/introspection/routines.h"
#include "functions/identifiers/reference.h"

namespace freshet::introspection {

/// `text` is a name as SQL would have it, perhaps with quotes and a schema.
const Class* class_of(const Viewer& viewer, std::string_view text);
inline const Class* class_of(const Viewer& viewer, functions::Oid oid) { return viewer.find_class(oid.number()); }

/// `signature` is such as "area(int, int)".
std::optional<Routine> routine_of(const Viewer& viewer, std::string_view signature);
inline std::optional<Routine> routine_of(const Viewer& viewer, functions::Oid oid) {
  return find_routine(viewer, oid.number());
}

/// These take the name itself, with no quotes.
const Namespace* schema_of(const Viewer& viewer, std::string_view name);
inline const Namespace* schema_of(const Viewer& viewer, functions::Oid oid) { return viewer.find_schema(oid.number()); }

const Role* role_of(const Viewer& viewer, std::string_view name);
inline const Role* role_of(const Viewer& viewer, functions::Oid oid) {
  return viewer.catalog().find_role(oid.number()).get();
}

}  // namespace freshet::introspection
