#include "passes/calls/Routine.h"

#include <map>

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith::calls {
namespace {

/// Compares copies with the middle one, since the first and the last are the
/// likeliest to be special.
class Matcher {
public:
  Matcher(const OpSequence &sequence, const Repeat &repeat)
      : sequence(sequence), repeat(repeat),
        model(repeat.starts[repeat.starts.size() / 2]),
        isInBody(repeat.length) {
    for (uint32_t offset = 0; offset < repeat.length; ++offset) {
      isInBody[offset] = !staysWithCaller(offset);
      if (isInBody[offset])
        routine.body.push_back(offset);
      if (isInBody[offset] && isReadOutside(model, offset))
        routine.results.push_back(offset);
    }
  }

  std::optional<Routine> run() {
    for (uint32_t start : repeat.starts)
      if (agrees(start))
        routine.starts.push_back(start);
    dropNarrowCopies();
    if (routine.starts.size() < 2 || routine.results.empty() || leavesItsLoop())
      return std::nullopt;
    findInputs();
    if (llvm::all_of(routine.inputs, std::mem_fn(&Routine::Input::isCaptured)))
      return std::nullopt;
    return std::move(routine);
  }

private:
  Operation *opAt(uint32_t place) const { return sequence.ops[place]; }

  /// The offset of its op, if that is in the body of the copy at `start`.
  std::optional<uint32_t> offsetOf(Value value, uint32_t start) const {
    std::optional<uint32_t> place = sequence.placeOf(value);
    if (!place || *place < start || !isInBody[*place - start])
      return std::nullopt;
    return *place - start;
  }

  bool hasModelAttributes(uint32_t start, uint32_t offset) const {
    return opAt(start + offset)->getAttrDictionary() ==
           opAt(model + offset)->getAttrDictionary();
  }

  /// A view of another part of an older value in each call.
  bool staysWithCaller(uint32_t offset) const {
    Operation *op = opAt(model + offset);
    return isView(op) && !offsetOf(op->getOperand(0), model) &&
           !llvm::all_of(repeat.starts, [&](uint32_t start) {
             return hasModelAttributes(start, offset);
           });
  }

  bool isReadOutside(uint32_t start, uint32_t offset) const {
    return sequence.lastUseOf(start + offset) >= start + repeat.length;
  }

  bool agrees(uint32_t start) const {
    return llvm::all_of(llvm::seq(repeat.length), [&](uint32_t offset) {
      Operation *op = opAt(start + offset), *own = opAt(model + offset);
      // The repeat was found by a hash, which proves nothing.
      if (sequence.tokens[start + offset] != sequence.tokens[model + offset] ||
          !llvm::equal(op->getOperands(), own->getOperands(),
                       [&](Value a, Value b) {
                         return offsetOf(a, start) == offsetOf(b, model);
                       }))
        return false;
      return !isInBody[offset] ||
             ((isa<AssumeOp>(op) || hasModelAttributes(start, offset)) &&
              (isReadOutside(model, offset) || !isReadOutside(start, offset)));
    });
  }

  /// Every call costs what the widest does.
  void dropNarrowCopies() {
    constexpr double leastShare = 0.8;
    std::map<uint32_t, int64_t> works;
    int64_t most = 0;
    for (uint32_t start : routine.starts)
      for (uint32_t offset : routine.body)
        most = std::max(most, works[start] += sequence.workOf(start + offset));
    std::erase_if(routine.starts, [&](uint32_t start) {
      return works[start] < leastShare * most;
    });
  }

  /// Whether a call would draw into a loop a value that may be read after it.
  bool leavesItsLoop() const {
    auto isInLoop = [&](uint32_t offset) {
      return sequence.isInLoop(opAt(model + offset)->getResult(0));
    };
    return llvm::any_of(routine.body, isInLoop) &&
           !llvm::all_of(routine.results, isInLoop);
  }

  void findInputs() {
    std::map<std::vector<const void *>, size_t> numbers;
    for (uint32_t offset : routine.body)
      for (OpOperand &operand : opAt(model + offset)->getOpOperands()) {
        if (offsetOf(operand.get(), model))
          continue;
        std::vector<Value> values;
        std::vector<const void *> key;
        for (uint32_t start : routine.starts) {
          values.push_back(
              opAt(start + offset)->getOperand(operand.getOperandNumber()));
          key.push_back(values.back().getAsOpaquePointer());
        }
        auto [entry, isNew] = numbers.try_emplace(key, routine.inputs.size());
        if (isNew)
          routine.inputs.push_back(
              {values,
               {},
               llvm::all_equal(values) && !sequence.isInLoop(values[0])});
        routine.inputs[entry->second].uses.emplace_back(
            offset, operand.getOperandNumber());
      }
  }

  const OpSequence &sequence;
  const Repeat &repeat;
  const uint32_t model;
  std::vector<bool> isInBody;
  Routine routine;
};

} // namespace

std::optional<Routine> Routine::match(const OpSequence &sequence,
                                      const Repeat &repeat) {
  return Matcher(sequence, repeat).run();
}

} // namespace lutsmith::calls
