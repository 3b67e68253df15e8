#include "tests/support/manual.h"

#include <algorithm>
#include <sstream>

namespace freshet::testing {

std::string sql_blocks(const fs::path& page, std::string_view fence) {
  std::string script;
  std::optional<size_t> indent;  // Of the open block.
  std::istringstream lines(slt::read_file(page));
  for (std::string line; std::getline(lines, line); script += '\n') {
    const size_t start = std::min(line.find_first_not_of(' '), line.size());
    if (!indent) {
      if (line.substr(start) == fence) indent = start;
    } else if (line.substr(start) == "```") {
      script += ';';
      indent.reset();
    } else {
      script += line.substr(std::min(start, *indent));
    }
  }
  return script;
}

void run_marked_blocks(uint16_t port, const std::string& page, const std::string& mark,
                       const std::map<std::string, std::string>& replacements) {
  std::string script = sql_blocks(fs::path(kSourceFolder) / "docs" / page, "```sql " + mark);
  for (const auto& [shown, actual] : replacements) {
    if (script.find(shown) == std::string::npos) throw std::runtime_error(shown + " is in no such block of " + page);
    for (size_t at = 0; (at = script.find(shown, at)) != std::string::npos; at += actual.size()) {
      script.replace(at, shown.size(), actual);
    }
  }
  const TempFolder folder;
  write_file(folder.path() / page, script);
  const Finished done = psql(port, folder.path(), {"--quiet", "--file", page});
  if (done.status != 0) throw std::runtime_error(done.output);
}

}  // namespace freshet::testing
