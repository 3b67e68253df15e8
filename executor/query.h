#pragma once

#include "executor/dataflow.h"
#include "executor/snapshot.h"

namespace freshet {

/// The relations as one statement sees them.
class RelationSource {
 public:
  virtual ~RelationSource() = default;

  virtual const Catalog& catalog() const = 0;
  virtual void read(const Relation& relation, const RowRequest& request, const BatchConsumer& consume) = 0;
};

/// Runs plans over complete input, on the calling thread, with the operators and kernels that views use.
struct Query {
  codegen::Compiler& compiler;
  Crew& crew;  ///< Of one worker.
  std::span<const Value> parameters;
  int64_t now = 0;
  std::function<void()> check_cancelled = [] {};  ///< Throws if the statement is to stop.
  size_t memory_limit = 0;       ///< In bytes, on all that a run holds apart from what `consume` allocates. 0 for none.
  FlowMeters* meters = nullptr;  ///< Of the plan that is run, and for one worker, if it is to be measured.

  /// Gives `consume` the result, with positive weights. A row that fails throws.
  void run(const plan::Node& root, RelationSource& source, const std::function<void(const Batch&)>& consume) const;

  /// The optimised IR of each kernel of the plan.
  std::vector<std::string> print_kernels(const plan::Node& root) const;
};

}  // namespace freshet
