#include "oncoloom/rinn/network.hpp"

#include "support/networks.hpp"

namespace oncoloom::test {
namespace {

using compute::Activation;
using rinn::Arch;

struct Rig {
  Rig(const rinn::Architecture& shape, const BitMatrix& x, const BitMatrix& y)
      : data{compute::SparseRows(x), compute::PackedRows(y),
             compute::Tensor(random_matrix(x.rows(), shape.covariates, random))},
        network(shape, x.rows(), {&random}),
        rows(all_indices(x.rows())) {}

  Random random{3};
  rinn::Data data;
  rinn::Network network;
  Indices rows;
  compute::Total loss;
  Step step = [this](nn::Optimiser& optimiser) {
    network.step(data, rows, optimiser, &loss);
    return loss.take();
  };
};

void check_peer(const std::string& name, Arch arch, Activation activation) {
  const Archive peer = peer_fixture(name);
  on_every_target([&] {
    Rig rig({11, 0, 37, 3, 5, arch, activation}, as_bits(peer.array<float>("data.x")),
            as_bits(peer.array<float>("data.y")));
    expect_as_peer(peer, rig.network.parameters(), rig.step);
    EXPECT_NEAR(rig.network.cross_entropy(rig.data, rig.rows), peer.number("loss"), 1e-5);
  });
}

TEST(RinnNetwork, SoftplusAgreesWithThePeer) {
  check_peer("rinn_softplus", Arch::rinn, Activation::softplus);
}
TEST(RinnNetwork, SigmoidAgreesWithThePeer) { check_peer("rinn_sigmoid", Arch::rinn, Activation::sigmoid); }
TEST(RinnNetwork, DnnAgreesWithThePeer) { check_peer("dnn_relu", Arch::dnn, Activation::relu); }

TEST(RinnNetwork, HasTrueGradientsWithCovariatesAndSeveralTiles) {
  // The output layer takes batches of these two sizes different ways round.
  for (const auto& [arch, batch] : {std::pair{Arch::rinn, 7U}, {Arch::dnn, 17U}}) {
    Random random(1);
    Rig rig({9, 2, 500, 2, 130, arch}, random_bits(batch, 9, 0.3, random),
            random_bits(batch, 500, 0.4, random));
    ASSERT_GT(rig.network.parameters().all().size(), 8U);
    expect_finite_differences(rig.network.parameters(), rig.step);
    expect_no_allocation(rig.network.parameters(), rig.step);
  }
}

TEST(RinnNetwork, LargeEnoughToShareHasTrueGradientsAndTheSameOnAnyThreads) {
  // Narrow layers share the batch's rows, and wide ones their weights.
  for (const auto& [shape, batch] : {std::pair{rinn::Architecture{1100, 2, 1300, 4, 50}, 70U},
                                     {rinn::Architecture{40, 1, 250, 2, 330}, 17U}}) {
    Random random(1);
    Rig rig(shape, random_bits(batch, shape.inputs, 0.05, random),
            random_bits(batch, shape.outputs, 0.4, random));
    expect_finite_differences(rig.network.parameters(), rig.step);
    expect_no_allocation(rig.network.parameters(), rig.step);
    expect_same_on_any_threads(rig.network.parameters(), rig.step);
  }
}

TEST(RinnNetwork, SumOfWeightsLeavesOutBiasesAndOffsets) {
  rinn::Network network({.inputs = 4, .covariates = 2, .outputs = 7, .layers = 3, .hidden = 5}, 1, {});
  Archive ones;
  network.parameters().store(ones);
  for (auto& [name, array] : ones.arrays) std::ranges::fill(std::get<Matrix<float>>(array).flat(), -1);
  network.parameters().load(ones);
  EXPECT_EQ(network.sum_abs_w(), (4 + 2) * 15 + 2 * 25 + 5 * 7);
}

}  // namespace
}  // namespace oncoloom::test
