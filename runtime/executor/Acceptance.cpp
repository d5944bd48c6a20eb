// Which arguments a function accepts: those that its noise and its carries were
// planned for.
#include "runtime/executor/Server.h"

#include "runtime/client/Encoding.h"
#include "runtime/executor/Rounding.h"
#include "runtime/platform/Errors.h"

#include <map>

namespace lutsmith::executor {
namespace {

using format::Layout;
using format::Limb;
using format::Port;
using format::Signature;

template <class... Parts>
[[noreturn]] void refuse(const Port &port, const Parts &...parts) {
  fail<std::invalid_argument>("argument '", port.name, "' ", parts...);
}

bool encodeAlike(const Limb &a, const Limb &b) {
  return a.shift == b.shift && a.width == b.width &&
         a.precision == b.precision && a.selector == b.selector;
}

/// Text, an enum's index and each field of a record are all just integers.
void requireSameMeaning(const Value &value, const Port &port) {
  const Layout &given = value.layout, &wanted = port.layout;
  auto shown = [](const Layout &layout) {
    return layout.encoding.empty() ? "numbers" : layout.encoding;
  };
  if (!(wanted.encoding + " | ").starts_with(given.encoding + " | "))
    refuse(port, "takes ", shown(wanted), ", and the value holds ",
           shown(given), "; convert it in the function that returns it");
  // A value with a name was meant for its argument.
  if (value.argument.empty() && !given.field.ends_with(wanted.field) &&
      !wanted.field.ends_with(given.field))
    refuse(port, "was given the field ", given.field,
           " of a result: return the fields in the order of the argument's, or "
           "move the value on purpose with for_argument(name)");
}

void requirePlannedLayout(const Value &value, const Port &port,
                          const model::Parameters &parameters) {
  const Layout &given = value.layout, &wanted = port.layout;
  if (!parameters.boundary && !value.isFresh)
    refuse(port, "is the result of a run, which only a program compiled with "
                 "composable=True accepts");
  const char *annotating = "; annotate the result with the argument's type";
  if (given.shape != wanted.shape)
    refuse(port, "has the shape ", wanted.shapeText(), ", and the value has ",
           given.shapeText(), value.isFresh ? "" : annotating);
  if (given.fractionBits != wanted.fractionBits)
    refuse(port, "has ", wanted.fractionBits,
           " fraction bits, and the value has ", given.fractionBits,
           value.isFresh ? "" : annotating);
  if (isLess(given.low, wanted.low) || isLess(wanted.high, given.high))
    refuse(port, "has the range ", wanted.rangeText(),
           ", which does not hold the value's range ", given.rangeText(),
           port.adviceOnRange());
  if (parameters.boundary)
    format::requireBoundaryDigits(restoredLayout(value, parameters),
                                  *parameters.boundary);
  else if (!std::ranges::equal(given.limbs, wanted.limbs, encodeAlike))
    refuse(port, "was given a value that was encrypted for another argument, "
                 "in another layout");
  uint64_t bytes = value.selectors.bodies.size() * sizeof(uint64_t);
  uint64_t needed = selectorBodyBytes(wanted, parameters);
  require(bytes == needed, "argument '", port.name, "' has ", bytes,
          " bytes of selectors in place of ", needed);
}

bool isGivenFor(const Value &value, const std::string &name,
                std::span<const Argument> arguments,
                const Signature &signature) {
  size_t place = std::ranges::find(signature.arguments, name, &Port::name) -
                 signature.arguments.begin();
  const Value *const *given =
      place < arguments.size() ? std::get_if<const Value *>(&arguments[place])
                               : nullptr;
  return given && (*given == &value ||
                   (*given)->contents().write() == value.contents().write());
}

/// Two arguments of one type that changed places would give a wrong answer. So
/// a value must reach the argument that it was encrypted for. In a composable
/// program, it may then be another argument as well.
void requireIntendedArguments(std::span<const Argument> arguments,
                              const Signature &signature, bool isComposable) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Port &port = signature.arguments[i];
    const Value *const *value = std::get_if<const Value *>(&arguments[i]);
    if (!value || port.clear)
      continue;
    const std::string &name = (*value)->argument;
    if (!name.empty() && name != port.name &&
        !(isComposable && isGivenFor(**value, name, arguments, signature)))
      refuse(port, "was given a value that was encrypted for '", name,
             "': give the values in the order of the arguments, and use the "
             "client that was saved with this program",
             isComposable
                 ? "; to move a value on purpose, call its for_argument(name), "
                   "or encrypt it with --argument NAME"
                 : "");
  }
}

/// Under a public key anyone can make a value, and a forged status would turn
/// every result into an exception.
void requireKnownStatuses(const Value &value, const Port &port,
                          const format::ClientProgram &program) {
  for (const Value::Status &status : value.statuses)
    if (program.parameters.publicKey && !knowsStatus(program, *status))
      refuse(port, "may carry an exception that this program does not know; "
                   "with a public key, compile both functions together, as a "
                   "dict");
}

void requireAcceptableArgument(const Argument &argument, const Port &port,
                               const format::ClientProgram &program,
                               const EvaluationKeys &keys) {
  const Value *const *value = std::get_if<const Value *>(&argument);
  if (port.clear == (value != nullptr))
    refuse(port, port.clear ? "is clear: give it unencrypted"
                            : "must be an encrypted value");
  if (port.clear)
    return requireInRange(port, std::get<WideIntegers>(argument));
  (*value)->requireKeySet(keys.keySet(), keys.parameters().ring,
                          "argument '" + port.name + "'",
                          "the evaluation keys");
  requireSameMeaning(**value, port);
  requirePlannedLayout(**value, port, keys.parameters());
  requireKnownStatuses(**value, port, program);
}

/// The noise of a program that is not composable was planned for independent
/// arguments. One ciphertext added to itself has twice their variance.
void requireDistinct(std::span<const Argument> arguments,
                     const Signature &signature, model::Ring ring) {
  std::map<std::pair<uint64_t, uint64_t>, const Port *> seen;
  std::vector<uint64_t> scratch(crypto::lweSize(ring));
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Port &port = signature.arguments[i];
    if (port.clear || port.buffers.empty())
      continue;
    // Only a stacked value can repeat an element, and those are in whole form.
    const Value &value = *std::get<const Value *>(arguments[i]);
    bool isStack = std::holds_alternative<Value::Whole>(value.ciphertexts);
    for (size_t at = 0; at < (isStack ? port.layout.elementCount() : 1); ++at) {
      crypto::ConstLwe mask = value.ciphertext(0, at, scratch);
      auto [first, isNew] = seen.emplace(std::pair(mask[0], mask[1]), &port);
      if (!isNew)
        fail<std::invalid_argument>(
            first->second == &port
                ? "two elements of '"
                : "arguments '" + first->second->name + "' and '",
            port.name,
            "' are the same ciphertext: encrypt the number once for each, or "
            "compile with composable=True");
    }
  }
}

void requireAcceptableRow(std::span<const Argument> arguments,
                          const Signature &signature,
                          const format::ClientProgram &program,
                          const EvaluationKeys &keys) {
  requireArgumentCount(signature, arguments.size());
  requireIntendedArguments(arguments, signature,
                           keys.parameters().boundary.has_value());
  for (size_t i = 0; i < arguments.size(); ++i)
    requireAcceptableArgument(arguments[i], signature.arguments[i], program,
                              keys);
  if (!keys.parameters().boundary)
    requireDistinct(arguments, signature, keys.parameters().ring);
}

} // namespace

void requireArgumentCount(const Signature &signature, size_t given) {
  size_t count = signature.arguments.size();
  if (given != count)
    fail<std::invalid_argument>("'", signature.name, "' takes ", count,
                                count == 1 ? " argument" : " arguments",
                                ", not ", given);
}

void requireAcceptable(std::span<const std::vector<Argument>> rows,
                       const Signature &signature,
                       const format::ClientProgram &program,
                       const EvaluationKeys &keys) {
  for (size_t i = 0; i < rows.size(); ++i) {
    std::string row = rows.size() > 1 ? "row " + std::to_string(i) + ": " : "";
    try {
      requireAcceptableRow(rows[i], signature, program, keys);
    } catch (const KeyMismatchError &error) {
      fail<KeyMismatchError>(row, error.what());
    } catch (const std::invalid_argument &error) {
      fail<std::invalid_argument>(row, error.what());
    }
  }
}

bool knowsStatus(const format::ClientProgram &program, const Value &status) {
  return std::ranges::mismatch(status.exceptions, program.exceptions).in1 ==
         status.exceptions.end();
}

} // namespace lutsmith::executor
