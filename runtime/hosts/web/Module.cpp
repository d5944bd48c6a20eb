// The client for JavaScript. Every call takes and gives files, and keeps
// nothing, so JavaScript has no handles to release.
#include "runtime/client/SecretKey.h"
#include "runtime/format/Parameters.h"
#include "runtime/hosts/common/Printing.h"
#include "runtime/hosts/common/Reading.h"
#include "runtime/hosts/web/Description.h"
#include "runtime/platform/Errors.h"

#include <emscripten/bind.h>

namespace lutsmith::web {
namespace {

using emscripten::typed_memory_view;
using emscripten::val;
using format::ClientProgram;

WipedBytes bytesOf(const val &array) {
  WipedBytes file{std::vector<uint8_t>(array["length"].as<size_t>())};
  val(typed_memory_view(file.bytes.size(), file.bytes.data()))
      .call<void>("set", array);
  return {std::move(file.bytes)};
}

val arrayOf(format::Bytes bytes) {
  return val(typed_memory_view(bytes.size(), bytes.data())).call<val>("slice");
}

template <class Stored> Stored load(const val &array) {
  return Stored::deserialize(bytesOf(array).bytes);
}

template <class Stored> val fileOf(const Stored &stored) {
  return arrayOf(WipedBytes{stored.contents().write()}.bytes);
}

val describe(val program) {
  ClientProgram half = load<ClientProgram>(program);
  val about = val::object();
  about.set("json", descriptionOf(half));
  about.set("clientData", arrayOf(half.clientData));
  about.set("half", fileOf(half));
  return about;
}

val programOfPublicKey(val key) {
  return fileOf(load<PublicKey>(key).program());
}

val makeSecretKey(val program) {
  return fileOf(SecretKey::generate(load<ClientProgram>(program).parameters));
}

val checkSecretKey(val program, val secret) {
  format::requireParameters(load<SecretKey>(secret).parameters(),
                            load<ClientProgram>(program).parameters,
                            "the secret key");
  return val::undefined();
}

val makeEvaluationKeys(val secret, val onProgress) {
  return fileOf(load<SecretKey>(secret).makeEvaluationKeys(
      [&](double fraction) { onProgress(fraction); }));
}

val makePublicKey(val program, val secret) {
  return fileOf(
      load<SecretKey>(secret).makePublicKey(load<ClientProgram>(program)));
}

/// One argument, from a file of it, under either kind of key. It gives the file
/// of each of its ports.
val encrypt(val programFile, val keyFile, size_t function, std::string name,
            std::string fileName, val file) {
  ClientProgram program = load<ClientProgram>(programFile);
  const format::Signature &signature = program.function(function);
  text::Parameter parameter = text::formsOf(signature).find(name);
  WipedBytes key = bytesOf(keyFile);
  bool isPublic = format::startsAs(format::FileKind::PublicKey, key.bytes);
  text::Part part = text::readArgumentFile(fileName, bytesOf(file).bytes,
                                           parameter, signature, isPublic);
  val files = val::array();
  auto encryptEach = [&](const auto &key, auto... subscripts) {
    for (size_t i = 0; i < parameter.ports.size(); ++i)
      files.set(i, fileOf(key.encrypt(program, function, parameter.ports[i],
                                      part.ports[i], subscripts...)));
  };
  isPublic ? encryptEach(PublicKey::deserialize(key.bytes), part.subscripts)
           : encryptEach(SecretKey::deserialize(key.bytes));
  return files;
}

/// All the results of the function, or else any one value.
val decrypt(val programFile, val secretFile, size_t function, val files) {
  ClientProgram program = load<ClientProgram>(programFile);
  const format::Signature &signature = program.function(function);
  SecretKey secret = load<SecretKey>(secretFile);
  std::vector<Value> values = Value::deserializeAll(bytesOf(files).bytes);
  std::vector<WideIntegers> plain;
  for (const Value &value : values)
    plain.push_back(secret.decrypt(value));
  constexpr text::Notation notation = text::Notation::JavaScript;
  if (std::ranges::equal(values, signature.results, &format::Layout::hasTypeOf,
                         &Value::layout, &format::Port::layout))
    return val(text::printResults(signature, plain, notation));
  if (values.size() > 1)
    fail<std::invalid_argument>("these values are not the results of '",
                                signature.name, "'");
  values[0].layout.requireNumbers();
  return val(text::printValue(values[0].layout, plain[0], notation));
}

/// Gives {value}, or else {error, message}, which JavaScript throws.
template <auto Action> struct Guarded;
template <class... Arguments, val Action(Arguments...)> struct Guarded<Action> {
  static val call(Arguments... arguments) {
    val outcome = val::object();
    auto refuse = [&](std::string error, std::string message) {
      outcome.set("error", error);
      outcome.set("message", message);
    };
    try {
      outcome.set("value", Action(arguments...));
    } catch (const Raised &raised) {
      refuse("Raised", raised.exception.message);
      outcome.set("kind", raised.exception.kind);
      outcome.set("place", raised.exception.place);
    } catch (const FormatError &error) {
      refuse("FormatError", error.what());
    } catch (const KeyMismatchError &error) {
      refuse("KeyMismatchError", error.what());
    } catch (const std::invalid_argument &error) {
      refuse("ArgumentError", error.what());
    } catch (const std::bad_alloc &) {
      refuse("LutsmithError",
             "this needs more memory than WebAssembly gets here");
    } catch (const std::exception &error) {
      refuse("LutsmithError", error.what());
    }
    return outcome;
  }
};

} // namespace

EMSCRIPTEN_BINDINGS(lutsmith) {
  using emscripten::function;
  function("describe", Guarded<describe>::call);
  function("programOfPublicKey", Guarded<programOfPublicKey>::call);
  function("makeSecretKey", Guarded<makeSecretKey>::call);
  function("checkSecretKey", Guarded<checkSecretKey>::call);
  function("makeEvaluationKeys", Guarded<makeEvaluationKeys>::call);
  function("makePublicKey", Guarded<makePublicKey>::call);
  function("encrypt", Guarded<encrypt>::call);
  function("decrypt", Guarded<decrypt>::call);
}

} // namespace lutsmith::web
