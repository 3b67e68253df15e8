// The input is SQL text. It goes to the parser and to the quick scanners, which must agree with it.

#include "fuzz/target.h"
#include "parser/fingerprint.h"
#include "parser/parser.h"
#include "parser/secrets.h"
#include "parser/words.h"

namespace freshet::fuzz {
namespace {

bool is_one_statement(std::string_view sql) {
  try {
    return parse(sql).size() == 1;
  } catch (const Error&) {
    return false;
  }
}

bool has_password(const ast::Statement& statement) {
  const auto has = [](const auto* role) { return role && role->options.password && role->options.password->secret; };
  return has(std::get_if<ast::CreateRole>(&statement.node)) || has(std::get_if<ast::AlterRole>(&statement.node));
}

}  // namespace

void run(std::string_view input) {
  const std::optional<Fingerprint> print = fingerprint(input);
  const std::optional<size_t> secret = find_secret(input);
  for (const Word& word : words_of(input)) require(word.end <= input.size(), "a word lies within the text");

  std::vector<ast::Statement> statements;
  try {
    statements = parse(input);
  } catch (const Error& error) {
    require(error.position && *error.position <= input.size(), "an error points into the text");
    throw;
  }
  require(print.has_value(), "what parses has a fingerprint");
  for (const ast::Statement& statement : statements) {
    require(is_one_statement(input.substr(statement.begin, statement.end - statement.begin)),
            "a statement parses by itself");
    if (has_password(statement))
      require(print->holds_password && secret && *secret < statement.end, "a password is seen");
  }
}

}  // namespace freshet::fuzz
