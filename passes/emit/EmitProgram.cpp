#include "passes/Passes.h"
#include "passes/emit/FunctionWriter.h"
#include "passes/emit/Report.h"
#include "passes/parameters/TuningIr.h"
#include "runtime/format/Parameters.h"
#include "runtime/format/Program.h"

#include "llvm/Support/Error.h"

using namespace mlir;

namespace lutsmith {

#define GEN_PASS_DEF_EMITPROGRAMPASS
#include "passes/Passes.h.inc"

namespace {

struct EmitProgram : impl::EmitProgramPassBase<EmitProgram> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(emit()))
      signalPassFailure();
    markAllAnalysesPreserved();
  }

  LogicalResult emit() {
    ModuleOp module = getOperation();
    auto analysis = noise::NoiseAnalysis::of(module);
    if (failed(analysis))
      return failure();
    FailureOr<model::Parameters> parameters = analysis->keys.parameters();
    auto speeds = parameters::calibrationOf(module.getLoc(), calibration);
    if (failed(parameters) || failed(speeds))
      return failure();
    if (!hasKeysFor(analysis->demand(1), *parameters))
      return analysis->keys.ring.emitOpError(
          "lacks a key that the program uses");

    schema::ProgramT program;
    program.parameters = format::toSchema(*parameters);
    program.report = reportOn(
        module, *analysis, *parameters,
        {std::max(1u, threads.getValue()), log2FailureProbability, *speeds});
    for (auto function : module.getOps<func::FuncOp>()) {
      program.functions.push_back(std::make_unique<schema::FunctionT>());
      if (failed(writeFunction(function, analysis->keys, *parameters,
                               *program.functions.back())))
        return failure();
    }
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(schema::Program::Pack(builder, &program));
    program = {};
    try {
      // Nothing is written that the runtime would not load.
      format::Program loaded(format::sealProgram(builder.GetBufferSpan()));
      return write(loaded.file());
    } catch (const std::runtime_error &error) {
      return module.emitError(error.what());
    }
  }

  LogicalResult write(format::Bytes file) {
    llvm::Error error = llvm::writeToOutput(output, [&](raw_ostream &stream) {
      stream.write(reinterpret_cast<const char *>(file.data()), file.size());
      return llvm::Error::success();
    });
    if (error)
      return getOperation().emitError(toString(std::move(error)));
    return success();
  }
};

} // namespace
} // namespace lutsmith
