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
  std::string definition;  ///< The CREATE statement as it was typed.
  Schema parameters;       ///< A name may be empty.
  Type result;
  bool strict = false;           ///< A NULL argument gives NULL, whatever the body would do.
  std::vector<RelationId> uses;  ///< As in Relation.

  /// Such as "area(integer, integer)".
  std::string signature() const;

  void fields(auto& archive) { archive(id, schema_name, name, definition, parameters, result, strict, uses); }
};

}  // namespace freshet
