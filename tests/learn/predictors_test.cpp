#include <cmath>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/elastic_net.hpp"
#include "oncoloom/learn/forest.hpp"
#include "support/networks.hpp"

// The forest and the elastic net. Literal values are scikit-learn's on the same data, written out in full:
// ElasticNet(tol=1e-12), single trees without the bootstrap, and forests of 3,000 trees.
namespace oncoloom::test {
namespace {

using learn::Forest;
using Reals = std::vector<double>;

void expect_start(std::span<const double> actual, const Reals& expected, double tolerance = 1e-5) {
  EXPECT_THAT(Reals(actual.begin(), actual.begin() + std::ssize(expected)),
              testing::Pointwise(testing::DoubleNear(tolerance), expected));
}

double scatter(double i, double j) {
  const double value = std::sin(12.9898 * i + 78.233 * j) * 437.585;
  return value - std::floor(value);
}

class DensePredictors : public testing::Test {
 protected:
  DensePredictors() {
    for (Index i = 0; i < values.rows(); ++i) {
      for (Index j = 0; j < values.cols(); ++j) values(i, j) = static_cast<float>(scatter(i, j));
      y.push_back(2.0 * values(i, 0) - values(i, 1) + 1.0 * values(i, 2) * values(i, 3) + scatter(i, 9));
      classes.push_back((y[i] > 0.7 ? 1 : 0) + (y[i] > 1.6 ? 1 : 0));
    }
  }
  Matrix<float> values{200, 6};
  learn::Predictors x{values};
  Reals y;
  Indices classes;
  Monitor monitor;
};

class PairedPredictors : public testing::Test {
 protected:
  PairedPredictors() {
    for (Index i = 0; i < x.rows(); ++i)
      y.push_back(x(i, 0) - 2 * x(i, 5) + x(i, 1) * x(i, 4) + scatter(i, 9));
  }
  static BitMatrix bits(Index rows, Index cols, Index shift) {
    BitMatrix made(rows, cols);
    for (Index k = 0; k < rows * cols; ++k) {
      const Index row = k / cols;
      if (scatter(row + shift, k % cols) < 0.4) made.set(row, k % cols);
    }
    return made;
  }
  static Indices owners(Index tenths, Index count) {
    Indices made;
    for (Index i = 0; i < 200; ++i) made.push_back(i * tenths / 10 % count);
    return made;
  }
  BitMatrix cells = bits(12, 4, 0);
  BitMatrix drugs = bits(20, 3, 50);
  learn::Predictors x{{{&cells, owners(10, 12)}, {&drugs, owners(7, 20)}}};
  Reals y;
  Monitor monitor;
};

TEST_F(DensePredictors, LassoAndElasticNetEqualScikitLearns) {
  on_every_target([&] {
    Matrix<double> outcomes(2, y.size());  // the first is constant
    std::ranges::copy(y, outcomes.row(1).begin());
    learn::ElasticNet lasso(x, outcomes, {.tolerance = 1e-16});
    expect_start(lasso.fit(lasso.largest_penalty(), monitor).coefficients.row(1), Reals(6), 1e-12);
    EXPECT_GT(lasso.fit(0.99 * lasso.largest_penalty(), monitor).coefficients(1, 0), 0);
    const learn::LinearModel& sparse = lasso.fit(0.02, monitor);
    expect_start(sparse.coefficients.flat(), {0, 0, 0, 0, 0, 0, 1.77402, -0.735795, 0.19138, 0.333826, 0, 0});
    expect_start(sparse.intercepts, {0, 0.476015});

    learn::ElasticNet net(x, as_row(y), {.l1_share = 0.5, .tolerance = 1e-16});
    const learn::LinearModel& model = net.fit(0.01, monitor);
    expect_start(model.coefficients.flat(), {1.83467, -0.864311, 0.355681, 0.471602, 0, 0});
    const auto row = values.row(0);
    expect_start(model.predict(x).flat(),
                 {0.360179 + 1.83467 * row[0] - 0.864311 * row[1] + 0.355681 * row[2] + 0.471602 * row[3]});
  });
}

TEST_F(PairedPredictors, ElasticNetEqualsScikitLearns) {
  learn::ElasticNet net(x, as_row(y), {.l1_share = 0.5, .tolerance = 1e-16});
  const learn::LinearModel& model = net.fit(0.02, monitor);
  expect_start(model.coefficients.flat(), {0.933603, 0.239479, 0, 0, 0.543209, -1.83179, -0.0186721});
  expect_start(model.predict(x).flat(), {1.49516, 0.561555, -1.27023});
}

TEST_F(DensePredictors, TreesEqualScikitLearns) {
  learn::ForestOptions options{.trees = 1, .candidates = 1, .min_leaf = 8, .bootstrap = false};
  const Forest regression = Forest::regression(x, y, options, Random(1), monitor);
  expect_start(regression.importances(), {0.77268, 0.12225, 0.0635211, 0.0269015, 0.0131041, 0.0015442});
  expect_start(regression.predict(x).flat(), {0.611524, 2.02802, 2.13822, 1.56753});
  options.min_leaf = 15;
  const Forest classifier = Forest::classification(x, classes, options, Random(1), monitor);
  expect_start(classifier.importances(), {0.645605, 0.259657, 0.0267326, 0, 0.0680046, 0});
  expect_start(classifier.predict(x).flat(), {0.157895, 0.842105, 0, 0, 0, 1});
}

TEST_F(DensePredictors, ForestHasScikitLearnsImportancesOnAnyThreads) {
  const Forest forest = Forest::classification(x, classes, {.trees = 1000}, Random(1), monitor);
  expect_start(forest.importances(), {0.416251, 0.163611, 0.117003, 0.128265, 0.0938271, 0.0810424}, 0.01);
  const Threads threads(3);
  const Forest threaded = Forest::classification(x, classes, {.trees = 1000}, Random(1), monitor);
  EXPECT_EQ(threaded.importances(), forest.importances());
  EXPECT_EQ(threaded.predict(x), forest.predict(x));
}

TEST_F(PairedPredictors, TreeAndForestEqualScikitLearns) {
  const Forest tree = Forest::regression(
      x, y, {.trees = 1, .candidates = 1, .min_leaf = 10, .bootstrap = false}, Random(1), monitor);
  expect_start(tree.importances(),
               {0.213063, 0.0196775, 0.000642941, 3.09575e-05, 0.0500113, 0.715202, 0.0013721});
  expect_start(tree.predict(x).flat(), {1.58772, 0.636248, -1.52629, -1.35644});
  expect_start(Forest::regression(x, y, {.trees = 500, .candidates = 1}, Random(1), monitor).importances(),
               {0.199608, 0.0401879, 0.00854557, 0.00664122, 0.0706833, 0.668155, 0.00617921}, 0.005);
}

TEST(Forest, FindsAStepAmongMoreValuesThanItHasBins) {
  Matrix<float> values(5000, 2);  // the first feature is constant
  Indices classes;
  for (Index i = 0; i < values.rows(); ++i) {
    values(i, 1) = std::exp(static_cast<float>(i) / 100);
    classes.push_back(i < 1234 ? 0 : 1);
  }
  Monitor monitor;
  const learn::Predictors x(values);
  const Forest forest = Forest::classification(x, classes, {.trees = 5}, Random(1), monitor);
  EXPECT_THAT(forest.importances(), ElementsAre(0, 1));
  EXPECT_EQ(forest.predict(x)(1200, 1), 0);
  EXPECT_EQ(forest.predict(x)(1270, 1), 1);
}

}  // namespace
}  // namespace oncoloom::test
