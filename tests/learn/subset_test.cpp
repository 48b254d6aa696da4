#include <algorithm>
#include <bit>
#include <cmath>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/regression.hpp"
#include "oncoloom/learn/subset.hpp"
#include "oncoloom/learn/tempering.hpp"
#include "support/networks.hpp"

namespace oncoloom::test {
namespace {

/// The ridge objective of a panel, by fitting each feature in turn.
double error_by_regression(const Matrix<float>& data, const Indices& panel) {
  learn::Design design(std::vector<double>(panel.size(), learn::subset_penalty));
  for (std::size_t i = 0; i < data.rows(); ++i) {
    for (std::size_t j = 0; j < panel.size(); ++j) design.add(j, data(i, panel[j]));
    design.end_row();
  }
  const learn::NormalEquations equations(
      design, {data.rows(), learn::abreast, std::vector<double>(data.rows() * learn::abreast, 1)});
  Matrix<double> outcomes(data.rows(), compute::padded_abreast(data.cols()));
  for (std::size_t i = 0; i < data.rows(); ++i) std::ranges::copy(data.row(i), outcomes.row(i).begin());
  Matrix<double> fitted(panel.size(), outcomes.cols());
  compute::add_moments(design, all_indices(data.rows()), outcomes, fitted);
  equations.solve_all(0, fitted);
  const Matrix<double> predicted = design.predict(fitted);
  double error = 0;
  for (std::size_t i = 0; i < outcomes.size(); ++i)
    error += std::pow(outcomes.flat()[i] - predicted.flat()[i], 2);
  for (const double coefficient : fitted.flat()) error += learn::subset_penalty * coefficient * coefficient;
  return error;
}

TEST(Subset, PricesEverySwapAsRefittingDoes) {
  for (const std::size_t rows : {40U, 9U}) {
    Random random(rows);
    const Matrix<float> data = random_matrix(rows, 27, random);
    const compute::Tensor tensor(data);
    on_every_target([&] {
      const learn::Gram gram(tensor);
      learn::Subset subset(gram, 5, Indices{0, 1});
      subset.grow();
      for (std::size_t move = 0; move < 20; ++move) {
        const auto swaps = subset.swaps(move % 5, HUGE_VAL);
        ASSERT_EQ(swaps.size(), 22U);
        const auto [feature, rise] = swaps[random.below(swaps.size())];
        const double expected = subset.error() + rise;
        subset.put(move % 5, feature);
        const double error = error_by_regression(data, subset.features());
        EXPECT_NEAR(expected, error, 1e-5 * error);
        EXPECT_NEAR(subset.error(), error, 1e-5 * error);
      }
    });
  }
}

TEST(Subset, TemperingFindsTheBestOfAllSets) {
  Random random(3);
  const Matrix<float> data = random_matrix(12, 14, random);
  double least = HUGE_VAL;
  for (Word set = 0; set < Word{1} << 14; ++set) {
    if (std::popcount(set) != 4) continue;
    least = std::min(
        least, error_by_regression(data, indices_where(14, [&](Index j) { return (set >> j & 1) != 0; })));
  }
  const compute::Tensor tensor(data);
  const learn::Gram gram(tensor);
  Monitor silent;
  EXPECT_NEAR(learn::temper(gram, {0, 1, 2, 3}, 20, random, silent).error, least, 1e-5 * least);
}

TEST(Subset, WorksWithoutTheWholeGramMatrix) {
  const std::size_t features = learn::Gram::max_dense + 5;
  for (const std::size_t rows :
       {std::size_t{400}, features / 2 + 1}) {  // through the samples' Gram matrix, and not
    Random random(rows);
    const Matrix<float> data = random_matrix(rows, features, random);
    const compute::Tensor tensor(data);
    const learn::Gram serial(tensor);
    const Threads threads(2);
    const learn::Gram gram(tensor);
    EXPECT_EQ(gram.squared_diagonal(), serial.squared_diagonal());
    const Indices pool{7, 900, 2050};
    const learn::Gram within(gram, pool);
    for (std::size_t i = 0; i < pool.size(); ++i) {
      EXPECT_NEAR(gram.squared_diagonal()[pool[i]] / within.squared_diagonal()[i], 1, 1e-5);
    }
    const double error = error_by_regression(data, pool);
    EXPECT_NEAR(learn::Subset(within, 3, all_indices(3)).error(), error, 1e-6 * error);

    const learn::Gram dense(gram, all_indices(features));
    EXPECT_EQ(learn::select_greedily(gram, 9, pool), learn::select_greedily(dense, 9, pool));
    const auto merits = [&](const learn::Gram& of) {
      std::vector<double> values;
      for (const learn::Offer& offer : learn::offers_to(of, pool)) values.push_back(offer.merit);
      return values;
    };
    EXPECT_THAT(merits(gram), testing::Pointwise(testing::DoubleNear(1e-7 * error), merits(dense)));
    const learn::Selected found = learn::exchange(gram, all_indices(9));
    EXPECT_NEAR(learn::exchange(dense, found.features).error, found.error, 1e-10 * error);
  }
}

}  // namespace
}  // namespace oncoloom::test
