#include "oncoloom/nn/training.hpp"

#include <cmath>

#include "oncoloom/nn/palm.hpp"
#include "support/networks.hpp"

namespace oncoloom::test {
namespace {

TEST(Adam, FollowsKingmaAndBaWithPenaltiesInTheGradient) {
  on_every_target([] {
    Random random(1);
    nn::Parameters parameters;
    nn::Parameter& weights = parameters.add(
        "w", {3, 45}, [&](std::size_t, std::size_t col) { return col == 4 ? 0 : random.normal(); },
        {.l1 = 0.3F, .l2 = 0.2F, .free_rows = 1});
    weights.keep_zeros = true;
    weights.rate_scale = 2;
    nn::Adam adam(parameters, {.rate = 0.005, .beta2 = 0.99, .epsilon = 0.01});
    Matrix<float> expected = compute::download(weights.value);
    Matrix<double> first(3, 45);
    Matrix<double> second(3, 45);
    for (int step = 1; step <= 4; ++step) {
      const Matrix<float> gradient = random_matrix(3, 45, random);
      adam.begin_step();
      adam.update(weights, compute::Tensor(gradient));
      for (std::size_t i = 0; i < expected.size(); ++i) {
        float& w = expected.flat()[i];
        if (w == 0) continue;
        const double g = gradient.flat()[i] + (i < 90 ? std::copysign(0.3, w) + 0.2 * w : 0);
        const double m = first.flat()[i] = 0.9 * first.flat()[i] + 0.1 * g;
        const double v = second.flat()[i] = 0.99 * second.flat()[i] + 0.01 * g * g;
        w -= static_cast<float>(0.01 * m / (1 - std::pow(0.9, step)) /
                                (std::sqrt(v / (1 - std::pow(0.99, step))) + 0.01));
      }
    }
    expect_close(compute::download(weights.value).flat(), expected.flat(), 1e-6);
  });
}

TEST(Palm, NeverRaisesThePenalisedLossAndFindsTheGroupLassoSolution) {
  // 50 |w - target|^2 + 100 times the rows' lengths shortens each row of the target by one.
  const std::vector<float> target{3, 4, 0.3F, -0.4F};
  nn::Parameters parameters;
  const nn::Parameter& weights =
      parameters.add("w", {2, 2}, [](std::size_t, std::size_t) { return 1; }, {.group = 100});
  const auto pass = [&](nn::Optimiser& optimiser) {
    Matrix<float> gradient = compute::download(weights.value);
    double loss = 0;
    for (std::size_t i = 0; i < target.size(); ++i) {
      gradient.flat()[i] = 100 * (gradient.flat()[i] - target[i]);
      loss += std::pow(gradient.flat()[i], 2) / 200;
    }
    optimiser.update(weights, compute::Tensor(gradient));
    return loss;
  };
  nn::BacktrackingStep palm(weights, 100);
  nn::Proximal still(0);
  double last = 1e9;
  for (int step = 0; step < 20; ++step) {
    palm.take(pass);
    const Matrix<float> w = compute::download(weights.value);
    const double objective =
        pass(still) + 100 * (std::hypot(w(0, 0), w(0, 1)) + std::hypot(w(1, 0), w(1, 1)));
    EXPECT_LE(objective, std::exchange(last, objective) + 1e-4);
  }
  expect_close(compute::download(weights.value).flat(), std::vector{2.4F, 3.2F, 0.0F, 0.0F}, 1e-3);
}

/// A "network" whose one weight counts its steps.
class Loop : public testing::Test {
 protected:
  nn::History train(const nn::Schedule& schedule) {
    nn::Proximal unused(0);
    Random random(1);
    Monitor silent;
    return nn::train(trainee, unused, schedule, all_indices(7), random, silent);
  }
  [[nodiscard]] float weight() const { return compute::download(counter.value)(0, 0); }

  nn::Parameters parameters;
  nn::Parameter& counter = parameters.add("steps", {1, 1});
  std::vector<Indices> batches;
  nn::Trainee trainee{.parameters = &parameters,
                      .step =
                          [this](std::span<const Index> rows, bool) {
                            batches.emplace_back(rows.begin(), rows.end());
                            compute::upload(std::vector{weight() + 1}, counter.value);
                          },
                      .loss = [] { return 1.0; }};
};

TEST_F(Loop, KeepsOrDropsTheLastBatch) {
  train({.epochs = 1, .batch = 3, .shuffle = false});
  EXPECT_THAT(batches, ElementsAre(Indices{0, 1, 2}, Indices{3, 4, 5}, Indices{6}));
  batches.clear();
  train({.epochs = 2, .batch = 3, .drop_last = true});
  EXPECT_THAT(batches, testing::AllOf(testing::SizeIs(4), testing::Each(testing::SizeIs(3))));
  EXPECT_NE(batches[0], batches[2]);
}

TEST_F(Loop, StopsAfterItsPatienceOnTheBestWeights) {
  trainee.validate = [this] { return std::abs(weight() - 4); };
  const nn::History history = train({.epochs = 100, .batch = 100, .patience = 3});
  EXPECT_EQ(history.kept_epoch, 4U);
  EXPECT_EQ(history.loss.size(), 7U);
  EXPECT_EQ(weight(), 4);
}

TEST_F(Loop, NamesTheEpochInWhichTheLossIsNotFinite) {
  trainee.loss = [this] { return 1 / (3.0 - weight()); };
  EXPECT_THAT(error_of([&] { train({.epochs = 9, .batch = 7, .first_epoch = 11}); }), HasSubstr("epoch 13"));
  EXPECT_EQ(batches.size(), 3U);
}

}  // namespace
}  // namespace oncoloom::test
