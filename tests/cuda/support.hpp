#pragma once

#include <functional>
#include <vector>

#include "oncoloom/compute/device.hpp"
#include "support/interruptions.hpp"
#include "support/networks.hpp"

namespace oncoloom::test {

/// Why there is no GPU to use; empty if there is one.
[[nodiscard]] std::string why_no_gpu();

/// Skipped without a GPU, unless ONCOLOOM_REQUIRE_GPU is set, which makes that a failure.
class OnGpu : public Interruptions {
 protected:
  void SetUp() override;
};

using Results = std::vector<Matrix<float>>;

[[nodiscard]] Results computed_on(compute::Device device, const std::function<Results()>& work);
[[nodiscard]] Matrix<float> as_result(compute::Total& total);

/// The GPU's results have NaN where the CPU's have. Otherwise the length of each difference is within
/// `tolerance` times that of the result, and no one value is further off than ten times its share.
void expect_as_on_cpu(double tolerance, const std::function<Results()>& work);

/// For operations in single precision, and for those with a product in TF32.
inline constexpr double in_single = 1e-5;
inline constexpr double in_tf32 = 1.5e-3;

}  // namespace oncoloom::test
