#pragma once

#include <compare>
#include <cstdint>

namespace lutsmith::plan {

/// The search's work, counted in netlist nodes rather than in seconds, so that
/// it ends at the same plan on any machine.
struct Effort {
  uint64_t nodes = 0;

  auto operator<=>(const Effort &) const = default;
  Effort operator+(Effort other) const { return {nodes + other.nodes}; }
  Effort operator/(uint64_t parts) const { return {nodes / parts}; }
  void operator+=(Effort other) { nodes += other.nodes; }
};

} // namespace lutsmith::plan
