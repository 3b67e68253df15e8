#include "executor/patterns/intake.h"

#include <algorithm>

#include "executor/patterns/finder.h"
#include "executor/rows.h"

namespace freshet::patterns {
namespace {

constexpr RowLayout::Need kHeld = RowLayout::Need::UntilTaken;

/// About how many held rows are unpacked at once, however far the horizon jumps.
constexpr size_t kSliceRows = 65'536;

constexpr size_t kAhead = 16;

}  // namespace

Intake::Intake(const Program& program, size_t workers) : program_(program), senders_(workers) {
  for (Sender& sender : senders_) sender.outboxes.resize(workers);
}

void Intake::push(Worker& worker, const Batch& batch) {
  const Scratch scratch(worker);
  Sender& sender = senders_[worker.index()];
  char* rows = program_.layout.spread(batch, sender.rows);
  evaluate_truths(batch, rows, *scratch);
  const auto hashes = hash_rows(batch, program_.plan.partition, *scratch);
  const size_t workers = senders_.size();
  for (size_t i = 0; i < batch.size; ++i) {
    const Row row = rows + i * program_.layout.size();
    Outbox& outbox = sender.outboxes[owner_of(shard_of(hashes[i]), workers)];
    for (int64_t copy = batch.weight(i); copy > 0; --copy) outbox.rows.push_back({program_.time(row), hashes[i], row});
  }
  for (Outbox& outbox : sender.outboxes) outbox.batch_ends.push_back(outbox.rows.size());
}

void Intake::evaluate_truths(const Batch& batch, char* rows, Arena& arena) const {
  CallContext calls{.arena = &arena, .now = program_.now};
  for (const Condition& condition : program_.conditions) {
    if (condition.scope != Condition::Scope::Row) continue;
    Batch input{.size = batch.size};
    for (const uint32_t slot : condition.formula->slots())
      input.columns.push_back(batch.columns[program_.plan.slots[slot].column]);
    Batch results = Batch::allocate(condition.formula->output(), batch.size, arena);
    const Column result = results.columns.front();
    const auto set = [&](size_t row, Truth truth) {
      rows[row * program_.layout.size() + program_.layout.truth_offset(condition.truth)] = static_cast<char>(truth);
    };
    for (size_t row = 0; row < batch.size; ++row) {
      results.size = row;
      for (const size_t stop = condition.formula->run(calls, input, row, batch.size, results); row < stop; ++row) {
        set(row, result.nulls[row] == 0 && result.as<bool>()[row] ? Truth::True : Truth::False);
      }
      if (row < batch.size) set(row, Truth::Failed);
    }
  }
}

size_t Intake::size() const {
  size_t rows = 0;
  for (const Sender& sender : senders_) {
    for (const Outbox& outbox : sender.outboxes) rows += outbox.rows.size();
  }
  return rows;
}

void Intake::clear() {
  for (Sender& sender : senders_) {
    sender.rows.reset();
    for (Outbox& outbox : sender.outboxes) outbox = {};
  }
}

bool Intake::precedes(const Arrival& a, const Arrival& b) const {
  return a.time != b.time ? a.time < b.time : program_.layout.compare(a.row, b.row, program_.ties) < 0;
}

void Intake::release(Worker& worker, OrderedTable& table, Due due, const Consumer& consume) {
  std::vector<Arrival> taken;
  for (bool first = true;; first = false) {
    const Scratch scratch(worker);
    Due slice = due;
    taken.clear();
    add_held(table, slice, taken, *scratch);
    if (first) add_pushed(worker, table, slice, taken);
    const bool last = slice.horizon == due.horizon && slice.inclusive == due.inclusive;
    give_by_key(taken, last ? due.horizon : std::min(slice.horizon, kTimeInfinity - 1), consume, *scratch);
    if (last) return;
  }
}

/// Lowers `due` if there are too many.
void Intake::add_held(OrderedTable& table, Due& due, std::vector<Arrival>& taken, Arena& arena) const {
  std::vector<OrderedTable::Entry> entries;
  visit_timed(table, Tag::Held, [&](const Timed& held) {
    if (!due.has(held.time)) return false;
    if (taken.size() >= kSliceRows && held.time != taken.back().time) {
      due = {held.time, false};
      return false;
    }
    const std::string_view copy = copy_into(arena, held.entry.key);
    entries.push_back({copy, held.entry.weight, held.entry.shard});
    std::string_view packed = copy.substr(copy.size() - held.rest.size());
    const Row row = program_.layout.unpack(packed, kHeld, arena);
    taken.insert(taken.end(), held.entry.weight, {held.time, program_.layout.hash(row, program_.plan.partition), row});
    return true;
  });
  for (const OrderedTable::Entry& entry : entries) table.add(entry.key, -entry.weight, entry.shard);
}

void Intake::add_pushed(const Worker& worker, OrderedTable& table, Due due, std::vector<Arrival>& taken) const {
  std::vector<std::span<const Arrival>> batches;
  size_t rows = taken.size();
  for (const Sender& sender : senders_) {
    const Outbox& outbox = sender.outboxes[worker.index()];
    size_t begin = 0;
    for (const size_t end : outbox.batch_ends) {
      if (end > begin) batches.push_back(std::span(outbox.rows).subspan(begin, end - begin));
      begin = end;
    }
    rows += begin;
  }
  taken.reserve(rows);
  // Input that was in order comes back into it, and then needs no sorting.
  std::ranges::sort(batches, [&](const auto& a, const auto& b) { return precedes(a.front(), b.front()); });
  std::string entry;
  for (const std::span<const Arrival> batch : batches) {
    for (const Arrival& arrival : batch) {
      if (!program_.plan.time || due.has(arrival.time)) {
        taken.push_back(arrival);
        continue;
      }
      program_.layout.pack(append_number(begin_entry(entry, Tag::Held), arrival.time), arrival.row, kHeld);
      table.add(entry, 1, shard_of(arrival.hash));
    }
  }
}

void Intake::give_by_key(std::span<const Arrival> taken, int64_t horizon, const Consumer& consume, Arena& arena) const {
  // A counting sort, in which a key is named by the index of its first row.
  auto* key_of = arena.allocate<uint32_t>(taken.size());
  auto* ends = arena.allocate<uint32_t>(taken.size());
  std::vector<uint32_t> keys;
  Finder finder;
  for (uint32_t i = 0; i < taken.size(); ++i) {
    if (i + kAhead < taken.size()) __builtin_prefetch(taken[i + kAhead].row);
    key_of[i] = finder.find_or_add(
        i, [&](uint32_t key) { return taken[key].hash; },
        [&](uint32_t key) {
          return taken[key].hash == taken[i].hash &&
                 program_.layout.equal(taken[key].row, taken[i].row, program_.plan.partition);
        });
    ends[i] = 0;
    if (ends[key_of[i]]++ == 0) keys.push_back(i);
  }
  uint32_t place = 0;
  for (const uint32_t key : keys) place += std::exchange(ends[key], place);
  auto* sorted = arena.allocate<Arrival>(taken.size());
  for (uint32_t i = 0; i < taken.size(); ++i) sorted[ends[key_of[i]]++] = taken[i];

  const auto in_order = [this](const Arrival& a, const Arrival& b) { return precedes(a, b); };
  auto* by_key = arena.allocate<std::span<const Arrival>>(keys.size());
  uint32_t begin = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    const std::span<Arrival> rows(sorted + std::exchange(begin, ends[keys[i]]), sorted + ends[keys[i]]);
    if (!std::ranges::is_sorted(rows, in_order)) std::ranges::sort(rows, in_order);
    by_key[i] = rows;
  }
  consume({by_key, keys.size()}, horizon);
}

}  // namespace freshet::patterns
