#include "passes/parameters/Pins.h"

#include "runtime/model/Names.h"
#include "runtime/model/Security.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <bit>
#include <format>

namespace json = llvm::json;

namespace lutsmith::parameters {
namespace {

/// A JSON value, and its path for messages.
class Field {
public:
  Field(const json::Value *value, std::string path)
      : value(value), path(std::move(path)) {}

  explicit operator bool() const { return value && !value->getAsNull(); }

  Field operator[](llvm::StringRef name) const {
    return {*this ? value->getAsObject()->get(name) : nullptr,
            path + "." + name.str()};
  }

  void allow(std::initializer_list<llvm::StringRef> names) const {
    if (!*this)
      return;
    if (!value->getAsObject())
      refuse("a dict with " + llvm::join(names, ", "));
    for (const auto &[name, unused] : *value->getAsObject())
      if (!llvm::is_contained(names, llvm::StringRef(name)))
        throw std::invalid_argument(std::format("{} has no field '{}', only {}",
                                                path, name.str(),
                                                llvm::join(names, ", ")));
  }

  std::vector<Field> items(size_t most) const {
    std::vector<Field> fields;
    if (!*this)
      return fields;
    if (!value->getAsArray() || value->getAsArray()->size() > most)
      refuse(std::format("a list of at most {}", most));
    for (const json::Value &item : *value->getAsArray())
      fields.emplace_back(&item, std::format("{}[{}]", path, fields.size()));
    return fields;
  }

  uint32_t count() const {
    int64_t number = *this ? value->getAsInteger().value_or(0) : 0;
    if (*this && (number < 1 || number > INT32_MAX))
      refuse("a positive integer");
    return number;
  }

  double real() const {
    if (*this && !value->getAsNumber())
      refuse("a number");
    return *this ? *value->getAsNumber() : 0;
  }

  bool flag() const {
    if (*this && !value->getAsBoolean())
      refuse("true or false");
    return *this && *value->getAsBoolean();
  }

  /// The place of a name in `names`; the first if there is none.
  size_t choice(llvm::ArrayRef<std::string_view> names) const {
    if (!*this)
      return 0;
    auto found =
        llvm::find(names, std::string_view(value->getAsString().value_or("")));
    if (found == names.end())
      refuse("one of " + llvm::join(names, ", "));
    return found - names.begin();
  }

  model::Gadget gadget() const {
    allow({"base_log", "levels"});
    model::Gadget gadget{(*this)["base_log"].count(),
                         (*this)["levels"].count()};
    if (*this && !(gadget.baseLog && gadget.levels))
      refuse("a gadget with both base_log and levels");
    return gadget;
  }

  /// Noise decides security only together with a dimension.
  double log2Noise(bool hasDimension) const {
    if (*this && !hasDimension)
      throw std::invalid_argument(path + " needs its key's dimension as well");
    if (*this && real() >= 0)
      refuse("negative: it is log2 of a standard deviation, in turns");
    return real();
  }

  [[noreturn]] void refuse(const std::string &wanted) const {
    throw std::invalid_argument(
        std::format("{} must be {}, not {}", path, wanted,
                    llvm::formatv("{0}", *value).str()));
  }

private:
  const json::Value *value;
  std::string path;
};

model::SmallKey smallKeyOf(const Field &field) {
  field.allow({"dimension", "key_switch", "rotation", "log2_noise", "switching",
               "rotating"});
  uint32_t dimension = field["dimension"].count();
  return {dimension,
          field["key_switch"].gadget(),
          field["rotation"].gadget(),
          field["log2_noise"].log2Noise(dimension),
          model::Switching(field["switching"].choice(model::switchingNames)),
          model::Rotating(field["rotating"].choice(model::rotatingNames))};
}

model::Boundary boundaryOf(const Field &field) {
  field.allow({"digit_bits", "precision", "variance"});
  if (!field["digit_bits"] || !field["precision"])
    field.refuse("a boundary with both digit_bits and precision");
  return {field["digit_bits"].count(), field["precision"].count(),
          field["variance"].real()};
}

Pins pinsOf(const Field &all) {
  all.allow({"glwe_dimension", "polynomial_size", "log2_noise", "small_keys",
             "trace", "selectors", "boundary", "public_key"});
  Pins pins;
  pins.ring = {all["glwe_dimension"].count(), all["polynomial_size"].count()};
  pins.ring.log2Noise = all["log2_noise"].log2Noise(pins.ring.lweDimension());
  pins.listsSmallKeys = bool(all["small_keys"]);
  for (const Field &key : all["small_keys"].items(maxSmallKeys)) {
    pins.fixesSwitching[pins.smallKeys.size()] = bool(key["switching"]);
    pins.fixesRotating[pins.smallKeys.size()] = bool(key["rotating"]);
    pins.smallKeys.push_back(smallKeyOf(key));
  }
  if (all["trace"])
    pins.trace = all["trace"].gadget();
  if (Field selectors = all["selectors"]) {
    selectors.allow({"gadget", "scheme_switch", "private_switch"});
    pins.selectors = {selectors["gadget"].gadget(),
                      selectors["scheme_switch"].gadget(),
                      selectors["private_switch"].gadget()};
  }
  if (all["boundary"])
    pins.boundary = boundaryOf(all["boundary"]);
  pins.publicKey = all["public_key"].flag();
  return pins;
}

} // namespace

Pins Pins::parse(std::string_view text) {
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value)
    throw std::invalid_argument("the parameters are not JSON: " +
                                toString(value.takeError()));
  Pins pins = pinsOf({&*value, "parameters"});
  model::checkParameters(pins.filled());
  return pins;
}

bool Pins::admit(std::optional<model::Boundary> planned, size_t keys) const {
  if (listsSmallKeys && keys > smallKeys.size())
    return false;
  return !boundary || (planned && planned->digitBits == boundary->digitBits &&
                       planned->precision == boundary->precision);
}

model::Parameters Pins::filled() const {
  auto fill = []<class T>(T &field, T harmless) {
    field = field == T() ? harmless : field;
  };
  constexpr model::Gadget gadget{1, 1};
  model::Parameters all = *this;
  fill(all.ring.glweDimension, model::maxGlweDimension);
  fill(all.ring.polynomialSize, model::maxPolynomialSize);
  for (model::SmallKey &key : all.smallKeys) {
    fill(key.dimension, std::bit_ceil(model::minSecureDimension));
    fill(key.keySwitch, gadget);
    fill(key.rotation, gadget);
  }
  all.trace = trace.value_or(gadget);
  if (all.selectors)
    fill(all.selectors->gadget, gadget);
  return all;
}

std::vector<model::Ring> Pins::rings() const {
  if (ring.lweDimension())
    return {ring};
  std::vector<model::Ring> all;
  for (uint32_t size = model::minPolynomialSize;
       size <= model::maxPolynomialSize; size *= 2)
    for (uint32_t k = 1; k <= model::maxGlweDimension; ++k)
      if ((k == ring.glweDimension || size == ring.polynomialSize) &&
          k * size >= model::minSecureDimension)
        all.push_back({k, size});
  return all;
}

} // namespace lutsmith::parameters
