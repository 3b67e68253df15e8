#pragma once

#include "executor/patterns/program.h"

namespace freshet::patterns {

/// Takes what a search finds.
class Audience {
 public:
  virtual ~Audience() = default;

  virtual void show(const Batch& rows) = 0;
  virtual void fail(RowFailure failure) = 0;

  /// Whether a condition has failed on this row of the partition for the first time. Rows are searched more than once.
  virtual bool is_new_failure(Position position) = 0;

  /// Called now and then. Throws to stop the search.
  virtual void check_cancelled() = 0;
};

}  // namespace freshet::patterns
