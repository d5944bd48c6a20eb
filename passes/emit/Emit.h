// The larger steps of --select-parameters and --emit-program.
#pragma once

#include "passes/analysis/noise/NoiseAnalysis.h"
#include "passes/plan/Options.h"
#include "schema/program_generated.h"

#include "llvm/Support/JSON.h"

namespace lutsmith {

/// The compiler's account of a finished program, for `stats` and `print`, as
/// JSON. docs/reference/formats.md has its fields.
std::string reportOn(mlir::ModuleOp module,
                     const noise::NoiseAnalysis &analysis,
                     const model::Parameters &parameters,
                     const plan::Options &options);

/// Spends the noise that results have to spare on making them small. Where
/// packing needs them, the `chosen` parameters gain trace keys, or finer ones.
void compressResults(mlir::ModuleOp module,
                     const noise::NoiseAnalysis &analysis,
                     const parameters::Limits &limits,
                     model::Parameters &chosen);

/// A program file in the making, which holds each network's lists only once.
class FileBuilder : public flatbuffers::FlatBufferBuilder {
public:
  flatbuffers::Offset<schema::Operation> store(const schema::OperationT &op);

private:
  template <class T> auto shared(const std::vector<T> &list);

  /// By their bytes, for lists of structs and of numbers.
  std::array<llvm::StringMap<flatbuffers::uoffset_t>, 2> offsets;
};

/// Stores a function as the operations and ports of a program file. Reports one
/// that has no schedule or no ports.
mlir::FailureOr<flatbuffers::Offset<schema::Function>>
writeFunction(mlir::func::FuncOp function, const tfhe::Keys &keys,
              FileBuilder &file);

/// The file has no directory, which would tell of the compiling machine.
using SourceLine = std::pair<std::string, unsigned>;
SourceLine lineOf(mlir::Location location);

/// A port, or the costly ops of one kind, one source line and one depth.
struct Stage {
  std::string kind;
  /// Of a port.
  std::string name;
  SourceLine line;
  std::vector<mlir::Operation *> ops;
  /// Of ciphertexts; for networks, of CMuxes.
  int64_t count = 0;
  /// The earlier stages that it reads, through any linear ops.
  llvm::SetVector<uint32_t> sources;
};

std::vector<Stage> stagesOf(mlir::func::FuncOp function);

/// The variance at each rotation and result, and the most that the bound on
/// the failure probability allows there.
llvm::json::Array describeCheckpoints(mlir::func::FuncOp function,
                                      const noise::NoiseAnalysis &analysis,
                                      const model::Parameters &parameters,
                                      double log2FailureProbability);

} // namespace lutsmith
