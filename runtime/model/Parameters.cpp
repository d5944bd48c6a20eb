#include "runtime/model/Parameters.h"

#include "runtime/model/Security.h"
#include "runtime/platform/Errors.h"

#include <string>

namespace lutsmith::model {
namespace {

void checkRange(const std::string &name, uint64_t value, uint64_t low,
                uint64_t high) {
  if (value < low || value > high)
    fail<std::invalid_argument>(name, " is ", value, ", but must be from ", low,
                                " to ", high);
}

void checkGadget(const std::string &name, Gadget gadget,
                 uint32_t maxBits = modulusLog) {
  checkRange("log2 of the " + name + " gadget's base", gadget.baseLog, 1,
             maxBaseLog);
  checkRange("the number of the " + name + " gadget's levels", gadget.levels, 1,
             maxBits / gadget.baseLog);
}

void checkNoise(const std::string &name, KeyNoise key) {
  if (!key.log2Noise && key.blockLength > 1 && !key.isEstimated())
    fail<std::invalid_argument>(
        name, " is ", key.dimension,
        ", but the security of a key in blocks is known only from ",
        minBlockKeyDimension, " to ", maxBlockKeyDimension);
  if (!key.log2Noise && !key.isEstimated())
    fail<std::invalid_argument>(name, " is ", key.dimension,
                                ", but must be from ", minSecureDimension,
                                " up; a shorter key is insecure, and needs "
                                "log2_noise and allow_insecure");
  if (!(key.log2Noise <= 0 && key.log2Noise >= -2.0 * modulusLog))
    throw std::invalid_argument("log2 of a key's noise is " +
                                std::to_string(key.log2Noise) +
                                ", but must be from -128 to 0");
}

void checkRing(Ring ring) {
  checkRange("the GLWE dimension", ring.glweDimension, 1, maxGlweDimension);
  checkRange("the polynomial size", ring.polynomialSize, minPolynomialSize,
             maxPolynomialSize);
  if (!std::has_single_bit(ring.polynomialSize))
    fail<std::invalid_argument>("the polynomial size is ", ring.polynomialSize,
                                ", but must be a power of two");
  checkNoise("the ring's LWE dimension", noiseOf(ring));
}

void checkBoundary(Boundary boundary) {
  checkRange("the boundary's precision", boundary.precision, 1, modulusLog - 1);
  checkRange("the width of the boundary's digits", boundary.digitBits, 1,
             boundary.precision);
  if (!(boundary.variance >= 0 && boundary.variance < 1))
    throw std::invalid_argument("the boundary's variance is " +
                                std::to_string(boundary.variance) +
                                ", but must be at least 0 and below 1");
}

void checkSmallKey(const SmallKey &key) {
  checkNoise("a small key's dimension", noiseOf(key));
  checkRange("a small key's dimension", key.dimension, minSmallDimension,
             maxSmallDimension);
  checkRange("the kind of key switch", uint8_t(key.switching), 0,
             uint8_t(Switching::InRing));
  checkRange("the kind of rotation", uint8_t(key.rotating), 0,
             rotatingCount - 1);
  if (uint32_t step = dimensionStep(key.switching); key.dimension % step != 0)
    fail<std::invalid_argument>(
        "a small key's dimension is ", key.dimension,
        ", but a key switch in the ring needs a multiple of ", step);
  checkGadget("key switch", key.keySwitch, smallModulusLog);
  checkGadget("rotation", key.rotation);
}

void checkSelectors(const Parameters &parameters) {
  // Their rotation computes half of each power of the gadget.
  checkGadget("selector", parameters.selectors->gadget, modulusLog - 1);
  if (parameters.switchesPrivately())
    checkGadget("private key switch", parameters.selectors->privateSwitch);
  else if (parameters.switchesScheme() && !parameters.trace)
    throw std::invalid_argument("selectors need a trace gadget");
  if (parameters.switchesScheme())
    checkGadget("scheme switch", parameters.selectors->schemeSwitch);
  const Selectors &selectors = *parameters.selectors;
  if (!selectors.packed)
    return;
  if (!parameters.switchesScheme() || parameters.switchesPrivately())
    throw std::invalid_argument(
        "packed selectors need the trace and the scheme switch");
  checkRange("the number of packed selectors", selectors.packed, 1,
             parameters.ring.polynomialSize / selectors.gadget.levels);
  // The client divides each power by what unpacking multiplies it by.
  checkGadget("packed selector", selectors.gadget,
              modulusLog - selectors.packedLog());
}

} // namespace

void checkParameters(const Parameters &parameters) {
  checkRing(parameters.ring);
  checkRange("the number of small keys", parameters.smallKeys.size(), 0,
             maxSmallKeys);
  for (const SmallKey &key : parameters.smallKeys)
    checkSmallKey(key);
  if (parameters.publicKey && !isSecure(parameters))
    throw std::invalid_argument("a public key needs secure parameters");
  if (parameters.boundary)
    checkBoundary(*parameters.boundary);
  if (parameters.trace)
    checkGadget("trace", *parameters.trace);
  if (parameters.selectors)
    checkSelectors(parameters);
}

} // namespace lutsmith::model
