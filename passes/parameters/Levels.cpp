// List scheduling from the last level to the first. It fills only idle threads,
// so no level takes longer than before.
#include "passes/parameters/Levels.h"

#include "runtime/model/Cost.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <queue>

namespace lutsmith::parameters {

void Dependences::addOp(Operands reads) {
  for (uint32_t operand : reads)
    if (std::optional<uint32_t> routine = ops[operand].phase.routine)
      return addToRoutine(*routine, reads);
  ops.push_back({llvm::SmallVector<uint32_t>(reads)});
}

void Dependences::addRotation(Operands reads, uint32_t key, uint32_t lanes) {
  addOp(reads);
  Op &op = ops.back();
  std::tie(op.rotates, op.key, op.lanes) = std::tuple(true, key, lanes);
}

void Dependences::addEntry(uint32_t initial, uint32_t loop, uint32_t turns) {
  ops.push_back({.operands = {initial},
                 .phase = {.part = uint64_t{loop} * PartsOfLoop + Entries,
                           .turns = turns}});
}

void Dependences::addExit(uint32_t entry, uint32_t value) {
  ops.push_back({.operands = {entry, value}, .phase = ops[entry].phase});
  ops.back().phase.part += Exits - Entries;
}

void Dependences::addToRoutine(uint32_t routine, Operands reads) {
  std::vector<uint32_t> &outside = captures[routine];
  for (uint32_t operand : reads)
    if (!ops[operand].phase.routine)
      outside.push_back(operand);
  ops.push_back(
      {.operands = llvm::SmallVector<uint32_t>(reads), .phase = {routine}});
}

void Dependences::addCall(uint32_t routine, Operands arguments) {
  addOp(arguments);
  ops.back().callee = routine;
}

Dependences::Phase Dependences::Phase::ofReader() const {
  return part % 2 ? Phase{routine, part + 1, 0, turns}
                  : Phase{routine, part, stage + stage % 2, turns};
}

std::vector<Dependences::Phase> Dependences::findPhases() const {
  std::vector<Phase> phases(ops.size());
  auto after = [&](Operands reads) {
    Phase earliest;
    for (uint32_t operand : reads)
      earliest = std::max(earliest, phases[operand].ofReader());
    return earliest;
  };
  std::map<uint32_t, Phase> earliestCalls;
  for (auto [op, phase] : llvm::zip(ops, phases)) {
    phase = op.phase.part ? op.phase : std::max(op.phase, after(op.operands));
    if (!op.callee)
      continue;
    auto [earliest, isFirst] = earliestCalls.try_emplace(*op.callee);
    if (isFirst)
      earliest->second = after(captures.at(*op.callee));
    phase = std::max(phase, earliest->second);
    ++phase.stage;
  }
  return phases;
}

std::map<uint32_t, Level>
Dependences::countCalls(llvm::ArrayRef<Phase> phases) const {
  std::map<uint32_t, Level> counts;
  for (uint32_t routine : llvm::make_first_range(captures))
    counts[routine] = {.turns = 0, .passes = 0};
  std::map<std::pair<Phase, uint32_t>, uint64_t> sideBySide;
  for (auto [op, phase] : llvm::zip(ops, phases))
    if (op.callee) {
      Level &count = counts[*op.callee];
      count.turns += phase.repeats();
      if (sideBySide[{phase, *op.callee}]++ % model::callsAtOnce == 0)
        count.passes += phase.repeats();
    }
  return counts;
}

void Dependences::settle(std::vector<uint32_t> &levels) const {
  for (auto [op, level] : llvm::zip(ops, levels)) {
    level = std::max<uint32_t>(level, op.rotates);
    for (uint32_t operand : op.operands)
      level = std::max(level, levels[operand] + op.rotates);
  }
}

class Dependences::Postponement {
public:
  Postponement(const Dependences &graph, std::vector<uint32_t> &levels,
               unsigned threads)
      : graph(graph), levels(levels), threads(threads), readers(levels.size()) {
    for (const Op &op : graph.ops)
      for (uint32_t operand : op.operands)
        ++readers[operand];
    for (auto [index, count] : llvm::enumerate(readers))
      if (count == 0)
        unread.push_back(index);
  }

  void run() {
    for (uint32_t level = *llvm::max_element(levels); level > 0; --level) {
      findFreeRotations();
      for (Queue &queue : llvm::make_second_range(free))
        fill(level, queue);
    }
  }

private:
  /// By earliest level, and then by number. The last come first, since they
  /// hold up the most before them.
  using Queue = std::priority_queue<std::pair<uint32_t, uint32_t>>;

  void place(uint32_t index) {
    for (uint32_t operand : graph.ops[index].operands)
      if (--readers[operand] == 0)
        unread.push_back(operand);
  }

  void findFreeRotations() {
    while (!unread.empty())
      if (uint32_t index = unread.pop_back_val(); graph.ops[index].rotates)
        free[graph.ops[index].key].emplace(levels[index], index);
      else
        place(index);
  }

  void fill(uint32_t level, Queue &queue) {
    for (uint64_t lanes = 0; !queue.empty(); queue.pop()) {
      auto [earliest, index] = queue.top();
      uint32_t more = graph.ops[index].lanes;
      uint64_t idle = llvm::alignTo(lanes, threads) - lanes;
      if (earliest < level && (more == 0 || more > idle))
        return;
      lanes += more;
      levels[index] = level;
      place(index);
    }
  }

  const Dependences &graph;
  std::vector<uint32_t> &levels;
  unsigned threads;
  /// How many of each op's readers are still to be placed.
  std::vector<uint32_t> readers;
  llvm::SmallVector<uint32_t> unread;
  /// For each key, the rotations whose readers are all in later levels.
  std::map<uint32_t, Queue> free;
};

std::vector<uint32_t> Dependences::levelsInPhase(unsigned threads) const {
  std::vector<uint32_t> levels(ops.size());
  settle(levels);
  if (threads > 1 && !ops.empty()) {
    Postponement(*this, levels, threads).run();
    settle(levels);
  }
  return levels;
}

std::vector<Level> Dependences::levels(unsigned threads) const {
  std::vector<Phase> phaseOf = findPhases();
  std::map<uint32_t, Level> calls = countCalls(phaseOf);
  std::map<Phase, std::vector<uint32_t>> phases;
  for (auto [number, phase] : llvm::enumerate(phaseOf))
    phases[phase].push_back(number);
  std::vector<Level> all(ops.size());
  std::vector<uint32_t> places(ops.size());
  uint64_t first = 0;
  for (const auto &[phase, members] : phases) {
    Dependences part;
    if (phases.size() > 1)
      for (uint32_t number : members) {
        places[number] = part.ops.size();
        auto &operands = part.ops.emplace_back(ops[number]).operands;
        llvm::erase_if(operands, [&](uint32_t operand) {
          return phaseOf[operand] != phase;
        });
        for (uint32_t &operand : operands)
          operand = places[operand];
      }
    std::vector<uint32_t> own =
        (phases.size() > 1 ? part : *this).levelsInPhase(threads);
    Level count = phase.routine ? calls.at(*phase.routine)
                                : Level{0, phase.repeats(), phase.repeats()};
    for (auto [number, level] : llvm::zip(members, own))
      all[number] = {first + level, count.turns, count.passes};
    first += *llvm::max_element(own) + 1;
  }
  return all;
}

} // namespace lutsmith::parameters
