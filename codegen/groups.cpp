#include "codegen/groups.h"

#include "codegen/expression.h"
#include "codegen/runtime.h"
#include "codegen/shape.h"

namespace freshet::codegen {
namespace {

struct DatumFunctions {
  uint64_t (*hash)(uint64_t, const void*) noexcept;
  int32_t (*equal)(const void*, const void*) noexcept;
  int32_t (*less)(const void*, const void*) noexcept;
};

DatumFunctions functions_for(Type type) {
  return with_layout(type.layout(), []<class T>() {
    using Datums = runtime::Datums<T>;
    return DatumFunctions{Datums::hash, Datums::equal, Datums::less};
  });
}

}  // namespace

Ir GroupEmitter::hash(const Row& row) {
  Ir hash = emit_.room(sizeof(uint64_t));
  emit_.store(emit_.constant<uint64_t>(0), hash);
  for (size_t i = 0; i < layout_.keys.size(); ++i) {
    Ir so_far = emit_.load<uint64_t>(hash);
    emit_.if_not_null(
        row[i], [&] { emit_.store(emit_.call(functions_for(row[i].type).hash, so_far, row[i].datum), hash); },
        [&] { emit_.store(emit_.call(runtime::hash_null, so_far), hash); });
  }
  return emit_.load<uint64_t>(hash);
}

Ir GroupEmitter::bucket(Ir hash) {
  Ir buckets = emit_.once([&] { return emit_.load<void*>(emit_.frame(), offsetof(Frame, buckets)); });
  Ir mask = emit_.once([&] { return emit_.load<uint64_t>(emit_.frame(), offsetof(Frame, mask)); });
  return emit_.element(buckets, emit_.ir().CreateAnd(hash, mask), sizeof(HashTable::Bucket));
}

Ir GroupEmitter::find_or_add(const Row& row, Ir hash) {
  auto& ir = emit_.ir();
  const Emitter::Label probe = emit_.label();
  const Emitter::Label found = emit_.label();
  Ir position = emit_.room(sizeof(uint64_t));
  emit_.store(hash, position);

  emit_.place(probe);
  Ir here = emit_.load<uint64_t>(position);
  emit_.store(ir.CreateAdd(here, emit_.constant<uint64_t>(1)), position);
  Ir place = bucket(here);
  Ir entry = emit_.load<void*>(place, offsetof(HashTable::Bucket, entry));
  emit_.if_(ir.CreateIsNull(entry), [&] {
    Ir table = emit_.load<void*>(emit_.frame(), offsetof(Frame, table));
    Ir added = emit_.call(runtime::fill_bucket, table, place, hash);
    for (size_t i = 0; i < layout_.keys.size(); ++i) {
      emit_.if_not_null(row[i], [&] { write(added, layout_.keys[i], row[i]); });
    }
    emit_.jump(found);
  });
  emit_.jump_if(ir.CreateICmpNE(emit_.load<uint64_t>(place, offsetof(HashTable::Bucket, hash)), hash), probe);
  const Row stored = key(entry);
  for (size_t i = 0; i < stored.size(); ++i) require_same(stored[i], row[i], probe);

  emit_.place(found);
  return emit_.load<void*>(place, offsetof(HashTable::Bucket, entry));
}

Row GroupEmitter::key(Ir entry) {
  Row row;
  for (size_t i = 0; i < layout_.keys.size(); ++i) {
    row.push_back(read(entry, layout_.keys[i], grouping_.keys[i].nullable));
  }
  return row;
}

void GroupEmitter::add(Ir entry, const Row& row, Ir weight) {
  add_weight(entry, weight);
  for (size_t i = 0; i < layout_.folds.size(); ++i) {
    const Fold& fold = grouping_.folds[i];
    const Cell& cell = layout_.folds[i];
    if (fold.kind == Fold::Kind::Stored || fold.distinct) continue;
    const SqlValue argument = fold.argument ? row[*fold.argument] : SqlValue{.datum = entry};
    emit_.if_not_null(argument, [&] {
      if (fold.kind == Fold::Kind::Accumulate) {
        emit_.call(fold.accumulator->add, emit_.at(entry, cell.offset), argument.datum, weight);
      } else {
        keep_extreme(entry, cell, fold.kind, argument);
      }
    });
  }
}

void GroupEmitter::merge(Ir target, Ir source) {
  add_weight(target, emit_.load<int64_t>(source, offsetof(Entry, weight)));
  for (size_t i = 0; i < layout_.folds.size(); ++i) {
    const Fold& fold = grouping_.folds[i];
    const Cell& cell = layout_.folds[i];
    if (fold.kind == Fold::Kind::Accumulate) {
      emit_.call(fold.accumulator->merge, emit_.at(target, cell.offset), emit_.at(source, cell.offset));
    } else if (fold.kind != Fold::Kind::Stored) {
      const SqlValue candidate = read(source, cell, true);
      emit_.if_not_null(candidate, [&] { keep_extreme(target, cell, fold.kind, candidate); });
    }
  }
}

Row GroupEmitter::finish(Ir entry, Ir index) {
  auto& ir = emit_.ir();
  Row row = key(entry);
  for (size_t i = 0; i < layout_.folds.size(); ++i) {
    const Fold& fold = grouping_.folds[i];
    const Cell& cell = layout_.folds[i];
    if (fold.kind != Fold::Kind::Accumulate) {
      row.push_back(read(entry, cell, true));
      continue;
    }
    Ir datum = emit_.room(fold.type.width());
    Ir outcome = emit_.call(fold.accumulator->finish, call_context(emit_), datum, emit_.at(entry, cell.offset));
    emit_.return_if(ir.CreateICmpEQ(outcome, emit_.constant(Outcome::Failed)), index);
    row.push_back({fold.type, datum, ir.CreateICmpEQ(outcome, emit_.constant(Outcome::Null))});
  }
  return row;
}

SqlValue GroupEmitter::read(Ir entry, const Cell& cell, bool nullable) {
  return {cell.type, emit_.at(entry, cell.offset),
          nullable ? emit_.ir().CreateNot(emit_.load_flag(entry, cell.presence)) : nullptr};
}

void GroupEmitter::write(Ir entry, const Cell& cell, const SqlValue& value) {
  emit_.store_flag(emit_.ir().getTrue(), entry, cell.presence);
  if (holds_bytes(cell.type.layout())) {
    emit_.call(runtime::assign_text, emit_.at(entry, cell.offset), value.datum);
  } else {
    emit_.copy(emit_.at(entry, cell.offset), value);
  }
}

void GroupEmitter::require_same(const SqlValue& a, const SqlValue& b, Emitter::Label otherwise) {
  auto& ir = emit_.ir();
  if (a.null != nullptr || b.null != nullptr) {
    emit_.jump_if(ir.CreateICmpNE(emit_.is_null(a), emit_.is_null(b)), otherwise);
  }
  emit_.if_not_null(
      b, [&] { emit_.jump_if(ir.CreateIsNull(emit_.call(functions_for(a.type).equal, a.datum, b.datum)), otherwise); });
}

void GroupEmitter::keep_extreme(Ir entry, const Cell& cell, Fold::Kind kind, const SqlValue& candidate) {
  const Emitter::Label kept = emit_.label();
  const SqlValue current = read(entry, cell, true);
  emit_.if_not_null(current, [&] {
    const auto less = functions_for(cell.type).less;
    Ir better = kind == Fold::Kind::Least ? emit_.call(less, candidate.datum, current.datum)
                                          : emit_.call(less, current.datum, candidate.datum);
    emit_.jump_if(emit_.ir().CreateIsNull(better), kept);
  });
  write(entry, cell, candidate);
  emit_.place(kept);
}

void GroupEmitter::add_weight(Ir entry, Ir weight) {
  emit_.store(emit_.ir().CreateAdd(emit_.load<int64_t>(entry, offsetof(Entry, weight)), weight), entry,
              offsetof(Entry, weight));
}

}  // namespace freshet::codegen
