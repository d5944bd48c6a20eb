// List scheduling from the last level to the first. It fills only idle threads,
// so no level takes longer than before.
#include "passes/parameters/Levels.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <queue>

namespace lutsmith::parameters {

void Dependences::addOp(Operands reads) {
  Op op{llvm::SmallVector<uint32_t>(reads)};
  for (uint32_t operand : reads) {
    // What reads an entry or an exit comes in the phase after it.
    const Op &source = ops[operand];
    if (uint64_t phase = source.phase + source.phase % 2; phase > op.phase)
      std::tie(op.phase, op.turns) = std::pair(phase, source.turns);
  }
  ops.push_back(std::move(op));
}

void Dependences::addRotation(Operands reads, uint32_t key, uint32_t lanes) {
  addOp(reads);
  Op &op = ops.back();
  std::tie(op.rotates, op.key, op.lanes) = std::tuple(true, key, lanes);
}

void Dependences::addEntry(uint32_t initial, uint32_t loop, uint32_t turns) {
  ops.push_back({.operands = {initial},
                 .phase = uint64_t{loop} * PhasesOfLoop + Entries,
                 .turns = turns});
}

void Dependences::addExit(uint32_t entry, uint32_t value) {
  ops.push_back({.operands = {entry, value},
                 .phase = ops[entry].phase + (Exits - Entries),
                 .turns = ops[entry].turns});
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
  std::map<uint64_t, std::vector<uint32_t>> phases;
  for (auto [number, op] : llvm::enumerate(ops))
    phases[op.phase].push_back(number);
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
          return ops[operand].phase != phase;
        });
        for (uint32_t &operand : operands)
          operand = places[operand];
      }
    std::vector<uint32_t> own =
        (phases.size() > 1 ? part : *this).levelsInPhase(threads);
    bool repeats = phase % PhasesOfLoop >= Body;
    for (auto [number, level] : llvm::zip(members, own))
      all[number] = {first + level, repeats ? ops[number].turns : 1};
    first += *llvm::max_element(own) + 1;
  }
  return all;
}

} // namespace lutsmith::parameters
