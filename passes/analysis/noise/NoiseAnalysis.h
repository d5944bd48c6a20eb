// The noise wherever a tfhe module can fail, and the work that it does.
#pragma once

#include "passes/analysis/noise/PortSizes.h"
#include "passes/parameters/Choice.h"

namespace lutsmith::noise {

/// The input of a rotation, or a limb of a result.
struct Checkpoint {
  mlir::Operation *op;
  mlir::Value value;
  uint32_t precision;
  /// None for a result.
  std::optional<ops::RotationKind> kind;
  /// Of a result.
  model::Compression compression{};
  /// Of the noisiest lanes.
  parameters::Requirements noise{};
};

using Levels = llvm::DenseMap<mlir::Operation *, parameters::Level>;

class NoiseAnalysis {
public:
  /// Reports a module whose keys or ports do not match its functions.
  /// `classic` says that private key switches will make the selectors, which
  /// keys show only once they have parameters.
  static mlir::FailureOr<NoiseAnalysis> of(mlir::ModuleOp module,
                                           bool classic = false);

  tfhe::Keys keys;
  std::vector<Checkpoint> checkpoints;

  /// A requirement's origin is the index of its checkpoint.
  parameters::Demand demand(unsigned threads) const;
  /// Of some of a function's ops, with no requirements. The function itself
  /// stands for the work on its given selectors.
  parameters::Demand work(llvm::ArrayRef<mlir::Operation *> ops,
                          unsigned threads) const;
  ops::SourceVariances sourcesUnder(const model::Parameters &chosen) const {
    return sourceVariances(demand(1), chosen);
  }
  /// For each checkpoint, log2 of the probability that its worst lane fails.
  std::vector<double>
  log2FailureProbabilities(const model::Parameters &parameters) const;
  uint64_t turnsOf(mlir::Operation *op) const {
    return levelsFor(1).lookup(op).turns;
  }
  mlir::Location locationOf(uint32_t checkpoint) const;

private:
  /// Ops of different functions have different levels.
  const Levels &levelsFor(unsigned threads) const;
  mlir::LogicalResult check(mlir::func::FuncOp function, bool classic);
  void addCheckpoints(mlir::func::FuncOp function, Propagation &propagation);
  void count(parameters::DemandBuilder &builder, mlir::Operation *op,
             parameters::Level level) const;

  mutable std::map<unsigned, Levels> levelsByThreads;
  std::vector<mlir::Operation *> ops;
  parameters::ArgumentSizes arguments;
};

/// See parameters::Dependences::levels. For one thread, it is how many
/// rotations lie on the longest path to each op of a function.
Levels rotationLevels(mlir::func::FuncOp function, unsigned threads = 1);

} // namespace lutsmith::noise
