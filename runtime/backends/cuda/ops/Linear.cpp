// The operations that only add up ciphertexts.
#include "runtime/backends/cuda/Lanes.h"

namespace lutsmith::cuda {
namespace {

/// runtime/ops makes its sums itself, and so they find their queue here.
thread_local Queue *queueOfSums;

struct QueuedSum {
  std::span<uint64_t> result;
  std::vector<Sum::Term> terms = {};
  uint64_t body = 0;

  void add(std::span<const uint64_t> term, int64_t weight) {
    if (term.size() == 1)
      body += term[0] * weight;
    else
      terms.push_back({addressOf(term), uint64_t(weight)});
  }

  void finish(uint64_t bias = 0) {
    // One block would take milliseconds for a sum of thousands.
    constexpr size_t manyTerms = 32;
    uint32_t size = sizeOf(result),
             words = terms.size() > manyTerms ? Grid::usualThreads : size;
    Address<const Sum::Term> copy = queueOfSums->copyOf(terms);
    for (uint32_t first = 0; first < size; first += words)
      queueOfSums->add(0,
                       Sum{addressOf(result), copy, uint32_t(terms.size()),
                           first, std::min(words, size - first), body + bias});
  }
};

template <class Op>
void enqueueSum(const auto &op, const Lane &lane, Steps &steps) {
  queueOfSums = &steps.queue;
  Op::template compute<QueuedSum>(op, lane);
}

} // namespace

void enqueue(const schema::Combine &op, const Lane &lane, Steps &steps) {
  enqueueSum<ops::Combine>(op, lane, steps);
}

/// A packed argument was expanded as it was placed.
void enqueue(const schema::Map &op, const Lane &lane, Steps &steps) {
  enqueueSum<ops::Map>(op, lane, steps);
}

void enqueue(const schema::Scale &op, const Lane &lane, Steps &steps) {
  enqueueSum<ops::Scale>(op, lane, steps);
}

void enqueue(const schema::Take &op, const Lane &lane, Steps &steps) {
  enqueueSum<ops::Take>(op, lane, steps);
}

void enqueue(const schema::SelectorSum &op, const Lane &lane, Steps &steps) {
  std::vector<Matrix> terms;
  for (const schema::View *operand : *op.operands())
    terms.push_back(addressOf<Complex>(lane[*operand]));
  std::span result = lane[op.result()];
  steps.queue.add(
      0, AlternatingSum{addressOf<Complex>(result), steps.queue.copyOf(terms),
                        uint32_t(terms.size()), uint32_t(sizeOf(result) / 2)});
}

} // namespace lutsmith::cuda
