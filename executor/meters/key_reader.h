#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/batch.h"
#include "plan/node.h"

namespace freshet {

/// Works out the key by which an operator would place a row, apart from the operator and one row at a time. Filters
/// and projections that are fused into it come between its input and its key, so those are interpreted here.
/// It keeps nothing of the plan.
class KeyReader {
 public:
  /// For input `side` of `node`, which is fed with the rows of `source`. Nothing if those stay with their worker.
  static std::optional<KeyReader> of(const plan::Node& node, size_t side, const plan::Node& source);

  /// Such as "Join, left input".
  const std::string& place() const { return place_; }

  /// Nothing if the row is filtered out or fails.
  std::optional<std::vector<Value>> read(const Batch& batch, size_t row) const;

 private:
  /// A filter's condition, or those columns of a projection that the key needs. Columns are read as parameters.
  struct Stage {
    std::optional<plan::Expr> condition;
    std::vector<std::optional<plan::Expr>> columns;
  };

  std::string place_;
  std::vector<bool> needed_;  // Of the source's columns.
  std::vector<Stage> stages_;
  std::vector<uint32_t> key_;
};

}  // namespace freshet
