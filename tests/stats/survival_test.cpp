#include "oncoloom/stats/survival.hpp"

#include <cmath>

#include "oncoloom/learn/cox.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

// The expected values are those of coxph() and survdiff() in R's survival package.
TEST(Cox, MatchesRUnderHeavyTiesAndDependentCovariates) {
  constexpr Index count = 1200;
  std::vector<stats::Subject> subjects;
  for (Index i = 0; i < count; ++i) subjects.push_back({static_cast<double>(i * 7 % 31), i % 3 > 0});
  const Indices order = stats::latest_first(subjects);
  const stats::RiskSets risk_sets(pick(subjects, order));
  std::vector<double> x;
  std::vector<double> high;
  Matrix<double> covariates(12, count);  // all eleven levels of a factor, and a number
  for (const Index i : order) {
    covariates(i % 11, x.size()) = 1;
    covariates(11, x.size()) = i * 5 % 13 / 4.0;
    high.push_back(x.emplace_back(i * i % 17 + subjects[i].time / 8) > 10 ? 1 : 0);
  }
  const stats::CoxFit adjusted = learn::cox(risk_sets, x, learn::adjust_for(risk_sets, covariates));
  EXPECT_NEAR(adjusted.coefficient, -3.13584026213e-02, 1e-10);
  EXPECT_NEAR(adjusted.se, 6.30914580955e-03, 1e-10);

  const stats::TwoGroups sides = stats::compare_survival(risk_sets, high);
  EXPECT_NEAR(sides.log_rank_z * sides.log_rank_z, 19.575665193, 1e-8);
  for (const stats::CoxFit& fit : {sides.cox, learn::cox(risk_sets, high)}) {
    EXPECT_NEAR(fit.coefficient, -3.03464850267e-01, 1e-10);
    EXPECT_NEAR(fit.se, 7.09014893491e-02, 1e-10);
  }
}

TEST(Cox, GivesTheLikelihoodRatioUnderSeparation) {
  const stats::RiskSets risk_sets(std::vector<stats::Subject>{
      {8, false}, {7, true}, {6, false}, {5, true}, {4, true}, {3, false}, {2, true}, {1, true}});
  for (const double sign : {1, -1}) {
    std::vector<double> x(8, sign > 0 ? 0 : 1);
    std::fill(x.begin() + 5, x.end(), 1 - x[0]);
    for (const stats::CoxFit& fit : {stats::compare_survival(risk_sets, x).cox, learn::cox(risk_sets, x)}) {
      EXPECT_EQ(fit.coefficient, sign * HUGE_VAL);
      EXPECT_NEAR(fit.z, sign * std::sqrt(4.46718443789), 1e-7);
    }
  }
}

}  // namespace
}  // namespace oncoloom::test
