// libFuzzer's entry to every reader of untrusted bytes; `make fuzz` runs it.
// Whatever loads is also used, since the loaders vouch for that.
#include "runtime/backends/Run.h"
#include "runtime/client/SecretKey.h"
#include "runtime/hosts/common/Printing.h"
#include "runtime/hosts/common/Reading.h"
#include "runtime/platform/Errors.h"

#include <cstring>

namespace lutsmith {
namespace {

using format::Bytes;
using format::FileKind;

/// Larger work is slow, and no more revealing.
constexpr uint64_t maxLanes = 4096;

/// With a sound header and checksum, which mutation would never find.
std::vector<uint8_t> resealed(Bytes file, FileKind kind) {
  constexpr size_t versionAt = 8, sizeAt = 32;
  uint64_t described;
  std::memcpy(&described, &file[sizeAt], sizeof described);
  Bytes body = file.subspan(format::fileSize(0, 0));
  Bytes flatbuffer = body.first(std::min(described, body.size()));
  format::Contents contents{kind,
                            {},
                            {flatbuffer.begin(), flatbuffer.end()},
                            {body.subspan(flatbuffer.size())}};
  // The new header has today's version, so opening it would upgrade nothing.
  if (file[versionAt] == 1 && kind != FileKind::Value)
    contents.flatbuffer = format::upgrade(contents.flatbuffer, kind, 1);
  return contents.write();
}

WideIntegers lowestOf(const format::Layout &layout) {
  WideIntegers integers{uint32_t(layout.low.size()), {}};
  for (size_t i = 0; i < layout.elementCount(); ++i)
    std::ranges::copy(layout.low, std::back_inserter(integers.data));
  return integers;
}

bool isSmall(const format::Port &port) {
  return port.layout.elementCount() <= maxLanes;
}

void use(const format::ClientProgram &program) {
  format::ClientProgram::deserialize(program.contents().write());
  for (size_t i = 0; i < program.functions.size(); ++i) {
    text::printSignature(program.functions[i]);
    inputBytes(program, i);
    outputBytes(program, i);
  }
}

void use(const Program &program) {
  use(program.client());
  const format::Signature &signature = program.client().function(0);
  auto isNarrow = [](const auto &buffer) { return buffer.lanes <= maxLanes; };
  if (!std::ranges::all_of(program.function(0).buffers, isNarrow) ||
      !std::ranges::all_of(signature.arguments, isSmall) ||
      !std::ranges::all_of(signature.results, isSmall))
    return;
  std::vector<WideIntegers> arguments;
  for (const format::Port &port : signature.arguments)
    arguments.push_back(lowestOf(port.layout));
  std::vector<WideIntegers> results = simulate(program, 0, arguments, 1);
  text::printResults(signature, results);
}

void use(Value value) {
  static const SecretKey secret =
      SecretKey::generate({{1, 2048}, {}, {}, {}, {}});
  Value::deserialize(value.contents().write());
  if (value.layout.elementCount() > maxLanes ||
      value.layout.ciphertextCount() > 64)
    return;
  value.keySet = secret.keySet();
  text::printValue(value.layout, secret.decrypt(value));
  secret.decrypt(stack(std::vector<const Value *>{&value, &value}));
}

void load(Bytes file) {
  constexpr size_t kindAt = 12;
  auto kind = static_cast<FileKind>(file[kindAt]);
  std::vector<uint8_t> sound = resealed(file, kind);
  switch (kind) {
  case FileKind::Program:
    return use(Program(std::move(sound)));
  case FileKind::ClientProgram:
    return use(format::ClientProgram::deserialize(sound));
  case FileKind::SecretKey:
    return void(SecretKey::deserialize(sound));
  case FileKind::EvaluationKeys:
    return void(EvaluationKeys::deserialize(sound));
  case FileKind::Value:
    return use(Value::deserialize(sound));
  case FileKind::PublicKey:
    return use(PublicKey::deserialize(sound).program());
  }
  Value::deserializeAll(file);
}

void readArgument(Bytes file, uint32_t fractionBits) {
  format::Port port;
  format::Layout &layout = port.layout;
  layout.kind =
      fractionBits ? schema::NumberKind::Fixed : schema::NumberKind::Integer;
  layout.fractionBits = fractionBits;
  layout.low = {0, ~uint64_t{0}};
  layout.high = {0, 1};
  text::Numbers numbers(port);
  std::string_view text(reinterpret_cast<const char *>(file.data()),
                        file.size());
  if (text.starts_with('\x93'))
    text::readNpy(file, numbers);
  else if (text.starts_with('['))
    text::readJson(text, numbers);
  else
    text::readCsv(text, numbers, fractionBits > 0);
}

} // namespace
} // namespace lutsmith

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace lutsmith;
  try {
    if (size >= format::fileSize(0, 0) && data[0] == 'L')
      load({data, size});
    else
      readArgument({data, size}, size % 2 * 8);
  } catch (const FormatError &) {
  } catch (const KeyMismatchError &) {
  } catch (const Raised &) {
  } catch (const std::invalid_argument &) {
  } catch (const std::length_error &) {
  }
  return 0;
}
