#include "runtime/client/Value.h"

#include "runtime/format/Verify.h"
#include "runtime/format/data_generated.h"

namespace lutsmith {
namespace {

using format::Bytes;
using format::Layout;
using schema::ValueForm;

std::vector<uint8_t> describe(const Layout &layout, ValueForm form,
                              uint32_t lweDimension) {
  flatbuffers::FlatBufferBuilder builder;
  auto port = format::writePort(builder, "", false, layout);
  return format::finish(builder,
                        schema::CreateValue(builder, port, form, lweDimension));
}

uint64_t bulkBytes(const Layout &layout, ValueForm form,
                   uint32_t lweDimension) {
  uint64_t bodies =
      layout.limbs.size() * layout.elementCount() * sizeof(uint64_t);
  return form == ValueForm::Seeded ? sizeof(crypto::Seed::bytes) + bodies
                                   : bodies * (lweDimension + 1);
}

uint64_t fileBytes(const std::vector<format::Port> &ports, ValueForm form,
                   model::Ring ring) {
  uint64_t bytes = 0;
  for (const format::Port &port : ports)
    if (!port.clear)
      bytes += format::fileSize(
          describe(port.layout, form, ring.lweDimension()).size(),
          bulkBytes(port.layout, form, ring.lweDimension()));
  return bytes;
}

Value::Seeded readSeeded(Bytes bulk) {
  Value::Seeded seeded;
  format::take(bulk, seeded.seed.bytes);
  seeded.bodies.resize(bulk.size() / sizeof(uint64_t));
  format::take(bulk, seeded.bodies);
  return seeded;
}

Value::Computed readComputed(Bytes bulk, size_t limbs, size_t wordsEach) {
  Value::Computed computed(limbs);
  for (Ciphertexts &limb : computed) {
    limb = std::make_shared<crypto::Array<uint64_t>>(wordsEach);
    format::take(bulk, *limb);
  }
  return computed;
}

} // namespace

crypto::ConstLwe Value::ciphertext(size_t limb, size_t element,
                                   crypto::Lwe scratch) const {
  if (const Seeded *fresh = seeded()) {
    size_t index = limb * layout.elementCount() + element;
    crypto::expandLwe(scratch, fresh->seed, index, fresh->bodies[index]);
    return scratch;
  }
  size_t words = lweDimension + 1;
  return {std::get<Computed>(ciphertexts)[limb]->data() + element * words,
          words};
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
}

Value Value::deserialize(Bytes file) {
  format::OpenFile opened = format::open(file, {format::FileKind::Value});
  const auto &stored = format::verifiedRoot<schema::Value>(opened.flatbuffer);
  require(stored.form() <= ValueForm::MAX,
          "the value's form is unknown; a newer Lutsmith may know it");
  require(stored.lwe_dimension() <=
              model::maxGlweDimension * model::maxPolynomialSize,
          "the value's dimension, ", stored.lwe_dimension(), ", is too large");
  Value value{opened.identity,
              stored.lwe_dimension(),
              format::readPort(*stored.layout()).layout,
              {}};
  const Layout &layout = value.layout;
  uint64_t bytes = bulkBytes(layout, stored.form(), value.lweDimension);
  if (layout.selectorCount() > 0)
    value.selectors = takeSelectorLimbs(opened.bulk, bytes);
  opened.requireBulk(bytes);
  if (stored.form() == ValueForm::Seeded)
    value.ciphertexts = readSeeded(opened.bulk);
  else
    value.ciphertexts =
        readComputed(opened.bulk, layout.limbs.size(),
                     size_t{layout.elementCount()} * (value.lweDimension + 1));
  return value;
}

format::Contents Value::contents() const {
  const Seeded *fresh = seeded();
  std::vector<Bytes> sections;
  if (fresh)
    sections = {fresh->seed.bytes, format::bytesOf(fresh->bodies)};
  else
    for (const Ciphertexts &limb : std::get<Computed>(ciphertexts))
      sections.push_back(format::bytesOf(*limb));
  if (layout.selectorCount() > 0)
    sections.insert(sections.end(),
                    {selectors.seed.bytes, format::bytesOf(selectors.bodies)});
  ValueForm form = fresh ? ValueForm::Seeded : ValueForm::Computed;
  return {format::FileKind::Value, keySet, describe(layout, form, lweDimension),
          std::move(sections)};
}

uint64_t inputBytes(const format::ClientProgram &program, size_t function) {
  const std::vector<format::Port> &ports = program.function(function).arguments;
  uint64_t bytes = fileBytes(ports, ValueForm::Seeded, program.parameters.ring);
  for (const format::Port &port : ports)
    bytes += selectorLimbBytes(port.layout, program.parameters);
  return bytes;
}

uint64_t outputBytes(const format::ClientProgram &program, size_t function) {
  return fileBytes(program.function(function).results, ValueForm::Computed,
                   program.parameters.ring);
}

} // namespace lutsmith
