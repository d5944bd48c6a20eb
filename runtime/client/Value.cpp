#include "runtime/client/Value.h"

#include "runtime/client/Encoding.h"
#include "runtime/model/Cost.h"
#include "runtime/platform/Errors.h"
#include "runtime/platform/Memory.h"

#include <numeric>
#include <set>

namespace lutsmith {
namespace {

void requireAlike(const Value &first, const Value &other, size_t index) {
  if (other.keySet != first.keySet || other.lweDimension != first.lweDimension)
    fail<KeyMismatchError>("cannot stack values of different key sets: value ",
                           index, " is of ", format::hexadecimal(other.keySet),
                           ", and value 0 of ",
                           format::hexadecimal(first.keySet));
  if (other.isRounded != first.isRounded)
    fail<std::invalid_argument>(
        "cannot stack value ", index,
        " on the others: only some of them are compact");
  if (other.layout.shape != first.layout.shape)
    fail<std::invalid_argument>("cannot stack value ", index, ", of the shape ",
                                other.layout.shapeText(), ", on the shape ",
                                first.layout.shapeText());
}

/// Whether it is the plain digits of a number that is not negative, as in a
/// composable program, so that more digits are zeros.
bool isInDigits(const format::Layout &layout) {
  const std::vector<format::Limb> &limbs = layout.limbs;
  uint32_t bits = limbs.size() > 1 ? limbs[1].shift : 0;
  for (size_t i = 0; i < limbs.size(); ++i)
    if (limbs[i].shift != i * bits || limbs[i].low ||
        limbs[i].precision != limbs[0].precision)
      return false;
  return !isNegative(layout.low) && layout.offset == WideInteger{0} &&
         !layout.wrapBits;
}

/// One that holds them all. Results of different ranges share it if they have
/// the same digits.
format::Layout commonLayout(std::span<const Value *const> values) {
  // Of those with the most digits, the highest has the widest top digit.
  const Value &longest =
      **std::ranges::max_element(values, [](const Value *a, const Value *b) {
        size_t own = a->layout.limbs.size(), other = b->layout.limbs.size();
        return own == other ? isLess(a->layout.high, b->layout.high)
                            : own < other;
      });
  format::Layout common = longest.layout;
  for (size_t index = 0; const Value *value : values) {
    const format::Layout &own = value->layout;
    auto isSameDigit = [](const format::Limb &a, const format::Limb &b) {
      return a.shift == b.shift && a.precision == b.precision;
    };
    bool fits = own == longest.layout ||
                (!value->isFresh && isInDigits(own) && isInDigits(common) &&
                 own.fractionBits == common.fractionBits &&
                 own.encoding == common.encoding &&
                 std::equal(own.limbs.begin(), own.limbs.end(),
                            common.limbs.begin(), isSameDigit));
    if (!fits || value->isFresh != longest.isFresh)
      fail<std::invalid_argument>(
          "cannot stack value ", index,
          " on the others: they are not of the same argument or result",
          value->isFresh || longest.isFresh
              ? ""
              : "; compile with composable=True, and annotate both results "
                "with one type");
    common.low = isLess(own.low, common.low) ? own.low : common.low;
    common.high = isLess(common.high, own.high) ? own.high : common.high;
    common.kind = std::max(common.kind, own.kind, [](auto a, auto b) {
      return a == schema::NumberKind::Boolean && b != a;
    });
    if (own.field != common.field)
      common.field.clear();
    ++index;
  }
  return common;
}

/// `source(lane)` names the value and the element that each new element is.
Value gathered(const Value &like, format::Layout layout, const auto &source) {
  if (like.layout.selectorCount() > 0)
    fail<std::invalid_argument>(
        "these arguments hold selectors, which do not stack or split; compile "
        "with public_key=True or composable=True");
  double count = std::reduce(layout.shape.begin(), layout.shape.end(), 1.0,
                             std::multiplies());
  if (count > format::maxLanes || layout.shape.size() > format::maxRank)
    fail<std::invalid_argument>("a value has at most ", format::maxLanes,
                                " elements and ", format::maxRank,
                                " dimensions");
  size_t lanes = count, words = like.lweDimension + 1;
  requireMemory(layout.limbs.size() * lanes * words * sizeof(uint64_t),
                "the stacked value");
  Value::Whole whole(layout.limbs.size());
  std::vector<uint64_t> scratch(words);
  for (size_t limb = 0; limb < whole.size(); ++limb) {
    whole[limb] = std::make_shared<Array<uint64_t>>(
        Array<uint64_t>::zeros(lanes * words));
    for (size_t lane = 0; lane < lanes; ++lane)
      if (auto [value, element] = source(lane);
          limb < value->layout.limbs.size())
        std::ranges::copy(value->ciphertext(limb, element, scratch),
                          whole[limb]->data() + lane * words);
  }
  return {.keySet = like.keySet,
          .lweDimension = like.lweDimension,
          .layout = std::move(layout),
          .ciphertexts = std::move(whole),
          .isFresh = like.isFresh,
          .argument = like.argument,
          .isRounded = like.isRounded};
}

/// The argument that they were encrypted for. Those without a name go along.
std::string argumentOf(std::span<const Value *const> values) {
  std::string name;
  for (const Value *value : values)
    if (name.empty())
      name = value->argument;
    else if (!value->argument.empty() && value->argument != name)
      fail<std::invalid_argument>(
          "cannot stack values that were encrypted for different arguments, '",
          name, "' and '", value->argument,
          "'; to do so on purpose, give them one name with for_argument");
  return name;
}

} // namespace

crypto::ConstLwe Value::ciphertext(size_t limb, size_t element,
                                   crypto::Lwe scratch) const {
  if (const auto *whole = std::get_if<Whole>(&ciphertexts)) {
    size_t words = lweDimension + 1;
    return {(*whole)[limb]->data() + element * words, words};
  }
  size_t index = limb * layout.elementCount() + element;
  if (const auto *seeded = std::get_if<Seeded>(&ciphertexts))
    crypto::expandLwe(scratch, seeded->seed, index, seeded->bodies[index]);
  else if (const auto *packed = std::get_if<Packed>(&ciphertexts))
    packed->expand(scratch, index);
  else
    std::get<Compact>(ciphertexts).expand(scratch, index);
  return scratch;
}

void Value::requireKeySet(const format::Identity &identity, model::Ring ring,
                          const std::string &name, const char *keys) const {
  if (keySet != identity)
    fail<KeyMismatchError>(name, " was encrypted under key set ",
                           format::hexadecimal(keySet), ", not under that of ",
                           keys, ", ", format::hexadecimal(identity));
  if (lweDimension != ring.lweDimension())
    fail<KeyMismatchError>(name, " has dimension ", lweDimension,
                           ", not that of ", keys, ", ", ring.lweDimension());
  const auto *compact = std::get_if<Compact>(&ciphertexts);
  if (compact && compact->ring.polynomialSize > 1 &&
      compact->ring.polynomialSize != ring.polynomialSize)
    fail<KeyMismatchError>(name, " is packed in another ring than that of ",
                           keys);
}

std::vector<Value::Status> statusesOf(std::span<const Value *const> values) {
  std::vector<Value::Status> statuses;
  // Results of one call that travelled apart have equal copies.
  std::set<std::vector<uint8_t>> files;
  for (const Value *value : values)
    for (const Value::Status &status : value->statuses)
      if (files.insert(status->contents().write()).second)
        statuses.push_back(status);
  return statuses;
}

Value stack(std::span<const Value *const> values) {
  if (values.empty())
    fail<std::invalid_argument>("there are no values to stack");
  const Value &first = *values[0];
  for (size_t i = 1; i < values.size(); ++i)
    requireAlike(first, *values[i], i);
  format::Layout layout = commonLayout(values);
  std::string argument = argumentOf(values);
  size_t each = first.layout.elementCount();
  layout.shape.insert(layout.shape.begin(), values.size());
  Value stacked = gathered(first, std::move(layout), [&](size_t lane) {
    return std::pair(values[lane / each], lane % each);
  });
  stacked.argument = argument;
  stacked.statuses = statusesOf(values);
  return stacked;
}

Value take(const Value &value, std::span<const size_t> elements,
           std::vector<uint32_t> shape) {
  format::Layout layout = value.layout;
  layout.shape = std::move(shape);
  if (elements.empty() || layout.elementCount() != elements.size() ||
      std::ranges::max(elements) >= value.layout.elementCount())
    fail<std::invalid_argument>("a value of the shape ",
                                value.layout.shapeText(),
                                " has no such elements");
  Value taken = gathered(value, std::move(layout), [&](size_t lane) {
    return std::pair(&value, elements[lane]);
  });
  taken.statuses = value.statuses;
  return taken;
}

Value constantValue(const format::ClientProgram &program, size_t function,
                    size_t argument, const WideIntegers &integers,
                    const format::Identity &keySet) {
  const format::Port &port = program.encryptedArgument(function, argument);
  if (!program.parameters.boundary)
    fail<std::invalid_argument>(
        "argument '", port.name,
        "' must be an encrypted value; a program takes a plain one only if it "
        "is compiled with composable=True");
  std::vector<uint64_t> phases = encodeArgument(port, integers);
  uint32_t dimension = program.parameters.ring.lweDimension();
  size_t lanes = port.layout.elementCount(), words = dimension + 1;
  requireMemory(phases.size() * words * sizeof(uint64_t), "an argument");
  Value::Whole whole(port.layout.limbs.size());
  for (size_t limb = 0; limb < whole.size(); ++limb) {
    whole[limb] = std::make_shared<Array<uint64_t>>(
        Array<uint64_t>::zeros(lanes * words));
    for (size_t lane = 0; lane < lanes; ++lane)
      whole[limb]->data()[lane * words + dimension] =
          phases[limb * lanes + lane];
  }
  return {keySet, dimension, port.layout, std::move(whole), true, port.name};
}

Value::Compact compactFormOf(const format::Port &result, model::Ring ring) {
  return {result.compression.packed ? ring
                                    : model::Ring{ring.lweDimension(), 1},
          result.compression.bits,
          result.layout.ciphertextCount(),
          {}};
}

// Saturates, since a program may ask for more than any file could hold.
uint64_t selectorBodyBytes(const format::Layout &layout,
                           const model::Parameters &parameters) {
  uint64_t count = layout.selectorCount();
  if (count == 0)
    return 0;
  uint64_t most = INT64_MAX / model::directSelectorBytes(
                                  parameters.ring, parameters.selectors->gadget)
                                  .count;
  return model::givenSelectorBytes(parameters.ring, *parameters.selectors,
                                   std::min(count, most))
      .count;
}

} // namespace lutsmith
