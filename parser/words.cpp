#include "parser/words.h"

#include "parser/scanner.h"
#include "parser/spelling.h"

namespace freshet {

std::vector<Word> words_of(std::string_view sql) {
  using Kind = syntax::Scanner::Kind;
  std::vector<Word> words;
  syntax::Scanner scanner(sql);
  for (auto piece = scanner.next(); piece.kind != Kind::End && piece.kind != Kind::Invalid; piece = scanner.next()) {
    if (piece.kind == Kind::Word || piece.kind == Kind::QuotedName) {
      words.push_back({syntax::name_value(piece.text), piece.position, piece.end()});
    }
  }
  return words;
}

}  // namespace freshet
