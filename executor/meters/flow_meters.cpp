#include "executor/meters/flow_meters.h"

namespace freshet {

FlowMeters::FlowMeters(const plan::Node& root, size_t workers) : result(workers) { add_slots(root); }

void FlowMeters::add_slots(const plan::Node& node) {
  places_[&node] = slots_.size();
  slots_.push_back({std::holds_alternative<plan::Scan>(node.op), !node.inputs.empty()});
  for (const plan::Node& input : node.inputs) add_slots(input);
}

OperatorMeter& FlowMeters::of(const plan::Node& node) {
  std::unique_ptr<OperatorMeter>& meter = slots_[places_.at(&node)].meter;
  if (!meter) meter = std::make_unique<OperatorMeter>(result.shares.size());
  return *meter;
}

void FlowMeters::fuse(const plan::Node& node, const plan::Node& source) {
  for (const plan::Node* fused = node.inputs.data(); fused != &source; fused = fused->inputs.data()) {
    slots_[places_.at(fused)].fused = true;
  }
}

KeySampler* FlowMeters::add_sampler(const plan::Node& node, size_t side, const plan::Node& source) {
  std::optional<KeyReader> reader = KeyReader::of(node, side, source);
  return reader ? &samplers_.emplace_back(std::move(*reader), result.shares.size()) : nullptr;
}

std::vector<OperatorFigures> FlowMeters::operators() const {
  using enum OperatorFigures::Part;
  std::vector<OperatorFigures> all;
  for (const Slot& slot : slots_) {
    if (!slot.meter) {
      all.push_back({slot.fused ? Fused : None});
      continue;
    }
    const OperatorMeter& meter = *slot.meter;
    all.push_back({.part = slot.has_inputs ? Inner : Source,
                   .rows_in = meter.total(&Account::Share::rows_in),
                   .rows_out = meter.total(&Account::Share::rows_out),
                   .nanos = meter.total(&Account::Share::nanos),
                   .peak_bytes = meter.total(&Account::Share::peak_bytes),
                   .keeps_state = meter.keeps_state,
                   .entries = meter.entries.get(),
                   .bytes = meter.bytes.get()});
  }
  return all;
}

int64_t FlowMeters::rows_scanned() const {
  int64_t rows = 0;
  for (const Slot& slot : slots_) {
    if (slot.meter && slot.is_scan) rows += slot.meter->total(&Account::Share::rows_out);
  }
  return rows;
}

int64_t FlowMeters::nanos() const {
  int64_t sum = result.total(&Account::Share::nanos);
  for (const Slot& slot : slots_) {
    if (slot.meter) sum += slot.meter->total(&Account::Share::nanos);
  }
  return sum;
}

}  // namespace freshet
