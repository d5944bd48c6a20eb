#include "passes/Options.h"

#include "runtime/format/ClientProgram.h"
#include "runtime/format/Json.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

namespace lutsmith {
namespace {

using parameters::Calibration;
using parameters::Limits;

[[noreturn]] void refuse(const std::string &cause,
                         const std::string &advice = "") {
  throw std::invalid_argument(advice.empty() ? cause
                                             : cause + "\nnote: " + advice);
}

Calibration calibrationOf(const schema::OptionsT &given) {
  constexpr int32_t largest = 1000 * Calibration::unit;
  Calibration calibration;
  for (const auto &factor : given.calibration) {
    if (factor->parts < 0 || factor->parts > largest)
      refuse("the calibration has a bad factor for " + factor->name);
    auto found = llvm::find(ops::primitiveNames, factor->name);
    if (factor->name == "contention")
      calibration.contention = factor->parts;
    else if (found != ops::primitiveNames.end())
      calibration.factors[found - ops::primitiveNames.begin()] = factor->parts;
    else
      refuse("there is no primitive '" + factor->name + "'",
             "make a new calibration with `lutsmith calibrate`");
  }
  return calibration;
}

format::ClientProgram readProgram(const std::string &path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    refuse("cannot read " + path + ": " + file.getError().message());
  try {
    llvm::StringRef bytes = (*file)->getBuffer();
    return format::ClientProgram::deserialize(
        std::vector<uint8_t>(bytes.begin(), bytes.end()));
  } catch (const std::runtime_error &error) {
    refuse(path + ": " + error.what());
  }
}

void adoptKeys(const model::Parameters &keys, Limits &limits) {
  if (!keys.boundary)
    refuse("the compatible circuit is not composable",
           "compile it with composable=True");
  if (limits.publicKey && !keys.publicKey)
    refuse("the compatible circuit has no public key",
           "compile it with public_key=True");
  limits.existingKeys = keys;
  limits.publicKey = keys.publicKey;
}

} // namespace

CompileOptions CompileOptions::parse(const std::string &json) {
  flatbuffers::DetachedBuffer buffer = format::parseOptions(json);
  const schema::Options &stored = *schema::GetOptions(buffer.data());
  schema::OptionsT given;
  stored.UnPackTo(&given);
  if (!(given.log2_p_fail <= -1 && given.log2_p_fail >= -4096))
    refuse("the failure probability must lie between 2^-4096 and 1/2");

  CompileOptions options;
  Limits &limits = options.limits;
  limits = {.log2FailureProbability = given.log2_p_fail,
            .maxKeyBytes = {given.max_key_bytes},
            .maxInputBytes = {given.max_input_bytes},
            .publicKey = given.public_key,
            .compactValues = given.compact_values,
            .reservesSanitizing = given.reserves_sanitizing,
            .calibration = calibrationOf(given),
            .techniques = {given.prefer, given.forbid}};
  if (!given.compatible_with.empty()) {
    format::ClientProgram other = readProgram(given.compatible_with);
    adoptKeys(other.parameters, limits);
    options.inheritedExceptions = other.exceptions;
    if (stored.parameters())
      refuse("the compatible circuit fixes the parameters",
             "leave out parameters or compatible_with");
  } else if (stored.parameters()) {
    limits.pins = parameters::Pins::of(*stored.parameters());
    limits.publicKey |= limits.pins.publicKey;
  }
  options.threads = given.threads;
  options.composable = given.composable || given.compact_values ||
                       limits.existingKeys || limits.pins.boundary;
  options.preferred = given.prefer;
  options.forbidden = given.forbid;
  options.sanitize = given.sanitize;
  options.allowInsecure = given.allow_insecure;
  options.output = given.output;
  if (given.progress)
    options.onProgress = [shown = -1](double share) mutable {
      if (int percent = 100 * share; std::exchange(shown, percent) != percent)
        llvm::errs() << "progress: " << percent << "\n";
    };
  return options;
}

} // namespace lutsmith
