#include "runtime/format/Parameters.h"

#include "runtime/format/Verify.h"

namespace lutsmith::format {
namespace {

constexpr uint32_t maxSmallKeys = 16;

schema::Gadget toSchema(model::Gadget gadget) {
  return {gadget.baseLog, gadget.levels};
}

model::Gadget fromSchema(const schema::Gadget &gadget) {
  return {gadget.base_log(), gadget.levels()};
}

std::vector<schema::Technique>
techniquesOf(const model::Parameters &parameters) {
  std::vector<schema::Technique> techniques;
  bool usual = true;
  for (const model::SmallKey &key : parameters.smallKeys) {
    techniques.emplace_back(schema::Switching(key.switching),
                            schema::Rotating(key.rotating));
    usual &= key.switching == model::Switching::Expanded &&
             key.rotating == model::Rotating::Singly;
  }
  return usual ? std::vector<schema::Technique>() : techniques;
}

void readTechniques(std::span<const schema::Technique> techniques,
                    std::span<model::SmallKey> keys) {
  require(techniques.size() == keys.size(),
          "the parameters do not give the technique of each small key");
  for (size_t i = 0; i < keys.size(); ++i) {
    require(techniques[i].switching() <= schema::Switching::MAX &&
                techniques[i].rotating() <= schema::Rotating::MAX,
            "the technique of small key ", i,
            " is unknown; a newer Lutsmith may know it");
    keys[i].switching = model::Switching(techniques[i].switching());
    keys[i].rotating = model::Rotating(techniques[i].rotating());
  }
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
  stored->public_key = parameters.publicKey;
  std::vector noise{parameters.ring.log2Noise};
  for (const model::SmallKey &key : parameters.smallKeys)
    noise.push_back(key.log2Noise);
  if (noise != std::vector<double>(noise.size()))
    stored->log2_noise = noise;
  stored->techniques = techniquesOf(parameters);
  if (parameters.switchesPrivately())
    stored->private_switch = std::make_unique<schema::Gadget>(
        toSchema(parameters.selectors->privateSwitch));
  return stored;
}

flatbuffers::Offset<schema::Parameters>
writeParameters(flatbuffers::FlatBufferBuilder &builder,
                const model::Parameters &parameters) {
  return schema::Parameters::Pack(builder, toSchema(parameters).get());
}

model::Parameters readParameters(const schema::Parameters &stored) {
  model::Parameters parameters;
  parameters.ring = {stored.glwe_dimension(), stored.polynomial_size()};
  for (const schema::SmallKey *key : *stored.small_keys())
    parameters.smallKeys.push_back({key->dimension(),
                                    fromSchema(key->key_switch()),
                                    fromSchema(key->rotation())});
  if (const schema::Gadget *trace = stored.trace())
    parameters.trace = fromSchema(*trace);
  if (const schema::Selectors *selectors = stored.selectors())
    parameters.selectors = {fromSchema(selectors->gadget()),
                            fromSchema(selectors->scheme_switch())};
  if (const schema::Gadget *privateSwitch = stored.private_switch()) {
    require(parameters.selectors.has_value(),
            "the parameters have a private key switch but no selectors");
    parameters.selectors->privateSwitch = fromSchema(*privateSwitch);
  }
  if (stored.techniques())
    readTechniques(structsOf(stored.techniques()), parameters.smallKeys);
  if (const schema::Boundary *boundary = stored.boundary())
    parameters.boundary = {boundary->digit_bits(), boundary->precision(),
                           boundary->variance()};
  parameters.publicKey = stored.public_key();
  if (const auto *noise = stored.log2_noise()) {
    require(noise->size() == parameters.smallKeys.size() + 1,
            "the parameters do not give the noise of each key");
    parameters.ring.log2Noise = noise->Get(0);
    for (size_t i = 0; i < parameters.smallKeys.size(); ++i)
      parameters.smallKeys[i].log2Noise = noise->Get(i + 1);
  }
  require(parameters.smallKeys.size() <= maxSmallKeys, "there are ",
          parameters.smallKeys.size(), " small keys; the limit is ",
          maxSmallKeys);
  try {
    model::checkParameters(parameters);
  } catch (const std::invalid_argument &error) {
    fail<FormatError>("the parameters are insecure or unsupported: ",
                      error.what());
  }
  return parameters;
}

} // namespace lutsmith::format
