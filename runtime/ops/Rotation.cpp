#include "runtime/ops/Rotation.h"

#include "runtime/model/Charges.h"
#include "runtime/model/Sanitization.h"

namespace lutsmith::ops {

uint32_t accumulatorsOf(const RotationKind &kind,
                        const model::Parameters &parameters, uint32_t tables) {
  if (kind.sharing == Sharing::Ggsw)
    return (parameters.ring.glweDimension + 1) *
           parameters.selectors->gadget.levels;
  return kind.sharing == Sharing::Unfolded ? tables : 1;
}

RotationCost costOf(const RotationKind &kind,
                    const model::Parameters &parameters,
                    const model::SmallKey &key, uint32_t extensionLog) {
  model::Ring ring = parameters.ring;
  RotationCost cost{model::keySwitchCost(ring, key),
                    model::rotationCost(ring, key, extensionLog),
                    accumulatorsOf(kind, parameters, 1)};
  if (kind.sanitizes)
    cost.finishing = model::sanitizationCost(ring);
  if (kind.sharing == Sharing::Unfolded)
    cost.perFurtherTable = model::sharedRotationCost(ring, key);
  if (kind.sharing == Sharing::Ggsw) {
    model::Gadget gadget = parameters.selectors->gadget;
    cost.finishing = model::ggswAssemblyCost(ring, gadget);
    cost.perTable = model::cmuxCost(ring, gadget);
  }
  return cost;
}

uint32_t resolutionLog(const RotationKind &kind,
                       const model::Parameters &parameters,
                       uint32_t extensionLog) {
  uint32_t interleaveLog = kind.makesSelectors
                               ? parameters.selectors->interleaveLog()
                               : kind.interleaveLog;
  return std::bit_width(parameters.ring.polynomialSize) + extensionLog -
         interleaveLog;
}

SwitchingNoise switchingNoise(const RotationKind &kind,
                              const model::Parameters &parameters,
                              uint32_t extensionLog) {
  const model::SmallKey &key = parameters.smallKeys[kind.key];
  double keySwitch = model::keySwitchVariance(parameters.ring, key);
  double modulusSwitch = model::modulusSwitchVariance(
      key, resolutionLog(kind, parameters, extensionLog));
  return {keySwitch, modulusSwitch,
          model::keySwitchCharge(parameters.ring, key) * keySwitch +
              model::modulusSwitchCharge(key) * modulusSwitch};
}

} // namespace lutsmith::ops
