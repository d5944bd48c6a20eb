#include "passes/graph/Graph.h"

#include <map>
#include <set>

namespace lutsmith::plan {

bool Site::isLinear() const {
  if (is(Operator::Mul))
    return operands[0]->isPoint() || operands[1]->isPoint();
  return is(Operator::Add) || is(Operator::Sub) || kind == Kind::Pack ||
         kind == Kind::Linear;
}

unsigned Site::demandOn(size_t index) const {
  auto above = [&](unsigned zeros) {
    return demandedBits - std::min(demandedBits, zeros);
  };
  if (kind == Kind::Unpack)
    return shifts[0] + std::min(demandedBits, width ? width : ~0u);
  if (kind == Kind::Pack)
    return above(shifts[index]);
  if (is(Operator::Mul) || is(Operator::And)) {
    const Range &other = operands[1 - index]->range;
    if (is(Operator::And) && other.low >= 0)
      return std::min(demandedBits, other.width());
    return is(Operator::Mul) && other.isPoint()
               ? above(other.low.twosComplement().countr_zero())
               : demandedBits;
  }
  // A condition, an index and a shift count are read whole.
  bool worksUpwards = isLinear() || onlyMoves() || kind == Kind::Concat ||
                      is(Operator::Or) || is(Operator::Xor) ||
                      (kind == Kind::Select && index > 0) ||
                      ((kind == Kind::Pick || is(Operator::Shl)) && index == 0);
  return worksUpwards ? demandedBits : maxValueWidth;
}

/// A minimum or maximum takes its operands in the order of a comparison of the
/// same two, so that the builder finds the work done.
static void alignComparisons(std::deque<Site> &sites) {
  std::set<std::pair<const Site *, const Site *>> compared;
  for (const Site &site : sites)
    if (site.is(Operator::Less))
      compared.emplace(site.operands[0], site.operands[1]);
  for (Site &site : sites)
    if (site.is(Operator::Min) || site.is(Operator::Max)) {
      if (compared.contains({site.operands[1], site.operands[0]}))
        std::swap(site.operands[0], site.operands[1]);
      compared.emplace(site.operands[0], site.operands[1]);
    }
}

static uint64_t cutsOfOperand(const Site &site) {
  if (site.kind == Kind::Assume)
    return site.cuts;
  uint64_t ends = 1 | (site.width < 64 ? uint64_t{1} << site.width : 0);
  return site.shifts[0] < 64 ? (site.cuts | ends) << site.shifts[0] : 0;
}

void Graph::analyse() {
  alignComparisons(sites);
  auto read = [&](const Site &operand, uint64_t lanes, unsigned bits,
                  bool needsDigits) {
    Site &site = sites[operand.id];
    ++site.uses;
    site.lanesRead += lanes;
    site.demandedBits = std::max(site.demandedBits, bits);
    site.needsDigits |= needsDigits;
  };
  for (const Output &output : outputs)
    read(*output.site, output.site->lanes, maxValueWidth, true);
  for (Site &site : llvm::reverse(sites))
    for (auto [index, operand] : llvm::enumerate(site.operands))
      read(*operand, site.kind == Kind::Gather ? site.lanes : operand->lanes,
           site.demandOn(index),
           site.onlyMoves() ? site.needsDigits : !site.isLinear());
  for (const Site &site : llvm::reverse(sites))
    if (site.kind == Kind::Unpack || site.kind == Kind::Assume)
      sites[site.operands[0]->id].cuts |= cutsOfOperand(site);
  // The last bits that are read need no peel of their own.
  for (Site &site : sites)
    site.cuts &=
        llvm::maskTrailingOnes<uint64_t>(std::min(site.demandedBits, 64u));
  for (const Site &site : sites)
    if (site.kind == Kind::Routine)
      for (const Site *operand : site.operands)
        if (operand->kind == Kind::Parameter)
          sites[operand->id].routine = &site;
  findClearSites();
  countTurns();
}

void Graph::findClearSites() {
  for (Site &site : sites)
    if (site.kind == Kind::Returned)
      site.clear = site.origin().clear;
    else if (!llvm::is_contained(
                 {Kind::Argument, Kind::Carried, Kind::Parameter}, site.kind))
      site.clear = llvm::all_of(
          site.operands, [](const Site *operand) { return operand->clear; });
}

void Graph::countTurns() {
  auto spread = [&] {
    for (Site &site : sites)
      for (const Site *operand : site.operands)
        if (operand->loop.turns > 1 &&
            !llvm::is_contained({Kind::Carried, Kind::AfterLoop, Kind::Routine},
                                site.kind))
          site.loop = operand->loop;
  };
  spread();
  std::map<const Site *, uint64_t> calls;
  for (const Site &site : sites)
    if (site.kind == Kind::Call)
      calls[site.operands[0]] += site.loop.turns;
  if (calls.empty())
    return;
  for (Site &site : sites)
    if (site.routine)
      site.loop.turns = std::min<uint64_t>(calls[site.routine], UINT32_MAX);
  spread();
}

} // namespace lutsmith::plan
