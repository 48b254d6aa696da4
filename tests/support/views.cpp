#include "support/views.hpp"

#include <cmath>

#include "oncoloom/compute/linear.hpp"
#include "support/networks.hpp"

namespace oncoloom::test {

Matrix<float> filled(std::size_t rows, std::size_t cols, const Formula& formula) {
  Matrix<float> values(rows, cols);
  for (std::size_t i = 0; i < values.size(); ++i)
    values.data()[i] = static_cast<float>(formula(i / cols, i % cols));
  return values;
}

Framed::Framed(const Matrix<float>& values) : whole_(values.rows() + 2, values.cols() + 2) {
  compute::fill(whole_, NAN);
  view = whole_.row_range(1, values.rows()).col_range(1, values.cols());
  compute::upload(values.flat(), view);
}

void Framed::expect(const Matrix<float>& expected, double tolerance) const {
  const Matrix<float> all = compute::download(whole_);
  const Matrix<float> inside = compute::download(view);
  ASSERT_EQ(inside.size(), expected.size());
  const float* wanted = expected.data();
  const float* found = inside.data();
  float largest = 1;
  float worst = 0;
  for (std::size_t i = 0, end = expected.size(); i < end; ++i) {
    largest = fmaxf(largest, fabsf(wanted[i]));
    worst = std::isnan(found[i]) ? INFINITY : fmaxf(worst, fabsf(found[i] - wanted[i]));
  }
  EXPECT_LE(worst, tolerance * largest);
  const auto lost =
      std::count_if(all.data(), all.data() + all.size(), [](float value) { return std::isnan(value); });
  EXPECT_EQ(lost, all.size() - inside.size()) << "the frame was written to";
}

void on_ragged_widths(const std::function<void(const Matrix<float>&, Random&)>& check) {
  on_every_target([&] {
    for (const std::size_t cols : {1, 3, 4, 7, 8, 15, 16, 17, 33, 50}) {
      SCOPED_TRACE(cols);
      Random random(cols);
      check(random_matrix(3, cols, random), random);
    }
  });
}

}  // namespace oncoloom::test
