#include "runtime/entities/Keys.h"

#include "runtime/model/Security.h"

#include <bit>
#include <stdexcept>
#include <string>

namespace lutsmith::crypto {
namespace {

void checkRange(const std::string &name, uint64_t value, uint64_t low,
                uint64_t high) {
  if (value < low || value > high)
    throw std::invalid_argument(name + " is " + std::to_string(value) +
                                ", but must be from " + std::to_string(low) +
                                " to " + std::to_string(high));
}

void checkGadget(const std::string &name, model::Gadget gadget,
                 uint32_t modulusLog = model::modulusLog) {
  checkRange("log2 of the " + name + " gadget's base", gadget.baseLog, 1,
             model::maxBaseLog);
  checkRange("the number of the " + name + " gadget's levels", gadget.levels, 1,
             modulusLog / gadget.baseLog);
}

void checkRing(model::Ring ring) {
  checkRange("the GLWE dimension", ring.glweDimension, 1,
             model::maxGlweDimension);
  checkRange("the polynomial size", ring.polynomialSize,
             model::minPolynomialSize, model::maxPolynomialSize);
  if (!std::has_single_bit(ring.polynomialSize))
    throw std::invalid_argument("the polynomial size is " +
                                std::to_string(ring.polynomialSize) +
                                ", but must be a power of two");
  checkRange("the ring's LWE dimension", ring.lweDimension(),
             model::minSecureDimension,
             model::maxGlweDimension * model::maxPolynomialSize);
}

} // namespace

void checkParameters(const model::Parameters &parameters) {
  checkRing(parameters.ring);
  for (const model::SmallKey &key : parameters.smallKeys) {
    checkRange("a small key's dimension", key.dimension,
               model::minSecureDimension, model::maxSmallDimension);
    checkGadget("key switch", key.keySwitch, model::smallModulusLog);
    checkGadget("rotation", key.rotation);
  }
  if (parameters.trace)
    checkGadget("trace", *parameters.trace);
  if (!parameters.selectors)
    return;
  if (!parameters.trace)
    throw std::invalid_argument("selectors need a trace gadget");
  // Their rotation computes half of each power of the gadget.
  checkGadget("selector", parameters.selectors->gadget, model::modulusLog - 1);
  checkGadget("scheme switch", parameters.selectors->schemeSwitch);
}

SecretKey::SecretKey(model::Parameters parameters, const Seed &seed)
    : keyParameters(std::move(parameters)), secretSeed(seed) {
  checkParameters(keyParameters);
  auto addKey = [&](size_t dimension) {
    Generator generator(secretSeed, bits.size());
    std::span<uint64_t> key = bits.emplace_back(dimension);
    generator.fill(key);
    for (uint64_t &bit : key)
      bit &= 1;
  };
  addKey(keyParameters.ring.lweDimension());
  for (const model::SmallKey &key : keyParameters.smallKeys)
    addKey(key.dimension);
}

} // namespace lutsmith::crypto
