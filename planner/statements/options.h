#pragma once

// The values of options, in WITH (...), COPY and EXPLAIN.

#include <initializer_list>
#include <span>
#include <string_view>

#include "common/error.h"
#include "parser/ast.h"

namespace freshet::planner {

/// Throws if a name is there twice.
void check_distinct(std::span<const ast::Option> options);

const std::string& text_of(const ast::Option& option);

/// True if there is no value.
bool boolean_of(const ast::Option& option);

/// The position of the value among `words`, in any case.
size_t choice_of(const ast::Option& option, std::initializer_list<std::string_view> words);

/// An interval that is not negative, in microseconds. A month counts 30 days.
int64_t duration_of(const ast::Option& option);
int64_t positive_duration_of(const ast::Option& option);

/// A whole number above 0.
int64_t count_of(const ast::Option& option);

/// A number of bytes, with one of PostgreSQL's units or none.
int64_t bytes_of(const ast::Option& option);

/// `known` lists the options of that place, for the hint.
Error unknown_option(const ast::Option& option, std::string_view known);
Error unsupported_option(const ast::Option& option, std::string hint);

}  // namespace freshet::planner
