// What lies behind the C API's handles, and how errors cross it.
#pragma once

#include "runtime/client/SecretKey.h"
#include "runtime/hosts/c/lutsmith.h"
#include "runtime/hosts/common/Disk.h"
#include "runtime/loader/Program.h"
#include "runtime/platform/Errors.h"

struct lutsmith_program : lutsmith::Program {};
struct lutsmith_client : lutsmith::format::ClientProgram {};
struct lutsmith_secret_key : lutsmith::SecretKey {};
struct lutsmith_evaluation_keys : lutsmith::EvaluationKeys {};
struct lutsmith_public_key : lutsmith::PublicKey {};
struct lutsmith_value : lutsmith::Value {};

namespace lutsmith::capi {

/// Fixed, so that running out of memory can be reported too.
inline thread_local char lastError[1024];

inline lutsmith_status failWith(lutsmith_status status, const char *cause) {
  snprintf(lastError, sizeof lastError, "%s", cause);
  return status;
}

/// Turns an exception of `call` into a status, and keeps its message.
inline lutsmith_status guarded(const std::function<void()> &call) noexcept {
  try {
    try {
      call();
    } catch (const std::filesystem::filesystem_error &error) {
      fail<std::runtime_error>(error.path1().string(), ": ",
                               format::causeOf(error));
    }
    return LUTSMITH_OK;
  } catch (const Raised &raised) {
    return failWith(LUTSMITH_RAISED, raised.what());
  } catch (const FormatError &error) {
    return failWith(LUTSMITH_FORMAT_ERROR, error.what());
  } catch (const KeyMismatchError &error) {
    return failWith(LUTSMITH_KEY_MISMATCH, error.what());
  } catch (const std::invalid_argument &error) {
    return failWith(LUTSMITH_INVALID_ARGUMENT, error.what());
  } catch (const std::length_error &error) {
    return failWith(LUTSMITH_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc &) {
    return failWith(LUTSMITH_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception &error) {
    return failWith(LUTSMITH_SYSTEM_ERROR, error.what());
  }
}

template <class T> T &given(T *pointer) {
  if (!pointer)
    fail<std::invalid_argument>("a required pointer is NULL");
  return *pointer;
}

template <class T> std::span<T> given(T *items, size_t count) {
  return {count ? &given(items) : items, count};
}

/// Sets `*out` to what `make` returns, unless anything fails.
template <class T, class Make> lutsmith_status output(T *out, Make make) {
  return guarded([&] {
    T &place = given(out);
    place = make();
  });
}

template <class Handle, class Make>
lutsmith_status create(Handle **out, Make make) {
  return output(out, [&] { return new Handle{make()}; });
}

/// For `lutsmith_bytes_free` to release. It has no terminating zero.
lutsmith_bytes bytesOfText(std::string_view text);

} // namespace lutsmith::capi
