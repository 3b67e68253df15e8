#include "engine/portals/portals.h"

#include <fmt/core.h>

#include "common/clock.h"
#include "parser/secrets.h"

namespace freshet {

void Portals::add(std::string_view name, PortalPtr portal, bool hold) {
  if (name.empty()) {
    unnamed_ = {.portal = std::move(portal), .number = opened_++};
    return;
  }
  if (named_.contains(name)) throw Error(sqlstate::kDuplicateCursor, fmt::format("cursor \"{}\" already exists", name));
  if (named_.size() >= kMaxPortals) {
    throw Error(sqlstate::kProgramLimitExceeded, "too many open cursors")
        .with_detail(fmt::format("A session can have {} cursors and portals.", kMaxPortals))
        .with_hint("Close those that are no longer needed.");
  }
  named_.emplace(name, Item{std::move(portal), opened_++, system_time(), hold});
}

PortalPtr Portals::find(std::string_view name) const {
  if (name.empty()) return unnamed_.portal;
  const auto found = named_.find(name);
  return found != named_.end() ? found->second.portal : nullptr;
}

PortalPtr Portals::get(std::string_view name, std::string_view kind) const {
  if (PortalPtr portal = find(name)) return portal;
  throw Error(sqlstate::kInvalidCursorName, fmt::format("{} \"{}\" does not exist", kind, name));
}

void Portals::close(std::string_view name) {
  if (name.empty()) {
    unnamed_ = {};
  } else if (const auto found = named_.find(name); found != named_.end()) {
    named_.erase(found);
  }
}

void Portals::close_since(uint64_t mark) {
  if (unnamed_.number >= mark) unnamed_ = {};
  std::erase_if(named_, [&](const auto& item) { return item.second.number >= mark; });
}

void Portals::end_transaction() {
  unnamed_ = {};
  std::erase_if(named_, [](const auto& item) { return !item.second.hold; });
  opened_before_transaction_ = opened_;
}

std::vector<Portals::Listed> Portals::list() const {
  std::vector<Listed> all;
  for (const auto& [name, item] : named_) {
    const bool binary = item.portal->formats()[0] == Format::Binary;
    all.push_back({name, without_secrets(item.portal->sql()), item.creation_time, item.hold, binary});
  }
  return all;
}

}  // namespace freshet
