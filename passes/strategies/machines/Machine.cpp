#include "passes/strategies/machines/Machine.h"

#include "runtime/ops/SelectorReuse.h"

namespace lutsmith::plan {

size_t Machine::Hash::operator()(const Branch &branch) const {
  return llvm::hash_combine(
      branch.selector, branch.ifFalse.branch, branch.ifTrue.branch,
      branch.ifFalse.emitted.lowWord(), branch.ifTrue.emitted.lowWord());
}

Machine::Arc Machine::branch(uint32_t selector, Arc ifFalse, Arc ifTrue) {
  constexpr size_t maxBranches = 1 << 19;
  if (ifFalse == ifTrue)
    return ifFalse;
  // What both sides emit moves up, so that more branches come out equal.
  Integer common = addsInExponent ? std::min(ifFalse.emitted, ifTrue.emitted)
                                  : bitAnd(ifFalse.emitted, ifTrue.emitted);
  ifFalse.emitted -= common;
  ifTrue.emitted -= common;
  auto [entry, isNew] =
      known.try_emplace(Branch{selector, ifFalse, ifTrue}, branches.size());
  if (isNew)
    branches.push_back(entry->first);
  if (branches.size() > maxBranches)
    throw Unsuitable("a decision diagram has too many nodes");
  return {entry->second, common};
}

Machine::Arc Machine::branchOnCode(uint32_t first, unsigned count,
                                   llvm::function_ref<Arc(uint32_t)> next) {
  if (count == 0)
    return next(0);
  auto side = [&](uint32_t top) {
    return branchOnCode(first, count - 1, [&](uint32_t low) {
      return next(top << (count - 1) | low);
    });
  };
  Arc ifFalse = side(0);
  return branch(first + count - 1, std::move(ifFalse), side(1));
}

void Machine::finish(Arc start) {
  root = std::move(start);
  known = {};
  emittedBits = root.emitted;
  for (const Branch &next : branches)
    emittedBits =
        bitOr(emittedBits, bitOr(next.ifFalse.emitted, next.ifTrue.emitted));
  // A network needs a CMux, even if what is read of it is constant.
  if (root.branch < 0) {
    branches = {{0, {}, {}}};
    root.branch = 0;
  }
}

const Machine &Machine::masked(const Integer &mask) const {
  Integer kept = bitAnd(emittedBits, mask);
  if (kept == emittedBits)
    return *this;
  std::unique_ptr<Machine> &copy = maskedCopies[kept];
  if (copy)
    return *copy;
  copy = std::make_unique<Machine>();
  copy->rereads = rereads;
  std::vector<Arc> copied;
  auto follow = [&](const Arc &arc) {
    Arc result = arc.branch < 0 ? Arc() : copied[arc.branch];
    result.emitted += bitAnd(arc.emitted, mask);
    return result;
  };
  for (const Branch &old : branches)
    copied.push_back(
        copy->branch(old.selector, follow(old.ifFalse), follow(old.ifTrue)));
  copy->finish(follow(root));
  return *copy;
}

DiagramSource::Shape Machine::shape(uint32_t slots) const {
  if (!knownShape) {
    std::vector<ops::CmuxLinks> links;
    // Entry 0 is the end of a path.
    std::vector<uint32_t> selectors, depths{0};
    for (const auto &[selector, ifFalse, ifTrue] : branches) {
      links.push_back({selector, ifFalse.branch, ifTrue.branch});
      selectors.push_back(selector);
      depths.push_back(
          1 + std::max(depths[ifFalse.branch + 1], depths[ifTrue.branch + 1]));
    }
    llvm::sort(selectors);
    selectors.erase(llvm::unique(selectors), selectors.end());
    knownShape = {branches.size(), depths[root.branch + 1], 0,
                  std::move(selectors), rereads ? ops::mostReuse(links) : 1};
  }
  knownShape->slots = slots;
  return *knownShape;
}

namespace {

using Edge = Diagram::Edge;

/// Appends the machine's CMuxes, and readouts of its first `count` positions.
void append(Diagram &diagram, const Machine &machine, const Integer &start,
            size_t count,
            llvm::function_ref<Edge(const Machine::Arc &)> edgeOf) {
  size_t first = diagram.cmuxes.size();
  auto edge = [&](const Machine::Arc &arc) {
    Edge result = edgeOf(arc);
    result.node = arc.branch < 0 ? -1 : first + arc.branch;
    return result;
  };
  for (const Machine::Branch &branch : machine.branches)
    diagram.cmuxes.push_back(
        {branch.selector, edge(branch.ifFalse), edge(branch.ifTrue)});
  Edge root = edge({machine.root.branch, machine.root.emitted + start});
  for (uint32_t position = 0; position < count; ++position)
    diagram.readouts.push_back({root, position});
}

/// Stores each clear polynomial once, without the zeros at its ends.
class Polynomials {
public:
  explicit Polynomials(Diagram &diagram) : diagram(diagram) {}

  Edge store(std::vector<uint16_t> values) {
    while (!values.empty() && values.back() == 0)
      values.pop_back();
    uint32_t position = llvm::find_if(values, std::identity()) - values.begin();
    values.erase(values.begin(), values.begin() + position);
    auto [entry, isNew] = begins.emplace(values, diagram.values.size());
    if (isNew)
      llvm::append_range(diagram.values, values);
    return {-1, 0, position, entry->second, uint32_t(values.size())};
  }

private:
  Diagram &diagram;
  std::map<std::vector<uint16_t>, uint32_t> begins;
};

struct SideBySide final : FieldSource {
  explicit SideBySide(MachineRef machine) : machine(std::move(machine)) {}
  MachineRef machine;

  const Machine &reduced(llvm::ArrayRef<Output> outputs) const {
    Integer mask;
    for (Output output : outputs) {
      auto [shift, width] = fields[output.index];
      mask = bitOr(mask, shiftLeft(width ? powerOfTwo(width) - 1 : -1, shift));
    }
    return machine->masked(mask);
  }

  Shape shape(llvm::ArrayRef<Output> outputs) const override {
    return reduced(outputs).shape(std::bit_ceil(outputs.size()));
  }

  Diagram build(llvm::ArrayRef<Output> outputs) const override {
    Diagram diagram{uint32_t(std::bit_ceil(outputs.size()))};
    Polynomials polynomials(diagram);
    auto fieldsOf = [&](const Integer &emitted, const Integer &low) {
      std::vector<uint16_t> values;
      for (Output output : outputs) {
        auto [shift, width] = fields[output.index];
        Integer high = shiftRight(emitted, shift);
        Integer value =
            width ? lowBits(high, width) : high - shiftRight(low, shift);
        values.push_back(value.lowWord() << output.scaleLog);
      }
      return polynomials.store(std::move(values));
    };
    const Machine &needed = reduced(outputs);
    // Only the root leads to the last branch, and it counts tops from 0.
    append(diagram, needed, 0, outputs.size(), [&](const Machine::Arc &arc) {
      return fieldsOf(arc.emitted,
                      arc.branch == needed.root.branch ? range.low : 0);
    });
    return diagram;
  }
};

struct InExponent final : FieldSource {
  InExponent(MachineRef machine, Integer start, uint32_t slots)
      : machine(std::move(machine)), start(std::move(start)), slots(slots) {}
  MachineRef machine;
  Integer start;
  uint32_t slots;

  /// How many outputs fit beside each other, for every sum.
  size_t perPass() const { return slots >> spanBits(range); }

  Shape shape(llvm::ArrayRef<Output> outputs) const override {
    Shape result = machine->shape(slots);
    result.cmuxes *= llvm::divideCeil(outputs.size(), perPass());
    return result;
  }

  Diagram build(llvm::ArrayRef<Output> outputs) const override {
    Diagram diagram{slots};
    Polynomials polynomials(diagram);
    for (; !outputs.empty();
         outputs = outputs.drop_front(std::min(perPass(), outputs.size()))) {
      llvm::ArrayRef<Output> some = outputs.take_front(perPass());
      Edge table = polynomials.store(tableOf(some));
      append(diagram, *machine, start - range.low, some.size(),
             [&](const Machine::Arc &arc) {
               uint32_t turn = -arc.emitted.lowWord() * perPass() % (2 * slots);
               Edge turned = table;
               turned.position = (table.position + turn) % (2 * slots);
               return arc.branch < 0 ? turned : Edge{-1, turn};
             });
    }
    return diagram;
  }

  std::vector<uint16_t> tableOf(llvm::ArrayRef<Output> some) const {
    std::vector<uint16_t> values(slots);
    for (int64_t sum = 0; sum < int64_t(range.size()); ++sum)
      for (auto [place, output] : llvm::enumerate(some))
        values[sum * perPass() + place] =
            fields[output.index].of(range.low + sum, range) << output.scaleLog;
    return values;
  }
};

/// Machines are kept from plan to plan, so each is charged once.
void chargeForBuilding(Builder &builder, const Machine &machine) {
  constexpr size_t branchesPerNode = 4;
  if (!std::exchange(machine.wasCharged, true))
    builder.netlist.preparation += machine.branches.size() / branchesPerNode;
}

} // namespace

EncodedRef runMachine(Builder &builder, MachineRef machine,
                      std::vector<View> selectors, const Range &range,
                      uint32_t lanes) {
  chargeForBuilding(builder, *machine);
  return readNetwork(builder, std::make_shared<SideBySide>(std::move(machine)),
                     std::move(selectors), range, lanes);
}

MachineReader::MachineReader(Builder &builder, MachineRef machine,
                             std::vector<View> selectors)
    : builder(builder), source(std::make_shared<SideBySide>(machine)),
      network(builder.network({std::move(selectors), {}, source}, 1)) {
  chargeForBuilding(builder, *machine);
}

Wire MachineReader::read(Field field, unsigned precision) const {
  source->fields.push_back(field);
  return builder.readout(network, source->fields.size() - 1,
                         Interval::ofBits(field.width), precision);
}

EncodedRef runMachineInExponent(Builder &builder, MachineRef machine,
                                std::vector<View> selectors, const Range &range,
                                uint32_t lanes, const Integer &start) {
  chargeForBuilding(builder, *machine);
  auto source = std::make_shared<InExponent>(
      std::move(machine), start,
      1u << std::max(builder.profile[Setting::SlotsLog], spanBits(range)));
  return readNetwork(builder, source, std::move(selectors), range, lanes);
}

} // namespace lutsmith::plan
