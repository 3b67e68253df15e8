#include "codegen/jit.h"

#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <array>
#include <atomic>
#include <mutex>

#include "codegen/generate.h"
#include "codegen/optimise.h"

namespace freshet::codegen {
namespace {

void check(llvm::Error error) {
  if (error) throw Error(sqlstate::kInternalError, "could not compile a kernel: " + llvm::toString(std::move(error)));
}

template <class T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

llvm::orc::JITTargetMachineBuilder describe_target(Tier tier) {
  llvm::orc::JITTargetMachineBuilder target{llvm::Triple(llvm::sys::getProcessTriple())};
  target.setRelocationModel(llvm::Reloc::PIC_);
  target.setCodeModel(llvm::CodeModel::Small);
  target.setCodeGenOptLevel(tier == Tier::Quick ? llvm::CodeGenOptLevel::None : llvm::CodeGenOptLevel::Default);
  return target;
}

std::unique_ptr<llvm::Module> build_module(llvm::LLVMContext& context, llvm::TargetMachine& target,
                                           const std::string& name, const Shape& shape, Tier tier) {
  auto module = std::make_unique<llvm::Module>("freshet", context);
  module->setDataLayout(target.createDataLayout());
  module->setTargetTriple(target.getTargetTriple().str());
  if (tier == Tier::Optimised) {
    generate_optimised(*module, name, shape, target);
    return module;
  }
  Emitter emit(*module, name, {});
  generate(emit, shape);
  return module;
}

}  // namespace

struct Jit::State {
  /// A target machine serves one thread at a time and is slow to make, so idle ones are kept.
  std::unique_ptr<llvm::TargetMachine> take_target(Tier tier) {
    std::unique_lock lock(mutex);
    auto& idle = idle_targets[static_cast<size_t>(tier)];
    if (idle.empty()) {
      lock.unlock();
      return checked(describe_target(tier).createTargetMachine());
    }
    auto target = std::move(idle.back());
    idle.pop_back();
    return target;
  }

  void return_target(Tier tier, std::unique_ptr<llvm::TargetMachine> target) {
    const std::scoped_lock lock(mutex);
    idle_targets[static_cast<size_t>(tier)].push_back(std::move(target));
  }

  std::mutex mutex;  // Guards the idle targets and the linker.
  std::array<std::vector<std::unique_ptr<llvm::TargetMachine>>, 2> idle_targets;
  std::unique_ptr<llvm::orc::LLJIT> linker;
  std::atomic<uint64_t> next_number = 0;
};

Jit::Jit() : state_(std::make_shared<State>()) {
  static std::once_flag initialised;
  std::call_once(initialised, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  state_->linker = checked(llvm::orc::LLJITBuilder()
                               .setJITTargetMachineBuilder(describe_target(Tier::Quick))
                               .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                               .create());
}

Code Jit::compile(const Shape& shape, Tier tier) {
  const std::string name = "kernel" + std::to_string(state_->next_number++);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  auto target = state_->take_target(tier);
  const auto module = build_module(context, *target, name, shape, tier);
  std::string faults;
  if (llvm::raw_string_ostream out(faults); llvm::verifyModule(*module, &out)) {
    throw Error(sqlstate::kInternalError, "a kernel is malformed: " + faults);
  }
  Code code{.instructions = module->getInstructionCount()};
  auto object = checked(llvm::orc::SimpleCompiler(*target)(*module));
  state_->return_target(tier, std::move(target));

  const std::scoped_lock lock(state_->mutex);
  llvm::orc::ResourceTrackerSP tracker = state_->linker->getMainJITDylib().createResourceTracker();
  check(state_->linker->addObjectFile(tracker, std::move(object)));
  code.function = checked(state_->linker->lookup(name)).toPtr<KernelFunction>();
  code.memory = std::shared_ptr<void>(nullptr, [state = state_, tracker](void*) mutable {
    const std::scoped_lock removing(state->mutex);
    llvm::consumeError(tracker->remove());
    tracker.reset();
    constexpr uint64_t kKernelsPerSweep = 1024;
    if (state->next_number % kKernelsPerSweep == 0) {
      state->linker->getExecutionSession().getSymbolStringPool()->clearDeadEntries();
    }
  });
  return code;
}

std::string Jit::print(const Shape& shape) {
  llvm::LLVMContext context;
  auto target = state_->take_target(Tier::Optimised);
  std::string text;
  llvm::raw_string_ostream out(text);
  build_module(context, *target, "kernel", shape, Tier::Optimised)->getFunction("kernel")->print(out);
  state_->return_target(Tier::Optimised, std::move(target));
  return text;
}

}  // namespace freshet::codegen
