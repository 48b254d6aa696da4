#include "oncoloom/rinn/search.hpp"
#include "oncoloom/rinn/simulate.hpp"
#include "oncoloom/rinn/train.hpp"
#include "support/interruptions.hpp"

namespace oncoloom::test {
namespace {

class RinnResumption : public Interruptions {
 protected:
  rinn::Simulation made = rinn::simulate({.samples = 1000}, Random(1));
  rinn::Inputs inputs{made.sga, made.deg};
  run::Scheduler undisturbed{{}, monitor};
};

TEST_F(RinnResumption, ATrainingGoesOnToTheSameWeights) {
  const rinn::Options options{{.epochs = 200, .patience = 5, .settle = 0.5, .lr = 0.01}};
  rinn::Result result;
  interrupt_again_and_again(
      [&](run::Scheduler& scheduler) { result = rinn::train(inputs, options, scheduler); });
  const rinn::Result expected = rinn::train(inputs, options, undisturbed);
  EXPECT_EQ(result.history.loss, expected.history.loss);
  EXPECT_EQ(result.model.array<float>("input.bits"), expected.model.array<float>("input.bits"));
}

TEST_F(RinnResumption, ABracketKeepsItsFinishedJobs) {
  rinn::SearchOptions options{.trials = 48, .bracket = 48, .refit = 0};
  options.space.epochs = {{2}};
  options.space.hidden = {{8}};
  rinn::SearchResult result;
  interrupt_again_and_again(
      [&](run::Scheduler& scheduler) { result = rinn::search(inputs, options, scheduler); });
  const rinn::SearchResult expected = rinn::search(inputs, options, undisturbed);
  for (std::size_t i = 0; i < expected.trials.size(); ++i) {
    EXPECT_EQ(result.trials[i].score.cel, expected.trials[i].score.cel);
  }
}

}  // namespace
}  // namespace oncoloom::test
