#include <cmath>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/graph_scores.hpp"
#include "oncoloom/learn/knn_graph.hpp"
#include "oncoloom/learn/least_angle.hpp"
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

/// Of the first six features, summed over the pairs of classes.
Reals squared_weights(const learn::LinearSvm& svm) {
  Reals sums(6);
  for (std::size_t j = 0; j < sums.size(); ++j) {
    for (const float weight : svm.weights().column(j)) sums[j] += weight * weight;
  }
  return sums;
}

TEST(Svm, EqualsScikitLearnsWithAndWithoutAKernelMatrix) {
  Monitor silent;
  const auto check = [&](std::size_t cols, const Reals& importances, double tolerance,
                         const Indices& predicted) {
    const Matrix<float> values = waves(60, cols);
    const learn::LinearSvm svm(values.select_rows(all_indices(45)), classes(45));
    EXPECT_THAT(squared_weights(svm), Pointwise(DoubleNear(tolerance), importances));
    const Indices all = svm.predict(values);
    EXPECT_EQ(Indices(all.begin() + 45, all.end()), predicted);
  };
  check(6, {0.41388, 0.85419, 1.00264, 2.04159, 2.04791, 1.30681}, 1e-2,
        {0, 2, 2, 2, 2, 2, 2, 2, 2, 0, 0, 2, 1, 1, 2});
  check(70, {0.00817, 0.03743, 0.02717, 0.04816, 0.09021, 0.00326}, 5e-4, classes(15));
  EXPECT_THAT(learn::eliminate_features(waves(60, 10), classes(60), 3, silent),
              testing::UnorderedElementsAre(3, 6, 9));
  EXPECT_THAT(learn::LinearSvm(waves(2, 2), Indices{4, 4}).predict(waves(1, 2)), testing::ElementsAre(4));
}

TEST(Svm, EqualsScikitLearnsWhereTheClassesOverlap) {
  EXPECT_THAT(squared_weights(learn::LinearSvm(waves(1500, 6), classes(1500))),
              Pointwise(DoubleNear(1e-2), Reals{0.0159, 0.1186, 0.4987, 0.9844, 2.2806, 0.0159}));
  Matrix<float> faint = waves(15, 4);  // every sample lies within the margin, so that no one fixes the bias
  for (float& value : faint.flat()) value /= 10;
  EXPECT_EQ(learn::LinearSvm(faint.select_rows(all_indices(12)), classes(12)).predict(faint),
            (Indices{0, 2, 2, 0, 1, 0, 2, 1, 2, 0, 2, 1, 0, 0, 2}));
}

TEST(GraphScores, EqualTheirFormulas) {
  Monitor silent;
  const Matrix<float> values = waves(60, 10);
  const compute::Tensor tensor(values);
  Reals outcome;
  for (int i = 0; i < 60; ++i) outcome.push_back(std::cos(1.3 * i));
  EXPECT_THAT(
      learn::least_angle(tensor, as_row(outcome), 4, silent).transposed().column(0),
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
  const auto kept = [](const Matrix<float>& rows, const Matrix<float>& points) {
    const Matrix<Index> before = learn::knn_graph(compute::Tensor(rows), 10).rows;
    const Matrix<Index> after = learn::knn_graph(compute::Tensor(points.transposed()), 10).rows;
    double count = 0;
    for (std::size_t i = 0; i < before.size(); ++i)
      count += static_cast<double>(std::ranges::count(after.row(i / 10), before.flat()[i]));
    return count / static_cast<double>(before.rows());
  };
  on_every_target([&] { EXPECT_NEAR(kept(values, learn::tsne(values, silent)), 7.57, 0.3); });
  const Matrix<float> many = waves(1001, 10);
  const Matrix<float> serial = learn::tsne(many, silent);
  EXPECT_NEAR(kept(many, serial), 7.74, 0.15);
  const Threads threads(2);
  EXPECT_EQ(learn::tsne(many, silent), serial);
  const Matrix<float> coincident = learn::tsne(Matrix<float>(5, 1), silent);
  EXPECT_THAT(coincident.column(0), testing::Each(testing::Truly([](float x) { return std::isfinite(x); })));
}

}  // namespace
}  // namespace oncoloom::test
