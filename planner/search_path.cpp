#include "planner/search_path.h"

#include <algorithm>

#include "catalog/rights.h"

namespace freshet {

SearchPath::SearchPath(const Catalog& catalog, const SessionFacts& session) {
  const Rights rights(catalog, session.user);
  for (const std::string& item : session.search_path) {
    const std::string& name = item == "$user" ? session.user : item;
    if (!rights.may_use_schema(name) || std::ranges::count(schemas_, name) > 0) continue;
    // The first role has the name of Freshet's own schema, which is not that role's home.
    if (item != "$user" || !catalog.find_schema(name)->is_system()) schemas_.push_back(name);
  }
  if (std::ranges::count(schemas_, kCatalogSchema) > 0) return;
  schemas_.emplace(schemas_.begin(), kCatalogSchema);
  implicit_ = 1;
}

bool SearchPath::precedes_catalog(std::string_view schema) const {
  return std::ranges::find(schemas_, schema) < std::ranges::find(schemas_, kCatalogSchema);
}

}  // namespace freshet
