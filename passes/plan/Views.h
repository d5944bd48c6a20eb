// Values that only rearrange others: their lanes, their bits or their range.
#pragma once

#include "passes/plan/Encoded.h"

namespace lutsmith::plan {

/// If `convertsFirst`, the source is converted and then gathered, which is
/// shared with its other readers; else only the gathered lanes are converted.
Ref gather(const Ref &source, const MatrixRef &matrix,
           bool convertsFirst = true);
Ref concat(std::vector<Ref> parts, const Range &range);
/// (source >> shift) mod 2^width, or all of it if the width is 0. It lies in
/// `range`.
Ref unpack(const Ref &source, unsigned shift, unsigned width,
           const Range &range);
Ref unpack(const Ref &source, unsigned shift, unsigned width = 0);
/// The source, known to lie in `range`.
inline Ref narrow(const Ref &source, const Range &range) {
  return range == source->range ? source : unpack(source, 0, 0, range);
}

} // namespace lutsmith::plan
