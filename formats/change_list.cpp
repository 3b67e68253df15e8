#include "formats/change_list.h"

namespace freshet {

ChangeList::ChangeList(const MessageSpec& spec, size_t capacity, Arena& arena)
    : spec_(spec), decoded_{{Batch::allocate(spec.fields, capacity, arena)}} {}

size_t ChangeList::add(uint32_t message, RowAction action) {
  const size_t row = decoded_.message_of.size();
  decoded_.message_of.push_back(message);
  decoded_.incoming.actions.push_back(action);
  for (const Column& column : decoded_.incoming.rows.columns) column.nulls[row] = 1;
  return row;
}

std::optional<std::string> ChangeList::take_key(size_t row, const DecodedSubset& keys, uint32_t message) const {
  for (size_t i = 0; i < spec_.key.size(); ++i) {
    const Column& to = column(spec_.key[i]);
    if (to.nulls[row] == 0) continue;
    if (const std::string* reason = keys.reason(message)) return "in the message's key: " + *reason;
    if (keys.row_count(message) == 1) copy_datum(keys.rows().columns[i], keys.first_row(message), to, row);
    if (to.nulls[row] != 0) {
      return "neither the message's value nor its key has the key column \"" + spec_.fields[spec_.key[i]].name + '"';
    }
  }
  return std::nullopt;
}

void ChangeList::withdraw(uint32_t message) {
  while (!decoded_.message_of.empty() && decoded_.message_of.back() == message) decoded_.message_of.pop_back();
  decoded_.incoming.actions.resize(decoded_.message_of.size());
}

void ChangeList::reject(uint32_t message, std::string reason) {
  withdraw(message);
  decoded_.rejected.push_back({message, std::move(reason)});
}

DecodedMessages ChangeList::finish() && {
  decoded_.incoming.rows.size = decoded_.message_of.size();
  return std::move(decoded_);
}

}  // namespace freshet
