// lutsmith._runtime. frontend/lutsmith/_runtime.pyi documents it.
#include "runtime/backends/Run.h"
#include "runtime/client/Encoding.h"
#include "runtime/core/keys/KeyGeneration.h"
#include "runtime/hosts/common/Disk.h"
#include "runtime/hosts/common/Reading.h"
#include "runtime/hosts/python/Conversions.h"
#include "runtime/model/Security.h"
#include "runtime/platform/ThreadTeam.h"

#include <nanobind/operators.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <random>

namespace lutsmith::python {
namespace {

using namespace nb::literals;
using format::ClientProgram;
using format::Port;
using format::Signature;
using ReleasesGil = nb::call_guard<WithoutGil>;

/// A message may quote a damaged file, whose text need not be UTF-8.
nb::object toText(const std::string &text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

nb::object fromErrors(const char *name) {
  return nb::module_::import_("lutsmith.errors").attr(name);
}

nb::object instanceOf(const format::Exception &exception) {
  nb::object raisable = fromErrors("Raisable")(
      toText(exception.kind), toText(exception.subclass),
      toText(exception.message), toText(exception.place));
  return raisable.attr("instance")();
}

void raise(const char *type, const std::exception &error) {
  PyErr_SetObject(fromErrors(type).ptr(), toText(error.what()).ptr());
}

void translate(const std::exception_ptr &thrown, void *) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Raised &raised) {
    nb::object error = instanceOf(raised.exception);
    PyErr_SetObject(error.type().ptr(), error.ptr());
  } catch (const FormatError &error) {
    raise("FormatError", error);
  } catch (const KeyMismatchError &error) {
    raise("KeyMismatchError", error);
  } catch (const DeviceError &error) {
    raise("DeviceError", error);
  } catch (const std::invalid_argument &error) {
    raise("ArgumentError", error);
  } catch (const OutOfMemoryError &error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  } catch (const std::bad_alloc &) {
    PyErr_SetString(PyExc_MemoryError, "out of memory");
  } catch (const std::filesystem::filesystem_error &error) {
    nb::object path =
        nb::steal(PyUnicode_DecodeFSDefault(error.path1().c_str()));
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(),
                                                  format::causeOf(error), path)
                                       .ptr());
  }
}

template <class T>
nb::class_<T> bindFile(nb::module_ &module, const char *name) {
  return nb::class_<T>(module, name, nb::is_final())
      .def_static("deserialize", &T::deserialize, "data"_a, ReleasesGil())
      .def("serialize",
           [](const T &self) { return toPython(self.contents()); });
}

template <class T>
nb::class_<T> bindKeys(nb::module_ &module, const char *name) {
  return bindFile<T>(module, name)
      .def_prop_ro(
          "key_set",
          [](const T &self) { return format::hexadecimal(self.keySet()); })
      .def_prop_ro("parameters", &T::parameters);
}

template <class T> nb::class_<T> withLayout(nb::class_<T> type) {
  static constexpr const char *kinds[] = {"integer", "boolean", "fixed"};
  return type
      .def_prop_ro("shape", [](const T &self) { return self.layout.shape; })
      .def_prop_ro(
          "kind", [](const T &self) { return kinds[size_t(self.layout.kind)]; })
      .def_prop_ro("fraction_bits",
                   [](const T &self) { return self.layout.fractionBits; })
      .def_prop_ro("low",
                   [](const T &self) { return toPython(self.layout.low); })
      .def_prop_ro("high",
                   [](const T &self) { return toPython(self.layout.high); });
}

void bindDescriptions(nb::module_ &module) {
  using model::Parameters;
  nb::class_<Parameters>(module, "Parameters", nb::is_final())
      .def(nb::self == nb::self)
      .def("as_dict", [](const Parameters &self) { return toPython(self); })
      .def_prop_ro(
          "composable",
          [](const Parameters &self) { return self.boundary.has_value(); })
      .def_ro("public_key", &Parameters::publicKey)
      .def_prop_ro("security_bits", &model::securityBitsOf)
      .def_prop_ro("evaluation_key_bytes", &EvaluationKeys::fileSize)
      .def_prop_ro("expanded_key_bytes", &crypto::expandedKeyBytes)
      .attr("__hash__") = nb::none();
  withLayout(nb::class_<Port>(module, "Port", nb::is_final()))
      .def_ro("name", &Port::name)
      .def_prop_ro("advice_on_range", &Port::adviceOnRange)
      .def_ro("clear", &Port::clear);
  nb::class_<Signature>(module, "Signature", nb::is_final())
      .def_ro("name", &Signature::name)
      .def_ro("arguments", &Signature::arguments)
      .def_ro("results", &Signature::results)
      .def_ro("structure", &Signature::structure)
      .def_prop_ro("is_damaged", [](const Signature &self) {
        try {
          text::formsOf(self);
          return false;
        } catch (const FormatError &) {
          return true;
        }
      });
}

EvaluationKeys makeEvaluationKeys(const SecretKey &key, nb::handle progress) {
  return interruptibly(std::bind_front(&SecretKey::makeEvaluationKeys, &key),
                       progress);
}

nb::object decrypt(const SecretKey &key, const Value &value) {
  return toPython(withoutGil([&] { return key.decrypt(value); }));
}

nb::list inspect(const SecretKey &key, const Value &value) {
  SecretArray<uint64_t> phases = key.phasesOf(value);
  nb::list seen;
  for (size_t i = 0, count = value.layout.elementCount(); i < phases.size();
       ++i) {
    uint32_t precision = value.layout.limbs[i / count].precision;
    uint64_t message = messageOf(phases[i], precision);
    auto noise = static_cast<int64_t>(phases[i] - phaseOf(message, precision));
    seen.append(nb::make_tuple(message, noise * 0x1p-64));
  }
  return seen;
}

Value encrypt(const ClientProgram &program, const SecretKey &key,
              size_t function, size_t argument, nb::handle numbers) {
  WideIntegers integers = toIntegers(numbers);
  return withoutGil(
      [&] { return key.encrypt(program, function, argument, integers); });
}

Value encryptPublicly(const PublicKey &key, size_t function, size_t argument,
                      nb::handle numbers, size_t subscripts) {
  WideIntegers integers = toIntegers(numbers);
  return withoutGil([&] {
    return key.encrypt(key.program(), function, argument, integers, subscripts);
  });
}

Value stackValues(const std::vector<Value> &values) {
  std::vector<const Value *> parts;
  for (const Value &value : values)
    parts.push_back(&value);
  return withoutGil([&] { return stack(parts); });
}

ClientProgram withoutResults(ClientProgram half) {
  half.identity = {};
  half.exceptions.clear();
  half.clientData.clear();
  for (Signature &function : half.functions) {
    function.results.clear();
    function.status.reset();
    function.structure = R"({"tuple": []})";
  }
  return half;
}

/// The counts of a function's first arguments and results, and their structure.
using PublicPorts = std::tuple<size_t, size_t, std::string>;

ClientProgram withOnly(ClientProgram half, const std::vector<PublicPorts> &kept,
                       format::Bytes clientData) {
  for (size_t i = 0; Signature &function : half.functions) {
    const auto &[arguments, results, structure] = kept.at(i++);
    function.arguments.resize(std::min(arguments, function.arguments.size()));
    function.results.resize(std::min(results, function.results.size()));
    function.structure = structure;
  }
  half.clientData.assign(clientData.begin(), clientData.end());
  return half;
}

Value withoutStatuses(Value value) {
  value.statuses.clear();
  return value;
}

Value forArgument(Value value, std::string name) {
  value.argument = std::move(name);
  return value;
}

void bindDisk(nb::module_ &module) {
  module.def(
      "write_file",
      [](const std::filesystem::path &path, format::Bytes data, bool force,
         bool executable) {
        format::writeFile(path, data, {force, executable});
      },
      "path"_a, "data"_a, "force"_a = false, "executable"_a = false,
      ReleasesGil());
  module.def(
      "read_argument",
      [](const std::string &given, const Signature &function,
         const std::string &name) {
        text::Parameter parameter = text::formsOf(function).find(name);
        nb::list ports;
        for (const WideIntegers &port :
             text::readArgument(given, parameter, function).ports)
          ports.append(toPython(port));
        return ports;
      },
      "given"_a, "function"_a, "name"_a);
}

void bindClient(nb::module_ &module) {
  withLayout(bindFile<Value>(module, "Value"))
      .def_static("deserialize_all", &Value::deserializeAll, "data"_a,
                  ReleasesGil())
      .def_static("stack", &stackValues, "values"_a)
      .def(
          "take",
          [](const Value &self, const std::vector<size_t> &elements,
             const std::vector<uint32_t> &shape) {
            return take(self, elements, shape);
          },
          "elements"_a, "shape"_a, ReleasesGil())
      .def("for_argument", &forArgument, "name"_a)
      .def(
          "has_type_of",
          [](const Value &self, const format::Port &port) {
            return self.layout.hasTypeOf(port.layout);
          },
          "port"_a)
      .def_prop_ro("has_meaning",
                   [](const Value &self) {
                     return !self.layout.encoding.empty() ||
                            !self.layout.field.empty();
                   })
      .def("require_numbers",
           [](const Value &self) { self.layout.requireNumbers(); })
      .def("without_statuses", &withoutStatuses)
      .def_prop_ro("may_raise",
                   [](const Value &self) { return !self.statuses.empty(); })
      .def_prop_ro("whole_bytes",
                   [](const Value &self) {
                     return self.layout.ciphertextCount() *
                            (self.lweDimension + 1) * sizeof(uint64_t);
                   })
      .def_ro("fresh", &Value::isFresh)
      .def_prop_ro("key_set", [](const Value &self) {
        return format::hexadecimal(self.keySet);
      });
  bindKeys<EvaluationKeys>(module, "EvaluationKeys")
      .def(
          "compact",
          [](const EvaluationKeys &self, std::vector<Value> values,
             const std::string &device) {
            return compact(std::move(values), self, deviceNamed(device));
          },
          "values"_a, "device"_a = "", ReleasesGil());
  bindKeys<PublicKey>(module, "PublicKey")
      .def_prop_ro("program", &PublicKey::program)
      .def("for_program", &PublicKey::forProgram, "program"_a)
      .def("only", &PublicKey::only, "function"_a)
      .def("encrypt", &encryptPublicly, "function"_a, "argument"_a,
           "integers"_a, "indices"_a);
  bindKeys<SecretKey>(module, "SecretKey")
      .def_static("generate", &SecretKey::generate, "parameters"_a,
                  "allow_insecure"_a = false)
      .def("make_evaluation_keys", &makeEvaluationKeys,
           "progress"_a = nb::none())
      .def("make_public_key", &SecretKey::makePublicKey, "program"_a)
      .def("inspect", &inspect, "value"_a)
      .def("decrypt", &decrypt, "value"_a);
  bindFile<ClientProgram>(module, "ClientProgram")
      .def_ro("parameters", &ClientProgram::parameters)
      .def_ro("functions", &ClientProgram::functions)
      .def("encrypt", &encrypt, "key"_a, "function"_a, "argument"_a,
           "integers"_a)
      .def(
          "constant",
          [](const ClientProgram &self, const EvaluationKeys &keys,
             size_t function, size_t argument, nb::handle numbers) {
            return constantValue(self, function, argument, toIntegers(numbers),
                                 keys.keySet());
          },
          "keys"_a, "function"_a, "argument"_a, "integers"_a)
      .def_prop_ro("client_data",
                   [](const ClientProgram &self) {
                     return nb::bytes(self.clientData.data(),
                                      self.clientData.size());
                   })
      .def("with_only", &withOnly, "kept"_a, "client_data"_a)
      .def("without_results", &withoutResults)
      .def("input_bytes", &inputBytes, "function"_a)
      .def("output_bytes", &outputBytes, "function"_a);
}

/// Keeps the values alive, whatever other threads do to the caller's sequence.
using Row = std::vector<nb::object>;

std::vector<Argument> argumentsOf(const Row &row) {
  std::vector<Argument> arguments;
  for (const nb::object &object : row)
    if (nb::isinstance<Value>(object))
      arguments.emplace_back(nb::cast<const Value *>(object));
    else
      arguments.emplace_back(toIntegers(object));
  return arguments;
}

nb::dict probeNoise(const Program &program, size_t function, const Row &row,
                    const EvaluationKeys &keys, const SecretKey &secret) {
  std::vector<Argument> arguments = argumentsOf(row);
  auto measured = interruptibly([&](const Monitor &monitor) {
    return measureNoise(program, function, arguments, keys, secret, monitor);
  });
  nb::dict found;
  for (auto [operation, sums] : measured)
    found[nb::int_(operation)] =
        nb::make_tuple(sums.count, sums.squares, sums.switchedSquares);
  return found;
}

std::vector<std::vector<Value>> runRows(const Program &program, size_t function,
                                        const std::vector<Row> &given,
                                        const EvaluationKeys &keys,
                                        nb::handle progress,
                                        const std::string &device) {
  std::vector<std::vector<Argument>> rows;
  for (const Row &row : given)
    rows.push_back(argumentsOf(row));
  auto work = [&](const Monitor &monitor) {
    return runMany(program, function, rows, keys, monitor, deviceNamed(device));
  };
  return interruptibly(work, progress);
}

nb::list simulateProgram(const Program &program, size_t function,
                         const std::vector<nb::object> &objects, bool noise,
                         std::optional<uint64_t> seed) {
  std::vector<WideIntegers> arguments;
  for (const nb::object &object : objects)
    arguments.push_back(toIntegers(object));
  if (!noise)
    seed.reset();
  else if (!seed)
    seed = std::random_device()();
  auto simulated = interruptibly([&](const Monitor &monitor) {
    return simulate(program, function, arguments, seed, monitor);
  });
  nb::list results;
  for (const WideIntegers &result : simulated)
    results.append(toPython(result));
  return results;
}

void bindProgram(nb::module_ &module) {
  nb::class_<Program>(module, "Program", nb::is_final())
      .def_static("deserialize", &Program::deserialize, "data"_a, ReleasesGil())
      .def("serialize",
           [](const Program &self) {
             return nb::bytes(self.file().data(), self.file().size());
           })
      .def("with_client_data", &Program::withClientData, "data"_a,
           ReleasesGil())
      .def_prop_ro("client", &Program::client)
      .def_prop_ro("report", &Program::report)
      .def("peak_bytes", &peakBytes, "function"_a, "threads"_a)
      .def(
          "run",
          [](const Program &self, size_t function, const Row &row,
             const EvaluationKeys &keys, nb::handle progress,
             const std::string &device) {
            return std::move(
                runRows(self, function, {row}, keys, progress, device)[0]);
          },
          "function"_a, "arguments"_a, "keys"_a, "progress"_a = nb::none(),
          "device"_a = "")
      .def("run_many", &runRows, "function"_a, "rows"_a, "keys"_a,
           "progress"_a = nb::none(), "device"_a = "")
      .def("measure_noise", &probeNoise, "function"_a, "arguments"_a, "keys"_a,
           "secret"_a)
      .def("simulate", &simulateProgram, "function"_a, "arguments"_a,
           "noise"_a = false, "seed"_a = nb::none());
}

} // namespace
} // namespace lutsmith::python

NB_MODULE(_runtime, module) {
  using namespace lutsmith::python;
  // Objects that a daemon thread or a traceback holds at exit are no leak.
  nb::set_leak_warnings(false);
  // A daemon thread may still be using libcrypto at exit.
  lutsmith::skipCryptoCleanupAtExit();
  nb::register_exception_translator(translate);
  module.def("simd", [] { return lutsmith::simd::activeKernels().name; });
  module.def("threads", &lutsmith::configuredThreads);
  module.def(
      "require_device",
      [](const std::string &name) { lutsmith::deviceNamed(name); },
      ReleasesGil());
  bindDescriptions(module);
  bindClient(module);
  bindProgram(module);
  bindDisk(module);
}
