// Whole calls on encrypted values. Nothing here takes a secret key.
#pragma once

#include "runtime/client/EvaluationKeys.h"
#include "runtime/executor/Backend.h"
#include "runtime/loader/Program.h"

namespace lutsmith::executor {

/// A back end for this function, which reports its progress to the monitor.
using BackendFactory = std::function<std::unique_ptr<EncryptedBackend>(
    const format::Function &, Monitor)>;

/// The results of each row of arguments. Throws KeyMismatchError if the
/// program, the keys and the values do not belong together, and
/// std::invalid_argument at any other bad argument. Errors name the row.
Outputs serve(const Program &program, size_t function, Rows rows,
              const EvaluationKeys &keys, const BackendFactory &makeBackend,
              const Monitor &monitor);

/// The values as small as the keys can make them, with their statuses. Only a
/// composable result shrinks. Throws KeyMismatchError or FormatError.
std::vector<Value> compact(std::vector<Value> values,
                           const EvaluationKeys &keys,
                           const BackendFactory &makeBackend);

/// The outputs of a body, for rows that its signature accepts.
using Compute = std::function<Outputs(const format::Signature &,
                                      const format::Function &, Rows)>;

/// The part of `serve` that gives results their statuses; see Statuses.cpp.
Outputs computeWithStatuses(const Program &program, size_t function, Rows rows,
                            const EvaluationKeys &keys, const Compute &compute);

// The checks of Acceptance.cpp.

/// Throws std::invalid_argument.
void requireArgumentCount(const format::Signature &signature, size_t given);

/// Throws as `serve` does.
void requireAcceptable(std::span<const std::vector<Argument>> rows,
                       const format::Signature &signature,
                       const format::ClientProgram &program,
                       const EvaluationKeys &keys);

/// Whether the status's numbers mean the same in the program.
bool knowsStatus(const format::ClientProgram &program, const Value &status);

} // namespace lutsmith::executor
