// Numbers and signatures as users see them.
#pragma once

#include "runtime/hosts/common/Forms.h"

namespace lutsmith::text {

/// The shortest text that reads back as the same double.
std::string printReal(double value);

/// As in "[-8, 7]", or "[-0.5, 0.25]" for fixed-point numbers.
std::string printRange(const format::Layout &layout);

/// JavaScript's has an n after each integer whose type a double cannot hold.
enum class Notation { Json, JavaScript };

/// A scalar or a tensor.
std::string printValue(const format::Layout &layout,
                       const WideIntegers &integers,
                       Notation notation = Notation::Json);

/// What the function returned, given all of its results. Throws
/// FormatError if they do not fit its form.
std::string printResults(const format::Signature &signature,
                         std::span<const WideIntegers> results,
                         Notation notation = Notation::Json);

/// The function's name, and a line for each argument.
std::string printSignature(const format::Signature &signature);

/// Every function, with the types and the ports of its parameters and results.
std::string printAsJson(const format::ClientProgram &program);

} // namespace lutsmith::text
