// Key declarations to and from the model's parameters.
#include "dialects/tfhe/Tfhe.h"

#include "runtime/model/Names.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace lutsmith::tfhe {

static model::Gadget gadgetOf(GadgetAttr attribute) {
  if (!attribute)
    return {};
  return {attribute.getBaseLog(), attribute.getLevels()};
}

static double noiseOf(FloatAttr attribute) {
  return attribute ? attribute.getValueAsDouble() : 0;
}

/// The place of the name in `names`: 0 if it is absent, their count if unknown.
static size_t choiceOf(StringAttr name, ArrayRef<std::string_view> names) {
  return name ? llvm::find(names, std::string_view(name.getValue())) -
                    names.begin()
              : 0;
}

LogicalResult SmallKeyOp::verify() {
  for (auto [name, known] :
       {std::pair(getSwitchingAttr(),
                  ArrayRef<std::string_view>(model::switchingNames)),
        std::pair(getRotatingAttr(),
                  ArrayRef<std::string_view>(model::rotatingNames))})
    if (choiceOf(name, known) == known.size())
      return emitOpError() << "has " << name << ", which is none of "
                           << llvm::join(known, ", ");
  return success();
}

FailureOr<Keys> Keys::of(ModuleOp module) {
  auto rings = module.getOps<RingKeyOp>();
  if (!llvm::hasSingleElement(rings))
    return module.emitError("needs one tfhe.ring_key, and has ")
           << std::distance(rings.begin(), rings.end());
  return Keys{*rings.begin(), llvm::to_vector(module.getOps<SmallKeyOp>())};
}

uint32_t Keys::indexOf(StringRef name) const {
  auto named = [&](SmallKeyOp key) { return key.getSymName() == name; };
  return llvm::find_if(small, named) - small.begin();
}

std::optional<model::Boundary> Keys::boundary() const {
  RingKeyOp key = ring;
  if (!key.getBoundaryBits() || !key.getBoundaryPrecision())
    return std::nullopt;
  auto variance = key.getBoundaryVariance();
  return model::Boundary{*key.getBoundaryBits(), *key.getBoundaryPrecision(),
                         variance ? variance->convertToDouble() : 0};
}

FailureOr<model::Parameters> Keys::parameters() const {
  constexpr StringLiteral unset = "has no parameters; run --select-parameters";
  RingKeyOp key = ring;
  model::Parameters result;
  if (!key.getGlweDimension() || !key.getPolynomialSize())
    return key.emitOpError(unset);
  result.ring = {*key.getGlweDimension(), *key.getPolynomialSize(),
                 noiseOf(key.getLog2NoiseAttr())};
  if (key.getTrace())
    result.trace = gadgetOf(*key.getTrace());
  if (key.getSelector())
    result.selectors = {gadgetOf(*key.getSelector()),
                        gadgetOf(key.getSchemeSwitchAttr()),
                        gadgetOf(key.getPrivateSwitchAttr())};
  result.boundary = boundary();
  result.publicKey = key.getPublicKey();
  for (SmallKeyOp other : small) {
    if (!other.getDimension() || !other.getKeySwitch() || !other.getRotation())
      return other.emitOpError(unset);
    result.smallKeys.push_back(
        {*other.getDimension(), gadgetOf(*other.getKeySwitch()),
         gadgetOf(*other.getRotation()), noiseOf(other.getLog2NoiseAttr()),
         model::Switching(
             choiceOf(other.getSwitchingAttr(), model::switchingNames)),
         model::Rotating(
             choiceOf(other.getRotatingAttr(), model::rotatingNames))});
  }
  return result;
}

void Keys::setParameters(const model::Parameters &parameters) const {
  RingKeyOp key = ring;
  auto attribute = [&](model::Gadget gadget) {
    return GadgetAttr::get(key.getContext(), gadget.baseLog, gadget.levels);
  };
  auto noise = [&](double log2Noise) {
    return log2Noise ? Builder(key).getF64FloatAttr(log2Noise) : nullptr;
  };
  auto name = [&](auto choice, ArrayRef<std::string_view> names) {
    return size_t(choice) ? Builder(key).getStringAttr(names[size_t(choice)])
                          : nullptr;
  };
  key.setLog2NoiseAttr(noise(parameters.ring.log2Noise));
  key.setGlweDimension(parameters.ring.glweDimension);
  key.setPolynomialSize(parameters.ring.polynomialSize);
  key.setTraceAttr(parameters.trace ? attribute(*parameters.trace) : nullptr);
  const auto &selectors = parameters.selectors;
  key.setSelectorAttr(selectors ? attribute(selectors->gadget) : nullptr);
  key.setPrivateSwitchAttr(parameters.switchesPrivately()
                               ? attribute(selectors->privateSwitch)
                               : nullptr);
  key.setSchemeSwitchAttr(parameters.switchesScheme()
                              ? attribute(selectors->schemeSwitch)
                              : nullptr);
  key.setPublicKey(parameters.publicKey);
  if (parameters.boundary)
    key.setBoundaryVariance(APFloat(parameters.boundary->variance));
  for (auto [declared, chosen] : llvm::zip(small, parameters.smallKeys)) {
    SmallKeyOp other = declared;
    other.setDimension(chosen.dimension);
    other.setLog2NoiseAttr(noise(chosen.log2Noise));
    other.setKeySwitchAttr(attribute(chosen.keySwitch));
    other.setRotationAttr(attribute(chosen.rotation));
    other.setSwitchingAttr(name(chosen.switching, model::switchingNames));
    other.setRotatingAttr(name(chosen.rotating, model::rotatingNames));
  }
}

} // namespace lutsmith::tfhe
