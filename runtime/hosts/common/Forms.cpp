#include "runtime/hosts/common/Forms.h"

#include "runtime/platform/Errors.h"

#include <nlohmann/json.hpp>

#include <numeric>

namespace lutsmith::text {
namespace {

/// A file's structure must not be able to overflow the stack.
constexpr unsigned maxNesting = 200;
constexpr const char *damage = "the structure of the values is damaged";

class FormReader {
public:
  explicit FormReader(const std::vector<format::Port> &ports) : ports(ports) {}

  Form read(const nlohmann::json &stored) {
    require(++nesting < maxNesting, damage);
    Form form = stored.is_object() ? readObject(stored)
                                   : withPort(Form::Tensor, stored);
    form.depth = axes.size();
    --nesting;
    return form;
  }

private:
  /// `ownAxes` is how many axes it has besides those of the lists around it.
  Form withPort(Form::Kind kind, const nlohmann::json &index,
                std::optional<size_t> ownAxes = {}) {
    require(index.is_number_unsigned() && index.get<size_t>() < ports.size(),
            damage);
    const format::Layout &layout = ports[index.get<size_t>()].layout;
    const std::vector<uint32_t> &shape = layout.shape;
    require(shape.size() >= axes.size() &&
                std::equal(axes.begin(), axes.end(), shape.begin()),
            damage);
    require(!ownAxes || (shape.size() == axes.size() + *ownAxes &&
                         layout.wordsEach() == 1 && !layout.fractionBits),
            damage);
    return {.kind = kind,
            .port = index.get<size_t>(),
            .capacity = ownAxes == 1 ? shape.back() : 0};
  }

  Form readItems(const nlohmann::json &stored) {
    Form form = stored.contains("length")
                    ? withPort(Form::Items, stored["length"], 0)
                    : Form{Form::Items};
    const nlohmann::json &capacity = stored.at("capacity");
    require(capacity.is_number_unsigned() &&
                capacity.get<uint64_t>() <= format::maxLanes,
            damage);
    form.capacity = capacity.get<uint32_t>();
    std::string container = stored.value("as", "list");
    axes.push_back(form.capacity);
    require(std::reduce(axes.begin(), axes.end(), 1.0, std::multiplies()) <=
                format::maxLanes,
            damage);
    const Form &item = form.parts.emplace_back(read(stored["items"]));
    axes.pop_back();
    form.isMapping = (container == "dict" || container == "Counter" ||
                      container == "OrderedDict");
    require(!form.isMapping || !form.capacity ||
                (item.kind == Form::Tuple && item.parts.size() == 2),
            damage);
    return form;
  }

  Form readConstant(const nlohmann::json &stored) {
    if (stored.contains("member"))
      return {.json =
                  nlohmann::json(stored["member"].get<std::string>()).dump(),
              .name = stored.at("class").get<std::string>()};
    if (!stored.contains("float")) {
      require(stored.at("constant").is_primitive(), damage);
      return {.json = stored["constant"].dump()};
    }
    // As Python's json writes them.
    std::string number = stored["float"].get<std::string>();
    if (number == "inf" || number == "-inf" || number == "nan")
      return {.json = number == "inf"    ? "Infinity"
                      : number == "-inf" ? "-Infinity"
                                         : "NaN"};
    auto parsed = nlohmann::json::parse(number);
    require(parsed.is_number(), damage);
    return {.json = parsed.dump()};
  }

  Form readObject(const nlohmann::json &stored) {
    if (stored.contains("items"))
      return readItems(stored);
    if (stored.contains("text"))
      return withPort(Form::Text, stored["text"], 1);
    if (stored.contains("bytes")) {
      Form form = withPort(Form::Bytes, stored["bytes"], 1);
      form.isRaw = stored.at("fixed").get<bool>();
      return form;
    }
    for (const char *key : {"choice", "tuple", "list"})
      if (stored.contains(key)) {
        Form form = stored.contains("choice")
                        ? withPort(Form::Choice, stored.at("index"), 0)
                        : Form{Form::Tuple};
        require(stored[key].is_array(), damage);
        for (const nlohmann::json &part : stored[key])
          form.parts.push_back(read(part));
        return form;
      }
    for (const char *key : {"record", "dict"})
      if (stored.contains(key)) {
        Form form{.kind = Form::Record, .name = stored.value("class", "")};
        require(stored[key].is_array(), damage);
        for (const nlohmann::json &field : stored[key]) {
          const nlohmann::json &name = field.at(0);
          require(name.is_primitive(), damage);
          form.keys.push_back(name.is_string() ? name.get<std::string>()
                                               : name.dump());
          form.parts.push_back(read(field.at(1)));
        }
        return form;
      }
    return readConstant(stored);
  }

  const std::vector<format::Port> &ports;
  std::vector<uint32_t> axes;
  unsigned nesting = 0;
};

Forms readForms(const format::Signature &signature) {
  auto stored = nlohmann::json::parse(signature.structure);
  bool hasParameters = stored.is_object() && stored.contains("parameters");
  Forms forms{{},
              FormReader(signature.results)
                  .read(hasParameters ? stored.at("returns") : stored)};
  if (hasParameters)
    for (const nlohmann::json &pair : stored["parameters"])
      forms.parameters.push_back(
          {pair.at(0).get<std::string>(),
           FormReader(signature.arguments).read(pair.at(1)),
           {}});
  else
    for (size_t port = 0; port < signature.arguments.size(); ++port)
      forms.parameters.push_back(
          {signature.arguments[port].name, {Form::Tensor, port}, {}});

  // An empty record holds nothing, so nobody gives it.
  std::erase_if(forms.parameters, [](const Parameter &parameter) {
    return parameter.form.ports().empty();
  });
  size_t next = 0;
  for (Parameter &parameter : forms.parameters) {
    parameter.ports = parameter.form.ports();
    parameter.clear = signature.arguments[parameter.ports[0]].clear;
    for (size_t port : parameter.ports)
      require(port == next++ &&
                  signature.arguments[port].clear == parameter.clear,
              damage);
  }
  require(next == signature.arguments.size(), damage);
  return forms;
}

} // namespace

bool Form::isTensor() const {
  return kind == Tensor || (kind == Items && !port && parts[0].isTensor());
}

std::vector<size_t> Form::ports() const {
  std::vector<size_t> all;
  if (port)
    all.push_back(*port);
  for (const Form &part : parts)
    std::ranges::copy(part.ports(), std::back_inserter(all));
  std::ranges::sort(all);
  return all;
}

const Parameter &Forms::find(const std::string &name) const {
  std::string names;
  for (const Parameter &parameter : parameters) {
    if (parameter.name == name)
      return parameter;
    names += (names.empty() ? "" : ", ") + parameter.name;
  }
  fail<std::invalid_argument>("there is no argument '", name,
                              "'; the arguments are ", names);
}

Forms formsOf(const format::Signature &signature) {
  try {
    return readForms(signature);
  } catch (const nlohmann::json::exception &) {
    fail<FormatError>(damage);
  }
}

} // namespace lutsmith::text
