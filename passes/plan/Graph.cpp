#include "passes/plan/Graph.h"

#include "llvm/ADT/STLExtras.h"

namespace lutsmith::plan {

bool Site::isElementwise() const {
  return llvm::is_contained({Kind::Binary, Kind::Select, Kind::Unpack,
                             Kind::Pack, Kind::Lookup, Kind::Assume},
                            kind);
}

bool Site::isLinear() const {
  if (is(Operator::Mul))
    return operands[0]->isPoint() || operands[1]->isPoint();
  return is(Operator::Add) || is(Operator::Sub) || kind == Kind::Pack ||
         kind == Kind::Linear;
}

Integer Site::evaluate(llvm::ArrayRef<Integer> x, uint32_t lane) const {
  switch (kind) {
  case Kind::Binary:
    return lutsmith::evaluate(op, x[0], x[1]);
  case Kind::Select:
    return x[0] != 0 ? x[1] : x[2];
  case Kind::Unpack:
    return width ? lowBits(shiftRight(x[0], shifts[0]), width)
                 : shiftRight(x[0], shifts[0]);
  case Kind::Pack: {
    Integer sum;
    for (auto [value, shift] : llvm::zip(x, shifts))
      sum += shiftLeft(value, shift);
    return sum;
  }
  case Kind::Lookup: {
    int64_t position = numbers ? numbers->int64At(lane) : 0;
    for (auto [index, axis] : llvm::zip(x, axes))
      position = position * int64_t(axis.size()) +
                 int64_t(axis.clamp(index) - axis.low);
    return data[position];
  }
  default:
    assert(kind == Kind::Assume && "not elementwise");
    return x[0];
  }
}

static bool onlyMoves(const Site &site) {
  return site.kind == Kind::Gather || site.kind == Kind::Assume;
}

/// How many low bits of its operands the demanded bits of `site` depend on.
static unsigned demandOnOperands(const Site &site) {
  if (site.kind == Kind::Unpack)
    return site.shifts[0] +
           std::min(site.demandedBits, site.width ? site.width : ~0u);
  bool worksUpwards = site.isLinear() || onlyMoves(site) ||
                      site.is(Operator::Mul) || site.is(Operator::And) ||
                      site.is(Operator::Or) || site.is(Operator::Xor);
  return worksUpwards ? site.demandedBits : maxValueWidth;
}

void Graph::analyse() {
  std::vector<uint64_t> lanesRead(sites.size());
  auto read = [&](const Site &operand, uint64_t lanes, unsigned bits,
                  bool needsDigits) {
    Site &site = sites[operand.id];
    ++site.uses;
    lanesRead[site.id] += lanes;
    site.demandedBits = std::max(site.demandedBits, bits);
    site.needsDigits |= needsDigits;
  };
  for (const Output &output : outputs)
    read(*output.site, output.site->lanes, maxValueWidth, true);
  for (Site &site : llvm::reverse(sites)) {
    site.isMostlyRead = 2 * lanesRead[site.id] >= site.lanes;
    for (const Site *operand : site.operands)
      read(*operand, site.kind == Kind::Gather ? site.lanes : operand->lanes,
           demandOnOperands(site),
           onlyMoves(site) ? site.needsDigits : !site.isLinear());
  }
  for (Site &site : sites)
    if (site.kind != Kind::Argument)
      site.clear = llvm::all_of(
          site.operands, [](const Site *operand) { return operand->clear; });
}

} // namespace lutsmith::plan
