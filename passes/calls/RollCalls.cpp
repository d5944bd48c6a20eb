// Chooses which repeats become routines.
//
// A routine is planned once, so it saves planning and leaves the search more
// effort for each op. But a call costs up to a bootstrap for each digit that it
// hands over, and nothing outside it runs until it ends. So a small function is
// grouped with its next calls, or else left inline.
#include "passes/calls/RollCalls.h"

#include "passes/calls/Routine.h"

#include <deque>
#include <map>
#include <numeric>

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {
namespace {

using calls::OpSequence;
using calls::Routine;
using calls::Token;

/// A function with less work is planned well, in a few seconds.
constexpr int64_t leastWork = 20'000;
/// The planner's effort is limited, so it finds slower plans for more work.
/// Measured on hashes and ciphers: 1.3 to 2 times slower from 50,000 on.
constexpr double workThatHalvesSpeed = 70'000;
/// The work of a bit that a call hands over. Measured on SHA-256, which loses
/// the most, since each call must make its selectors anew.
constexpr double workPerHandedBit = 4;
/// The least speed-ups that are expected of all routines, and of each.
constexpr double leastGain = 1.1, leastGainOfRoutine = 1.01;
/// How much longer the longest chain of ops may get.
constexpr double toleratedDepth = 1.5;
/// It may get longer still while each of its ops has this much work beside it.
constexpr double ampleWorkPerThread = 256;
constexpr uint32_t shortestRepeat = 2, longestRepeat = 4096;
/// Each round takes the repeats of one length.
constexpr unsigned maxRounds = 4;

/// Work is counted as OpSequence::workOf does.
struct Choice {
  std::vector<Routine> routines;
  /// The planner's, for which a tensor counts as one element.
  int64_t plannedWork = 0;
  int64_t handedBits = 0;
  /// How many ops of the function the calls stand for.
  size_t covered = 0;
};

class RoutineChooser {
public:
  RoutineChooser(const OpSequence &sequence, unsigned threads, bool insists)
      : sequence(sequence), threads(threads), insists(insists) {
    for (auto [place, op] : llvm::enumerate(sequence.ops)) {
      works.push_back(sequence.workOf(place));
      inlined.plannedWork += works.back();
      runWork += double(works.back()) * countOf(op->getResult(0));
    }
  }

  std::vector<Routine> run() const {
    if (!insists && inlined.plannedWork < leastWork)
      return {};
    double mostDepth = insists
                           ? INFINITY
                           : std::max(toleratedDepth * depthWith({}),
                                      runWork / (ampleWorkPerThread * threads));
    Choice choice = inlined;
    for (unsigned round = 0; round < maxRounds; ++round) {
      const Choice before = choice;
      for (const auto *tokens : {&sequence.tokens, &sequence.wiredTokens})
        tryEveryLength(*tokens, mostDepth, before, choice);
      if (choice.covered == before.covered)
        break;
    }
    if (!insists && costOf(choice) * leastGain > costOf(inlined))
      return {};
    return std::move(choice.routines);
  }

private:
  /// How many times slower than its best the function is expected to run.
  double costOf(const Choice &choice) const {
    if (insists)
      return 1.0 / (1 + choice.covered);
    return (1 + choice.plannedWork / workThatHalvesSpeed) *
           (1 + workPerHandedBit * choice.handedBits / runWork);
  }

  void tryEveryLength(std::vector<Token> tokens, double mostDepth,
                      const Choice &before, Choice &best) const {
    for (const Routine &routine : before.routines)
      for (uint32_t start : routine.starts)
        std::fill_n(tokens.begin() + start, routine.body.back() + 1,
                    calls::separator);
    for (uint32_t length = shortestRepeat; length <= longestRepeat;
         length *= 2) {
      Choice choice = before;
      for (const calls::Repeat &repeat :
           calls::findRepeats(tokens, sequence.cutCosts(length), length))
        if (std::optional<Routine> routine = Routine::match(sequence, repeat))
          addIfItPays(choice, std::move(*routine));
      if (costOf(choice) < costOf(best) &&
          depthWith(choice.routines) <= mostDepth)
        best = std::move(choice);
    }
  }

  void addIfItPays(Choice &choice, Routine routine) const {
    int64_t calls = routine.starts.size();
    Choice with{{},
                choice.plannedWork - (calls - 1) * workOfBody(routine) +
                    calls * workOfEnds(routine),
                choice.handedBits + calls * handedBits(routine),
                choice.covered + (calls - 1) * routine.body.size()};
    if (costOf(with) * leastGainOfRoutine > costOf(choice))
      return;
    with.routines = std::move(choice.routines);
    with.routines.push_back(std::move(routine));
    choice = std::move(with);
  }

  Value valueAt(const Routine &routine, uint32_t offset) const {
    return sequence.ops[routine.starts.back() + offset]->getResult(0);
  }

  int64_t workOfBody(const Routine &routine) const {
    int64_t work = 0;
    for (uint32_t offset : routine.body)
      work += works[routine.starts.back() + offset];
    return work;
  }

  /// What the planner still does for each call.
  int64_t workOfEnds(const Routine &routine) const {
    int64_t work = 0;
    for (uint32_t offset : routine.results)
      work += rangeOf(valueAt(routine, offset)).width();
    return work;
  }

  /// An argument that nothing else reads had to be converted once anyway.
  int64_t handedBits(const Routine &routine) const {
    int64_t bits = 0;
    for (const Routine::Input &input : routine.inputs)
      if (Value value = input.values.back();
          !input.isCaptured && value.hasNUsesOrMore(input.uses.size() + 1))
        bits += sequence.encryptedBits(value);
    for (uint32_t offset : routine.results)
      bits += sequence.encryptedBits(valueAt(routine, offset));
    return bits;
  }

  /// How many ops that take work must follow one another. As in the schedule,
  /// the calls of a stage start once all its other ops are done.
  int64_t depthWith(ArrayRef<Routine> routines) const {
    struct Time {
      uint32_t stage = 0, depth = 0;
      auto operator<=>(const Time &) const = default;
    };
    struct Call {
      const Routine *routine;
      uint32_t stage = 0;
    };
    std::deque<Call> calls;
    std::vector<Call *> callOf(works.size());
    for (const Routine &routine : routines)
      for (uint32_t start : routine.starts) {
        calls.push_back({&routine});
        for (uint32_t offset : routine.body)
          callOf[start + offset] = &calls.back();
      }

    std::vector<Time> times(works.size());
    for (auto [place, op] : llvm::enumerate(sequence.ops)) {
      Call *call = callOf[place];
      for (Value operand : op->getOperands()) {
        std::optional<uint32_t> source = sequence.placeOf(operand);
        if (!source)
          continue;
        Call *other = callOf[*source];
        Time ready =
            other && other != call ? Time{other->stage + 1} : times[*source];
        if (other == call || !call)
          times[place] = std::max(times[place], ready);
        else
          call->stage = std::max(call->stage, ready.stage);
      }
      times[place].depth += works[place] > 0;
    }
    std::map<std::pair<uint32_t, const Routine *>, uint32_t> depths;
    for (auto [time, call] : llvm::zip(times, callOf)) {
      uint32_t &depth = call ? depths[{call->stage, call->routine}]
                             : depths[{time.stage, nullptr}];
      depth = std::max(depth, time.depth);
    }
    auto all = llvm::make_second_range(depths);
    return std::reduce(all.begin(), all.end(), int64_t{0});
  }

  const OpSequence &sequence;
  const unsigned threads;
  const bool insists;
  std::vector<int64_t> works;
  Choice inlined;
  double runWork = 1;
};

} // namespace

bool isQuickToTry(func::FuncOp function) {
  // Finding an op's candidates takes as long as this much work.
  constexpr int64_t workPerOp = 8, mostWork = 160'000;
  OpSequence sequence(function);
  int64_t work = 0;
  for (uint32_t place = 0; place < sequence.ops.size(); ++place)
    work += workPerOp + sequence.workOf(place);
  return work <= mostWork;
}

bool rollCalls(func::FuncOp function, unsigned threads, bool insists) {
  // Routines do not nest.
  if (!function.getOps<RoutineOp>().empty())
    return false;
  OpSequence sequence(function);
  std::vector<Routine> routines =
      RoutineChooser(sequence, threads, insists).run();
  calls::outline(sequence, routines);
  return !routines.empty();
}

} // namespace lutsmith
