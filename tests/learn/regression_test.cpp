#include "oncoloom/learn/regression.hpp"

#include <cmath>

#include "oncoloom/compute/scores.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "support/networks.hpp"

// Regressions that run side by side, and their scores, on every instruction set.
namespace oncoloom::test {
namespace {

using learn::abreast;
using Reals = std::vector<double>;

/// An intercept and sparse normal columns.
learn::Design random_design(std::size_t rows, std::size_t cols, Random& random) {
  learn::Design design(Reals(cols, 0.5));
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < cols; ++j)
      design.add(j, j == 0 ? 1 : random.chance(0.3) ? random.normal() : 0);
    design.end_row();
  }
  return design;
}

double dot(const learn::Design& design, std::size_t i, const Matrix<double>& b, std::size_t k) {
  double sum = 0;
  for (const auto& [column, value] : design.row(i)) sum += value * b(column, k);
  return sum;
}

TEST(Regression, LogisticEqualsScikitLearns) {
  const Matrix<double> x(8, 2, Reals{1, 0, 0, 2, 1, 1, -1, 0, 0, -1, 2, 1, 0, 0, 1, -2});
  learn::Design design({learn::negligible_penalty, 2, 2});
  for (std::size_t i = 0; i < 8; ++i) {
    for (std::size_t j = 0; j < 3; ++j) design.add(j, j == 0 ? 1 : x(i, j - 1));
    design.end_row();
  }
  const compute::BinaryOutcomes outcomes{std::vector<compute::Lanes>(8, 1), {1, 1, 0, 0, 0, 1, 1, 0}};
  EXPECT_THAT(learn::fit_logistic(design, outcomes).column(0),
              testing::Pointwise(testing::DoubleNear(1e-5), Reals{-0.20244817, 0.27002735, 0.54214304}));
}

TEST(Regression, EachLogisticModelHasNoGradientOnItsOwnRows) {
  Random random(3);
  const learn::Design design = random_design(150, 11, random);
  compute::BinaryOutcomes outcomes;
  for (std::size_t i = 0; i < design.rows(); ++i) {
    // The first model has one class, the second is separable, and the last has no row.
    outcomes.used.push_back(random.below(128));
    outcomes.ones.push_back((random.below(256) & ~3U) | (design.row(i).back().value > 0 ? 2 : 0));
  }
  Matrix<double> far(1, abreast, Reals(abreast, 30));  // from where whole steps overshoot
  on_every_target([&] {
    const Matrix<double> b = learn::fit_logistic(design, outcomes, far, 1e-14);
    for (std::size_t k = 0; k < abreast; ++k) {
      Reals gradient = b.column(k);
      for (double& value : gradient) value *= 0.5;
      for (std::size_t i = 0; i < design.rows(); ++i) {
        const double excess = learn::sigmoid(dot(design, i, b, k)) - (outcomes.ones[i] >> k & 1);
        for (const auto& [j, value] : design.row(i))
          gradient[j] += (outcomes.used[i] >> k & 1) * value * excess;
      }
      EXPECT_THAT(gradient, testing::Each(testing::DoubleNear(0, 1e-5))) << k;
    }
  });
}

TEST(Regression, RidgeSolvesItsEquationsWhateverTheOtherOutcomes) {
  Random random(4);
  const learn::Design design = random_design(60, 101, random);
  Matrix<double> weights(design.rows(), abreast);
  for (double& weight : weights.flat()) weight = random.uniform();
  const Matrix<double> sides = random_matrix(design.cols(), 5 * abreast, random).cast<double>();
  on_every_target([&] {
    const learn::NormalEquations equations(design, weights);
    Matrix<double> all = sides;
    equations.solve_all(5, all);
    Matrix<double> each = sides.select(all_indices(sides.rows()), all_indices(abreast));
    equations.solve_each(each);
    EXPECT_EQ(each.column(5), all.column(5));
    for (const std::size_t k : {5U, 39U}) {
      Reals product = all.column(k);
      for (double& value : product) value *= 0.5;
      for (std::size_t i = 0; i < design.rows(); ++i) {
        for (const auto& [j, value] : design.row(i))
          product[j] += value * weights(i, 5) * dot(design, i, all, k);
      }
      EXPECT_THAT(product, testing::Pointwise(testing::DoubleNear(1e-10), sides.column(k)));
    }
  });
}

TEST(BinaryScores, EqualCountsOverAllPairs) {
  Random random(5);
  for (const std::size_t rows : {2U, 3U, 64U, 77U}) {
    Matrix<float> logits = random_matrix(rows, 11, random);
    for (float& logit : logits.flat()) logit = std::round(3 * logit);  // with ties, and zeros of either sign
    BitMatrix truth = random_bits(rows, 11, 0.4, random);
    truth.row(0)[0] = 0;
    truth.row(1)[0] = 2047;
    on_every_target([&] {
      std::vector<compute::BinaryScores> scores(11);
      compute::score_columns(logits, truth, 0, scores);
      for (std::size_t j = 0; j < scores.size(); ++j) {
        Reals losses;
        Reals wins;
        Reals precisions;
        for (std::size_t a = 0; a < rows; ++a) {
          losses.push_back(std::log1p(std::exp((truth(a, j) ? -1.0 : 1.0) * logits(a, j))));
          if (!truth(a, j)) continue;
          Reals called;
          for (std::size_t b = 0; b < rows; ++b) {
            if (logits(b, j) >= logits(a, j)) called.push_back(truth(b, j) ? 1 : 0);
            if (!truth(b, j))
              wins.push_back(logits(a, j) == logits(b, j) ? 0.5 : logits(a, j) > logits(b, j) ? 1 : 0);
          }
          precisions.push_back(stats::mean(called));
        }
        EXPECT_NEAR(scores[j].cross_entropy, stats::mean(losses), 1e-12);
        EXPECT_NEAR(scores[j].auroc, stats::mean(wins), 1e-12);
        EXPECT_NEAR(scores[j].aupr, stats::mean(precisions), 1e-12);
      }
    });
  }
}

TEST(BinaryScores, TrapezoidAreaIsScikitLearns) {
  // auc() of precision_recall_curve([1, 0, 1, 1, 0, 0], [1, 1, 1, 0, 0, 0])
  compute::BinaryScores found;
  compute::score_columns({6, 1, std::vector<float>{1, 1, 1, 0, 0, 0}},
                         {6, 1, std::vector<Word>{1, 0, 1, 1, 0, 0}}, 0, {&found, 1});
  EXPECT_NEAR(found.trapezoid_aupr, 0.75, 1e-12);
}

TEST(Moments, HoldAtAnyScale) {
  for (const double unit : {1e-300, 1.0, 4e307}) {
    const Reals values{unit, 2 * unit, 3 * unit};
    EXPECT_NEAR(stats::mean(values) / unit, 2, 1e-12);
    EXPECT_NEAR(stats::standard_deviation(values) / unit, 1, 1e-12);
    EXPECT_NEAR(stats::pearson(values, Reals{1, 3, 2}), 0.5, 1e-12);
  }
}

}  // namespace
}  // namespace oncoloom::test
