#include "tests/runtime/crypto/Support.h"

namespace lutsmith::crypto {
namespace {

EvaluationKeys makeKeys(const SecretKey &secret, const simd::Kernels &kernels) {
  SeededKeys seeded = generateKeys(secret);
  return expandKeys(secret.parameters(), seeded.seed, seeded.bodies, serialFor,
                    kernels);
}

} // namespace

std::vector<const simd::Kernels *> testedKernels() {
  auto supported = simd::supportedKernels();
  std::vector<const simd::Kernels *> all(supported.begin(), supported.end());
  all.push_back(&emulatedAvx512Kernels);
  return all;
}

Words randomWords(size_t count) {
  Words words(count);
  Generator(Seed::fresh(), 0).fill(std::span(words));
  return words;
}

void addProduct(std::span<uint64_t> sum, std::span<const uint64_t> a,
                std::span<const uint64_t> b) {
  size_t size = sum.size();
  for (size_t i = 0; i < size; ++i) {
    uint64_t factor = a[i];
    if (factor == 0)
      continue;
    for (size_t j = 0; j < size - i; ++j)
      sum[i + j] += factor * b[j];
    for (size_t j = size - i; j < size; ++j)
      sum[i + j - size] -= factor * b[j];
  }
}

testing::AssertionResult agrees(const Errors &errors, double predicted,
                                double low, double high) {
  static int measurements = 0;
  double ratio = errors.variance() / predicted;
  testing::Test::RecordProperty("ratio" + std::to_string(measurements++),
                                std::to_string(ratio));
  return testing::AssertionResult(low <= ratio && ratio <= high)
         << "the variance is " << ratio << " times the model's " << predicted
         << ", and should be from " << low << " to " << high << " times it";
}

Party::Party(const model::Parameters &parameters, const simd::Kernels &kernels)
    : ring(parameters.ring), secret(parameters), secretProduct(secret),
      keys(makeKeys(secret, kernels)) {}

Words Party::encrypt(uint64_t phase) const {
  SeededLwes seeded = crypto::encrypt(secret, {&phase, 1});
  Words ciphertext(lweSize(ring));
  expandLwe(ciphertext, seeded.seed, 0, seeded.bodies[0]);
  return ciphertext;
}

Words Party::noiselessGlwe(const Words &phases) const {
  Words ciphertext = randomWords(ring.lweDimension());
  ciphertext.insert(ciphertext.end(), phases.begin(), phases.end());
  secretProduct.addTo(Glwe(ciphertext).last(ring.polynomialSize),
                      Glwe(ciphertext).first(ring.lweDimension()));
  return ciphertext;
}

Words Party::glwePhases(ConstGlwe ciphertext) const {
  Words phases(ring.polynomialSize);
  secretProduct.addTo(phases, ciphertext.first(ring.lweDimension()));
  for (size_t i = 0; i < phases.size(); ++i)
    phases[i] = ciphertext[ring.lweDimension() + i] - phases[i];
  return phases;
}

Words Party::rotate(BootstrapJob job, uint64_t phase) {
  Words input = encrypt(phase), accumulator(glweSize(ring));
  job.input = input;
  job.accumulator = accumulator;
  bootstrap({&job, 1}, 0, keys, workspace);
  return accumulator;
}

uint64_t Party::extractPhase(ConstGlwe accumulator, uint32_t precision,
                             const std::vector<model::Tap> &taps) const {
  Words result(lweSize(ring));
  extract(result, accumulator, precision, taps, keys);
  return decrypt(secret, result);
}

Array<double> Party::selector(ConstGlwe accumulator, uint32_t precision,
                              const std::vector<model::Tap> &taps) {
  model::Gadget gadget = keys.parameters.selectors->gadget;
  Words levels(gadget.levels * lweSize(ring));
  extractSelector(levels, accumulator, precision, taps, keys);
  Array<double> result(ggswSize(ring, gadget));
  liftSelector(result, levels, keys, workspace);
  return result;
}

std::string describe(model::Ring ring) {
  return "k" + std::to_string(ring.glweDimension) + "N" +
         std::to_string(ring.polynomialSize);
}

std::string describe(model::Gadget gadget) {
  return "_" + std::to_string(gadget.baseLog) + "x" +
         std::to_string(gadget.levels);
}

} // namespace lutsmith::crypto
