#pragma once

// A thin layer over IRBuilder, so that generators read like the code that they emit. Private to codegen/.

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>

#include <type_traits>

#include "common/type.h"

namespace freshet::codegen {

using Ir = llvm::Value*;

/// A SQL value. It always lies in memory, as functions take it; optimisation moves it into registers.
struct SqlValue {
  Type type;
  Ir datum = nullptr;
  Ir null = nullptr;  ///< A condition. Absent if the value is never NULL.
};

using Row = std::vector<SqlValue>;

/// Gives the name under which to call the function at an address, or nothing to call it by that address.
using SymbolNamer = llvm::function_ref<std::string(const void* address)>;

/// Emits one function, `size_t (Frame* frame, size_t begin, size_t end)`.
class Emitter {
 public:
  using Body = llvm::function_ref<void()>;

  /// A place to jump to.
  class Label {
    friend class Emitter;
    llvm::BasicBlock* block_ = nullptr;
  };

  Emitter(llvm::Module& module, const std::string& name, SymbolNamer namer);

  llvm::IRBuilder<>& ir() { return ir_; }
  Ir frame() const { return function_->getArg(0); }
  Ir begin() const { return function_->getArg(1); }
  Ir end() const { return function_->getArg(2); }

  template <class T>
  llvm::Type* type() {
    if constexpr (std::is_void_v<T>) {
      return ir_.getVoidTy();
    } else if constexpr (std::is_pointer_v<T> || std::is_reference_v<T>) {
      return ir_.getPtrTy();
    } else {
      static_assert((std::is_integral_v<T> || std::is_enum_v<T>) && !std::is_same_v<T, bool>);
      return ir_.getIntNTy(sizeof(T) * 8);
    }
  }
  template <class T>
  Ir constant(T value) {
    return llvm::ConstantInt::get(type<T>(), static_cast<uint64_t>(value));
  }

  /// Stack memory that lasts the whole call.
  Ir room(size_t bytes);
  Ir at(Ir base, size_t offset) { return ir_.CreateConstInBoundsGEP1_64(ir_.getInt8Ty(), base, offset); }
  Ir element(Ir base, Ir index, size_t width);
  template <class T>
  Ir load(Ir base, size_t offset = 0) {
    return ir_.CreateLoad(type<T>(), at(base, offset));
  }
  void store(Ir value, Ir base, size_t offset = 0) { ir_.CreateStore(value, at(base, offset)); }
  void copy(Ir target, const SqlValue& value);
  void prefetch(Ir address);

  /// Conditions are kept in memory as bytes.
  Ir load_flag(Ir base, size_t offset = 0) { return ir_.CreateIsNotNull(load<uint8_t>(base, offset)); }
  void store_flag(Ir condition, Ir base, size_t offset = 0) {
    store(ir_.CreateZExt(condition, ir_.getInt8Ty()), base, offset);
  }
  Ir is_null(const SqlValue& value) { return value.null != nullptr ? value.null : ir_.getFalse(); }

  /// Calls a C++ function, with the signature that its type gives.
  template <class Result, class... Parameters>
  Ir call(Result (*function)(Parameters...) noexcept, std::conditional_t<true, Ir, Parameters>... arguments) {
    return call_address(reinterpret_cast<const void*>(function),
                        llvm::FunctionType::get(type<Result>(), {type<Parameters>()...}, false), {arguments...});
  }

  void if_(Ir condition, Body then, Body otherwise = {});
  void if_not_null(const SqlValue& value, Body then, Body otherwise = {});

  /// Runs `body` for each index from begin() up to end(), and then returns end(). `next` leads to the next index.
  void for_each_row(llvm::function_ref<void(Ir index, Label next)> body);

  /// Emits `body` so that it runs once, before all else. What it computes can be used anywhere.
  Ir once(llvm::function_ref<Ir()> body);

  Label label();
  void place(Label label);
  void jump(Label label);
  void jump_if(Ir condition, Label label);
  void return_if(Ir condition, Ir result);

 private:
  Ir call_address(const void* address, llvm::FunctionType* signature, llvm::ArrayRef<Ir> arguments);
  void fall_through(Label label);

  llvm::Module& module_;
  SymbolNamer namer_;
  llvm::IRBuilder<> ir_;
  llvm::Function* function_;
  llvm::Instruction* end_of_entry_ = nullptr;
};

}  // namespace freshet::codegen
