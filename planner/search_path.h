#pragma once

// Where a name with no schema is looked for.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "planner/session_facts.h"

namespace freshet {

/// The schemas of a session's search_path that exist and that its role may use, each once.
class SearchPath {
 public:
  SearchPath(const Catalog& catalog, const SessionFacts& session);

  /// In the order of the search. pg_catalog is first unless the setting puts it elsewhere.
  std::span<const std::string> schemas() const { return schemas_; }

  /// Without a pg_catalog that the setting does not name. The first is CURRENT_SCHEMA, where new objects go.
  std::span<const std::string> stated() const { return schemas().subspan(implicit_); }

  /// Whether the functions of `schema` hide the built-in ones.
  bool precedes_catalog(std::string_view schema) const;

 private:
  std::vector<std::string> schemas_;
  size_t implicit_ = 0;
};

}  // namespace freshet
