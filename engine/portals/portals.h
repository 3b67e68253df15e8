#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/portals/portal.h"

namespace freshet {

/// A session's portals and cursors, which share their names. The protocol's unnamed portal has the empty name.
/// Closing one only forgets it, so the statement that does so may be running in that very portal.
class Portals {
 public:
  static constexpr size_t kMaxPortals = 1000;

  /// A row of pg_cursors.
  struct Listed {
    std::string name;
    std::string statement;
    int64_t creation_time = 0;
    bool holdable = false;
    bool binary = false;
  };

  /// With `hold`, it outlives a commit. Throws if the name is taken, unless it is empty, or beyond the limit.
  void add(std::string_view name, PortalPtr portal, bool hold = false);

  /// Null if there is none.
  PortalPtr find(std::string_view name) const;

  /// Throws 34000, in which `kind` is the client's word for it.
  PortalPtr get(std::string_view name, std::string_view kind) const;

  /// Does nothing if there is none.
  void close(std::string_view name);

  /// A rollback closes the portals that were opened since a mark, or since the transaction began.
  uint64_t mark() const { return opened_; }
  void close_since(uint64_t mark);
  void close_uncommitted() { close_since(opened_before_transaction_); }
  void close_all() { close_since(0); }

  /// Closes all that do not hold.
  void end_transaction();

  std::vector<Listed> list() const;

 private:
  struct Item {
    PortalPtr portal;
    uint64_t number = 0;
    int64_t creation_time = 0;
    bool hold = false;
  };

  Item unnamed_;
  std::map<std::string, Item, std::less<>> named_;
  uint64_t opened_ = 0;
  uint64_t opened_before_transaction_ = 0;
};

}  // namespace freshet
