// CMux networks: what a strategy promises about one, and its final form.
#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace lutsmith::plan {

/// The fields mean what they do in the Network of program.fbs.
struct Diagram {
  struct Edge {
    int32_t node = -1;
    uint32_t rotation = 0, position = 0, begin = 0, length = 0;

    auto operator<=>(const Edge &) const = default;
  };
  struct Cmux {
    uint32_t selector;
    Edge ifFalse, ifTrue;
  };
  struct Readout {
    Edge edge;
    uint32_t position;
  };

  uint32_t slots = 1;
  std::vector<Cmux> cmuxes;
  /// One for each output, in order.
  std::vector<Readout> readouts;
  std::vector<uint16_t> values;
  std::vector<uint32_t> beginOfLane;
};

inline constexpr unsigned maxNetworkPrecision = 16;

/// A network whose outputs are still being asked for. Only the chosen plan
/// pays for building its diagram; trial plans ask for the shape.
class DiagramSource {
public:
  struct Output {
    /// As given to Builder::readout.
    unsigned index;
    /// The diagram holds the output times 2^scaleLog, modulo 2^16.
    unsigned scaleLog;
  };
  struct Shape {
    uint64_t cmuxes;
    uint32_t depth, slots;
    /// Those that are used, if that may not be all.
    std::optional<std::vector<uint32_t>> selectors = std::nullopt;
    /// How often a path may meet one selector.
    uint32_t reuse = 1;
  };

  virtual ~DiagramSource() = default;
  virtual Shape shape(llvm::ArrayRef<Output> outputs) const = 0;
  virtual Diagram build(llvm::ArrayRef<Output> outputs) const = 0;
  /// Whether all outputs get the finest precision that any is read at. The
  /// diagram is then the same for any readers, and a file holds it once.
  virtual bool hasOneScale() const { return false; }
};

} // namespace lutsmith::plan
