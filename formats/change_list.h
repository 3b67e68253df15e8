#pragma once

#include "formats/decoding.h"
#include "formats/messages.h"

namespace freshet {

/// Gathers the changes that messages make to a table, one message after another.
class ChangeList {
 public:
  /// `spec` outlives the list.
  ChangeList(const MessageSpec& spec, size_t capacity, Arena& arena);

  /// Adds a row of NULLs, for the caller to fill, and returns its number.
  size_t add(uint32_t message, RowAction action);
  const Column& column(size_t index) const { return decoded_.incoming.rows.columns[index]; }

  /// Fills the NULLs among the key's columns from the message's key. Says why not, if that cannot be done.
  std::optional<std::string> take_key(size_t row, const DecodedSubset& keys, uint32_t message) const;

  /// Takes back what the message, which is the last, has added.
  void withdraw(uint32_t message);
  void reject(uint32_t message, std::string reason);

  DecodedMessages finish() &&;

 private:
  const MessageSpec& spec_;
  DecodedMessages decoded_;
};

}  // namespace freshet
