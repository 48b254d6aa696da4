#include "oncoloom/cevae/doubly_robust.hpp"

#include <cmath>

#include "oncoloom/cevae/estimate.hpp"
#include "oncoloom/cevae/simulate.hpp"
#include "support/networks.hpp"

// The cross-fitted estimate, on planted truths.
namespace oncoloom::test {
namespace {

using cevae::Support;

class CevaeIntervals : public testing::Test {
 protected:
  static constexpr std::size_t samples = 400;

  template <class Rate>
  void treat(Rate rate) {
    for (std::size_t i = 0; i < samples; ++i) treatment[i] = random.chance(rate(i)) ? 1 : 0;
  }
  /// Of 1,000 outcomes in which the treatment adds nothing on average.
  template <class Outcome>
  double coverage(Outcome outcome) {
    Matrix<double> outcomes(1000, samples);
    for (std::size_t k = 0; k < outcomes.size(); ++k) outcomes.flat()[k] = outcome(k % samples);
    const auto effects = cevae::doubly_robust(treatment, adjustment, outcomes, random).by_outcome;
    const auto covers = [](const cevae::Effect& one) { return one.ci_low < 0 && one.ci_high > 0; };
    return static_cast<double>(std::ranges::count_if(effects, covers)) / 1000;
  }
  cevae::Effects fit(const std::vector<double>& outcome = std::vector<double>(samples)) {
    return cevae::doubly_robust(treatment, adjustment, as_row(outcome), Random(1));
  }

  Random random{5};
  Indices treatment = Indices(samples);
  cevae::Adjustment adjustment{random_bits(samples, 200, 0.03, random), {}, Matrix<double>(samples, 1)};
};

TEST_F(CevaeIntervals, HoldWhenCarriersVaryMore) {
  treat([](std::size_t) { return 0.15; });
  EXPECT_NEAR(coverage([&](std::size_t i) { return (1 + treatment[i]) * random.normal(); }), 0.95, 0.02);
}

TEST_F(CevaeIntervals, NearlyHoldForFourteenCarriersAndALogNormalOutcome) {
  treat([](std::size_t i) { return i % 30 == 0 ? 1 : 0; });
  EXPECT_GT(coverage([&](std::size_t) { return std::exp(random.normal()); }), 0.91);
}

TEST_F(CevaeIntervals, HoldBesideAMutuallyExclusiveDriver) {
  for (std::size_t i = 0; i < samples; ++i) {
    if (random.chance(0.6)) adjustment.proxies.set(i, 0);
  }
  treat([&](std::size_t i) { return adjustment.proxies(i, 0) ? 0.005 : 0.25; });
  EXPECT_GT(coverage([&](std::size_t i) { return (adjustment.proxies(i, 0) ? 4 : 0) + random.normal(); }),
            0.92);
}

TEST_F(CevaeIntervals, AreWithheldWhereACovariateOrAnotherGeneTellsTheArmsApart) {
  treat([](std::size_t) { return 0.1; });
  EXPECT_EQ(fit().balance.support, Support::ok);
  EXPECT_GT(fit().balance.overlap, 0.8);
  for (std::size_t i = 0; i < samples; ++i) adjustment.covariates(i, 0) = 5 * treatment[i] + random.normal();
  EXPECT_EQ(fit().balance.support, Support::poor_overlap);
  EXPECT_TRUE(std::isnan(fit().by_outcome[0].p));

  adjustment.covariates = Matrix<double>(samples, 0);
  treat([&](std::size_t i) { return adjustment.proxies(i, 3) || i == 0 || i == 1 ? 1 : 0; });
  for (const std::size_t i : {0U, 1U}) adjustment.proxies.set(i, 3);
  EXPECT_EQ(fit().balance.support, Support::poor_overlap);
  treat([](std::size_t i) { return i < 9 ? 0 : 1; });
  EXPECT_EQ(fit().balance.support, Support::few_non_carriers);
}

TEST_F(CevaeIntervals, AreExactWithoutNoiseOnAnyScale) {
  for (double& value : adjustment.covariates.flat()) value = random.normal();
  treat([&](std::size_t i) { return adjustment.covariates(i, 0) > 0 ? 0.5 : 0.2; });
  std::vector<double> outcome = adjustment.covariates.column(0);
  EXPECT_GT(fit(outcome).by_outcome[0].p, 0.5);
  for (std::size_t i = 0; i < samples; ++i) outcome[i] += 1e9 - 3.0 * treatment[i];
  EXPECT_NEAR(fit(outcome).by_outcome[0].effect, -3, 1e-6);
}

TEST(CevaeSimulation, IntervalsCoverAndNetworksLoseTheBias) {
  constexpr std::size_t sets = 300;
  constexpr std::size_t with_networks = 30;
  Monitor monitor;
  double covered = 0;
  double gap = 0;
  for (std::size_t set = 0; set < sets; ++set) {
    const cevae::Simulation made = cevae::simulate({}, Random(5000 + set));
    run::Scheduler scheduler({.seed = set}, monitor);
    const cevae::Estimate found =
        estimate({made.mutations, made.outcome, cevae::count_burden(made.mutations, monitor)},
                 cevae::Options{.genes = {"driver"}, .runs = set < with_networks ? 1U : 0U}, scheduler)[0]
            .estimates[0];
    covered += found.ci_low < 0.5 && found.ci_high > 0.5 ? 1 : 0;
    if (set < with_networks) gap += found.runs[0] - 0.5;
  }
  EXPECT_GE(covered / sets, 0.92);
  EXPECT_NEAR(gap / with_networks, 0, 0.1);
}

}  // namespace
}  // namespace oncoloom::test
