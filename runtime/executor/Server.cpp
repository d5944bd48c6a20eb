#include "runtime/executor/Server.h"

#include "runtime/executor/Executor.h"
#include "runtime/executor/Rounding.h"
#include "runtime/format/Parameters.h"

#include <map>

namespace lutsmith::executor {
namespace {

using format::Port;
using format::Signature;

/// Enough to keep the back end busy, unless all their buffers together would
/// exceed a budget.
size_t rowsAtOnce(const format::Function &function, const Backend &backend) {
  constexpr double budgetBytes = 1 << 30;
  double bytes = 1;
  for (const format::BufferType &type : function.buffers)
    bytes += double(backend.laneBytes(type)) * type.lanes;
  return std::clamp<double>(budgetBytes / bytes, 1, backend.tileLanes());
}

/// The outputs of each row, whose arguments are acceptable.
Outputs compute(const Signature &signature, const format::Function &body,
                Rows rows, const BackendFactory &makeBackend,
                const Monitor &monitor) {
  Outputs results;
  size_t count = 0;
  auto backend = makeBackend(body, [&](double fraction) {
    if (monitor)
      monitor(count ? (results.size() + fraction * count) / rows.size() : 0);
  });
  std::vector<Port> outputs = signature.outputs();
  for (size_t most = rowsAtOnce(body, *backend);
       results.size() < rows.size();) {
    count = std::min(most, rows.size() - results.size());
    std::vector<Buffers> calls(count, Buffers(body.buffers.size()));
    for (size_t call = 0; call < count; ++call)
      for (size_t i = 0; const Argument &argument : rows[results.size() + call])
        backend->place(argument, signature.arguments[i++], calls[call]);
    execute(body, outputs, calls, *backend);
    std::ranges::move(backend->takeResults(outputs, calls),
                      std::back_inserter(results));
  }
  return results;
}

/// Runs the runtime's own small functions, which report no progress.
Compute quietly(const BackendFactory &makeBackend, const Monitor &monitor) {
  return [&makeBackend, monitor](const Signature &ports,
                                 const format::Function &body, Rows rows) {
    return compute(ports, body, rows, makeBackend, [&](double) {
      if (monitor)
        monitor(0);
    });
  };
}

/// Rows in which each rounded value is replaced with its restoration.
struct RestoredRows {
  RestoredRows(Rows given, const model::Parameters &parameters,
               const Compute &compute)
      : rows(given.begin(), given.end()) {
    std::vector<const Value *> rounded;
    std::vector<const Value **> places;
    for (std::vector<Argument> &row : rows)
      for (Argument &argument : row)
        if (auto *value = std::get_if<const Value *>(&argument);
            value && (*value)->isRounded) {
          rounded.push_back(*value);
          places.push_back(value);
        }
    if (!rounded.empty())
      values = restoreValues(rounded, parameters, compute);
    for (size_t i = 0; i < values.size(); ++i)
      *places[i] = &values[i];
  }

  std::vector<std::vector<Argument>> rows;
  std::vector<Value> values;
};

} // namespace

std::vector<Value> compact(std::vector<Value> values,
                           const EvaluationKeys &keys,
                           const BackendFactory &makeBackend) {
  const model::Parameters &parameters = keys.parameters();
  std::vector<Value *> large;
  auto note = [&](Value &value) {
    value.requireKeySet(keys.keySet(), parameters.ring, "the value",
                        "the evaluation keys");
    if (!value.isFresh && !value.isRounded && roundingUnder(parameters).bits) {
      format::requireBoundaryDigits(value.layout, *parameters.boundary);
      large.push_back(&value);
    }
  };
  std::map<Value::Status, std::shared_ptr<Value>> copies;
  for (Value &value : values) {
    note(value);
    for (Value::Status &status : value.statuses) {
      std::shared_ptr<Value> &copy = copies[status];
      if (!copy)
        note(*(copy = std::make_shared<Value>(*status)));
      status = copy;
    }
  }
  if (large.empty())
    return values;
  std::vector<Value> rounded =
      roundValues(std::vector<const Value *>(large.begin(), large.end()),
                  parameters, quietly(makeBackend, {}));
  for (size_t i = 0; i < large.size(); ++i) {
    rounded[i].statuses = std::move(large[i]->statuses);
    rounded[i].exceptions = std::move(large[i]->exceptions);
    *large[i] = std::move(rounded[i]);
  }
  return values;
}

Outputs serve(const Program &program, size_t function, Rows rows,
              const EvaluationKeys &keys, const BackendFactory &makeBackend,
              const Monitor &monitor) {
  const format::ClientProgram &client = program.client();
  const Signature &signature = client.function(function);
  format::requireParameters(keys.parameters(), client.parameters,
                            "the evaluation keys");
  requireAcceptable(rows, signature, client, keys);
  // While statuses are merged there is no progress, but the monitor may cancel.
  Monitor finishing = [&](double) {
    if (monitor)
      monitor(1);
  };
  return computeWithStatuses(
      program, function, rows, keys,
      [&](const Signature &ports, const format::Function &body, Rows given) {
        bool isMerge = &body != &program.function(function);
        RestoredRows restored(given, keys.parameters(),
                              quietly(makeBackend, monitor));
        return compute(ports, body, restored.rows, makeBackend,
                       isMerge ? finishing : monitor);
      });
}

} // namespace lutsmith::executor
