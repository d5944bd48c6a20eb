// Runs a plan's strategies over the graph. Ports.cpp lowers the arguments and
// results, Bodies.cpp loops and calls, and Preferences.cpp finds which
// strategies a plan really uses.
#pragma once

#include "passes/plan/CandidateTable.h"
#include "passes/pricing/Estimate.h"

namespace lutsmith::plan {

/// Throws Refusal.
Layout lower(const CandidateTable &candidateTable, const Plan &plan);

/// The value whose selectors a site shares, if it only picks lanes or bits.
const Site &originOf(const Site &site);

struct LoneCandidate {
  Netlist netlist;
  /// For each input, the nodes that make its selectors.
  std::vector<std::vector<NodeId>> selectors;
};

/// One candidate by itself, on operands whose every field is at hand. Throws
/// Unsuitable.
LoneCandidate lowerAlone(const Site &site, const Candidate &candidate,
                         const Profile &profile);

/// How many digits a composable value has; see schema/parameters.fbs.
unsigned boundaryDigits(const Range &range, unsigned digitBits);

/// Existing keys may take no more than a boundary digit alone, so it is cut
/// into pieces that the plan's lookups have room for.
void appendRefreshed(Builder &builder, Digits &digits, const Wire &digit,
                     unsigned width);

EncodedRef lowerArgument(Builder &builder, const Site &site);
Result lowerResult(const EncodedRef &value, const Graph::Output &output);

/// Lowers the sites at the ends of loops and routines, and the calls.
class BodyLowering {
public:
  explicit BodyLowering(Builder &builder) : builder(builder) {}

  EncodedRef lower(const Site &site, Operands operands);

private:
  struct Callee {
    std::shared_ptr<Routine> routine;
    std::vector<const Site *> parameters;
    /// By the place of the operand that they are the digits of.
    std::map<size_t, std::vector<NodeId>> yields;
  };

  EncodedRef enterLoop(const Site &site, const EncodedRef &initial);
  void endTurn(const Site &loop, Operands operands);
  Routine &routineOf(const Site &site);
  EncodedRef enterRoutine(const Site &parameter);
  void endRoutine(const Site &routine, Operands operands);
  void call(const Site &site, Operands operands);
  EncodedRef returned(const Site &site);

  Builder &builder;
  /// Of each carried site: in a turn, and once its loop has ended, after it.
  std::map<const Site *, std::vector<Wire>> digitsOf;
  /// By their sites.
  std::map<const Site *, Callee> callees;
  std::map<const Site *, NodeId> calls;
};

/// The preferred strategies that the plan does not use.
std::set<std::string_view>
unmetPreferences(const CandidateTable &candidateTable, const Plan &plan,
                 const Layout &layout, const parameters::Demand &demand);

} // namespace lutsmith::plan
