#include "runtime/client/Value.h"

#include "runtime/model/Cost.h"
#include "runtime/platform/Errors.h"
#include "runtime/platform/Memory.h"

#include <set>

namespace lutsmith {
namespace {

void requireAlike(const Value &first, const Value &other, size_t index) {
  if (other.keySet != first.keySet || other.lweDimension != first.lweDimension)
    fail<KeyMismatchError>("cannot stack values of different key sets: value ",
                           index, " is of ", format::hexadecimal(other.keySet),
                           ", and value 0 of ",
                           format::hexadecimal(first.keySet));
  if (other.layout.shape != first.layout.shape)
    fail<std::invalid_argument>("cannot stack value ", index, ", of the shape ",
                                other.layout.shapeText(), ", on the shape ",
                                first.layout.shapeText());
  if (other.layout != first.layout || other.isFresh != first.isFresh)
    fail<std::invalid_argument>(
        "cannot stack value ", index,
        " on value 0: they are not of the same argument or result");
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
  std::string argument = argumentOf(values);
  if (first.layout.selectorCount() > 0)
    fail<std::invalid_argument>(
        "these arguments hold selectors, which do not stack; compile with "
        "public_key=True or composable=True");
  size_t each = first.layout.elementCount(), lanes = each * values.size();
  if (lanes > format::maxLanes || first.layout.shape.size() == format::maxRank)
    fail<std::invalid_argument>("a value has at most ", format::maxLanes,
                                " elements and ", format::maxRank,
                                " dimensions");
  size_t words = first.lweDimension + 1, limbs = first.layout.limbs.size();
  requireMemory(limbs * lanes * words * sizeof(uint64_t), "the stacked value");

  Value::Whole whole(limbs);
  std::vector<uint64_t> scratch(words);
  for (size_t limb = 0; limb < limbs; ++limb) {
    whole[limb] = std::make_shared<Array<uint64_t>>(lanes * words);
    for (size_t lane = 0; lane < lanes; ++lane)
      std::ranges::copy(
          values[lane / each]->ciphertext(limb, lane % each, scratch),
          whole[limb]->data() + lane * words);
  }
  Value stacked{first.keySet,     first.lweDimension, first.layout,
                std::move(whole), first.isFresh,      argument};
  stacked.layout.shape.insert(stacked.layout.shape.begin(), values.size());
  stacked.statuses = statusesOf(values);
  return stacked;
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
  uint64_t each =
      model::directSelectorBytes(parameters.ring, parameters.selectors->gadget)
          .count;
  return std::min(count, INT64_MAX / each) * each;
}

} // namespace lutsmith
