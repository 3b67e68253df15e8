#pragma once

// Edits of a stored CREATE statement, which leave the rest of it as it was typed.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/type.h"
#include "parser/ast.h"
#include "parser/words.h"

namespace freshet::planner {

/// The parts of the dotted name that starts at `position`, of which the last may be a star. Empty if none does.
std::vector<Word> name_at(std::string_view text, size_t position);

void replace_word(std::string& text, const Word& word, std::string_view spelling);

/// The parts of the name of what the statement creates.
std::vector<Word> created_name(std::string_view definition);

/// Gives a CREATE VIEW or CREATE TABLE AS that list of columns, in place of any that it has.
void set_column_list(std::string& definition, std::span<const Field> columns);

/// Declares one more column after `columns`. A CREATE TABLE AS becomes a plain CREATE TABLE.
void append_column_text(std::string& definition, std::span<const Field> columns, std::string_view text);

/// Puts `text`, such as "retention = '1 day'", in the place of that option or after the others. Empty text removes it.
void set_option_text(std::string& definition, std::string_view name, std::string_view text);

/// Gives a CREATE FUNCTION ... AS another body. `syntax` is the parsed definition.
void set_function_body(std::string& definition, const ast::CreateFunction& syntax, std::string_view body);

}  // namespace freshet::planner
