#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/introspection/viewer.h"

namespace freshet::introspection {

/// A row of pg_proc: a function of the registry, one that CREATE FUNCTION made, or one that pg_type refers to.
struct Routine {
  uint32_t oid = 0;
  std::string_view schema_name = kCatalogSchema;
  std::string_view name;
  std::vector<TypeId> parameters;  ///< A last Unknown stands for any number of values.
  TypeId result = TypeId::Unknown;
  bool strict = true;
  char volatility = 'i';
  bool aggregate = false;
  const Schema* rows = nullptr;      ///< What it gives, if it is a set function.
  const SqlFunction* sql = nullptr;  ///< Null if it is built in.
};

/// By name and by oid. The oids hold for one build of the program.
std::span<const Routine> built_in_routines();

Routine routine_of(const SqlFunction& function);
std::optional<Routine> find_routine(const Viewer& viewer, uint32_t oid);

/// With no schema: those on the search path, except where an earlier one has the same parameters.
std::vector<Routine> find_routines(const Viewer& viewer, std::string_view schema_name, std::string_view name);

/// The regproc of a built-in function that has no overloads, or "-".
Value routine_reference(std::string_view name);

/// The text after AS, or else "RETURN" and what follows it.
struct FunctionBody {
  std::string text;
  bool quoted = false;
};
FunctionBody body_of(const SqlFunction& function);

}  // namespace freshet::introspection
