#pragma once

#include <memory>

#include "executor/view.h"

namespace freshet {

/// What it takes for one view to succeed another, while both follow their inputs. It is worked out ahead of the swap
/// and then kept up to date, so that writers wait only for what changed last.
class Handover {
 public:
  /// One of the two views, between epochs.
  struct Side {
    RelationState state;
    std::map<uint32_t, int64_t> bounds;  ///< For each column with a frontier, the least value that can still come.
  };

  struct Sides {
    Side old;
    Side next;
    bool has_readers = false;
  };

  static std::unique_ptr<Handover> between(RelationPtr old, RelationPtr next);

  virtual ~Handover() = default;

  /// Takes in what has changed since the last call, and returns how many entries that was. It needs no lock.
  virtual size_t advance(const Sides& sides) = 0;

  /// After advance(): whether readers would get a change behind a frontier of the old view, now or later.
  virtual bool reaches_back() const = 0;

  /// Once `next` has the old view's readers, right after advance(): leaves it with the rows that it is to have, and
  /// pushes the difference to those readers.
  virtual void complete(View& next) = 0;

 protected:
  /// Whether a frontier of the new view is behind that of the old.
  static bool next_lags(const Sides& sides);
};

}  // namespace freshet
