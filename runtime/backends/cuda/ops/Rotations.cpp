// The operations that rotate. They keep to the same stages, so that one launch
// takes the rotations of a whole batch.
#include "runtime/backends/cuda/Lanes.h"
#include "runtime/core/rotation/Bootstrap.h"
#include "runtime/core/rotation/RotatedGgsw.h"

namespace lutsmith::cuda {
namespace {

enum : Stage { Switching, Rotating, Extracting, Extracted };

Rotate jobOn(Address<const uint32_t> small, uint32_t precision, Words out) {
  Rotate job{};
  job.small = small, job.precision = precision, job.out = out;
  return job;
}

/// The random draws of sanitising are secrets that need constant time, so the
/// host makes them, and they never leave it. It rerandomises the input.
ConstWords rerandomized(ConstWords input, std::span<const uint64_t> table,
                        uint32_t key, Steps &steps) {
  Words out = steps.newLwe();
  steps.queue.beforehand([=, &steps] {
    std::vector<uint64_t> words(crypto::lweSize(steps.ring));
    download(words, input);
    crypto::BootstrapJob job{.input = words, .table = table};
    crypto::SanitizingScratch scratch;
    crypto::prepareSanitizing(job, scratch, key, steps.keys.onHost);
    upload(out, job.input);
  });
  return out;
}

/// And it takes the result out of the accumulator.
void extractSanitized(Words out, const Rotate &job,
                      std::span<const uint64_t> table, uint32_t key,
                      const Steps &steps) {
  std::vector<uint64_t> accumulator(crypto::glweSize(steps.ring)),
      result(crypto::lweSize(steps.ring));
  uint32_t shift;
  download(accumulator, job.out);
  download({&shift, 1}, job.deferredShift);
  crypto::extractSanitized(
      result,
      {.table = table, .accumulator = accumulator, .deferredShift = &shift},
      key, steps.keys.onHost);
  upload(out, result);
}

} // namespace

void enqueue(const schema::Bootstrap &op, const Lane &lane, Steps &steps) {
  std::span table = op.encrypted_table()
                        ? std::span<const uint64_t>()
                        : ops::Bootstrap::clearTable(op, lane.index);
  ConstWords input = addressOf(lane[op.operand()]);
  if (op.sanitizes())
    input = rerandomized(input, table, op.key(), steps);
  Rotate job = jobOn(steps.switchKey(Switching, input, op.key()),
                     op.precision(), steps.newGlwe());
  job.interleaveLog = op.interleave_log();
  job.extensionLog = op.extension_log();
  job.tableSize = table.size();
  job.table = table.empty()
                  ? addressOf<const uint64_t>(lane[*op.encrypted_table()])
                  : steps.queue.copyOfConstant(table);
  if (op.sanitizes())
    job.deferredShift = steps.queue.temporary<uint32_t>(1);
  steps.rotate(Rotating, job, op.key());
  for (const schema::Extraction *extraction : *op.extractions())
    if (Words result = addressOf(lane[extraction->result()]); op.sanitizes())
      steps.queue.afterwards([=, &steps, key = op.key()] {
        extractSanitized(result, job, table, key, steps);
      });
    else
      steps.extract(Extracting, result, job.out, job.precision,
                    ops::tapsOf(*extraction));
}

void enqueue(const schema::CircuitBootstrap &op, const Lane &lane,
             Steps &steps) {
  const model::Selectors &selectors = *steps.parameters.selectors;
  std::vector<uint64_t> halves = crypto::selectorTableOf(selectors.gadget);
  Rotate job =
      jobOn(steps.switchKey(Switching, addressOf(lane[op.operand()]), op.key()),
            op.precision(), steps.newGlwe());
  job.interleaveLog = selectors.interleaveLog();
  job.table = steps.queue.copyOf(halves);
  job.tableSize = halves.size();
  steps.rotate(Rotating, job, op.key());
  for (const schema::Extraction *extraction : *op.extractions()) {
    std::vector<ConstWords> levels;
    for (uint32_t level = 0; level < selectors.gadget.levels; ++level) {
      Words lwe = steps.newLwe();
      steps.extract(Extracting, lwe, job.out, job.precision,
                    ops::tapsOf(*extraction), halves[level], level);
      levels.push_back(lwe);
    }
    steps.liftSelector(Extracted,
                       addressOf<Complex>(lane[extraction->result()]), levels);
  }
}

void enqueue(const schema::SharedBootstrap &op, const Lane &lane,
             Steps &steps) {
  Address<const uint32_t> small =
      steps.switchKey(Switching, addressOf(lane[op.operand()]), op.key());
  auto rotate = [&](Words out, ConstWords table) {
    Rotate job = jobOn(small, op.precision(), out);
    job.table = table;
    steps.rotate(Rotating, job, op.key());
  };
  Address<Complex> ggsw;
  if (op.by_ggsw()) {
    Array<uint64_t> gadget = crypto::gadgetRows(steps.parameters);
    ConstWords tables = steps.queue.copyOf(gadget);
    Words rows = steps.queue.temporary(gadget.size());
    for (size_t at = 0; at < gadget.size(); at += crypto::glweSize(steps.ring))
      rotate(rows + at, tables + at);
    ggsw = steps.queue.temporary<Complex>(gadget.size() / 2);
    uint32_t size = steps.ring.polynomialSize;
    addTransforms(steps.queue, Extracting, ggsw, rows, gadget.size() / size,
                  size);
  }
  for (size_t i = 0; uint32_t result : *op.results()) {
    ConstWords table = addressOf(lane[*op.tables()->Get(i++)]);
    Words rotated = steps.newGlwe();
    // As on the CPU, subtracting an encrypted zero gives a table of constants a
    // mask.
    if (ggsw)
      steps.queue.add(Extracted,
                      Cmux{rotated,
                           {{steps.keys.bootstrap[op.key()].encryptedZero}},
                           {{table}},
                           1,
                           1,
                           true,
                           gadgetOf(steps.parameters.selectors->gadget),
                           ggsw});
    else
      rotate(rotated, table);
    steps.sampleExtract(Extracted + 1, addressOf(lane[result]), {rotated});
  }
}

} // namespace lutsmith::cuda
