#include "cuda/support.hpp"
#include "oncoloom/cae/select.hpp"
#include "oncoloom/cae/simulate.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/rinn/simulate.hpp"
#include "oncoloom/rinn/train.hpp"
#include "oncoloom/run/directory.hpp"

namespace oncoloom::test {
namespace {

constexpr compute::Device cuda = compute::Device::cuda;

Matrix<float> trained_weights(run::Scheduler& scheduler) {
  const rinn::Simulation made = rinn::simulate({.samples = 1000}, Random(1));
  return rinn::train({made.sga, made.deg}, {{.epochs = 200, .patience = 0, .settle = 0.5, .lr = 0.01}},
                     scheduler)
      .model.array<float>("input.bits");
}

using GpuResumption = OnGpu;

TEST_F(GpuResumption, AnInterruptedTrainingGoesOnToTheSameWeights) {
  Matrix<float> weights;
  interrupt_again_and_again([&](run::Scheduler& scheduler) { weights = trained_weights(scheduler); }, cuda);
  run::Scheduler undisturbed({.device = cuda}, monitor);
  EXPECT_EQ(weights, trained_weights(undisturbed));
}

TEST_F(GpuResumption, AnInterruptedSelectorGoesOnToTheSameChoices) {
  const cae::Simulation made = cae::simulate({.samples = 300}, Random(1));
  const auto run_with = [&](run::Scheduler& scheduler) {
    cae::Cohort cohort(made.matrix, nullptr, "", monitor);
    return cae::Selection(cohort, {}, {.k = 10, .runs = 1, .refine = 0}, scheduler)
        .runs()
        .front()
        .probabilities;
  };
  std::vector<double> probabilities;
  interrupt_again_and_again([&](run::Scheduler& scheduler) { probabilities = run_with(scheduler); }, cuda);
  run::Scheduler undisturbed({.device = cuda}, monitor);
  EXPECT_EQ(probabilities, run_with(undisturbed));
}

TEST_F(GpuResumption, ATrainingThatTheOtherDeviceLeftUnfinishedStartsAgain) {
  struct Interrupter : Monitor {
    void progress(std::string_view /*task*/, double fraction) override {
      if (fraction > 0) throw Interrupted();
    }
  } interrupter;
  run::Directory directory(path("run"), {}, {});
  run::Scheduler first({.directory = &directory, .device = cuda}, interrupter);
  EXPECT_THROW(trained_weights(first), Interrupted);
  EXPECT_NE(ok("find run -name '*.unfinished'"), "");
  run::Scheduler second({.directory = &directory}, monitor);
  run::Scheduler undisturbed({}, monitor);
  EXPECT_EQ(trained_weights(second), trained_weights(undisturbed));
}

}  // namespace
}  // namespace oncoloom::test
