#include "passes/parameters/TuningIr.h"

#include "passes/parameters/LimitsIr.h"

#include "llvm/Support/Base64.h"

using namespace mlir;

namespace lutsmith::parameters {

FailureOr<Calibration> calibrationOf(Location location,
                                     ArrayRef<std::string> entries) {
  Calibration calibration;
  for (StringRef entry : entries) {
    auto [name, digits] = entry.split(':');
    uint32_t parts = 0;
    if (digits.getAsInteger(10, parts) || parts > 1000 * Calibration::unit)
      return emitError(location, "the calibration has a bad factor: ") << entry;
    auto found = llvm::find(primitiveNames, std::string_view(name));
    if (name == "contention")
      calibration.contention = parts;
    else if (found != primitiveNames.end())
      calibration.factors[found - primitiveNames.begin()] = parts;
    else
      return reject(location, "there is no primitive '" + name.str() + "'",
                    "make a new calibration with `lutsmith calibrate`");
  }
  return calibration;
}

LogicalResult tune(Limits &limits, Location location, StringRef pins,
                   ArrayRef<std::string> calibration) {
  FailureOr<Calibration> speeds = calibrationOf(location, calibration);
  if (failed(speeds))
    return failure();
  limits.calibration = *speeds;
  if (pins.empty())
    return success();
  if (limits.existingKeys)
    return reject(location, "the compatible circuit fixes the parameters",
                  "leave out parameters or compatible_with");
  std::vector<char> text;
  if (llvm::Error error = llvm::decodeBase64(pins, text))
    return emitError(location, toString(std::move(error)));
  try {
    limits.pins = Pins::parse({text.data(), text.size()});
  } catch (const std::invalid_argument &error) {
    return emitError(location, error.what());
  }
  limits.publicKey |= limits.pins.publicKey;
  return success();
}

} // namespace lutsmith::parameters
