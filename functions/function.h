#pragma once

// What the planner, the kernels and constant folding know of a function. Every function is written once, in C++.
// Kernels call it through the pointers below. Optimised kernels inline it instead, if it is defined in a file that
// functions/CMakeLists.txt lists as hot, and the pointer leads to a symbol with external linkage.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/batch.h"
#include "common/error.h"
#include "common/type.h"

namespace freshet {

enum class Outcome : uint8_t { Value, Null, Failed };

struct CallContext {
  Arena* arena = nullptr;  ///< Holds the text that functions return.
  int64_t now = 0;         ///< When the transaction began.
  std::optional<Error> error;

  /// For `return context.fail(...)`. Functions report by status and never throw.
  Outcome fail(Error failure) noexcept {
    error = std::move(failure);
    return Outcome::Failed;
  }
};

/// `arguments` point to datums, and `result` to room for one. Text in the result may share bytes with an argument's
/// long text.
using ScalarCall = Outcome (*)(CallContext& context, void* result, const void* const* arguments) noexcept;

/// A function, an operator (named by its symbol) or a cast. Varchar arguments go to Text parameters as they are.
/// A last parameter of type Unknown stands for any number of values of any types. In its place the planner passes a
/// bytea with the TypeId of each value, then the name of a time zone, then the values.
struct ScalarFunction {
  std::string name;
  std::vector<TypeId> parameters;
  TypeId result = TypeId::Unknown;
  ScalarCall call = nullptr;

  bool strict = true;         ///< A NULL argument gives NULL with no call. Otherwise it arrives as a null pointer.
  bool returns_null = false;  ///< The call may give Outcome::Null.
  bool can_fail = false;      ///< The call may give Outcome::Failed.
  bool immutable = true;      ///< The result depends on the arguments alone.
  bool stable = false;        ///< Not immutable, but it has no effects, and one result serves a whole statement.
  bool zoned = false;         ///< After `parameters` it takes one more text, the name of a time zone, from the planner.

  /// An argument with which the result never decreases while the others stay fixed, and whose infinities pass
  /// through. A watermark on that argument bounds the result. This holds only while no interval among the others has
  /// months: a month after 23:00 on 30 January is later than one after 01:00 on the 31st.
  std::optional<size_t> monotone_in;
};

/// An aggregate whose state is a few bytes with no pointers, which start as zeros and are 8-byte aligned. Rows may be
/// added, taken away and merged in any order and grouping. States are stored in checkpoints as they lie in memory.
struct Accumulator {
  std::string name;
  std::optional<TypeId> parameter;  ///< None: any type, and `add` does not read the value.
  TypeId result = TypeId::Unknown;
  size_t state_size = 0;
  bool invertible = true;    ///< Negative weights undo positive ones exactly.
  bool returns_null = true;  ///< `finish` may give Outcome::Null.

  void (*add)(void* state, const void* value, int64_t weight) noexcept = nullptr;  ///< Never sees a NULL.
  void (*merge)(void* state, const void* other) noexcept = nullptr;
  Outcome (*finish)(CallContext& context, void* result, const void* state) noexcept = nullptr;
};

/// An aggregate that needs all of a group's values at once, such as string_agg or percentile_cont.
struct Collector {
  std::string name;
  std::vector<TypeId> parameters;  ///< Of an ordered-set aggregate: the direct arguments, then those of WITHIN GROUP.
  TypeId result = TypeId::Unknown;

  /// `rows` has the arguments, NULLs too, in the order asked for, with positive weights. It may be empty.
  Outcome (*finish)(CallContext& context, void* result, const Batch& rows) noexcept = nullptr;
  bool zoned = false;  ///< As in ScalarFunction.
};

/// A function that gives rows, such as unnest or generate_series. A NULL argument gives none, with no call.
struct SetFunction {
  /// Gives a call's rows one at a time, so that any number of them take little memory.
  class Rows {
   public:
    virtual ~Rows() = default;

    /// Sets each column of a row of `out`, with long text in the context's arena. Outcome::Null is the end.
    virtual Outcome next(CallContext& context, const Batch& out, size_t row) noexcept = 0;
  };

  std::string name;
  std::vector<TypeId> parameters;
  Schema columns;  ///< A sole column with no name takes that of the function or of its alias.

  /// The arguments outlive the result. Gives null if it fails.
  std::unique_ptr<Rows> (*open)(CallContext& context, const void* const* arguments) noexcept = nullptr;
  bool zoned = false;  ///< As in ScalarFunction.
};

}  // namespace freshet
