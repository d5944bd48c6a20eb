#pragma once

#include <map>
#include <memory>
#include <vector>

namespace lutsmith::plan {

/// Keeps a strategy's slow work, which many trial plans would repeat.
class Memo {
public:
  template <class T, class Make>
  std::shared_ptr<const T> remembered(std::vector<uint64_t> key,
                                      Make make) const {
    // Each caller has a lambda of its own, and so keys of its own.
    static char caller;
    key.push_back(uint64_t(&caller));
    std::shared_ptr<const void> &entry = memory[key];
    if (!entry)
      entry = std::make_shared<T>(make());
    return std::static_pointer_cast<const T>(entry);
  }

private:
  mutable std::map<std::vector<uint64_t>, std::shared_ptr<const void>> memory;
};

} // namespace lutsmith::plan
