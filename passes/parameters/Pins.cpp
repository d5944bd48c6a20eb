#include "passes/parameters/Pins.h"

#include "passes/parameters/Gadgets.h"
#include "runtime/format/Parameters.h"
#include "runtime/model/Security.h"

namespace lutsmith::parameters {

/// Noise decides security only together with a dimension.
static void requireDimension(const std::string &key, double log2Noise,
                             uint32_t dimension) {
  if (log2Noise && !dimension)
    throw std::invalid_argument(
        key + ".log2_noise needs its key's dimension as well");
}

Pins Pins::of(const schema::Parameters &given) {
  Pins pins{format::fromSchema(given), given.small_keys() != nullptr};
  requireDimension("parameters", pins.ring.log2Noise, pins.ring.lweDimension());
  for (size_t i = 0; const model::SmallKey &key : pins.smallKeys)
    requireDimension("parameters.small_keys[" + std::to_string(i++) + "]",
                     key.log2Noise, key.dimension);
  if (pins.boundary && !(pins.boundary->digitBits && pins.boundary->precision))
    throw std::invalid_argument(
        "parameters.boundary needs both digit_bits and precision");
  model::checkParameters(pins.filled());
  for (size_t i = 0; i < pins.smallKeys.size(); ++i) {
    pins.fixesSwitching[i] =
        given.small_keys()->Get(i)->switching().has_value();
    pins.fixesRotating[i] = given.small_keys()->Get(i)->rotating().has_value();
  }
  return pins;
}

bool Pins::admit(std::optional<model::Boundary> planned, size_t keys) const {
  if (listsSmallKeys && keys > smallKeys.size())
    return false;
  return !boundary || (planned && planned->digitBits == boundary->digitBits &&
                       planned->precision == boundary->precision);
}

model::Parameters Pins::filled() const {
  auto fill = []<class T>(T &field, T harmless) {
    field = field == T() ? harmless : field;
  };
  constexpr model::Gadget gadget{1, 1};
  model::Parameters all = *this;
  fill(all.ring.glweDimension, model::maxGlweDimension);
  fill(all.ring.polynomialSize, model::maxPolynomialSize);
  for (model::SmallKey &key : all.smallKeys) {
    fill(key.dimension, typicalDimension);
    fill(key.keySwitch, gadget);
    fill(key.rotation, gadget);
  }
  all.trace = trace.value_or(gadget);
  if (all.selectors)
    fill(all.selectors->gadget, gadget);
  if (all.selectors && all.selectors->packed)
    fill(all.selectors->schemeSwitch, gadget);
  return all;
}

std::vector<model::Ring> Pins::rings() const {
  if (ring.lweDimension())
    return {ring};
  std::vector<model::Ring> all;
  for (uint32_t size = model::minPolynomialSize;
       size <= model::maxPolynomialSize; size *= 2)
    for (uint32_t k = 1; k <= model::maxGlweDimension; ++k)
      if ((k == ring.glweDimension || size == ring.polynomialSize) &&
          k * size >= model::minSecureDimension)
        all.push_back({k, size});
  return all;
}

} // namespace lutsmith::parameters
