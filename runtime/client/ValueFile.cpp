// The files of encrypted values.
#include "runtime/client/Value.h"

#include "runtime/format/Verify.h"
#include "runtime/format/data_generated.h"

#include <bit>

namespace lutsmith {
namespace {

using format::Bytes;
using schema::ValueForm;

/// The variant lists the forms in the schema's order.
ValueForm formOf(const Value &value) {
  return static_cast<ValueForm>(value.ciphertexts.index());
}

std::vector<uint8_t> describe(const Value &value) {
  flatbuffers::FlatBufferBuilder builder;
  auto port =
      format::writePort(builder, {value.argument, false, value.layout, {}, {}});
  const auto *compact = std::get_if<Value::Compact>(&value.ciphertexts);
  return format::finish(
      builder, schema::CreateValue(builder, port, formOf(value),
                                   value.lweDimension, value.isFresh,
                                   compact ? compact->ring.polynomialSize : 0,
                                   compact ? compact->bits : 0));
}

/// The value need not have its words yet.
uint64_t bulkBytes(const Value &value) {
  if (const auto *compact = std::get_if<Value::Compact>(&value.ciphertexts))
    return compact->wordCount() * sizeof(uint64_t);
  uint64_t bodies = value.layout.ciphertextCount() * sizeof(uint64_t);
  return formOf(value) == ValueForm::Seeded
             ? sizeof(crypto::Seed::bytes) + bodies
             : bodies * (value.lweDimension + 1);
}

uint64_t fileBytes(const Value &value) {
  return format::fileSize(describe(value).size(), bulkBytes(value));
}

Value::Compact readCompactForm(const schema::Value &stored, size_t count) {
  uint32_t size = stored.polynomial_size();
  require(std::has_single_bit(size) && size <= stored.lwe_dimension() &&
              stored.lwe_dimension() % size == 0,
          "the value's polynomial size, ", size,
          ", is not a power of two that divides its dimension");
  require(stored.bits() >= 1 && stored.bits() <= model::modulusLog,
          "the value's words have ", stored.bits(), " bits, not 1 to 64");
  return {{stored.lwe_dimension() / size, size}, stored.bits(), count, {}};
}

/// All but the words.
Value readDescription(const format::OpenFile &file) {
  const auto &stored = format::verifiedRoot<schema::Value>(file.flatbuffer);
  require(stored.form() <= ValueForm::MAX,
          "the value's form is unknown; a newer Lutsmith may know it");
  require(stored.lwe_dimension() <=
              model::maxGlweDimension * model::maxPolynomialSize,
          "the value's dimension, ", stored.lwe_dimension(), ", is too large");
  format::Port port = format::readPort(*stored.layout());
  Value value{file.identity,          stored.lwe_dimension(),
              std::move(port.layout), {},
              stored.fresh(),         std::move(port.name)};
  if (stored.form() == ValueForm::Seeded)
    value.ciphertexts = Value::Seeded();
  if (stored.form() == ValueForm::Compact)
    value.ciphertexts = readCompactForm(stored, value.layout.ciphertextCount());
  return value;
}

void takeRest(Bytes &bulk, std::vector<uint64_t> &words) {
  words.resize(bulk.size() / sizeof(uint64_t));
  format::take(bulk, words);
}

void readWords(Value &value, Bytes bulk) {
  if (auto *compact = std::get_if<Value::Compact>(&value.ciphertexts))
    return takeRest(bulk, compact->words);
  if (auto *seeded = std::get_if<Value::Seeded>(&value.ciphertexts)) {
    format::take(bulk, seeded->seed.bytes);
    return takeRest(bulk, seeded->bodies);
  }
  auto &whole = std::get<Value::Whole>(value.ciphertexts);
  whole.resize(value.layout.limbs.size());
  for (Ciphertexts &limb : whole) {
    limb = std::make_shared<crypto::Array<uint64_t>>(
        size_t{value.layout.elementCount()} * (value.lweDimension + 1));
    format::take(bulk, *limb);
  }
}

} // namespace

Value Value::deserialize(Bytes file) {
  format::OpenFile opened = format::open(file, {format::FileKind::Value});
  Value value = readDescription(opened);
  if (value.layout.selectorCount() > 0)
    value.selectors = takeSelectorLimbs(opened.bulk, bulkBytes(value));
  opened.requireBulk(bulkBytes(value));
  readWords(value, opened.bulk);
  return value;
}

std::vector<Value> Value::deserializeAll(Bytes files) {
  std::vector<Value> values;
  do {
    Bytes file = format::firstFile(files);
    // The copy is aligned.
    values.push_back(deserialize(std::vector(file.begin(), file.end())));
    files = files.subspan(file.size());
  } while (!files.empty());
  return values;
}

format::Contents Value::contents() const {
  std::vector<Bytes> sections;
  if (const auto *seeded = std::get_if<Seeded>(&ciphertexts))
    sections = {seeded->seed.bytes, format::bytesOf(seeded->bodies)};
  else if (const auto *compact = std::get_if<Compact>(&ciphertexts))
    sections = {format::bytesOf(compact->words)};
  else
    for (const Ciphertexts &limb : std::get<Whole>(ciphertexts))
      sections.push_back(format::bytesOf(*limb));
  if (layout.selectorCount() > 0)
    sections.insert(sections.end(),
                    {selectors.seed.bytes, format::bytesOf(selectors.bodies)});
  return {format::FileKind::Value, keySet, describe(*this),
          std::move(sections)};
}

uint64_t inputBytes(const format::ClientProgram &program, size_t function) {
  uint64_t bytes = 0;
  for (const format::Port &port : program.function(function).arguments)
    if (!port.clear)
      bytes += fileBytes({{},
                          program.parameters.ring.lweDimension(),
                          port.layout,
                          Value::Seeded(),
                          true}) +
               selectorLimbBytes(port.layout, program.parameters);
  return bytes;
}

uint64_t outputBytes(const format::ClientProgram &program, size_t function) {
  model::Ring ring = program.parameters.ring;
  uint64_t bytes = 0;
  for (const format::Port &port : program.function(function).results) {
    Value value{{}, ring.lweDimension(), port.layout, {}};
    if (port.compression.bits)
      value.ciphertexts = compactFormOf(port, ring);
    bytes += fileBytes(value);
  }
  return bytes;
}

} // namespace lutsmith
