// What a program says of its functions.
#include "runtime/hosts/c/Handles.h"
#include "runtime/hosts/common/Printing.h"

using namespace lutsmith;
using namespace lutsmith::capi;

namespace {

lutsmith_type typeOf(const std::string &name, const format::Layout &layout,
                     bool isClear) {
  return {name.c_str(),
          layout.shape.size(),
          layout.shape.data(),
          layout.elementCount(),
          layout.wordsEach(),
          layout.fractionBits,
          isClear};
}

lutsmith_range rangeOf(const format::Layout &layout) {
  auto words = [](const WideInteger &end) {
    return reinterpret_cast<const int64_t *>(end.data());
  };
  return {words(layout.low), words(layout.high), layout.low.size(),
          layout.high.size()};
}

lutsmith_function functionAt(const lutsmith_client &client, size_t index) {
  const format::Signature &found = client.function(index);
  return {index, found.name.c_str(), found.arguments.size(),
          found.results.size()};
}

const format::Port &resultOf(const lutsmith_client &client, size_t function,
                             size_t result) {
  const std::vector<format::Port> &results = client.function(function).results;
  if (result >= results.size())
    fail<std::invalid_argument>("there is no result ", result, ", only ",
                                results.size());
  return results[result];
}

} // namespace

lutsmith_status lutsmith_function_count(const lutsmith_client *client,
                                        size_t *out) {
  return output(out, [&] { return given(client).functions.size(); });
}

lutsmith_status lutsmith_function_at(const lutsmith_client *client,
                                     size_t index, lutsmith_function *out) {
  return output(out, [&] { return functionAt(given(client), index); });
}

lutsmith_status lutsmith_find_function(const lutsmith_client *client,
                                       const char *name,
                                       lutsmith_function *out) {
  return output(out, [&] {
    size_t index = given(client).findFunction(name ? name : "");
    return functionAt(*client, index);
  });
}

lutsmith_status lutsmith_argument_type(const lutsmith_client *client,
                                       size_t function, size_t argument,
                                       lutsmith_type *out) {
  return output(out, [&] {
    const format::Port &port = given(client).argument(function, argument);
    return typeOf(port.name, port.layout, port.clear);
  });
}

lutsmith_status lutsmith_result_type(const lutsmith_client *client,
                                     size_t function, size_t result,
                                     lutsmith_type *out) {
  return output(out, [&] {
    const format::Port &port = resultOf(given(client), function, result);
    return typeOf(port.name, port.layout, false);
  });
}

lutsmith_status lutsmith_value_type(const lutsmith_value *value,
                                    lutsmith_type *out) {
  return output(out, [&] {
    const Value &known = given(value);
    return typeOf(known.argument, known.layout, false);
  });
}

lutsmith_status lutsmith_argument_range(const lutsmith_client *client,
                                        size_t function, size_t argument,
                                        lutsmith_range *out) {
  return output(out, [&] {
    return rangeOf(given(client).argument(function, argument).layout);
  });
}

lutsmith_status lutsmith_result_range(const lutsmith_client *client,
                                      size_t function, size_t result,
                                      lutsmith_range *out) {
  return output(out, [&] {
    return rangeOf(resultOf(given(client), function, result).layout);
  });
}

lutsmith_status lutsmith_describe(const lutsmith_client *client,
                                  lutsmith_bytes *out) {
  return output(out,
                [&] { return bytesOfText(text::printAsJson(given(client))); });
}
