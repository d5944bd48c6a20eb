// What can be decided only once a netlist is whole: which nodes are read, at
// what precision, and which lookups share a rotation under which key.
#pragma once

#include "passes/netlist/Rotation.h"
#include "passes/parameters/Demand.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace lutsmith::plan {

/// Expanding an argument's mask, or handing a result over, takes as long as so
/// many terms of a sum.
inline constexpr uint64_t termsPerPortLane = 8;

class Layout {
public:
  /// With `keepsKeys`, small keys keep the numbers that the profile gives them,
  /// since they exist already. Throws Refusal.
  Layout(Netlist netlist, const Profile &profile, bool keepsKeys);

  Netlist netlist;
  /// Of each node; 0 if nothing reads it. For selectors, a bit for each that is
  /// read.
  std::vector<unsigned> precisions;
  std::vector<Rotation> rotations;
  /// For each lookup, its rotation and its place among the outputs.
  llvm::DenseMap<NodeId, std::pair<uint32_t, uint32_t>> placeOfLookup;
  /// For each lookup that shares its rotation, all that do, the first first.
  llvm::DenseMap<NodeId, std::shared_ptr<std::vector<NodeId>>> sharedLookups;
  /// For each network, the readouts that are read.
  llvm::DenseMap<NodeId, llvm::SmallVector<NodeId, 4>> readouts;
  /// Each lists its selectors.
  llvm::DenseMap<NodeId, DiagramSource::Shape> shapes;
  unsigned keyCount = 0;

  const Node &operator[](NodeId id) const { return netlist.nodes[id]; }
  /// Whether the node is a limb of an argument that comes as polynomials.
  bool isPacked(NodeId id) const {
    auto *input = (*this)[id].as<Input>();
    return input && packedArguments.contains(input->argument);
  }
  const Rotation &rotationOf(NodeId lookup) const {
    return rotations[placeOfLookup.lookup(lookup).first];
  }
  ops::RotationKind kindOf(const Rotation &rotation) const;
  /// Of an EncryptedLookup or a Selectors.
  ops::RotationKind kindOf(const Node &node) const;
  std::vector<DiagramSource::Output> outputsOf(NodeId network) const;
  /// The factor that makes a term of the node's ciphertexts, in a sum at
  /// `precision`.
  int64_t factor(Term term, unsigned precision) const;

private:
  void require(NodeId id, int precision);
  void propagate(NodeId id);
  void findRefreshedResults();
  void findPackedArguments();
  void fuseRoughShifts();
  void shareRotations();
  void shareEncryptedLookups();
  void numberKeys(bool keepsKeys);
  /// Before the keys that are used are renumbered.
  unsigned keyForLookup(unsigned precision) const;

  const Profile &profile;
  llvm::DenseSet<NodeId> refreshedResults;
  /// See findQuietKeys.
  llvm::DenseMap<NodeId, unsigned> quietKeys;
  llvm::DenseSet<SiteId> packedArguments;
  /// How many times each limb of an argument is read.
  llvm::DenseMap<NodeId, unsigned> inputReads;
  /// How many times each rough shift is read.
  llvm::DenseMap<NodeId, unsigned> roughReads;
  std::array<unsigned, model::maxSmallKeys> keyNumbers{0, 1, 2};
};

/// The level of each node, as the schedule for so many threads will have them.
std::vector<parameters::Level> levelsOf(const Layout &layout, unsigned threads);

} // namespace lutsmith::plan
