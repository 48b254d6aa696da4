#include <cmath>
#include <numeric>

#include "oncoloom/learn/cluster.hpp"
#include "oncoloom/learn/factorise.hpp"
#include "oncoloom/learn/gram.hpp"
#include "oncoloom/learn/skipgram.hpp"
#include "oncoloom/learn/spectral.hpp"
#include "oncoloom/learn/split.hpp"
#include "support/networks.hpp"

// Literal values are SciPy's and scikit-learn's, on the data with each point repeated by its count.
namespace oncoloom::test {
namespace {

using Reals = std::vector<double>;

void expect_near(std::span<const double> actual, const Reals& expected, double tolerance) {
  EXPECT_THAT(Reals(actual.begin(), actual.end()),
              testing::Pointwise(testing::DoubleNear(tolerance), expected));
}

Matrix<double> eight_points() {
  return {2, 8, Reals{0, 1, .3, 5, 6, 9, 9.5, 4, 0, .2, 1.1, 5, 5.5, 0, 1.2, 9}};
}

TEST(Ward, HeightsAndTheBestCutEqualSciPys) {
  const Reals counts{2, 1, 1, 3, 1, 1, 2, 1};
  Reals heights;
  for (const Merge& merge : learn::ward_tree(eight_points(), counts)) heights.push_back(merge.height);
  expect_near(heights, {1.140175425, 1.3, 1.369306394, 1.5011107, 5.150242713, 12.959713217, 16.829166151},
              1e-8);
  EXPECT_THAT(learn::silhouette_clusters(eight_points(), counts, 8), ElementsAre(0, 0, 0, 1, 1, 2, 2, 1));
  EXPECT_THAT(learn::silhouette_clusters(Matrix<double>(2, 3), Reals(3, 1), 8), ElementsAre(0, 0, 0));
}

TEST(KMeans, FindsSeparateGroups) {
  const Indices labels = learn::k_means(eight_points(), 3, Random(1));
  EXPECT_THAT(labels, ElementsAre(labels[0], labels[0], labels[0], labels[3], labels[3], labels[5], labels[5],
                                  labels[3]));
  EXPECT_THAT((Indices{labels[0], labels[3], labels[5]}), testing::UnorderedElementsAre(0, 1, 2));
}

TEST(Factorise, CollapsedRowsGiveScikitLearnsScores) {
  Matrix<float> matrix(4, 4,
                       std::vector<float>{0, .5, -1, .25, .5, 0, 2, -.75, -1, 2, 0, 1.5, .25, -.75, 1.5, 0});
  const Reals counts{2, 1, 3, 1};
  Matrix<double> scores = learn::pca_scores(matrix, counts);
  for (const std::size_t k : {0U, 1U}) {
    const double sign = scores(k, 0) < 0 ? 1 : -1;
    for (double& score : scores.row(k)) score *= sign;
  }
  expect_near(
      scores.flat(),
      {-1.34110321, 3.6424941, -1.27781544, 2.87315866, -1.76354409, 0.16225912, 1.20364558, -0.24610769},
      1e-7);
  for (float& value : matrix.flat()) value = std::exp(value);
  expect_near(learn::nmf_scores(matrix, counts).flat(),
              {0.022449, 0.625135, 0.0, 0.38068, 0.592032, 0.271363, 2.409111, 0.240607}, 1e-5);
}

TEST(Spectral, LanczosFindsBothOfTwoEqualEigenvalues) {
  const auto apply = [](Matrix<double> x) {
    x(0, 3) *= 5;
    x(0, 8) *= 5;
    return x;
  };
  const Matrix<double> vectors = learn::leading_eigenvectors(apply, 30, {});
  for (const std::size_t k : {0U, 1U}) EXPECT_NEAR(std::hypot(vectors(k, 3), vectors(k, 8)), 1, 1e-9);
}

TEST(Spectral, TheSubspaceHoldsAllOfALowRankMatrix) {
  Random random(1);
  Matrix<float> data = random_matrix(40, 30, random);
  for (std::size_t i = 0; i < data.size(); ++i) data.flat()[i] = data(i / 30, i % 3);
  const Matrix<float> scores = compute::download(learn::product(
      compute::Tensor(data), false, learn::principal_subspace(compute::Tensor(data), 4, random)));
  const auto energy = [](std::span<const float> x) {
    return std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
  };
  EXPECT_NEAR(energy(scores.flat()) / energy(data.flat()), 1, 1e-5);
}

TEST(Split, TakesItsShareOfEveryGroup) {
  Indices groups(100);
  std::fill_n(groups.begin(), 30, 1);
  const learn::Split split = learn::hold_out(all_indices(100), 0.2, Random(1), groups);
  EXPECT_EQ(split.held.size(), 20U);
  EXPECT_EQ(split.kept.size(), 80U);
  EXPECT_EQ(std::ranges::count(pick(groups, split.held), 1U), 6);
  const Indices folds = learn::assign_folds(groups, 5, Random(1));
  EXPECT_EQ(std::count(folds.begin(), folds.begin() + 30, 3U), 6);
}

TEST(Skipgram, SeparatesNodesThatNeverMeet) {
  Random random(1);
  Matrix<Index> walks(200, 10);
  for (std::size_t i = 0; i < walks.size(); ++i) {
    walks.flat()[i] = static_cast<Index>(i / 10 % 2 + std::size_t{2} * random.below(4));
  }
  Monitor silent;
  EXPECT_THAT(learn::silhouette_clusters(learn::skipgram(walks, 8, random, silent), Reals(8, 1), 5),
              ElementsAre(0, 1, 0, 1, 0, 1, 0, 1));
}

}  // namespace
}  // namespace oncoloom::test
