// The record of what a plan's strategies emitted. It is priced as it stands,
// and the chosen one is translated to the tfhe dialect.
#pragma once

#include "dialects/fhe/Integer.h"
#include "passes/netlist/Diagram.h"
#include "passes/netlist/Matrix.h"
#include "passes/netlist/Wire.h"
#include "runtime/ops/GivenSelector.h"

#include <variant>

namespace lutsmith::plan {

using SiteId = uint32_t;
using LaneList = std::shared_ptr<const std::vector<uint32_t>>;

/// The precision limit of a node that can be encrypted at any precision.
inline constexpr unsigned unlimited = 64;
/// Of the widest table that one blind rotation is ever asked to hold.
inline constexpr unsigned maxLookupBits = 8;
/// Beyond this, no ring is quiet enough for a tensor product.
inline constexpr unsigned maxTensorPrecision = 18;

/// Ways of rotating that a lookup may use, as a set of bits.
enum Method : unsigned {
  Pbs = 1,
  ExtendedPbs = 2,
  ManyLut = 4,
  ManyLutBlocks = 8,
  Mvb = 16,
  AnyMethod = 31,
  EitherManyLut = ManyLut | ManyLutBlocks,
  /// Share rotations, by ManyLUT or MVB, whatever the profile says.
  MustShare = 32,
};

/// The bits of an argument from `shift` on: `width` of them, or all if that is
/// 0. `base` is subtracted.
struct Input {
  SiteId argument;
  unsigned shift, width;
  uint64_t base;
};

/// A bit of an argument that the client hands over as a selector.
struct GivenSelector {
  SiteId argument;
  unsigned shift;
  ops::GivenSelector::Form form;
};

struct Constant {
  std::function<int64_t(uint32_t lane)> value;
};

/// input / 2^dropped, which is exact; modulo 2^modulusBits, unless that is 0.
struct Sum {
  Wire input;
  unsigned dropped = 0, modulusBits = 0;
  bool operator==(const Sum &) const = default;
};

/// The matrix times the operands' lanes, one after another. With no matrix it
/// only concatenates them.
struct Map {
  llvm::SmallVector<NodeId, 1> operands;
  MatrixRef matrix;
  bool operator==(const Map &) const = default;
};

/// A product by a node that the server knows.
struct Product {
  NodeId operand, factor;
};

/// See Take in program.fbs. The index is plain, and starts from 0.
struct Take {
  NodeId operand = 0, index = 0;
  int64_t low;
  uint32_t size;
  LaneList rows;
};

struct Loop {
  uint32_t number = 0, turns = 1;
};

/// See the tfhe dialect's `carried` and `next_turn`. Both are encrypted at the
/// precision of their limit.
struct Carried {
  NodeId initial;
  Loop loop;
};
struct NextTurn {
  NodeId carried, value;
};

/// See the tfhe dialect's `parameter`, `yield` and `call`. What crosses a call
/// is encrypted at the precision of its limit.
struct Parameter {
  uint32_t routine;
};
struct Yield {
  uint32_t routine;
  NodeId value;
};
struct Routine {
  uint32_t number;
  /// Both rise.
  std::vector<NodeId> parameters{}, yields{};
};
struct Call {
  std::shared_ptr<const Routine> routine;
  std::vector<NodeId> arguments;
};
struct Returned {
  NodeId call, yield;
};

/// A product of two ciphertexts, with no rotation.
struct TensorProduct {
  NodeId left, right;
  bool operator==(const TensorProduct &) const = default;
};

/// Lanes may read different tables of one shape. This says which each reads.
struct TableVariants {
  uint32_t count = 1;
  LaneList tableOfLane;
};

/// A lookup that guards a port has a rotation of its own, and no later lookup
/// may read past it.
enum class Guard : uint8_t {
  None,
  /// Whatever phase its input has, the result is one of its values.
  Validates,
  /// The result's ciphertext tells nothing but its value.
  Sanitizes,
};

/// As the report counts them.
inline std::string_view nameOf(Guard guard) {
  return guard == Guard::Validates ? "validate" : "sanitize";
}

struct Lookup {
  NodeId input;
  Interval domain;
  /// Indexed [table][input - domain.low].
  std::vector<int64_t> values;
  TableVariants variants;
  /// The least at which the input must be read: one less if it is negacyclic.
  unsigned precision;
  unsigned methods;
  /// The input has this many more low bits, which are rounded off roughly.
  unsigned roundedBits = 0;
  /// Whether the table is the identity, there only to clean its input.
  bool refreshes = false;
  /// Whether this is the first half of a full-domain bootstrap.
  bool splitsDomain = false;
  Guard guard = Guard::None;

  /// Whether one can stand in for the other.
  bool operator==(const Lookup &other) const {
    return input == other.input && domain == other.domain &&
           values == other.values && methods == other.methods &&
           variants.tableOfLane == other.variants.tableOfLane;
  }
};

/// Lanes of LWE nodes, packed 2^countLog to a polynomial.
struct Packing {
  std::vector<NodeId> operands;
  unsigned countLog;
  /// Indexed [lane][entry], into the concatenated operands. If there is none,
  /// entry i is operand i.
  MatrixRef columns;
  /// Whether each entry fills its box, as a rotation needs.
  bool fills;
  bool operator==(const Packing &) const = default;
};

/// A rotation of an encrypted table, by an index that starts from 0. Past its
/// end, the table goes on with its signs flipped.
struct EncryptedLookup {
  NodeId index, table;
  /// Gathers the table's lanes, if there is one.
  MatrixRef view;
  /// With the other lookups of this index and depth.
  ops::Sharing sharing;
  /// Of the index: one more than the table's countLog.
  unsigned precision;
  bool operator==(const EncryptedLookup &) const = default;
};

/// A circuit bootstrap of the input modulo 2^bits. Its selectors are the bits
/// of selectorCode().
struct Selectors {
  NodeId input;
  unsigned bits;
  bool operator==(const Selectors &) const = default;
};

/// The same selectors, of a plain input.
struct ClearSelectors : Selectors {};

/// One output of a node, through a gather if there is one.
struct View {
  NodeId node;
  unsigned output = 0;
  MatrixRef gather;
};

/// The XOR of selectors, for networks that give nothing but bits.
struct SelectorSum {
  std::vector<View> terms;
};

struct Network {
  std::vector<View> selectors;
  std::vector<View> leaves;
  std::shared_ptr<const DiagramSource> source;
};

struct Readout {
  NodeId network;
  unsigned output;
};

using Action =
    std::variant<Input, GivenSelector, Constant, Sum, Map, Product,
                 TensorProduct, Lookup, Packing, EncryptedLookup, Selectors,
                 ClearSelectors, SelectorSum, Network, Readout, Take, Carried,
                 NextTurn, Parameter, Yield, Call, Returned>;

struct Node {
  Action action;
  Interval range;
  uint32_t lanes = 0;
  SiteId site = 0;
  /// The finest precision that it can be read at: it is right modulo 2^limit.
  unsigned limit = unlimited;
  /// Whether the server knows the value.
  bool plain = false;
  /// Blind rotations and calls on the longest path to here.
  unsigned depth = 0;
  /// A rough count of the bootstraps whose noise the node holds, and the weight
  /// of composable arguments', carried values' and parameters' noise in it.
  /// They steer refreshes only.
  double gain = 0, inherited = 0;

  template <class T> const T *as() const { return std::get_if<T>(&action); }
  /// Takes on the limit, the depth and the noise of a node that it reads.
  void inherit(const Node &source) {
    limit = std::min(limit, source.limit);
    depth = std::max(depth, source.depth);
    gain = std::max(gain, source.gain);
    inherited = std::max(inherited, source.inherited);
  }
};

/// A node's part in a result: it counts 2^shift times.
struct ResultLimb {
  NodeId node;
  unsigned shift, precision;
};

/// See Port in program.fbs.
struct Result {
  std::vector<ResultLimb> limbs;
  Integer offset;
  unsigned wrapBits = 0;
};

struct Netlist {
  /// Each after the nodes that it reads.
  std::vector<Node> nodes;
  /// Of all functions, in order.
  std::vector<Result> results;
  /// Of composable arguments and results; 0 otherwise.
  unsigned boundaryBits = 0, boundaryPrecision = 0;
  /// See Guard.
  bool validatesArguments = false, sanitizesResults = false;

  /// Other work that making it took, in nodes that would take as long.
  uint64_t preparation = 0;

  template <class T> bool has() const {
    return llvm::any_of(nodes, std::mem_fn(&Node::as<T>));
  }
  /// With its variance left open.
  std::optional<model::Boundary> boundary() const {
    if (!boundaryBits)
      return std::nullopt;
    return model::Boundary{boundaryBits, boundaryPrecision};
  }
};

/// An Unsuitable, with the site that it arose at.
struct Refusal {
  SiteId site;
  std::string cause;
};

/// Without a padding bit, a rotation can give only functions that flip when the
/// top bit does. So selectors hold the top bit and, XORed with it, the Gray
/// code of the others, whose few edges keep the noise low. Tables are public,
/// and absorb the permutation.
inline unsigned selectorCode(unsigned digit, unsigned bits) {
  unsigned half = 1u << (bits - 1), low = digit % half;
  return (low ^ low >> 1) ^ (digit >= half ? 2 * half - 1 : 0);
}

inline unsigned digitOfCode(unsigned code, unsigned bits) {
  unsigned digit = 0;
  while (selectorCode(digit, bits) != code)
    ++digit;
  return digit;
}

} // namespace lutsmith::plan
