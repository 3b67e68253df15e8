#pragma once

#include <map>
#include <memory>

#include "executor/operators/join/hash_index.h"
#include "executor/row_buffer.h"

namespace freshet {

/// What the id of a With or Recursive node stands for, while a plain SELECT runs the nodes below it.
struct Binding {
  /// How a join in the step of a recursion runs.
  struct RepeatedJoin {
    size_t streamed = join::kLeft;
    bool keeps_index = false;  ///< The other input is the same in every round.
    std::unique_ptr<join::HashIndex> index;
  };

  const plan::Node& node;
  uint32_t id = 0;
  Binding* outer = nullptr;
  std::unique_ptr<RowBuffer> rows;  ///< Of a With, null until they are first read.
  bool read_once = false;           ///< Of a With: its rows need not be kept.
  std::map<const plan::Node*, RepeatedJoin> joins;

  bool is_recursive() const { return std::holds_alternative<plan::Recursive>(node.op); }
};

/// The binding with this id: `scope` or one around it.
Binding& find_binding(Binding* scope, uint32_t id);

/// Whether running `node` can read the rows with this id more than once.
bool reads_repeatedly(const plan::Node& node, uint32_t id);

/// The record of a Join node in the innermost recursion around `scope`, or null if there is none. The join indexes an
/// input that no round changes, if it can, so that a round costs what its own rows do.
Binding::RepeatedJoin* find_repeated_join(Binding* scope, const plan::Node& node);

}  // namespace freshet
