#include <cstdint>
#include <tuple>

#include "fuzz/targets.hpp"
#include "oncoloom/core/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::ignore = oncoloom::test::all_targets();  // a failure here must not pass for a refusal
  try {
    oncoloom::test::run_target({reinterpret_cast<const char*>(data), size});
  } catch (const oncoloom::Error&) {
    return 0;
  }
  return 0;
}
