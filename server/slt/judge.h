#pragma once

#include <map>
#include <optional>
#include <string>

#include "server/slt/script.h"
#include "server/slt/sql_client.h"

namespace freshet::slt {

/// Compares the server's replies with what the records of one script expect.
class Judge {
 public:
  explicit Judge(Layout layout) : layout_(layout) {}

  /// What is wrong with the reply, if anything.
  std::optional<std::string> check(const Record& record, const Reply& reply);

 private:
  struct Labelled {
    size_t line;
    std::string hash;
  };

  std::optional<std::string> check_rows(const Record& record, const Reply& reply);

  Layout layout_;
  std::map<std::string, Labelled> labels_;
};

/// Lines that start with "- " are only in `expected`, and those with "+ " only in `actual`. Long ones are cut short.
std::string diff(const std::vector<std::string>& expected, const std::vector<std::string>& actual);

}  // namespace freshet::slt
