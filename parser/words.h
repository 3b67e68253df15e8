#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace freshet {

/// A name or keyword in SQL text.
struct Word {
  std::string name;  ///< With its quotes undone, or folded to lower case.
  size_t begin = 0;
  size_t end = 0;
};

/// Those outside strings and comments, in order, up to the first bad token.
std::vector<Word> words_of(std::string_view sql);

}  // namespace freshet
