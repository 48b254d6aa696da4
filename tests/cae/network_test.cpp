#include "oncoloom/cae/network.hpp"

#include "support/networks.hpp"

namespace oncoloom::test {
namespace {

Step step_of(cae::Network& network, nn::View data, nn::View targets) {
  return [&network, data, targets, rows = all_indices(data.rows),
          loss = std::make_shared<compute::Total>()](nn::Optimiser& optimiser) {
    Random noise(1);
    network.step({data, targets}, rows, 1.5F, noise, optimiser, *loss);
    return loss->take();
  };
}

TEST(CaeNetwork, AgreesWithThePeer) {
  const Archive peer = peer_fixture("cae");
  const compute::Tensor data(peer.array<float>("data.x"));
  on_every_target([&] {
    Random random(2);
    cae::Network network({21, 4, 18, 21}, data.rows, random);
    expect_as_peer(peer, network.parameters(), step_of(network, data, {}));
  });
}

TEST(CaeNetwork, HasTrueGradientsWithOtherTargetsAndSeveralStrips) {
  Random random(2);
  Matrix<float> values = random_matrix(5, 9000, random);
  for (float& value : values.flat()) value *= 30;  // so that mixtures of so many features are not flat
  const compute::Tensor data(values);
  const compute::Tensor targets(random_matrix(5, 7, random));
  cae::Network network({9000, 11, 6, 7}, data.rows, random);
  expect_finite_differences(network.parameters(), step_of(network, data, targets));
  expect_no_allocation(network.parameters(), step_of(network, data, targets));
}

TEST(CaeNetwork, OtherTargetsThatEqualTheInputsChangeNothingOnceNarrowed) {
  Random random(2);
  const compute::Tensor data(random_matrix(6, 30, random));
  cae::Network network({30, 3, 8, 30}, data.rows, random);
  network.narrow({2, 5, 11, 17, 29});
  nn::Proximal still(0);
  EXPECT_EQ(step_of(network, data, data)(still), step_of(network, data, {})(still));
  EXPECT_EQ(network.loss({data, data}, {5, 29, 2}), network.loss({data}, {5, 29, 2}));
}

TEST(CaeNetwork, IsTheSameOnAnyThreads) {
  Random random(2);
  const compute::Tensor data(random_matrix(20, 2001, random));
  cae::Network network({2001, 19, 330, 2001}, data.rows, random);
  expect_same_on_any_threads(network.parameters(), step_of(network, data, {}));
}

TEST(CaeNetwork, HasTrueGradientsOnceNarrowedAndAsAPlainAutoencoder) {
  Random random(3);
  Matrix<float> values = random_matrix(6, 30, random);
  for (float& value : values.flat()) value *= 10;  // so that a small step seldom crosses a ReLU's kink
  const compute::Tensor data(values);
  cae::Network narrowed({30, 3, 8, 30}, data.rows, random);
  const Indices contenders{2, 5, 11, 17, 29};
  narrowed.narrow(contenders);
  expect_finite_differences(narrowed.parameters(), step_of(narrowed, data, {}));
  expect_no_allocation(narrowed.parameters(), step_of(narrowed, data, {}));
  EXPECT_EQ(narrowed.choices(100).contenders, contenders);

  cae::Network plain({30, 3, 8, 30, false}, data.rows, random);
  expect_finite_differences(plain.parameters(), step_of(plain, data, {}));
}

}  // namespace
}  // namespace oncoloom::test
