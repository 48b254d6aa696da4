#include "oncoloom/stats/correlations.hpp"

#include <cmath>

#include "oncoloom/core/random.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "oncoloom/stats/ranks.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

TEST(Williams, RejectsATrueNullAtItsLevel) {
  Random random(1);
  double rejected = 0;
  constexpr int trials = 4000;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<double> truth(20);
    std::vector<double> first(20);
    std::vector<double> second(20);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      truth[i] = random.normal();
      const double shared = truth[i] + random.normal();
      first[i] = shared + 0.5 * random.normal();
      second[i] = shared + 0.5 * random.normal();
    }
    const auto test = stats::williams(stats::pearson(first, truth), stats::pearson(second, truth),
                                      stats::pearson(first, second), truth.size());
    rejected += test.p < 0.05 ? 1 : 0;
  }
  EXPECT_NEAR(rejected / trials, 0.05, 0.01);
}

TEST(Williams, WorksOutAsByHand) {
  // The determinant is 0.62, so t = -0.1 sqrt(102 x 1.1 / (2 x 0.62 x 1.02 + 0.45^2 x 0.9^3)).
  const stats::Difference test = stats::williams(0.4, 0.5, 0.1, 103);
  EXPECT_NEAR(test.t, -0.89128, 1e-5);
  EXPECT_NEAR(test.p, 0.3749, 1e-4);
  EXPECT_TRUE(std::isnan(stats::williams(0.4, 0.4, 1, 103).p));
}

TEST(JackknifeCorrelations, AgreesWithLeavingEachClusterOut) {
  Random random(2);
  std::vector<double> truth;
  std::vector<double> first;
  std::vector<double> second;
  Indices clusters;
  for (int i = 0; i < 50; ++i) {
    truth.push_back(3 + random.normal());
    first.push_back(truth.back() + random.normal());
    second.push_back(truth.back() + 2 * random.normal());
    clusters.push_back(2 * random.below(7));
  }
  std::vector<double> differences;
  for (Index out = 0; out < 14; out += 2) {
    const Indices rest = indices_where(50, [&](Index i) { return clusters[i] != out; });
    differences.push_back(stats::pearson(pick(first, rest), pick(truth, rest)) -
                          stats::pearson(pick(second, rest), pick(truth, rest)));
  }
  double variance = 0;
  for (const double each : differences) variance += 6.0 / 7 * std::pow(each - stats::mean(differences), 2);
  EXPECT_NEAR(stats::jackknife_correlations(first, second, truth, clusters).t,
              (stats::pearson(first, truth) - stats::pearson(second, truth)) / std::sqrt(variance), 1e-9);
}

TEST(Ranks, CountTheSmallerValuesWhateverTheirRange) {
  using Values = std::vector<double>;
  for (const Values& values :
       {Values{3, -1, 3, 1e9, 0, 3.0001}, Values{2, 2}, Values{1, HUGE_VAL, -HUGE_VAL, 0},
        Values{1e308, -1e308, 5}, Values{2e-320, 0, 1e-320}}) {
    const Values ranks = stats::rank(values).values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      double expected = 0.5;
      for (const double other : values)
        expected += other == values[i] ? 0.5 : static_cast<double>(other < values[i]);
      EXPECT_EQ(ranks[i], expected);
    }
  }
}

}  // namespace
}  // namespace oncoloom::test
