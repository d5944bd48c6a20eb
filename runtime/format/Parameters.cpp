#include "runtime/format/Parameters.h"

#include "runtime/format/Errors.h"
#include "runtime/model/Security.h"

#include <bit>

namespace lutsmith::format {
namespace {

constexpr uint32_t maxSmallKeys = 16;
constexpr uint32_t maxSmallDimension = 4096;

schema::Gadget toSchema(model::Gadget gadget) {
  return {gadget.baseLog, gadget.levels};
}

model::Gadget readGadget(const schema::Gadget &stored, const char *use,
                         uint32_t modulusLog) {
  uint64_t bits = uint64_t{stored.base_log()} * stored.levels();
  require(bits >= 1 && bits <= modulusLog && stored.base_log() < 32, "the ",
          use, " gadget has ", stored.levels(), " levels of ",
          stored.base_log(), " bits; it needs 1 to ", modulusLog,
          " bits in all, and under 32 in each level");
  return {stored.base_log(), stored.levels()};
}

void requireSecure(uint32_t dimension, const char *key) {
  require(dimension >= model::minSecureDimension, "insecure parameters: ", key,
          " has dimension ", dimension, ", and the security curve starts at ",
          model::minSecureDimension);
}

model::Ring readRing(const schema::Parameters &stored) {
  model::Ring ring{stored.glwe_dimension(), stored.polynomial_size()};
  require(std::has_single_bit(ring.polynomialSize) &&
              ring.polynomialSize >= model::minPolynomialSize &&
              ring.polynomialSize <= model::maxPolynomialSize,
          "the polynomial size is ", ring.polynomialSize,
          "; it must be a power of two from ", model::minPolynomialSize, " to ",
          model::maxPolynomialSize);
  require(ring.glweDimension <= model::maxGlweDimension,
          "the GLWE dimension is ", ring.glweDimension, "; the limit is ",
          model::maxGlweDimension);
  requireSecure(ring.lweDimension(), "the ring's key");
  return ring;
}

model::SmallKey readSmallKey(const schema::SmallKey &stored) {
  requireSecure(stored.dimension(), "a small key");
  require(stored.dimension() <= maxSmallDimension, "a small key has dimension ",
          stored.dimension(), "; the limit is ", maxSmallDimension);
  return {stored.dimension(),
          readGadget(stored.key_switch(), "key-switch", model::smallModulusLog),
          readGadget(stored.rotation(), "rotation", model::modulusLog)};
}

model::Boundary readBoundary(const schema::Boundary &stored) {
  require(stored.digit_bits() >= 1 &&
              stored.digit_bits() <= stored.precision() &&
              stored.precision() < model::modulusLog,
          "the boundary has digits of ", stored.digit_bits(),
          " bits at precision ", stored.precision());
  require(stored.variance() >= 0 && stored.variance() < 1,
          "the boundary's variance is ", stored.variance());
  return {stored.digit_bits(), stored.precision(), stored.variance()};
}

} // namespace

std::unique_ptr<schema::ParametersT>
toSchema(const model::Parameters &parameters) {
  auto stored = std::make_unique<schema::ParametersT>();
  stored->glwe_dimension = parameters.ring.glweDimension;
  stored->polynomial_size = parameters.ring.polynomialSize;
  for (const model::SmallKey &key : parameters.smallKeys)
    stored->small_keys.emplace_back(key.dimension, toSchema(key.keySwitch),
                                    toSchema(key.rotation));
  if (const auto &trace = parameters.trace)
    stored->trace = std::make_unique<schema::Gadget>(toSchema(*trace));
  if (const auto &selectors = parameters.selectors)
    stored->selectors = std::make_unique<schema::Selectors>(
        toSchema(selectors->gadget), toSchema(selectors->schemeSwitch));
  if (const auto &boundary = parameters.boundary)
    stored->boundary = std::make_unique<schema::Boundary>(
        boundary->digitBits, boundary->precision, boundary->variance);
  return stored;
}

flatbuffers::Offset<schema::Parameters>
writeParameters(flatbuffers::FlatBufferBuilder &builder,
                const model::Parameters &parameters) {
  return schema::Parameters::Pack(builder, toSchema(parameters).get());
}

model::Parameters readParameters(const schema::Parameters &stored) {
  model::Parameters parameters;
  parameters.ring = readRing(stored);
  require(stored.small_keys()->size() <= maxSmallKeys, "there are ",
          stored.small_keys()->size(), " small keys; the limit is ",
          maxSmallKeys);
  for (const schema::SmallKey *key : *stored.small_keys())
    parameters.smallKeys.push_back(readSmallKey(*key));
  if (const schema::Gadget *trace = stored.trace())
    parameters.trace = readGadget(*trace, "trace", model::modulusLog);
  if (const schema::Selectors *selectors = stored.selectors()) {
    require(parameters.trace.has_value(), "selectors need a trace gadget");
    parameters.selectors = {
        readGadget(selectors->gadget(), "selector", model::modulusLog - 1),
        readGadget(selectors->scheme_switch(), "scheme-switch",
                   model::modulusLog)};
  }
  if (const schema::Boundary *boundary = stored.boundary())
    parameters.boundary = readBoundary(*boundary);
  return parameters;
}

} // namespace lutsmith::format
