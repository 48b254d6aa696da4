#include <cmath>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/graph_scores.hpp"
#include "oncoloom/learn/nearest.hpp"
#include "oncoloom/learn/svm.hpp"
#include "oncoloom/learn/tsne.hpp"
#include "support/networks.hpp"

// Literal values are scikit-learn's (SVC, RFE, lars_path, TSNE), and for MCFS and UDFS those of their
// formulas with SciPy's dense eigensolver.
namespace oncoloom::test {
namespace {

using Reals = std::vector<double>;
using testing::DoubleNear;
using testing::Pointwise;

/// Centred, with row i in class i % 3.
Matrix<float> waves(std::size_t rows, std::size_t cols) {
  Matrix<float> values(rows, cols);
  for (Index j = 0; j < cols; ++j) {
    double sum = 0;
    for (Index i = 0; i < rows; ++i) {
      const double shift = j % 3 == i % 3 ? 0.5 * (j % 5) / 4 : 0;
      sum += values(i, j) = static_cast<float>(std::sin(0.37 * (i + 1) * (j + 2) + i * i * 0.11) + shift);
    }
    for (Index i = 0; i < rows; ++i) values(i, j) -= static_cast<float>(sum / static_cast<double>(rows));
  }
  return values;
}

Indices classes(std::size_t rows) {
  Indices numbers = all_indices(rows);
  for (Index& number : numbers) number %= 3;
  return numbers;
}

TEST(Svm, EqualsScikitLearnsWithAndWithoutAKernelMatrix) {
  Monitor silent;
  const auto check = [&](std::size_t cols, const Reals& importances, double tolerance,
                         const Indices& predicted) {
    const Matrix<float> values = waves(60, cols);
    const learn::LinearSvm svm(values.select_rows(all_indices(45)), classes(45), silent);
    EXPECT_THAT(pick(svm.importances(), all_indices(6)), Pointwise(DoubleNear(tolerance), importances));
    for (std::size_t i = 45; i < 60; ++i) EXPECT_EQ(svm.predict(values.row(i)), predicted[i - 45]) << i;
  };
  check(6, {0.41388, 0.85419, 1.00264, 2.04159, 2.04791, 1.30681}, 1e-2,
        {0, 2, 2, 2, 2, 2, 2, 2, 2, 0, 0, 2, 1, 1, 2});
  check(70, {0.00817, 0.03743, 0.02717, 0.04816, 0.09021, 0.00326}, 5e-4, classes(15));
  EXPECT_THAT(learn::eliminate_features(waves(60, 10), classes(60), 3, silent),
              testing::UnorderedElementsAre(3, 6, 9));
  EXPECT_EQ(learn::LinearSvm(waves(2, 2), Indices{4, 4}, silent).predict(std::vector<float>{0, 0}), 4U);
}

TEST(GraphScores, EqualTheirFormulas) {
  Monitor silent;
  const Matrix<float> values = waves(60, 10);
  const compute::Tensor tensor(values);
  Reals outcome;
  for (int i = 0; i < 60; ++i) outcome.push_back(std::cos(1.3 * i));
  EXPECT_THAT(
      learn::least_angle(tensor, outcome, 4),
      Pointwise(DoubleNear(1e-6), Reals{0.0136976, 0, -0.0964696, 0, 0, 0, 0, 0, 0.0676904, 0.0450757}));
  EXPECT_THAT(learn::mcfs_scores(tensor, 3, 4, silent),
              Pointwise(DoubleNear(1e-5), Reals{0, 0.012801, 0, 0.024653, 0.023525, 0.004931, 0.000212,
                                                0.028309, 0, 0.007324}));
  EXPECT_THAT(learn::udfs_scores(values, 3, silent),
              Pointwise(DoubleNear(2e-3), Reals{0.3197, 0.4166, 0.5219, 0.5265, 0.6095, 0.9707, 0.7651,
                                                0.4034, 0.3192, 0.1045}));
}

TEST(Tsne, KeepsNeighboursAsScikitLearnDoes) {
  Monitor silent;
  const Matrix<float> values = waves(150, 10);
  const Matrix<Index> before = learn::nearest_rows(compute::Tensor(values), 10).rows;
  on_every_target([&] {
    const Matrix<float> points = learn::tsne(values, silent);
    const Matrix<Index> after = learn::nearest_rows(compute::Tensor(points.transposed()), 10).rows;
    double kept = 0;
    for (std::size_t i = 0; i < before.size(); ++i) {
      kept += static_cast<double>(std::ranges::count(after.row(i / 10), before.flat()[i]));
    }
    EXPECT_NEAR(kept / 150, 7.57, 0.3);
  });
  const Matrix<float> serial = learn::tsne(values, silent);
  const Threads threads(2);
  EXPECT_EQ(learn::tsne(values, silent), serial);
  const Matrix<float> coincident = learn::tsne(Matrix<float>(5, 1), silent);
  EXPECT_THAT(coincident.column(0), testing::Each(testing::Truly([](float x) { return std::isfinite(x); })));
}

}  // namespace
}  // namespace oncoloom::test
