// The operations that start by making Glwes.
#include "runtime/backends/cuda/Lanes.h"
#include "runtime/core/rotation/RotatedGgsw.h"

namespace lutsmith::cuda {

void enqueue(const schema::Packing &op, const Lane &lane, Steps &steps) {
  std::vector<ConstWords> entries;
  for (uint32_t entry = 0; entry < 1u << op.count_log(); ++entry)
    entries.push_back(addressOf(ops::Packing::entryOf(op, lane, entry)));
  Words result = addressOf(lane[op.result()]),
        packed = op.fill() ? steps.newGlwe() : result;
  Stage ready = steps.pack(0, packed, entries);
  if (op.fill())
    steps.queue.add(
        ready,
        FillBoxes{result, packed, steps.ring.polynomialSize >> op.count_log()});
}

void enqueue(const schema::Lift &op, const Lane &lane, Steps &steps) {
  std::vector<ConstWords> levels;
  for (uint32_t operand : *op.operands())
    levels.push_back(addressOf(lane[operand]));
  steps.liftSelector(0, addressOf<Complex>(lane[op.result()]), levels);
}

void enqueue(const schema::ClearSelector &op, const Lane &lane, Steps &steps) {
  Array<uint64_t> rows = crypto::gadgetRows(steps.parameters);
  uint32_t size = steps.ring.polynomialSize;
  addTransforms(steps.queue, 0, addressOf<Complex>(lane[op.result()]),
                ops::ClearSelector::bitOf(op, lane)
                    ? steps.queue.copyOf(rows)
                    : ConstWords(steps.queue.zeros(rows.size())),
                rows.size() / size, size);
}

/// core/leveled/TensorProduct.cpp explains it.
void enqueue(const schema::TensorProduct &op, const Lane &lane, Steps &steps) {
  constexpr model::Gadget gadget = model::tensorGadget;
  Queue &queue = steps.queue;
  uint32_t size = steps.ring.polynomialSize, masks = steps.ring.glweDimension;
  Stage stage = 0;
  auto unwrapped = [&](ConstWords lwe) {
    Words packed = steps.newGlwe(), out = steps.newGlwe();
    stage = steps.pack(0, packed, {&lwe, 1});
    queue.add(stage++, Unwrap{out, packed, model::tensorTurnBits});
    return out;
  };
  Words left = unwrapped(addressOf(lane[op.left()])),
        right = unwrapped(addressOf(lane[op.right()]));

  size_t rowSize = steps.keys.matrixSize(1, gadget) / gadget.levels;
  Address<Complex> matrix = queue.temporary<Complex>(gadget.levels * rowSize);
  for (uint32_t level = 0; level < gadget.levels; ++level)
    addTransforms(queue, stage, matrix + level * rowSize, right, masks + 1,
                  size,
                  int(op.precision() + 2 * model::tensorTurnBits) -
                      int(gadget.baseLog * (level + 1)));
  Stage multiplying = ++stage;
  auto product = [&](uint32_t index) {
    Words out = queue.zeros(crypto::glweSize(steps.ring));
    queue.add(multiplying, Product{out, left + index * size, 1,
                                   gadgetOf(gadget), matrix, -1});
    return out;
  };
  Words sum = product(masks);
  for (uint32_t index = 0; index < masks; ++index)
    steps.subtractTimesSecret(++stage, sum, product(index), index);
  steps.sampleExtract(stage + 1, addressOf(lane[op.result()]), {sum});
}

} // namespace lutsmith::cuda
