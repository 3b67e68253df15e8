#include "codegen/emitter.h"

#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>

#include <algorithm>

namespace freshet::codegen {

Emitter::Emitter(llvm::Module& module, const std::string& name, SymbolNamer namer)
    : module_(module),
      namer_(namer),
      ir_(module.getContext()),
      function_(llvm::Function::Create(
          llvm::FunctionType::get(type<size_t>(), {type<void*>(), type<size_t>(), type<size_t>()}, false),
          llvm::Function::ExternalLinkage, name, module)) {
  function_->setDoesNotThrow();
  frame()->setName("frame");
  begin()->setName("begin");
  end()->setName("end");
  ir_.SetInsertPoint(label().block_);
  const Label body = label();
  end_of_entry_ = ir_.CreateBr(body.block_);
  ir_.SetInsertPoint(body.block_);
}

Ir Emitter::room(size_t bytes) {
  return once([&] { return ir_.CreateAlloca(llvm::ArrayType::get(ir_.getInt64Ty(), (bytes + 7) / 8)); });
}

Ir Emitter::element(Ir base, Ir index, size_t width) {
  return ir_.CreateInBoundsGEP(llvm::ArrayType::get(ir_.getInt8Ty(), width), base, index);
}

void Emitter::copy(Ir target, const SqlValue& value) {
  const size_t width = value.type.width();
  const llvm::Align alignment(std::min<size_t>(width, 8));
  ir_.CreateMemCpy(target, alignment, value.datum, alignment, width);
}

void Emitter::prefetch(Ir address) {
  // For reading, into every level of cache, as data.
  ir_.CreateIntrinsic(llvm::Intrinsic::prefetch, {ir_.getPtrTy()},
                      {address, ir_.getInt32(0), ir_.getInt32(3), ir_.getInt32(1)});
}

Ir Emitter::call_address(const void* address, llvm::FunctionType* signature, llvm::ArrayRef<Ir> arguments) {
  const std::string name = namer_ ? namer_(address) : std::string();
  Ir callee = name.empty() ? ir_.CreateIntToPtr(constant(reinterpret_cast<uintptr_t>(address)), ir_.getPtrTy())
                           : module_.getOrInsertFunction(name, signature).getCallee();
  llvm::CallInst* call = ir_.CreateCall(signature, callee, arguments);
  call->setDoesNotThrow();
  return call;
}

void Emitter::if_(Ir condition, Body then, Body otherwise) {
  const Label yes = label();
  const Label no = label();
  const Label after = otherwise ? label() : no;
  ir_.CreateCondBr(condition, yes.block_, no.block_);
  place(yes);
  then();
  if (otherwise) {
    fall_through(after);
    place(no);
    otherwise();
  }
  place(after);
}

void Emitter::if_not_null(const SqlValue& value, Body then, Body otherwise) {
  if (value.null == nullptr) {
    then();
  } else {
    if_(ir_.CreateNot(value.null), then, otherwise);
  }
}

void Emitter::for_each_row(llvm::function_ref<void(Ir, Label)> body) {
  Ir counter = room(sizeof(size_t));
  store(begin(), counter);
  const Label test = label();
  const Label next = label();
  place(test);
  Ir index = load<size_t>(counter);
  return_if(ir_.CreateICmpUGE(index, end()), end());
  body(index, next);
  place(next);
  store(ir_.CreateNUWAdd(index, constant<size_t>(1)), counter);
  jump(test);
}

Ir Emitter::once(llvm::function_ref<Ir()> body) {
  const llvm::IRBuilderBase::InsertPointGuard guard(ir_);
  ir_.SetInsertPoint(end_of_entry_);
  return body();
}

Emitter::Label Emitter::label() {
  Label label;
  label.block_ = llvm::BasicBlock::Create(module_.getContext(), "", function_);
  return label;
}

void Emitter::place(Label label) {
  fall_through(label);
  label.block_->moveAfter(ir_.GetInsertBlock());
  ir_.SetInsertPoint(label.block_);
}

void Emitter::fall_through(Label label) {
  if (ir_.GetInsertBlock()->getTerminator() == nullptr) jump(label);
}

void Emitter::jump(Label label) { ir_.CreateBr(label.block_); }

void Emitter::jump_if(Ir condition, Label label) {
  const Label rest = this->label();
  ir_.CreateCondBr(condition, label.block_, rest.block_);
  place(rest);
}

void Emitter::return_if(Ir condition, Ir result) {
  if_(condition, [&] { ir_.CreateRet(result); });
}

}  // namespace freshet::codegen
