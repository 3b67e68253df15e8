#include "codegen/generate.h"

#include "codegen/expression.h"
#include "codegen/groups.h"

namespace freshet::codegen {
namespace {

class Generator {
 public:
  Generator(Emitter& emit, const Shape& shape) : emit_(emit), shape_(shape), groups_(emit, shape.grouping) {}

  void row(Ir index, Emitter::Label next) {
    switch (shape_.kind) {
      case Shape::Kind::Transform:
        append(run_stages(index, next), index);
        break;
      case Shape::Kind::Combine: {
        const Row row = run_stages(index, next);
        groups_.add(groups_.find_or_add(row, groups_.hash(row)), row, weight(index));
        break;
      }
      case Shape::Kind::Locate:
        locate(index);
        break;
      case Shape::Kind::Merge:
        groups_.merge(emit_.load<void*>(target_place(index)), source(index));
        break;
      case Shape::Kind::Finish:
        append(groups_.finish(source(index), index), index);
        break;
    }
  }

 private:
  Ir frame_pointer(size_t offset) {
    return emit_.once([&] { return emit_.load<void*>(emit_.frame(), offset); });
  }

  /// An array of a column of the frame's input or output.
  Ir column_array(size_t batch, size_t column, size_t member) {
    Ir columns = frame_pointer(batch);
    return emit_.once([&] { return emit_.load<void*>(columns, column * sizeof(Column) + member); });
  }
  Ir datum_place(size_t batch, size_t column, Type type, Ir index) {
    return emit_.element(column_array(batch, column, offsetof(Column, values)), index, type.width());
  }
  Ir null_place(size_t batch, size_t column, Ir index) {
    return emit_.element(column_array(batch, column, offsetof(Column, nulls)), index, 1);
  }

  Ir source(Ir index) {
    return emit_.load<void*>(emit_.element(frame_pointer(offsetof(Frame, sources)), index, sizeof(void*)));
  }
  Ir target_place(Ir index) { return emit_.element(frame_pointer(offsetof(Frame, targets)), index, sizeof(void*)); }

  Ir weight(Ir index) {
    Ir weights = frame_pointer(offsetof(Frame, weights));
    Ir weight = emit_.room(sizeof(int64_t));
    emit_.store(emit_.constant<int64_t>(1), weight);
    emit_.if_(emit_.ir().CreateIsNotNull(weights),
              [&] { emit_.store(emit_.load<int64_t>(emit_.element(weights, index, sizeof(int64_t))), weight); });
    return emit_.load<int64_t>(weight);
  }

  Row run_stages(Ir index, Emitter::Label next) {
    Row row;
    for (size_t i = 0; i < shape_.input.size(); ++i) {
      const Field& field = shape_.input[i];
      row.push_back({field.type, datum_place(offsetof(Frame, input), i, field.type, index),
                     field.nullable ? emit_.load_flag(null_place(offsetof(Frame, input), i, index)) : nullptr});
    }
    for (const Stage& stage : shape_.stages) {
      ExpressionEmitter expressions(emit_, row, index);
      if (const auto* filter = std::get_if<plan::Filter>(&stage)) {
        expressions.require(filter->condition, next);
        continue;
      }
      Row projected;
      for (const plan::Expr& column : std::get<plan::Project>(stage).columns) {
        projected.push_back(expressions.value(column));
      }
      row = std::move(projected);
    }
    return row;
  }

  void append(const Row& row, Ir index) {
    auto& ir = emit_.ir();
    Ir place = emit_.load<size_t>(emit_.frame(), offsetof(Frame, output_size));
    for (size_t i = 0; i < row.size(); ++i) {
      emit_.copy(datum_place(offsetof(Frame, output), i, row[i].type, place), row[i]);
      if (row[i].null != nullptr) emit_.store_flag(row[i].null, null_place(offsetof(Frame, output), i, place));
    }
    emit_.if_(ir.CreateIsNotNull(frame_pointer(offsetof(Frame, weights))), [&] {
      emit_.store(weight(index), emit_.element(frame_pointer(offsetof(Frame, output_weights)), place, sizeof(int64_t)));
    });
    emit_.store(ir.CreateAdd(place, emit_.constant<size_t>(1)), emit_.frame(), offsetof(Frame, output_size));
  }

  /// The table may be far larger than the cache, so each row asks for the memory of rows to come.
  void locate(Ir index) {
    constexpr size_t kBucketLead = 16;
    constexpr size_t kEntryLead = 8;
    const auto hash_of = [&](Ir entry) { return emit_.load<uint64_t>(entry, offsetof(Entry, hash)); };
    const auto bucket_ahead = [&](size_t lead) {
      return groups_.bucket(hash_of(source(emit_.ir().CreateAdd(index, emit_.constant(lead)))));
    };
    emit_.if_(emit_.ir().CreateICmpULT(emit_.ir().CreateAdd(index, emit_.constant(kBucketLead)), emit_.end()), [&] {
      emit_.prefetch(bucket_ahead(kBucketLead));
      emit_.prefetch(emit_.load<void*>(bucket_ahead(kEntryLead), offsetof(HashTable::Bucket, entry)));
    });
    Ir entry = source(index);
    emit_.store(groups_.find_or_add(groups_.key(entry), hash_of(entry)), target_place(index));
  }

  Emitter& emit_;
  const Shape& shape_;
  GroupEmitter groups_;
};

}  // namespace

void generate(Emitter& emit, const Shape& shape) {
  Generator generator(emit, shape);
  emit.for_each_row([&](Ir index, Emitter::Label next) { generator.row(index, next); });
}

}  // namespace freshet::codegen
