#pragma once

// Members here are stored by position: add at the end.

#include <string>
#include <vector>

#include "catalog/relation.h"

namespace freshet {

/// A function that CREATE FUNCTION made. Its body is bound anew at each call.
struct SqlFunction {
  RelationId id = 0;  ///< From the same sequence as those of relations.
  std::string schema_name{kPublicSchema};
  std::string name;
  std::string definition;  ///< The CREATE statement as it was typed, but for what has been renamed since.
  Schema parameters;       ///< A name may be empty.
  Type result;
  bool strict = false;           ///< A NULL argument gives NULL, whatever the body would do.
  std::vector<RelationId> uses;  ///< As in Relation.
  std::vector<BoundName> bound_names;
  Permissions permissions;  ///< Only the owner counts: anyone may call it, and it reads with the rights of the caller.
  std::string comment;

  /// Such as "area(integer, integer)".
  std::string signature() const;

  void fields(auto& archive) {
    archive(id, schema_name, name, definition, parameters, result, strict, uses, bound_names, permissions, comment);
  }
};

}  // namespace freshet
