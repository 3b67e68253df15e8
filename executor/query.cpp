// A plain SELECT runs one node at a time, depth first. An operator is made when its node starts and is finished and
// freed when its input ends, so a node that runs again starts afresh, and one whose rows no one wants never starts.

#include "executor/query.h"

#include <algorithm>
#include <unordered_set>

#include "common/memory_meter.h"
#include "executor/bindings.h"
#include "executor/meters/flow_meters.h"
#include "executor/meters/probe.h"
#include "executor/operators/join/hash_join.h"
#include "executor/operators/join/residual.h"
#include "executor/operators/transform.h"
#include "executor/operators/unary.h"
#include "executor/operators/values.h"
#include "executor/rows.h"
#include "plan/evaluate.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

class Output : public Receiver {
 public:
  explicit Output(std::function<void(const Batch&)> consume) : consume_(std::move(consume)) {}

  void push(Worker& /*worker*/, const Batch& batch) override { consume_(batch); }

 private:
  std::function<void(const Batch&)> consume_;
};

/// Stands after every node, so that no operator has to ask whether the statement may go on.
class Gate : public Receiver {
 public:
  Gate(const FlowContext& context, Receiver& next) : context_(context), next_(next) {}

  void push(Worker& worker, const Batch& batch) override {
    context_.check_cancelled();
    next_.push(worker, batch);
  }

  bool satisfied() const override { return next_.satisfied(); }

 private:
  const FlowContext& context_;
  Receiver& next_;
};

/// Passes on the rows of a recursion as they come, and keeps those of the round under way.
class Rounds : public Receiver {
 public:
  Rounds(const plan::Node& node, Receiver& next)
      : distinct_(std::get<plan::Recursive>(node.op).distinct),
        columns_(first_columns(node.schema.size())),
        output_(make_rearrange(columns_, node.schema, next)),
        round_(std::make_unique<RowBuffer>(node.schema)) {}

  void push(Worker& worker, const Batch& batch) override {
    const Scratch scratch(worker);
    const Batch rows = distinct_ ? unseen(batch, *scratch) : batch;
    if (rows.size == 0) return;
    round_->push(worker, rows);
    output_->push(worker, rows);
  }

  bool satisfied() const override { return output_->satisfied(); }

  /// Moves the rows of the round that has ended into `previous`. Returns whether another round is needed.
  bool advance(std::unique_ptr<RowBuffer>& previous) {
    previous.swap(round_);
    round_->clear();
    return previous->size() > 0 && !satisfied();
  }

 private:
  Batch unseen(const Batch& batch, Arena& arena) {
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < batch.size; ++row) {
      std::string key;
      append_ordered(key, batch, row, columns_);
      if (seen_.insert(std::move(key)).second) rows.push_back(row);
    }
    return Batch{batch.size, batch.columns}.pick_rows(rows, arena);
  }

  bool distinct_;
  std::vector<uint32_t> columns_;
  std::unique_ptr<Operator> output_;
  std::unique_ptr<RowBuffer> round_;
  std::unordered_set<std::string> seen_;
};

class Runner {
 public:
  Runner(FlowContext& context, RelationSource& source, FlowMeters* meters)
      : context_(context), source_(source), meters_(meters), worker_(context.crew.first()) {}

  /// Pushes all rows of `node`, or enough to satisfy `next`.
  void run(const plan::Node& node, Binding* scope, Receiver& next) {
    if (next.satisfied()) return;
    Gate gate(context_, next);
    const auto run_into = [&](Receiver& output) {
      std::visit([&](const auto& op) { this->run(op, node, scope, output); }, node.op);
    };
    if (meters_ == nullptr) return run_into(gate);

    // The node that asks for these rows is the one at work.
    WeighingProbe probe(meters_->of(node), *Charge::current(), gate);
    const Charge charge(&meters_->of(node));
    run_into(probe);
  }

 private:
  /// Compiling an operator's kernels is not its own work.
  auto uncharged(const auto& make) {
    if (meters_ == nullptr) return make();
    const Charge charge(nullptr);
    return make();
  }

  void run(const plan::Scan& scan, const plan::Node& /*node*/, Binding* /*scope*/, Receiver& next) {
    const Relation& relation = *source_.catalog().find(scan.relation);
    const Dataflow::Inlet inlet{&scan, &next};
    RowRequest request{wanted_columns({&inlet, 1}, relation.columns.size())};
    const auto value = [&](const plan::Expr& expr) {
      return plan::evaluate(expr, {context_.parameters, context_.now});
    };
    for (const plan::Expr& part : scan.key) request.key.push_back(value(part));
    request.index = scan.index;
    if (scan.lower) request.lower = {value(scan.lower->value), scan.lower->inclusive};
    if (scan.upper) request.upper = {value(scan.upper->value), scan.upper->inclusive};
    const BatchConsumer consume = [&](const Batch& batch) {
      inlet.push(worker_, batch);
      return !next.satisfied();
    };
    if (!scan.any_of) return source_.read(relation, request, consume);

    request.key.emplace_back();
    for (Value& element : plan::distinct_elements(value(*scan.any_of))) {
      if (next.satisfied()) return;
      context_.check_cancelled();
      request.key.back() = std::move(element);
      source_.read(relation, request, consume);
    }
  }

  void run(const plan::Values& /*values*/, const plan::Node& node, Binding* /*scope*/, Receiver& next) {
    push_values(context_, node, next);
  }

  void run(const plan::Join& /*join*/, const plan::Node& node, Binding* scope, Receiver& next) {
    run_join(node, scope, next);
  }

  void run(const plan::TemporalJoin& /*join*/, const plan::Node& node, Binding* scope, Receiver& next) {
    run_join(node, scope, next);
  }

  void run_join(const plan::Node& node, Binding* scope, Receiver& next) {
    Binding::RepeatedJoin once;
    Binding::RepeatedJoin* repeated = find_repeated_join(scope, node);
    Binding::RepeatedJoin& how = repeated != nullptr && repeated->keeps_index ? *repeated : once;
    const auto index = [&]() -> const join::HashIndex& {
      if (!how.index) {
        const size_t indexed = join::opposite(how.streamed);
        how.index = std::make_unique<join::HashIndex>(node, indexed);
        run(node.inputs[indexed], scope, *how.index);
        how.index->seal(worker_);
      }
      return *how.index;
    };
    const auto op = uncharged([&] { return make_hash_join(context_, node, how.streamed, index, next); });
    feed(node.inputs[how.streamed], scope, *op, next);
  }

  void run(const plan::Union& /*all*/, const plan::Node& node, Binding* scope, Receiver& next) {
    const auto output = make_rearrange(first_columns(node.schema.size()), node.schema, next);
    for (const plan::Node& input : node.inputs) run(input, scope, *output);
  }

  void run(const plan::With& with, const plan::Node& node, Binding* scope, Receiver& next) {
    Binding binding{.node = node, .id = with.id, .outer = scope};
    binding.read_once = !reads_repeatedly(node.inputs[1], with.id);
    run(node.inputs[1], &binding, next);
  }

  void run(const plan::Recursive& recursive, const plan::Node& node, Binding* scope, Receiver& next) {
    Binding binding{.node = node, .id = recursive.id, .outer = scope, .rows = std::make_unique<RowBuffer>(node.schema)};
    Rounds rounds(node, next);
    run(node.inputs[0], scope, rounds);
    while (rounds.advance(binding.rows)) {
      context_.check_cancelled();
      run(node.inputs[1], &binding, rounds);
    }
  }

  void run(const plan::Reference& reference, const plan::Node& node, Binding* scope, Receiver& next) {
    Binding& binding = find_binding(scope, reference.id);
    const plan::Node& definition = binding.node.inputs[0];
    const auto output = make_rearrange(reference.columns, node.schema, next);
    if (binding.read_once) return run(definition, binding.outer, *output);
    if (!binding.rows) {
      binding.rows = std::make_unique<RowBuffer>(definition.schema);
      run(definition, binding.outer, *binding.rows);
    }
    const Batch rows = binding.rows->rows();
    for (size_t first = 0; first < rows.size && !next.satisfied(); first += Batch::kTargetRows) {
      output->push(worker_, rows.slice(first, std::min(Batch::kTargetRows, rows.size - first)));
    }
  }

  void run(const auto& /*op*/, const plan::Node& node, Binding* scope, Receiver& next) {
    const Unary unary = uncharged([&] { return make_unary(context_, node, next); });
    if (meters_ != nullptr) meters_->fuse(node, *unary.input);
    feed(*unary.input, scope, *unary.op, next);
  }

  void feed(const plan::Node& input, Binding* scope, Operator& op, const Receiver& next) {
    context_.state.clear();  // No checkpoint will ask for it, and a recursion would pile it up.
    run(input, scope, op);
    if (!next.satisfied()) op.finish({.progress = [](RelationId) { return Progress{kTimeInfinity, kTimeInfinity}; }});
  }

  FlowContext& context_;
  RelationSource& source_;
  FlowMeters* meters_;
  Worker& worker_;
};

void make_kernels(FlowContext& context, const plan::Node& node) {
  if (node.inputs.size() == 1 && !std::holds_alternative<plan::Union>(node.op)) {
    Output nowhere({});
    const plan::Node& input = *make_unary(context, node, nowhere).input;
    return make_kernels(context, input);
  }
  if (std::holds_alternative<plan::Join>(node.op) || std::holds_alternative<plan::TemporalJoin>(node.op)) {
    const join::Residual residual(context, node);
  }
  for (const plan::Node& input : node.inputs) make_kernels(context, input);
}

}  // namespace

void Query::run(const plan::Node& root, RelationSource& source,
                const std::function<void(const Batch&)>& consume) const {
  MemoryMeter meter(memory_limit);
  MemoryCharge memory(MemoryUse::Queries);
  const auto check = [&] {
    MemoryMeter::check();
    const size_t before = memory.bytes();
    memory.set(static_cast<size_t>(std::max<int64_t>(MemoryMeter::held(), 0)));
    if (memory.bytes() > before) make_room_for_query(memory.bytes());
    check_cancelled();
  };
  FlowContext context{.compiler = compiler,
                      .crew = crew,
                      .parameters = parameters,
                      .now = now,
                      .on_failure = [](Worker&, RowFailure failure) { throw std::move(failure.error); },
                      .plain_select = true,
                      .check_cancelled = check};
  Output output([&](const Batch& batch) {
    const MemoryMeter::Pause pause(meter);
    consume(batch);
  });
  std::optional<Charge> charge;
  if (meters != nullptr) charge.emplace(&meters->result);
  Runner(context, source, meters).run(root, nullptr, output);
}

std::vector<std::string> Query::print_kernels(const plan::Node& root) const {
  FlowContext context{.compiler = compiler, .crew = crew, .parameters = parameters, .now = now, .plain_select = true};
  make_kernels(context, root);
  std::vector<std::string> listings;
  listings.reserve(context.kernels.size());
  for (const codegen::KernelPtr& kernel : context.kernels) listings.push_back(compiler.print(*kernel));
  return listings;
}

}  // namespace freshet
