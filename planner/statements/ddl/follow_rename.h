#pragma once

// Keeps stored definitions true across a RENAME.
//
// Only the binder knows which words of a definition mean the renamed object. So the definition is bound against the
// renamed catalog, and wherever that fails at the old name, the new one is put in its place. In the end it must give
// the very plan that it gave before, or the RENAME is refused.

#include <string>
#include <vector>

#include "planner/binder/context.h"

namespace freshet::planner {

struct Renaming {
  enum class Kind : uint8_t { Object, Column, Schema };  // An Object is a relation or a function.

  Kind kind = Kind::Object;
  RelationId id = 0;  ///< Of an Object, or of a Column's relation.
  std::string from;
  std::string to;
  std::string spelling;  ///< Of `to`, in SQL.
};

/// `change` has all whose own names change, with these respelled in their definitions. Respells the rest of those, and
/// adds all other definitions that use them. Throws 2BP01 if one cannot keep its meaning.
void follow_rename(const Context& context, const std::vector<Renaming>& renamings, CatalogChange& change);

}  // namespace freshet::planner
