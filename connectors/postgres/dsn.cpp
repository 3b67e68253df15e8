#include "connectors/postgres/dsn.h"

#include <libpq-fe.h>

#include <memory>
#include <string_view>

#include "formats/options.h"

namespace freshet::postgres {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// libpq ends a URI's login at the first @, and sees none if a / comes before that.
bool has_stray_at_sign(std::string_view dsn) {
  if (!dsn.starts_with("postgres://") && !dsn.starts_with("postgresql://")) return false;
  dsn.remove_prefix(dsn.find("//") + 2);
  const size_t login_end = dsn.find_first_of("@/");
  return login_end != kNowhere && dsn.find('@', login_end + 1) < dsn.find('?', login_end);
}

/// As in `user= password=secret`, where the user's name is all the rest.
bool swallows_password(const PQconninfoOption* option) {
  for (; option->keyword != nullptr; ++option) {
    const bool is_secret = *option->dispchar == '*';
    if (!is_secret && option->val != nullptr && std::string_view(option->val).find("password=") != kNowhere)
      return true;
  }
  return false;
}

}  // namespace

void check_dsn(const std::string& dsn) {
  // libpq's own message would quote the text.
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(PQconninfoParse(dsn.c_str(), nullptr),
                                                                             PQconninfoFree);
  if (!options || has_stray_at_sign(dsn) || swallows_password(options.get())) {
    throw bad_option("dsn", "is not a valid connection string")
        .with_hint(
            "Write 'host=db port=5432 dbname=shop user=me password=...', with quotes around a value that is empty or "
            "has spaces, or 'postgresql://me:...@db:5432/shop', with %40 for @ and %2F for / in a password.");
  }
}

}  // namespace freshet::postgres
