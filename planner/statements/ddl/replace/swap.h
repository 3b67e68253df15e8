#pragma once

#include <optional>

#include "catalog/catalog.h"
#include "common/error.h"

namespace freshet::planner {

struct Context;

/// What puts a view's replacement in its place.
struct Swap {
  CatalogChange change;

  /// Set if a dependent has finished with the times behind the view's frontiers. It is the refusal of a swap that would
  /// change a row there, which only the rows can tell.
  std::optional<Error> if_reaching_back;
};

/// Throws 42P16 unless the columns of `next` start with those of `old`.
void require_old_columns(const Relation& old, const Relation& next);

/// Throws if `next` cannot take the place of `old`. The context's catalog need not have `next`.
Swap plan_swap(Context& context, const Relation& old, const Relation& next);

/// The same outside any session, for a replacement that has been built.
Swap plan_swap(const Catalog& catalog, const Relation& next);

}  // namespace freshet::planner
