// The exact analysis: the noise of every lane of every value in a function.
//
// It is the NoiseDomain in which a value's noise is a Form for each lane. Each
// op applies its runtime operation's rule to the forms of its operands. Large
// tensors stay cheap, since lanes that differ only by their index share a form.
#pragma once

#include "dialects/tfhe/noise/Form.h"
#include "dialects/tfhe/noise/NetworkPaths.h"

#include <unordered_map>

namespace lutsmith::noise {

/// The forms of a value's lanes.
struct Lanes {
  /// If `isUniform`, one form for all: lane i is that with its lanes moved by
  /// i.
  std::vector<Form> forms{Form()};
  bool isUniform = true;

  const Form &form(uint32_t lane) const { return forms[isUniform ? 0 : lane]; }
  uint32_t offset(uint32_t lane) const { return isUniform ? lane : 0; }
};

/// The lanes of several values, one after another.
class Concatenation {
public:
  void append(const Lanes &lanes, uint32_t count) {
    parts.push_back(&lanes);
    starts.push_back(starts.back() + count);
  }
  /// A column's form, and how far its lanes are to be moved.
  std::pair<const Form &, uint32_t> operator[](uint32_t column) const {
    size_t part = llvm::upper_bound(starts, column) - starts.begin() - 1;
    uint32_t lane = column - starts[part];
    return {parts[part]->form(lane), parts[part]->offset(lane)};
  }

private:
  llvm::SmallVector<const Lanes *> parts;
  llvm::SmallVector<uint32_t> starts{0};
};

class Propagation {
public:
  using Noise = Lanes;
  using Terms = ops::Terms<Lanes>;

  /// For each carried value, parameter and yield, a bound on what it is handed.
  using Bounds = llvm::DenseMap<mlir::Value, Variance>;

  Propagation(mlir::func::FuncOp function, const tfhe::Keys &keys,
              const NetworkPaths &paths, Bounds assumed);

  /// The analysis holds if these come out no larger than were assumed.
  Bounds handed;

  /// Takes the ops in order, and forgets each value after its last reader.
  void visit(tfhe::RuntimeOp op);
  /// Calls `use` with the variance of each lane, or once if they are alike.
  void forEachVariance(mlir::Value value,
                       llvm::function_ref<void(const Variance &)> use) const;

  // For the op that is being visited.

  const tfhe::Keys &keys;
  const NetworkPaths &paths;
  const tfhe::Routines routines;

  const Lanes &operator[](mlir::Value value) const {
    return values.at(value.getImpl()).lanes;
  }
  /// A result that is not defined has no noise.
  void define(mlir::Value result, Lanes noise) {
    values.at(result.getImpl()).lanes = std::move(noise);
  }
  /// A bound on every lane.
  Variance largestVariance(mlir::Value value) const;
  Variance assumedOf(mlir::Value receiver) const {
    return assumed.lookup(receiver);
  }
  void handOver(mlir::Value value, mlir::Value receiver) {
    handed[receiver].raiseTo(largestVariance(value));
  }
  /// Through an entry of the op's `views`.
  Lanes viewed(mlir::Value value, llvm::ArrayRef<int32_t> view) const;
  Concatenation concatenate(mlir::ValueRange operands) const;
  /// A uniform result needs only the form of lane 0.
  Lanes makeLanes(bool isUniform,
                  llvm::function_ref<void(Form &, uint32_t lane)> fill) const;
  /// A bound on whichever is picked: one of these, or of each lane's columns.
  Lanes anyOf(llvm::ArrayRef<Lanes> choices) const;
  Lanes anyOf(const Concatenation &all, llvm::ArrayRef<int32_t> columns) const;

  /// The op's `sharedByResults` is then correlated with that of every other op
  /// that is tied to the same lanes of this selector.
  void tieToSelector(mlir::Value selector, llvm::ArrayRef<int32_t> view) {
    tie = {selector, view};
  }

  Lanes independent(const Variance &variance);
  Lanes sharedByResults(const Variance &variance);
  Lanes sharedByAll(const Variance &variance) const;
  Lanes extracted(const ops::RotationKind &kind,
                  std::span<const model::Tap> taps);
  Lanes sum(Terms terms) const;
  Lanes correlatedSum(Terms terms) const;
  Lanes unknownMultiple(Lanes noise, double largestFactor) const;

private:
  struct Live {
    Lanes lanes;
    unsigned readers;
  };

  static Lanes viewed(const Lanes &source, llvm::ArrayRef<int32_t> view);
  /// The origin that all the results of the op have, made on first use.
  uint32_t ownOrigin(const Origin &origin);

  Bounds assumed;
  std::vector<Origin> origins;
  /// Its entries stay in place as it grows.
  std::unordered_map<void *, Live> values;
  llvm::DenseMap<mlir::Value, uint32_t> originsOfSelectors;
  /// Numbers the results of shared origins, so that none cancels another.
  uint32_t outputCount = 0;
  // Of the op that is being visited.
  uint32_t laneCount = 0;
  std::optional<uint32_t> own;
  std::optional<std::pair<mlir::Value, llvm::ArrayRef<int32_t>>> tie;
};

} // namespace lutsmith::noise
