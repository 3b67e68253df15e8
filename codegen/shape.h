#pragma once

#include <span>
#include <variant>
#include <vector>

#include "codegen/hash_table.h"
#include "common/batch.h"
#include "plan/node.h"

namespace freshet::codegen {

using Stage = std::variant<plan::Filter, plan::Project>;

/// What a kernel works on. Each kind of kernel reads only the members that its description names.
struct Frame {
  CallContext* context = nullptr;
  const void* const* constants = nullptr;  ///< Datums; a null pointer is NULL.

  const Column* input = nullptr;
  const int64_t* weights = nullptr;  ///< Null when every weight is 1.

  const Column* output = nullptr;     ///< With room for every row, and no NULLs yet.
  int64_t* output_weights = nullptr;  ///< Written if there are `weights`.
  size_t output_size = 0;

  HashTable* table = nullptr;
  HashTable::Bucket* buckets = nullptr;
  uint64_t mask = 0;
  Entry* const* sources = nullptr;
  Entry** targets = nullptr;

  /// Sets `table`, with room for `more` entries.
  void use_table(HashTable& entries, size_t more) {
    entries.reserve(more);
    table = &entries;
    buckets = entries.buckets();
    mask = entries.mask();
  }
};

/// All that a kernel's code depends on. It holds no constants and no names, so that queries which differ only in those
/// share their code.
struct Shape {
  enum class Kind : uint8_t {
    Transform,  ///< Takes `input` through the stages and appends to `output`.
    Combine,    ///< Takes `input` through the stages and folds it into the groups of `table`.
    Locate,     ///< Sets `targets` to the entries of `table`, new ones if need be, that have the keys of `sources`.
    Merge,      ///< Folds `sources` into `targets`.
    Finish,     ///< Appends the keys and results of `sources` to `output`.
  };

  Kind kind = Kind::Transform;
  Schema input;
  std::vector<Stage> stages;  ///< A Parameter in them is an index into the frame's `constants`.
  Grouping grouping;

  void fields(auto& archive) { archive(kind, input, stages, grouping); }
};

/// A run of filters and projections, with its constants taken out.
class Pipeline {
 public:
  /// `parameters` are the statement's.
  Pipeline(Schema input, std::vector<Stage> stages, std::span<const Value> parameters);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  /// Of the kind Transform, or with a grouping Combine.
  Shape shape() const { return {.kind = Shape::Kind::Transform, .input = input_, .stages = stages_}; }
  Shape shape(const Grouping& grouping) const { return {Shape::Kind::Combine, input_, stages_, grouping}; }

  /// A frame for either kernel, to run over `batch`.
  Frame frame(CallContext& context, const Batch& batch) const {
    return {.context = &context, .constants = datums_.data(), .input = batch.columns.data(), .weights = batch.weights};
  }

 private:
  Schema input_;
  std::vector<Stage> stages_;
  std::vector<Value> constants_;
  std::vector<const void*> datums_;
};

}  // namespace freshet::codegen
