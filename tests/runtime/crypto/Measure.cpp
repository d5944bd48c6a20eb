#include "tests/runtime/crypto/Measure.h"

#include "runtime/core/encryption/Matrices.h"
#include "runtime/core/entities/KeyLayout.h"
#include "runtime/core/leveled/Packing.h"
#include "runtime/core/rotation/RotatedGgsw.h"
#include "runtime/core/switching/Switching.h"
#include "runtime/model/Cost.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace lutsmith::crypto {
namespace {

Words noiselessLwe(const Party &party, uint64_t phase) {
  Words ciphertext = randomWords(lweSize(party.ring));
  ciphertext.back() += phase - decrypt(party.secret, ciphertext);
  return ciphertext;
}

Array<double> rotatedGgsw(Party &party, const Array<uint64_t> &rows) {
  size_t words = glweSize(party.ring);
  Words input = randomWords(lweSize(party.ring)), rotated(rows.size());
  std::vector<BootstrapJob> jobs;
  for (size_t at = 0; at < rows.size(); at += words)
    jobs.push_back({.input = input,
                    .encryptedTable = {&rows[at], words},
                    .accumulator = {&rotated[at], words}});
  bootstrap(jobs, 0, party.keys, party.workspace);
  Array<double> ggsw(rows.size());
  assembleGgsw(ggsw, rotated, party.keys, party.workspace);
  return ggsw;
}

} // namespace

uint64_t smallPhase(const uint32_t *ciphertext, std::span<const uint64_t> key,
                    uint32_t modulusLog) {
  return phaseOf(
      ciphertext[key.size()] -
          std::inner_product(key.begin(), key.end(), ciphertext, uint64_t{0}),
      modulusLog);
}

std::vector<Words> randomInputs(model::Ring ring, size_t count,
                                uint32_t zeros) {
  std::vector<Words> inputs;
  while (inputs.size() < count)
    for (uint64_t &word : inputs.emplace_back(randomWords(lweSize(ring))))
      word <<= zeros;
  return inputs;
}

std::vector<uint32_t> switched(const std::vector<Words> &inputs, size_t key,
                               const EvaluationKeys &keys) {
  std::vector<uint32_t> out(inputs.size() *
                            smallLweSize(keys.parameters.smallKeys[key]));
  keySwitch(out, std::vector<ConstLwe>(inputs.begin(), inputs.end()), key,
            keys);
  return out;
}

Errors freshErrors(const SecretKey &secret, size_t count) {
  Words phases = randomWords(count),
        ciphertext(lweSize(secret.parameters().ring));
  SeededLwes seeded = encrypt(secret, phases);
  Errors errors;
  for (size_t i = 0; i < count; ++i) {
    expandLwe(ciphertext, seeded.seed, i, seeded.bodies[i]);
    errors.addPhase(decrypt(secret, ciphertext) - phases[i]);
  }
  return errors;
}

Errors switchingErrors(const Party &party, size_t chunks, uint32_t zeros) {
  size_t size = smallLweSize(party.keys.parameters.smallKeys[0]);
  Errors errors;
  for (size_t chunk = 0; chunk < chunks; ++chunk) {
    std::vector<Words> inputs =
        randomInputs(party.ring, model::chunkSize, zeros);
    std::vector<uint32_t> out = switched(inputs, 0, party.keys);
    for (size_t i = 0; i < inputs.size(); ++i)
      errors.addPhase(smallPhase(&out[i * size], party.secret.smallKey(0)) -
                      decrypt(party.secret, inputs[i]));
  }
  return errors;
}

Errors modulusSwitchErrors(const SecretKey &secret, uint32_t resolutionLog,
                           size_t count) {
  const model::SmallKey &key = secret.parameters().smallKeys[0];
  Generator generator(Seed::fresh(), 0);
  std::vector<uint32_t> words(key.dimension + 1);
  Errors errors;
  for (size_t done = 0; done < count; ++done) {
    generator.fill(std::span(words));
    uint64_t before = smallPhase(words.data(), secret.smallKey(0));
    if (key.rotating == model::Rotating::ByAutomorphisms)
      modulusSwitchToOdd(words, resolutionLog);
    else
      modulusSwitch(words, resolutionLog, secret.parameters().smallKeys[0]);
    // A step stands for its own middle.
    errors.addPhase(
        smallPhase(words.data(), secret.smallKey(0), resolutionLog) +
        phaseOf(1, resolutionLog + 1) - before);
  }
  return errors;
}

Errors transformErrors(const simd::Kernels &kernels, model::Ring ring,
                       model::Gadget gadget, size_t products) {
  Party party({ring, {}, {}, {}, {}}, kernels);
  const simd::Transform &transform = party.keys.transform;
  simd::Shape shape = ggswShape(ring, gadget);
  double *scratch = party.workspace.scratchFor(shape, party.keys);
  size_t size = ring.polynomialSize;
  Array<double> matrix(transform.matrixSize(shape));
  Errors errors;
  for (size_t done = 0; done < products; ++done) {
    Words entries = randomWords(matrix.size()), limbs(size);
    Words source = randomWords(glweSize(ring));
    // Adds the product by `width` bits of the matrix, from `shift` up.
    auto addProduct = [&](Words &sum, int shift, int width) {
      for (size_t at = 0; at < entries.size(); at += size) {
        for (size_t i = 0; i < size; ++i)
          limbs[i] = entries[at + i] << (64 - shift - width) >> (64 - width);
        transform.setEntry(shape, matrix.data(), at / size / shape.outputs,
                           at / size % shape.outputs, limbs.data(), scratch);
      }
      transform.multiply(simd::Product<uint64_t>{shape, matrix.data(),
                                                 sum.data(), sum.data(),
                                                 source.data()},
                         scratch);
    };
    // Products by 16 bits are exact.
    Words difference(glweSize(ring));
    for (int shift = 48; shift >= 0; shift -= 16) {
      for (uint64_t &word : difference)
        word <<= 16;
      addProduct(difference, shift, 16);
    }
    std::ranges::transform(difference, difference.begin(), std::negate());
    addProduct(difference, 0, 64);
    for (uint64_t error : party.glwePhases(difference))
      errors.addPhase(error);
  }
  return errors;
}

void forRandomRotations(
    Party &party, BootstrapJob job, size_t count,
    const std::function<void(ConstGlwe accumulator)> &inspect) {
  std::vector<BootstrapJob> jobs(std::min<size_t>(count, model::chunkSize),
                                 job);
  std::vector<Words> inputs(jobs.size());
  std::vector<Words> accumulators(jobs.size(), Words(glweSize(party.ring)));
  for (size_t done = 0; done < count; done += jobs.size()) {
    for (size_t i = 0; i < jobs.size(); ++i) {
      jobs[i].input = inputs[i] = randomWords(lweSize(party.ring));
      jobs[i].accumulator = accumulators[i];
    }
    bootstrap(jobs, 0, party.keys, party.workspace);
    for (const Words &accumulator : accumulators)
      inspect(accumulator);
  }
}

std::vector<Words> rotationErrors(Party &party, uint32_t extensionLog,
                                  size_t count) {
  // Whatever the input, every coefficient is a quarter turn or its negative.
  const uint64_t quarter = phaseOf(1, 2);
  std::vector<Words> errors;
  forRandomRotations(party,
                     {.extensionLog = extensionLog, .table = {&quarter, 1}},
                     count, [&](ConstGlwe accumulator) {
                       for (uint64_t &phase :
                            errors.emplace_back(party.glwePhases(accumulator)))
                         phase = phase % (2 * quarter) - quarter;
                     });
  return errors;
}

model::PolynomialVariance heldRotationVariance(const EvaluationKeys &keys) {
  model::Ring ring = keys.parameters.ring;
  model::SmallKey key = keys.parameters.smallKeys[0];
  simd::BlockShape block = blockShape(ring, key);
  if (key.isCompact() && keys.transform.blockSize(block) ==
                             keys.transform.blockSize({block.ggsw, block.bits}))
    key.rotating = model::Rotating::InBlocksOf4;
  return model::rotationVariance(ring, key);
}

Errors tapErrors(const std::vector<Words> &rotations,
                 std::span<const model::Tap> taps, uint32_t boxes) {
  size_t size = rotations[0].size();
  Words weights(size);
  for (model::Tap tap : taps)
    weights[size - 1 - tap.box * size / boxes - tap.slot] = tap.weight;
  Errors errors;
  for (const Words &rotation : rotations) {
    Words sums(size);
    addProduct(sums, weights, rotation);
    for (uint64_t sum : sums)
      errors.addPhase(sum);
  }
  return errors;
}

double tapVariance(model::PolynomialVariance rotation,
                   std::span<const model::Tap> taps, uint32_t boxes) {
  model::Gain gain = model::extractionGain(taps, boxes);
  return gain.white * rotation.white + gain.coloured * rotation.coloured;
}

Errors packingErrors(Party &party, size_t entries, size_t count) {
  // Sixteenths of a box; the edges differ from the middle.
  std::vector<Errors> byPosition(16);
  Words packed(glweSize(party.ring));
  for (size_t done = 0; done < count; ++done) {
    std::vector<Words> zeros;
    while (zeros.size() < entries)
      zeros.push_back(noiselessLwe(party, 0));
    pack(packed, std::vector<ConstLwe>(zeros.begin(), zeros.end()), party.keys,
         party.workspace);
    fillBoxes(packed, entries, party.ring, party.workspace);
    Words phases = party.glwePhases(packed);
    for (size_t i = 0, box = phases.size() / entries; i < phases.size(); ++i)
      byPosition[i % box * 16 / box].addPhase(phases[i]);
  }
  return std::ranges::max(byPosition, {}, &Errors::variance);
}

void addCmuxErrors(Errors &errors, Party &party, ConstGgsw selector) {
  // The phases are half a turn apart, so the nearer one was selected.
  size_t size = party.ring.polynomialSize;
  Words result = party.noiselessGlwe(Words(size));
  cmux(result, selector, result,
       party.noiselessGlwe(Words(size, phaseOf(1, 1))), party.keys,
       party.workspace);
  for (uint64_t phase : party.glwePhases(result))
    errors.addPhase(phase - phaseOf(messageOf(phase, 1), 1));
}

Errors liftedCmuxErrors(Party &party, size_t count) {
  model::Gadget gadget = party.keys.parameters.selectors->gadget;
  Array<double> selector(ggswSize(party.ring, gadget));
  Errors errors;
  for (size_t done = 0; done < count; ++done) {
    Words levels;
    for (size_t level = 0; level < gadget.levels; ++level)
      std::ranges::copy(noiselessLwe(party, gadgetPower(gadget.baseLog, level)),
                        std::back_inserter(levels));
    liftSelector(selector, levels, party.keys, party.workspace);
    for (int use = 0; use < 4; ++use)
      addCmuxErrors(errors, party, selector);
  }
  return errors;
}

Errors directCmuxErrors(Party &party, size_t count) {
  SeededSelectors seeded = encryptSelectors(party.secret, Words(count, 1));
  Array<double> selector(
      ggswSize(party.ring, party.keys.parameters.selectors->gadget));
  Errors errors;
  for (size_t index = 0; index < count; ++index) {
    expandSelector(selector, seeded, index, party.keys);
    addCmuxErrors(errors, party, selector);
  }
  return errors;
}

Errors productErrors(Party &party, uint32_t precision, bool squares,
                     size_t count, uint64_t offset) {
  Errors errors;
  Words out(lweSize(party.ring));
  for (size_t done = 0; done < count; ++done) {
    Words messages = randomWords(2);
    uint64_t a = messages[0], b = messages[!squares];
    Words left = party.encrypt(phaseOf(a, precision) + offset);
    Words right = party.encrypt(phaseOf(b, precision) + offset);
    tensorProduct(out, left, squares ? left : right, precision, party.keys,
                  party.workspace);
    errors.addPhase(decrypt(party.secret, out) - phaseOf(a * b, precision));
  }
  return errors;
}

Errors rotatedGgswErrors(Party &party, bool masked, size_t count) {
  model::Ring ring = party.ring;
  Array<uint64_t> rows = gadgetRows(party.keys.parameters);
  // A half turn is the same under every rotation.
  Words half(ring.polynomialSize, phaseOf(1, 1)), out(glweSize(ring));
  Words constants(ring.lweDimension());
  constants.insert(constants.end(), half.begin(), half.end());
  Errors errors;
  for (size_t done = 0; done < count; ++done) {
    Array<double> ggsw = rotatedGgsw(party, rows);
    for (int tables = 0; tables < 8; ++tables) {
      rotateByGgsw(out, ggsw, masked ? party.noiselessGlwe(half) : constants, 0,
                   party.keys, party.workspace);
      for (uint64_t phase : party.glwePhases(out))
        errors.addPhase(phase - half[0]);
    }
  }
  return errors;
}

std::vector<double> errorsOf(const CompactLwes &compact,
                             const SecretKey &secret, const Words &phases) {
  Words ciphertext(lweSize(compact.ring));
  std::vector<double> errors;
  for (size_t i = 0; i < phases.size(); ++i) {
    compact.expand(ciphertext, i);
    errors.push_back(turns(decrypt(secret, ciphertext) - phases[i]));
  }
  return errors;
}

Errors compressionErrors(Party &party, model::Compression compression,
                         size_t entries, size_t blocks) {
  model::Ring ring = party.ring;
  Errors errors;
  for (size_t block = 0; block < blocks; ++block) {
    CompactLwes compact{
        compression.packed ? ring : model::Ring{ring.lweDimension(), 1},
        compression.bits,
        entries,
        {}};
    compact.words.resize(compact.wordCount());
    Words phases = randomWords(entries), packed(glweSize(ring));
    std::vector<Words> ciphertexts;
    for (uint64_t phase : phases)
      ciphertexts.push_back(party.encrypt(phase));
    std::vector<ConstLwe> views(ciphertexts.begin(), ciphertexts.end());
    views.resize(std::bit_ceil(entries));
    if (compression.packed)
      pack(packed, views, party.keys, party.workspace);
    compact.setBlock(0, compression.packed ? packed : ciphertexts[0]);
    for (double error : errorsOf(compact, party.secret, phases))
      errors.add(error);
  }
  return errors;
}

} // namespace lutsmith::crypto
