// Why a search failed, in the words of the user's options.
#include "passes/parameters/Search.h"

#include <format>

namespace lutsmith::parameters {

Explanation explain(const Failure &failure, const Limits &limits) {
  if (failure.cause == Failure::KeysTooLarge)
    return {std::format("this needs {} bytes of evaluation keys, and the limit "
                        "is {}",
                        failure.bytes.count, limits.maxKeyBytes.count),
            std::format("pass max_key_bytes={} or more", failure.bytes.count)};
  if (failure.cause == Failure::InputsTooLarge)
    return {
        std::format("the arguments need {} bytes, and the limit is {}",
                    failure.bytes.count, limits.maxInputBytes.count),
        std::format("pass max_input_bytes={} or more", failure.bytes.count)};
  if (limits.pins.any())
    return {std::format("no plan with the pinned parameters keeps the failure "
                        "probability here under 2^{:g}",
                        limits.log2FailureProbability),
            "pin fewer parameters, or raise p_fail"};
  if (limits.existingKeys)
    return {"the keys of the compatible circuit cannot compute this",
            std::format("compile both functions together, as a dict, in place "
                        "of compatible_with{}",
                        limits.sanitizes
                            ? "; or compile the first with sanitize=True, "
                              "since this one sanitises its results"
                            : "")};
  return {std::format("no parameters keep the failure probability here under "
                      "2^{:g}",
                      limits.log2FailureProbability),
          "forbid less, narrow the values, or raise p_fail"};
}

} // namespace lutsmith::parameters
