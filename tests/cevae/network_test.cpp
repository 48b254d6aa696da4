#include "oncoloom/cevae/network.hpp"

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

}  // namespace
}  // namespace oncoloom::test
