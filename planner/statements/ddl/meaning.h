#pragma once

#include <map>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "planner/session_facts.h"

namespace freshet::planner {

/// What a stored definition binds to.
struct Meaning {
  std::string plan;                  ///< Has no names, so it is equal for texts that differ only in those.
  std::vector<std::string> columns;  ///< Of a view, as its text names them.
};

/// Errors have their positions in the definition, or in the body of a function if that is a string.
/// `spellings` are as in Definitions.
Meaning meaning_of(const Relation& relation, const Catalog& catalog, const SessionFacts& session,
                   std::map<size_t, std::string>* spellings = nullptr);
Meaning meaning_of(const SqlFunction& function, const Catalog& catalog, const SessionFacts& session);

}  // namespace freshet::planner
