#pragma once

#include <functional>

#include "parser/ast.h"
#include "planner/expressions/coercion.h"

namespace freshet::planner {

inline constexpr size_t kMaxIndexColumns = 32;

/// Gives a new relation its primary key, and an index for each UNIQUE.
void define_keys(Context& context, const ast::CreateRelation& syntax, Relation& relation);

/// Comes after the keys are known, and the types of all columns.
void define_checks(Context& context, const ast::CreateRelation& syntax, Relation& relation);

/// For an expression that is kept with a relation. `place` is such as "check constraint".
void refuse_subqueries(const Typed& value, std::string_view place);

/// Throws 54011 beyond kMaxIndexColumns.
void check_index_width(size_t columns, size_t position);

/// The name that PostgreSQL makes up, such as "users_email_key": cut to fit, and numbered if it is taken.
std::string default_name(const Relation& relation, std::span<const uint32_t> columns, std::string_view label,
                         const std::function<bool(const std::string&)>& is_taken);

}  // namespace freshet::planner
