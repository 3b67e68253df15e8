#include "executor/query.h"

#include "plan/evaluate.h"

namespace freshet {
namespace {

class Output : public Receiver {
 public:
  explicit Output(std::function<void(const Batch&)> consume) : consume_(std::move(consume)) {}

  void push(Worker& /*worker*/, const Batch& batch) override { consume_(batch); }

 private:
  std::function<void(const Batch&)> consume_;
};

}  // namespace

void Query::run(const plan::Node& root, RelationSource& source,
                const std::function<void(const Batch&)>& consume) const {
  FlowContext context{compiler, crew, parameters, now,
                      [](Worker&, RowFailure failure) { throw std::move(failure.error); }};
  Output output(consume);
  Dataflow dataflow(context, root, output);
  dataflow.push_constants();
  for (const Dataflow::Inlet& inlet : dataflow.inlets()) {
    if (inlet.receiver->satisfied()) continue;
    const Relation& relation = *source.catalog().find(inlet.scan->relation);
    RowRequest request{wanted_columns({&inlet, 1}, relation.columns.size())};
    const plan::Scan& scan = *inlet.scan;
    const auto value = [&](const plan::Expr& expr) { return plan::evaluate(expr, {parameters, now}); };
    for (const plan::Expr& part : scan.key) request.key.push_back(value(part));
    request.index = scan.index;
    if (scan.lower) request.lower = {value(scan.lower->value), scan.lower->inclusive};
    if (scan.upper) request.upper = {value(scan.upper->value), scan.upper->inclusive};
    source.read(relation, request, [&](const Batch& batch) {
      inlet.push(crew.first(), batch);
      return !inlet.receiver->satisfied();
    });
  }
  dataflow.finish({.progress = [](RelationId) { return Progress{kTimeInfinity, kTimeInfinity}; }});
}

std::vector<std::string> Query::print_kernels(const plan::Node& root) const {
  FlowContext context{compiler, crew, parameters, now};
  Output output({});
  const Dataflow dataflow(context, root, output);
  std::vector<std::string> listings;
  listings.reserve(context.kernels.size());
  for (const codegen::KernelPtr& kernel : context.kernels) listings.push_back(compiler.print(*kernel));
  return listings;
}

}  // namespace freshet
