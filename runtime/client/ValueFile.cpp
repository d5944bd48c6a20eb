// The files of encrypted values.
#include "runtime/client/Value.h"

#include "runtime/format/Verify.h"
#include "schema/data_generated.h"

#include <bit>

namespace lutsmith {
namespace {

using format::Bytes;
using schema::ValueForm;

/// The variant lists the forms in the schema's order.
ValueForm formOf(const Value &value) {
  return static_cast<ValueForm>(value.ciphertexts.index());
}

/// Null unless the value's form is a seed and bodies.
template <class AnyValue> auto *seededBodiesOf(AnyValue &value) {
  using Bodies =
      std::conditional_t<std::is_const_v<AnyValue>, const crypto::SeededBodies,
                         crypto::SeededBodies>;
  Bodies *seeded = std::get_if<Value::Seeded>(&value.ciphertexts);
  return seeded ? seeded : std::get_if<Value::Packed>(&value.ciphertexts);
}

std::vector<uint8_t> describe(const Value &value, uint64_t statusBytes) {
  flatbuffers::FlatBufferBuilder builder;
  auto port =
      format::writePort(builder, {value.argument, false, value.layout, {}, {}});
  auto exceptions = format::writeExceptions(builder, value.exceptions);
  const auto *compact = std::get_if<Value::Compact>(&value.ciphertexts);
  const auto *packed = std::get_if<Value::Packed>(&value.ciphertexts);
  model::Ring ring = compact  ? compact->ring
                     : packed ? packed->ring
                              : model::Ring();
  return format::finish(
      builder,
      schema::CreateValue(builder, port, formOf(value), value.lweDimension,
                          value.isFresh, ring.polynomialSize,
                          compact ? compact->bits : 0, statusBytes, exceptions,
                          value.isRounded));
}

/// From the description alone, so the value need not have its words yet.
uint64_t bulkBytes(const Value &value) {
  if (const auto *compact = std::get_if<Value::Compact>(&value.ciphertexts))
    return compact->wordCount() * sizeof(uint64_t);
  uint64_t bodies = value.layout.ciphertextCount() * sizeof(uint64_t);
  return seededBodiesOf(value) ? sizeof(Seed::bytes) + bodies
                               : bodies * (value.lweDimension + 1);
}

uint64_t fileBytes(const Value &value, uint64_t statusBytes = 0) {
  return format::fileSize(describe(value, statusBytes).size(),
                          statusBytes + bulkBytes(value));
}

/// A value with the description of this result, and no words.
Value resultOf(const format::Port &port, model::Ring ring) {
  Value value{{}, ring.lweDimension(), port.layout, {}};
  if (port.compression.bits)
    value.ciphertexts = compactFormOf(port, ring);
  return value;
}

model::Ring readRing(const schema::Value &stored) {
  uint32_t size = stored.polynomial_size();
  require(std::has_single_bit(size) && size <= stored.lwe_dimension() &&
              stored.lwe_dimension() % size == 0,
          "the value's polynomial size, ", size,
          ", is not a power of two that divides its dimension");
  return {stored.lwe_dimension() / size, size};
}

Value::Compact readCompactForm(const schema::Value &stored, uint64_t count) {
  require(stored.bits() >= 1 && stored.bits() <= model::modulusLog,
          "the value's words have ", stored.bits(), " bits, not 1 to 64");
  return {readRing(stored), stored.bits(), count, {}};
}

Value readDescription(const schema::Value &stored,
                      const format::OpenFile &file) {
  require(stored.form() <= ValueForm::MAX,
          "the value's form is unknown; a newer Lutsmith may know it");
  require(stored.lwe_dimension() <=
              model::maxGlweDimension * model::maxPolynomialSize,
          "the value's dimension, ", stored.lwe_dimension(), ", is too large");
  format::Port port = format::readPort(*stored.layout());
  Value value{file.identity,          stored.lwe_dimension(),
              std::move(port.layout), {},
              stored.fresh(),         std::move(port.name)};
  value.exceptions =
      format::readExceptions(stored.exceptions(), file.flatbuffer.size());
  value.isRounded = stored.rounded();
  if (stored.form() == ValueForm::Seeded)
    value.ciphertexts = Value::Seeded();
  if (stored.form() == ValueForm::Packed)
    value.ciphertexts = Value::Packed{{}, readRing(stored)};
  if (stored.form() == ValueForm::Compact)
    value.ciphertexts = readCompactForm(stored, value.layout.ciphertextCount());
  return value;
}

/// They end the bulk, since only the keys tell how long each should be.
void takeSelectors(Value &value, Bytes &bulk) {
  uint64_t preceding = bulkBytes(value);
  require(bulk.size() > preceding + sizeof(Seed::bytes) &&
              bulk.size() % sizeof(uint64_t) == 0,
          "the value's selectors are missing or incomplete");
  readSeeded(bulk.subspan(preceding), value.selectors);
  bulk = bulk.first(preceding);
}

void readWords(Value &value, Bytes bulk) {
  if (auto *seeded = seededBodiesOf(value))
    return readSeeded(bulk, *seeded);
  if (auto *compact = std::get_if<Value::Compact>(&value.ciphertexts)) {
    compact->words.resize(compact->wordCount());
    return format::take(bulk, compact->words);
  }
  auto &whole = std::get<Value::Whole>(value.ciphertexts);
  whole.resize(value.layout.limbs.size());
  for (Ciphertexts &limb : whole) {
    limb = std::make_shared<Array<uint64_t>>(
        size_t{value.layout.elementCount()} * (value.lweDimension + 1));
    format::take(bulk, *limb);
  }
}

enum class Role { Ordinary, Status };

std::vector<Value> readValues(Bytes files, Role role);

Value readValue(Bytes file, Role role) {
  format::OpenFile opened = format::open(file, {format::FileKind::Value});
  const auto &stored = format::verifiedRoot<schema::Value>(opened.flatbuffer);
  Value value = readDescription(stored, opened);
  require(
      value.exceptions.empty() == (role == Role::Ordinary),
      "the file is malformed: only a status lists exceptions, and each must");
  if (uint64_t bytes = stored.status_bytes()) {
    require(role == Role::Ordinary && !value.isFresh &&
                bytes <= opened.bulk.size(),
            "the file is malformed: this value can have no such status");
    for (Value &status : readValues(opened.bulk.first(bytes), Role::Status))
      value.statuses.push_back(std::make_shared<Value>(std::move(status)));
    opened.bulk = opened.bulk.subspan(bytes);
  }
  if (value.layout.selectorCount() > 0)
    takeSelectors(value, opened.bulk);
  opened.requireBulk(bulkBytes(value));
  readWords(value, opened.bulk);
  return value;
}

std::vector<Value> readValues(Bytes files, Role role) {
  std::vector<Value> values;
  do {
    Bytes file = format::firstFile(files);
    // The copy is aligned.
    values.push_back(readValue(std::vector(file.begin(), file.end()), role));
    files = files.subspan(file.size());
  } while (!files.empty());
  return values;
}

} // namespace

void readSeeded(Bytes bulk, crypto::SeededBodies &seeded) {
  format::take(bulk, seeded.seed.bytes);
  seeded.bodies.resize(bulk.size() / sizeof(uint64_t));
  format::take(bulk, seeded.bodies);
}

Value Value::deserialize(Bytes file) { return readValue(file, Role::Ordinary); }

std::vector<Value> Value::deserializeAll(Bytes files) {
  return readValues(files, Role::Ordinary);
}

format::Contents Value::contents() const {
  std::vector<Bytes> sections;
  if (const auto *seeded = seededBodiesOf(*this))
    sections = {seeded->seed.bytes, format::bytesOf(seeded->bodies)};
  else if (const auto *compact = std::get_if<Compact>(&ciphertexts))
    sections = {format::bytesOf(compact->words)};
  else
    for (const Ciphertexts &limb : std::get<Whole>(ciphertexts))
      sections.push_back(format::bytesOf(*limb));
  if (layout.selectorCount() > 0)
    sections.insert(sections.end(),
                    {selectors.seed.bytes, format::bytesOf(selectors.bodies)});
  std::vector<uint8_t> statusFiles;
  for (const Status &status : statuses)
    std::ranges::copy(status->contents().write(),
                      std::back_inserter(statusFiles));
  return {format::FileKind::Value, keySet, describe(*this, statusFiles.size()),
          std::move(sections), std::move(statusFiles)};
}

uint64_t inputBytes(const format::ClientProgram &program, size_t function) {
  model::Ring ring = program.parameters.ring;
  uint64_t bytes = 0;
  for (const format::Port &port : program.function(function).arguments) {
    if (port.clear)
      continue;
    Value value{
        {}, ring.lweDimension(), port.layout, Value::Seeded(), true, port.name};
    if (port.isPackedArgument())
      value.ciphertexts = Value::Packed{{}, ring};
    if (program.parameters.publicKey)
      value.ciphertexts = Value::Compact{
          ring, model::modulusLog, port.layout.ciphertextCount(), {}};
    bytes += fileBytes(value);
    if (port.layout.selectorCount() > 0)
      bytes += sizeof(Seed::bytes) +
               selectorBodyBytes(port.layout, program.parameters);
  }
  return bytes;
}

uint64_t outputBytes(const format::ClientProgram &program, size_t function) {
  model::Ring ring = program.parameters.ring;
  const format::Signature &signature = program.function(function);
  uint64_t bytes = 0, statusBytes = 0;
  if (signature.status) {
    Value status = resultOf(*signature.status, ring);
    status.exceptions = program.exceptions;
    statusBytes = fileBytes(status);
  }
  for (const format::Port &port : signature.results)
    bytes += fileBytes(resultOf(port, ring), statusBytes);
  return bytes;
}

} // namespace lutsmith
