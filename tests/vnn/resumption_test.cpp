#include "oncoloom/vnn/simulate.hpp"
#include "oncoloom/vnn/train.hpp"
#include "support/interruptions.hpp"

namespace oncoloom::test {
namespace {

using VnnResumption = Interruptions;

TEST_F(VnnResumption, ThePublishedRoundsGoOnToTheSameModel) {
  const vnn::Simulation made = vnn::simulate({.cells = 300}, Random(1));
  vnn::Options options = vnn::Options::paper(true);
  options.rounds = 6;
  options.max_terms = 0;
  options.batch = 500;
  vnn::Result result;
  interrupt_again_and_again(
      [&](run::Scheduler& scheduler) { result = vnn::train(made.inputs, options, scheduler); });
  run::Scheduler undisturbed({}, monitor);
  const vnn::Result expected = vnn::train(made.inputs, options, undisturbed);
  EXPECT_EQ(result.history.loss, expected.history.loss);
  EXPECT_EQ(result.predicted, expected.predicted);
}

}  // namespace
}  // namespace oncoloom::test
