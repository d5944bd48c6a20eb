#include "runtime/format/Parameters.h"

#include "runtime/format/Verify.h"
#include "schema/data_generated.h"

#include <flatbuffers/minireflect.h>

#include <charconv>

namespace lutsmith::format {
namespace {

/// Converts to null if the gadget is absent.
struct StoredGadget {
  StoredGadget(model::Gadget gadget) : stored(gadget.baseLog, gadget.levels) {}
  operator const schema::Gadget *() const {
    return stored.levels() ? &stored : nullptr;
  }

  schema::Gadget stored;
};

model::Gadget gadgetOf(const schema::Gadget *gadget) {
  return gadget ? model::Gadget{gadget->base_log(), gadget->levels()}
                : model::Gadget();
}

std::vector<uint8_t> bufferOf(const model::Parameters &parameters) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder, writeParameters(builder, parameters));
}

/// The library would round a variance to twelve decimal places, which is 0.
struct ExactJson final : flatbuffers::ToStringVisitor {
  ExactJson() : ToStringVisitor(" ", /*quotes=*/true, "") {}

  void Double(double number) override {
    char text[32];
    s.append(text, std::to_chars(text, std::end(text), number).ptr);
  }
};

} // namespace

flatbuffers::Offset<schema::Parameters>
writeParameters(flatbuffers::FlatBufferBuilder &builder,
                const model::Parameters &parameters) {
  const auto &[ring, smallKeys, trace, selectors, boundary, publicKey] =
      parameters;
  std::vector<flatbuffers::Offset<schema::SmallKey>> keys;
  for (const model::SmallKey &key : smallKeys)
    keys.push_back(schema::CreateSmallKey(
        builder, key.dimension, StoredGadget(key.keySwitch),
        StoredGadget(key.rotation), key.log2Noise,
        schema::Switching(key.switching), schema::Rotating(key.rotating)));
  flatbuffers::Offset<schema::Selectors> storedSelectors;
  if (selectors)
    storedSelectors =
        schema::CreateSelectors(builder, StoredGadget(selectors->gadget),
                                StoredGadget(selectors->schemeSwitch),
                                StoredGadget(selectors->privateSwitch),
                                selectors->sharedTrace, selectors->packed);
  flatbuffers::Offset<schema::Boundary> storedBoundary;
  if (boundary)
    storedBoundary = schema::CreateBoundary(
        builder, boundary->digitBits, boundary->precision, boundary->variance);
  return schema::CreateParametersDirect(
      builder, ring.glweDimension, ring.polynomialSize, ring.log2Noise, &keys,
      StoredGadget(trace.value_or(model::Gadget())), storedSelectors,
      storedBoundary, publicKey);
}

std::unique_ptr<schema::ParametersT>
toSchema(const model::Parameters &parameters) {
  return std::unique_ptr<schema::ParametersT>(
      flatbuffers::GetRoot<schema::Parameters>(bufferOf(parameters).data())
          ->UnPack());
}

std::string toJson(const model::Parameters &parameters) {
  ExactJson json;
  IterateFlatBuffer(bufferOf(parameters).data(), schema::ParametersTypeTable(),
                    &json);
  return json.s;
}

model::Parameters fromSchema(const schema::Parameters &stored) {
  model::Parameters parameters;
  parameters.ring = {stored.glwe_dimension(), stored.polynomial_size(),
                     stored.log2_noise()};
  if (stored.small_keys())
    for (const schema::SmallKey *key : *stored.small_keys())
      parameters.smallKeys.push_back(
          {key->dimension(), gadgetOf(key->key_switch()),
           gadgetOf(key->rotation()), key->log2_noise(),
           model::Switching(key->switching().value_or(schema::Switching())),
           model::Rotating(key->rotating().value_or(schema::Rotating()))});
  if (stored.trace())
    parameters.trace = gadgetOf(stored.trace());
  if (const schema::Selectors *selectors = stored.selectors())
    parameters.selectors = {gadgetOf(selectors->gadget()),
                            gadgetOf(selectors->scheme_switch()),
                            gadgetOf(selectors->private_switch()),
                            selectors->shared_trace(), selectors->packed()};
  if (const schema::Boundary *boundary = stored.boundary())
    parameters.boundary = {boundary->digit_bits(), boundary->precision(),
                           boundary->variance()};
  parameters.publicKey = stored.public_key();
  return parameters;
}

model::Parameters readParameters(const schema::Parameters &stored) {
  model::Parameters parameters = fromSchema(stored);
  try {
    model::checkParameters(parameters);
  } catch (const std::invalid_argument &error) {
    fail<FormatError>("the parameters are insecure or unsupported: ",
                      error.what());
  }
  return parameters;
}

std::vector<uint8_t> describeKeys(const model::Parameters &parameters) {
  flatbuffers::FlatBufferBuilder builder;
  auto stored = writeParameters(builder, parameters);
  return finish(builder, schema::CreateKeys(builder, stored));
}

model::Parameters readKeyParameters(const OpenFile &file) {
  return readParameters(
      *verifiedRoot<schema::Keys>(file.flatbuffer).parameters());
}

void requireParameters(const model::Parameters &ofKeys,
                       const model::Parameters &ofProgram, const char *keys) {
  if (ofKeys == ofProgram)
    return;
  const char *difference =
      ofKeys.ring != ofProgram.ring             ? "ring"
      : ofKeys.smallKeys != ofProgram.smallKeys ? "bootstrap keys"
      : ofKeys.boundary != ofProgram.boundary   ? "composable format"
      : ofKeys.publicKey != ofProgram.publicKey ? "option public_key"
                                                : "packing and selector keys";
  fail<KeyMismatchError>("this program cannot use ", keys,
                         ": their parameters differ in the ", difference);
}

} // namespace lutsmith::format
