#include "oncoloom/cevae/network.hpp"

#include "oncoloom/core/parallel.hpp"
#include "support/networks.hpp"

namespace oncoloom::test {
namespace {

struct Rig {
  explicit Rig(const Archive& peer, Indices batch = all_indices(10))
      : problem{as_bits(peer.array<float>("data.binary")), peer.array<float>("data.reals"),
                peer.array<float>("data.m").cast<Index>().column(0),
                peer.array<float>("data.y").cast<double>().column(0)},
        network(problem, {7, 3}, 10, random),
        rows(std::move(batch)) {}

  Random random{2};
  cevae::Problem problem;
  cevae::Network network;
  Indices rows;
  compute::Total loss;
  Step step = [this](nn::Optimiser& optimiser) {
    Random noise(1);
    network.step(rows, noise, optimiser, loss);
    return loss.take();
  };
};

TEST(CevaeNetwork, AgreesWithThePeer) {
  const Archive peer = peer_fixture("cevae");
  on_every_target([&] {
    Rig rig(peer);
    expect_as_peer(peer, rig.network.parameters(), rig.step);
    EXPECT_NEAR(rig.network.validation_loss(rig.rows), peer.array<float>("data.validation_loss")(0, 0), 1e-3);
  });
}

TEST(CevaeNetwork, HasTrueGradientsWithMixedArmsOrOnlyOne) {
  for (const Indices& rows : {Indices{7, 0, 9, 3, 6}, Indices{1, 2}, Indices{8}}) {
    Rig rig(peer_fixture("cevae"), rows);
    expect_finite_differences(rig.network.parameters(), rig.step);
    expect_no_allocation(rig.network.parameters(), rig.step);
  }
}

TEST(CevaeNetwork, IsTheSameOnAnyThreads) {
  Random random(4);
  cevae::Problem problem{random_bits(40, 70, 0.1, random), random_matrix(40, 2, random), Indices(40),
                         random_matrix(40, 1, random).cast<double>().column(0)};
  std::fill_n(problem.treatment.begin(), 13, 1);
  cevae::Network network(problem, {200, 5}, 40, random);
  compute::Total loss;
  expect_same_on_any_threads(network.parameters(), [&](nn::Optimiser& optimiser) {
    Random noise(1);
    network.step(all_indices(40), noise, optimiser, loss);
    return loss.take();
  });
  const auto effects_on = [&](int count) {
    const Threads threads(count);
    Random noise(1);
    Monitor silent;
    return network.effects(noise, silent);
  };
  EXPECT_EQ(effects_on(3), effects_on(1));
}

}  // namespace
}  // namespace oncoloom::test
