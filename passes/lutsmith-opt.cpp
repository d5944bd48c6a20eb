// The compiler: each pass by its name, and all of them as --lutsmith-compile.
#include "passes/Passes.h"
#include "passes/optimise/Passes.h"
#include "passes/strategies/Strategy.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/thread.h"

using namespace mlir;

namespace lutsmith {

#define GEN_PASS_REGISTRATION
#include "passes/optimise/Passes.h.inc"

#define GEN_PASS_DEF_ROLLCALLSPASS
#define GEN_PASS_DEF_PLANPASS
#define GEN_PASS_DEF_SCHEDULEPASS
#define GEN_PASS_DEF_SELECTPARAMETERSPASS
#define GEN_PASS_DEF_CHECKNOISEPASS
#define GEN_PASS_DEF_EMITPROGRAMPASS
#include "passes/Passes.h.inc"

namespace {

/// Set from the command line, before any pass runs.
CompileOptions options;

/// A function of Passes.h, as the pass that Passes.td declares for it.
template <template <class> class Base, auto function>
struct PassOf : Base<PassOf<Base, function>> {
  void runOnOperation() override {
    if (failed(function(this->getOperation(), options)))
      this->signalPassFailure();
  }
  static std::unique_ptr<Pass> create() { return std::make_unique<PassOf>(); }
};

using RollCalls = PassOf<impl::RollCallsPassBase, rollCallsAndSimplify>;
using Plan = PassOf<impl::PlanPassBase, planModule>;
using Schedule = PassOf<impl::SchedulePassBase, schedule>;
using Select = PassOf<impl::SelectParametersPassBase, selectParameters>;
using Check = PassOf<impl::CheckNoisePassBase, checkNoise>;
using Emit = PassOf<impl::EmitProgramPassBase, emitProgram>;

void buildCompilePipeline(OpPassManager &module) {
  buildPreparePipeline(module);
  module.addPass(Plan::create());
  module.addPass(createCanonicalizerPass());
  module.addNestedPass<func::FuncOp>(Schedule::create());
  module.addPass(Select::create());
  module.addPass(Check::create());
  if (!options.output.empty())
    module.addPass(Emit::create());
}

int runPasses(int argc, char **argv) {
  static llvm::cl::opt<std::string> json(
      "options", llvm::cl::desc("JSON, with the fields of schema/options.fbs"),
      llvm::cl::init("{}"));
  registerSimplifyPasses();
  registerCanonicalizerPass();
  for (auto create : {RollCalls::create, Plan::create, Schedule::create,
                      Select::create, Check::create, Emit::create})
    registerPass(create);
  PassPipelineRegistration<>("fhe-prepare",
                             "Proves ranges, relaxes guards and simplifies",
                             buildPreparePipeline);
  PassPipelineRegistration<>("lutsmith-compile",
                             "From the fhe dialect to a program file",
                             buildCompilePipeline);
  DialectRegistry registry;
  registry.insert<fhe::FheDialect, tfhe::TfheDialect, func::FuncDialect>();
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "The Lutsmith compiler\n", registry);
  options = CompileOptions::parse(json);
  // Planning is one thread's work, and idle threads would only reserve memory.
  llvm::cl::getRegisteredOptions()["mlir-disable-threading"]->addOccurrence(
      0, "", "true");
  return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
}

int run(int argc, char **argv) try {
  if (argc == 3 && argv[1] == std::string_view("--check-parameters")) {
    auto input = llvm::MemoryBuffer::getSTDIN();
    llvm::outs() << parameters::assess(input ? (*input)->getBuffer().str() : "",
                                       std::atof(argv[2]));
    return 0;
  }
  if (argc == 2 && argv[1] == std::string_view("--list-strategies")) {
    for (const plan::Strategy *strategy : plan::allStrategies())
      llvm::outs() << strategy->name << "\n";
    return 0;
  }
  return runPasses(argc, argv);
} catch (const std::invalid_argument &error) {
  llvm::errs() << "error: " << error.what() << "\n";
  return 1;
}

/// It must not allocate.
[[noreturn]] void reportOutOfMemory(void *, const char *, bool) {
  std::fputs("error: the compiler ran out of memory\nnote: give it more, or "
             "work on whole arrays instead of their elements\n",
             stderr);
  std::_Exit(1);
}

} // namespace
} // namespace lutsmith

int main(int argc, char **argv) {
  llvm::setBugReportMsg("This is a fault of Lutsmith's.\n");
  llvm::install_bad_alloc_error_handler(lutsmith::reportOutOfMemory);
  llvm::install_out_of_memory_new_handler();
  // Recursion goes as deep as a value has bits, whatever the program's length.
  // A thread of its own gives it room under any limit on the stack.
  constexpr unsigned stackBytes = 32 << 20;
  int status = 0;
  llvm::thread(std::optional(stackBytes), [&] {
    status = lutsmith::run(argc, argv);
  }).join();
  return status;
}
