#pragma once

// A condition as a list of terms, which must all be true. They are tested in their order.

#include <optional>
#include <vector>

#include "planner/algebra/expressions.h"

namespace freshet::planner {

/// Adds the terms of `condition` in their plainest form: NOT moves inwards, and what all arms of an OR share comes out.
void add_terms(Expr condition, std::vector<Expr>& terms);
std::vector<Expr> terms_of(Expr condition);

/// Keeps the first of equal terms.
void remove_repeats(std::vector<Expr>& terms);

/// Whether no row passes: the term is FALSE or NULL.
bool is_never_true(const Expr& term);

/// Whether `expr` may fail on ordinary values, as a division or a cast from text does, or is volatile. Such an
/// expression must see no row that a join or an earlier term would have kept from it. One that can only overflow may:
/// PostgreSQL moves those as well.
bool needs_guard(const Expr& expr);

/// The columns that `expr` reads, in order and each once.
std::vector<uint32_t> columns_read(const Expr& expr);

/// Whether all columns that `expr` reads are from `first` on and before `end`.
bool reads_within(const Expr& expr, size_t first, size_t end);

/// For an expression that moves from a join to its right input.
Expr shifted_down(Expr expr, size_t distance);

/// Something that follows from `term`, an OR, and reads only the columns from `first` on and before `end`.
std::optional<Expr> implied_within(const Expr& term, size_t first, size_t end);

}  // namespace freshet::planner
