#include "cuda/support.hpp"

#include <cmath>
#include <cstdlib>

namespace oncoloom::test {

std::string why_no_gpu() {
  return error_of([] { static_cast<void>(compute::device_name(compute::Device::cuda)); });
}

void OnGpu::SetUp() {
  const std::string why = why_no_gpu();
  if (why.empty()) return;
  ASSERT_EQ(std::getenv("ONCOLOOM_REQUIRE_GPU"), nullptr) << why;
  GTEST_SKIP() << why;
}

Results computed_on(compute::Device device, const std::function<Results()>& work) {
  Results results;
  compute::train_together(device, 1, [&](std::size_t) {
    const compute::OnDevice on_device;
    EXPECT_EQ(compute::on_gpu(), device == compute::Device::cuda);
    results = work();
  });
  return results;
}

Matrix<float> as_result(compute::Total& total) {
  return as_row(std::vector{static_cast<float>(total.take())});
}

void expect_as_on_cpu(double tolerance, const std::function<Results()>& work) {
  const Results expected = computed_on(compute::Device::cpu, work);
  const Results found = computed_on(compute::Device::cuda, work);
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t r = 0; r < found.size(); ++r) {
    SCOPED_TRACE("result " + std::to_string(r));
    ASSERT_EQ(found[r].size(), expected[r].size());
    const float* wanted = expected[r].data();
    const float* got = found[r].data();
    double squares = 0;
    double errors = 0;
    double largest = 0;
    double worst = 0;
    for (std::size_t i = 0, end = found[r].size(); i < end; ++i) {
      if (std::isnan(wanted[i]) && std::isnan(got[i])) continue;
      const double error = got[i] - wanted[i];
      squares += static_cast<double>(wanted[i]) * wanted[i];
      errors += error * error;
      largest = fmax(largest, fabsf(wanted[i]));
      worst = fmax(worst, fabs(error));
    }
    EXPECT_LE(std::sqrt(errors), tolerance * std::sqrt(squares));
    EXPECT_LE(worst, 10 * tolerance * largest);
  }
}

}  // namespace oncoloom::test
