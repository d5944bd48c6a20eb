#include "runtime/backends/Run.h"
#include "runtime/hosts/c/Handles.h"
#include "runtime/hosts/common/Printing.h"
#include "runtime/hosts/common/Reading.h"

#include <numeric>

using namespace lutsmith;
using namespace lutsmith::capi;

namespace {

WideIntegers integersFor(const format::Port &port, const int64_t *numbers,
                         size_t size) {
  uint32_t words = port.layout.wordsEach();
  if (size % words)
    fail<std::invalid_argument>("each number of argument '", port.name,
                                "' takes ", words, " words");
  std::span all = given(numbers, size);
  return {words, {all.begin(), all.end()}};
}

void requireCount(size_t count, size_t expected, const char *items) {
  if (count != expected)
    fail<std::invalid_argument>("expected ", expected, " ", items, ", not ",
                                count);
}

/// Hands all of them to the caller, or none.
void release(std::vector<Value> values, std::span<lutsmith_value *> outputs) {
  std::vector<std::unique_ptr<lutsmith_value>> owned;
  for (Value &value : values)
    owned.push_back(std::make_unique<lutsmith_value>(std::move(value)));
  for (size_t i = 0; i < outputs.size(); ++i)
    outputs[i] = owned[i].release();
}

} // namespace

const char *lutsmith_last_error() { return lastError; }

lutsmith_status lutsmith_make_secret_key(const lutsmith_client *client,
                                         lutsmith_secret_key **out) {
  return create(out,
                [&] { return SecretKey::generate(given(client).parameters); });
}

lutsmith_status lutsmith_make_evaluation_keys(const lutsmith_secret_key *secret,
                                              lutsmith_evaluation_keys **out) {
  return create(out, [&] { return given(secret).makeEvaluationKeys(); });
}

lutsmith_status lutsmith_make_public_key(const lutsmith_client *client,
                                         const lutsmith_secret_key *secret,
                                         lutsmith_public_key **out) {
  return create(out,
                [&] { return given(secret).makePublicKey(given(client)); });
}

lutsmith_status lutsmith_encrypt(const lutsmith_client *client,
                                 const lutsmith_secret_key *secret,
                                 size_t function, size_t argument,
                                 const int64_t *numbers, size_t size,
                                 lutsmith_value **out) {
  return create(out, [&] {
    const format::Port &port = given(client).argument(function, argument);
    return given(secret).encrypt(*client, function, argument,
                                 integersFor(port, numbers, size));
  });
}

lutsmith_status lutsmith_encrypt_public(const lutsmith_client *client,
                                        const lutsmith_public_key *key,
                                        size_t function, size_t argument,
                                        size_t subscripts,
                                        const int64_t *numbers, size_t size,
                                        lutsmith_value **out) {
  return create(out, [&] {
    const format::Port &port = given(client).argument(function, argument);
    return given(key).encrypt(*client, function, argument,
                              integersFor(port, numbers, size), subscripts);
  });
}

lutsmith_status lutsmith_decrypt(const lutsmith_secret_key *secret,
                                 const lutsmith_value *value, int64_t *numbers,
                                 size_t size) {
  return guarded([&] {
    WideIntegers integers = given(secret).decrypt(given(value));
    requireCount(size, integers.data.size(), "words");
    std::ranges::copy(integers.data, &given(numbers));
  });
}

lutsmith_status lutsmith_encrypt_json(const lutsmith_client *client,
                                      const lutsmith_secret_key *secret,
                                      size_t function, const char *parameter,
                                      const char *json, lutsmith_value **values,
                                      size_t count) {
  return guarded([&] {
    const format::Signature &signature = given(client).function(function);
    text::Parameter own = text::formsOf(signature).find(&given(parameter));
    requireCount(count, own.ports.size(), "values");
    std::vector<Value> made;
    for (const WideIntegers &integers : text::fillPorts(
             own.form, text::parseDocument(&given(json)), signature.arguments))
      made.push_back(given(secret).encrypt(*client, function,
                                           own.ports[made.size()], integers));
    release(std::move(made), given(values, count));
  });
}

lutsmith_status lutsmith_decrypt_json(const lutsmith_client *client,
                                      const lutsmith_secret_key *secret,
                                      size_t function,
                                      lutsmith_value *const *results,
                                      size_t count, lutsmith_bytes *out) {
  return output(out, [&] {
    const format::Signature &signature = given(client).function(function);
    requireCount(count, signature.results.size(), "results");
    std::vector<WideIntegers> plain;
    for (const lutsmith_value *result : given(results, count)) {
      if (!given(result).layout.hasTypeOf(
              signature.results[plain.size()].layout))
        fail<std::invalid_argument>("value ", plain.size(),
                                    " is not that result of '", signature.name,
                                    "'");
      plain.push_back(given(secret).decrypt(*result));
    }
    return bytesOfText(text::printResults(signature, plain));
  });
}

lutsmith_status lutsmith_take(const lutsmith_value *value, size_t index,
                              lutsmith_value **out) {
  return create(out, [&] {
    const format::Layout &layout = given(value).layout;
    if (layout.shape.empty() || index >= layout.shape[0])
      fail<std::invalid_argument>("a value of the shape ", layout.shapeText(),
                                  " has no element ", index);
    std::vector<size_t> elements(layout.elementCount() / layout.shape[0]);
    std::iota(elements.begin(), elements.end(), index * elements.size());
    return take(*value, elements,
                {layout.shape.begin() + 1, layout.shape.end()});
  });
}

lutsmith_status lutsmith_stack(lutsmith_value *const *values, size_t count,
                               lutsmith_value **out) {
  return create(out, [&] {
    std::vector<const Value *> parts;
    for (const lutsmith_value *value : given(values, count))
      parts.push_back(&given(value));
    return stack(parts);
  });
}

lutsmith_status lutsmith_for_argument(const lutsmith_value *value,
                                      const char *name, lutsmith_value **out) {
  return create(out, [&] {
    Value renamed = given(value);
    renamed.argument = &given(name);
    return renamed;
  });
}

lutsmith_status lutsmith_run(const lutsmith_program *program, size_t function,
                             const lutsmith_evaluation_keys *keys,
                             const lutsmith_argument *arguments,
                             size_t argument_count, lutsmith_value **results,
                             size_t result_count) {
  return guarded([&] {
    const auto &signature = given(program).client().function(function);
    requireCount(argument_count, signature.arguments.size(), "arguments");
    requireCount(result_count, signature.results.size(), "results");
    std::span outputs = given(results, result_count);
    std::vector<Argument> row;
    for (const lutsmith_argument &argument : given(arguments, argument_count))
      if (argument.value)
        row.emplace_back(argument.value);
      else
        row.emplace_back(integersFor(signature.arguments[row.size()],
                                     argument.numbers, argument.size));
    release(run(*program, function, row, given(keys)), outputs);
  });
}
