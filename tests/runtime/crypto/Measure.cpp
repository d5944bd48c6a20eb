#include "tests/runtime/crypto/Measure.h"

#include "runtime/algorithms/Packing.h"
#include "runtime/entities/KeyLayout.h"
#include "runtime/model/Cost.h"

#include <algorithm>

namespace lutsmith::crypto {
namespace {

Words noiselessLwe(const Party &party, uint64_t phase) {
  Words ciphertext = randomWords(lweSize(party.ring));
  ciphertext.back() += phase - decrypt(party.secret, ciphertext);
  return ciphertext;
}

} // namespace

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
  std::vector<BootstrapJob> jobs(model::chunkSize, job);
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

} // namespace lutsmith::crypto
