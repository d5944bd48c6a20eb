#include "runtime/backends/cpu/Kernels.h"
#include "runtime/core/rotation/RotatedGgsw.h"

namespace lutsmith::cpu {

void compute(const schema::ClearSelector &op, const Lane &lane,
             const Context &context) {
  crypto::Ggsw result = asGgsw(lane[op.result()]);
  if (ops::ClearSelector::bitOf(op, lane))
    crypto::assembleGgsw(result, crypto::gadgetRows(context.keys.parameters),
                         context.keys, threadWorkspace());
  else
    std::ranges::fill(result, 0);
}

} // namespace lutsmith::cpu
