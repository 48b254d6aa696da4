#include "oncoloom/cae/select.hpp"
#include "oncoloom/cae/simulate.hpp"
#include "support/interruptions.hpp"

namespace oncoloom::test {
namespace {

using CaeResumption = Interruptions;

TEST_F(CaeResumption, ARunGoesOnToTheSameChoicesBeforeAndAfterNarrowing) {
  const cae::Simulation made = cae::simulate({.samples = 300}, Random(1));
  const auto run_with = [&](run::Scheduler& scheduler) {
    cae::Cohort cohort(made.matrix, nullptr, "", monitor);
    return cae::Selection(cohort, {}, {.k = 10, .runs = 1, .refine = 0}, scheduler).runs().front();
  };
  cae::Run result;
  interrupt_again_and_again([&](run::Scheduler& scheduler) { result = run_with(scheduler); });
  run::Scheduler undisturbed({}, monitor);
  const cae::Run expected = run_with(undisturbed);
  EXPECT_EQ(result.probabilities, expected.probabilities);
  ASSERT_EQ(result.history.size(), expected.history.size());
  EXPECT_EQ(result.history.back().loss, expected.history.back().loss);
}

}  // namespace
}  // namespace oncoloom::test
