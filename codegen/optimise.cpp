#include "codegen/optimise.h"

#include <dlfcn.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Passes/PassBuilder.h>

#include <set>

#include "codegen/generate.h"

// The bitcode of the hot functions, from bitcode.S.
extern "C" const char freshet_bitcode_begin[];
extern "C" const char freshet_bitcode_end[];

namespace freshet::codegen {
namespace {

std::unique_ptr<llvm::Module> open_library(llvm::LLVMContext& context) {
  const llvm::StringRef bitcode(freshet_bitcode_begin, freshet_bitcode_end - freshet_bitcode_begin);
  auto library = llvm::getLazyBitcodeModule({bitcode, "library"}, context);
  if (!library) throw Error(sqlstate::kInternalError, "unreadable bitcode: " + llvm::toString(library.takeError()));
  return std::move(*library);
}

/// The name of the function at `address`, if the library has its body.
std::string inlinable_name(const llvm::Module& library, const void* address) {
  Dl_info symbol{};
  if (dladdr(address, &symbol) == 0 || symbol.dli_saddr != address) return {};
  const llvm::Function* function = library.getFunction(symbol.dli_sname);
  return function != nullptr && !function->isDeclaration() ? symbol.dli_sname : "";
}

/// Leaves the kernel as the module's only export. What the program already holds is not compiled a second time.
void prepare_for_inlining(llvm::Module& module, const std::string& kernel, const std::set<std::string>& called) {
  for (llvm::GlobalObject& object : module.global_objects()) {
    const std::string name = object.getName().str();
    object.setComdat(nullptr);
    if (name == kernel || object.hasLocalLinkage()) continue;
    const bool in_program = object.isDeclaration() || dlsym(RTLD_DEFAULT, name.c_str()) != nullptr;
    if (!object.isDeclaration()) {
      object.setLinkage(in_program ? llvm::GlobalValue::AvailableExternallyLinkage
                                   : llvm::GlobalValue::InternalLinkage);
    }
    object.setDSOLocal(!in_program);
  }
  for (llvm::Function& function : module) {
    for (const char* attribute : {"target-cpu", "target-features", "tune-cpu"}) function.removeFnAttr(attribute);
    if (function.hasFnAttribute(llvm::Attribute::NoInline)) {
      if (function.hasAvailableExternallyLinkage()) function.deleteBody();
    } else if (called.contains(function.getName().str())) {
      function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
}

void run_passes(llvm::Module& module, llvm::TargetMachine& target) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder passes(&target);
  passes.registerModuleAnalyses(modules);
  passes.registerCGSCCAnalyses(call_graph);
  passes.registerFunctionAnalyses(functions);
  passes.registerLoopAnalyses(loops);
  passes.crossRegisterProxies(loops, functions, call_graph, modules);
  passes.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2).run(module, modules);
}

}  // namespace

void generate_optimised(llvm::Module& module, const std::string& name, const Shape& shape,
                        llvm::TargetMachine& target) {
  std::unique_ptr<llvm::Module> library = open_library(module.getContext());
  library->setTargetTriple(module.getTargetTriple());
  std::set<std::string> called;
  const auto namer = [&](const void* address) { return *called.insert(inlinable_name(*library, address)).first; };
  Emitter emit(module, name, namer);
  generate(emit, shape);

  if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded)) {
    throw Error(sqlstate::kInternalError, "the bitcode of built-in functions does not link");
  }
  prepare_for_inlining(module, name, called);
  run_passes(module, target);
}

}  // namespace freshet::codegen
