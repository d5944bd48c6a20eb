// Times programs on the device that LUTSMITH_DEVICE names, without Python.
// Their arguments are encrypted, and every result is checked against the
// simulation.
#include "runtime/backends/Run.h"
#include "runtime/hosts/common/Disk.h"

#include <chrono>
#include <iostream>

using namespace lutsmith;

static bool measure(const char *path) {
  constexpr int runs = 5;
  Program program(format::readFile(path));
  const format::ClientProgram &client = program.client();
  SecretKey secret = SecretKey::generate(client.parameters);
  EvaluationKeys keys = secret.makeEvaluationKeys();
  std::vector<WideIntegers> plain;
  std::vector<Value> values;
  for (const format::Port &port : client.function(0).arguments) {
    WideIntegers &own = plain.emplace_back();
    for (uint64_t i = 0; i < port.layout.elementCount(); ++i)
      own.data.push_back((7 * i + 3) & port.layout.high[0]);
    values.push_back(secret.encrypt(client, 0, values.size(), own));
  }
  std::vector<Argument> arguments;
  for (const Value &value : values)
    arguments.push_back(&value);

  // The first run also sends the keys.
  bool isRight = secret.decrypt(run(program, 0, arguments, keys)[0]) ==
                 simulate(program, 0, plain, {})[0];
  std::chrono::duration<double, std::milli> least = std::chrono::hours(1);
  for (int i = 0; i < runs; ++i) {
    auto start = std::chrono::steady_clock::now();
    run(program, 0, arguments, keys);
    least = std::min<decltype(least)>(least,
                                      std::chrono::steady_clock::now() - start);
  }
  std::cout << path << ": " << least.count() << " ms"
            << (isRight ? "" : ", and WRONG") << std::endl;
  return isRight;
}

int main(int argc, char **argv) {
  return !std::all_of(argv + 1, argv + argc, measure);
}
