#include "oncoloom/vnn/network.hpp"

#include "support/networks.hpp"

namespace oncoloom::test {
namespace {

Ontology small_ontology() {
  return Ontology::build(
      {"small",
       {{"d", "a"}, {"d", "b"}, {"e", "b"}, {"e", "c"}, {"root", "a"}, {"root", "d"}, {"root", "e"}},
       {{"a", "g0"},
        {"a", "g1"},
        {"a", "g2"},
        {"b", "g2"},
        {"b", "g3"},
        {"c", "g4"},
        {"c", "g5"},
        {"c", "g6"},
        {"e", "g0"},
        {"e", "g7"}}});
}

struct Rig {
  Archive peer = peer_fixture("vnn");
  const Matrix<float>& pairs = peer.array<float>("data.pairs");
  Ontology ontology = small_ontology();
  vnn::Data data{as_bits(peer.array<float>("data.genotypes")),
                 as_bits(peer.array<float>("data.fingerprints")), pairs.cast<Index>().column(0),
                 pairs.cast<Index>().column(1), pairs.column(2)};
  vnn::Capacity capacity{60, 19, 5};
  vnn::Network network{ontology, 12, capacity, nullptr};
  vnn::Batch batch{data, capacity};
  Indices rows = all_indices(60);
  Step step = [this](nn::Optimiser& optimiser) {
    batch.load(std::span(rows).first(3));  // so that each step lists its carriers afresh
    batch.load(rows);
    network.step(batch, 0.2F, optimiser);
    const auto [prediction, auxiliary] = network.take_losses();
    return prediction + auxiliary;
  };

  Rig() { expect_as_peer(peer, network.parameters(), step); }
};

// The peer goes row by row, so this also checks that grouping by cell line and drug changes nothing.
TEST(VnnNetwork, AgreesWithThePeerInTrainingAndPrediction) {
  on_every_target([] {
    Rig rig;
    expect_close(rig.network.predict(rig.batch).flat(), rig.peer.array<float>("data.predicted").flat(), 1e-5);
  });
}

TEST(VnnNetwork, HasTrueGradients) {
  Rig rig;
  rig.rows.resize(23);
  expect_finite_differences(rig.network.parameters(), rig.step);
  expect_no_allocation(rig.network.parameters(), rig.step);
}

TEST(VnnNetwork, PrunesAsThePeerDoes) {
  const Archive pruned = peer_fixture("vnn_pruned");
  on_every_target([&] {
    Rig rig;
    rig.network.gates().penalty.l0 = 20;
    rig.network.blocks().penalty.group = 1750;
    nn::Proximal proximal(1e-3F);
    rig.step(proximal);
    for (const nn::Parameter& parameter : rig.network.parameters().all()) {
      if (parameter.name.ends_with(".running")) continue;
      SCOPED_TRACE(parameter.name);
      expect_close(compute::download(parameter.value).flat(),
                   pruned.array<float>("data." + parameter.name).flat(), 3e-6);
    }
    const vnn::Survivors left = rig.network.survivors();
    EXPECT_THAT(pruned.array<float>("data.left").cast<Index>().transposed().column(0),
                ElementsAre(left.terms, left.genes));
  });
}

TEST(VnnNetwork, ATermDiesWithItsLastLinkUpwards) {
  Rig rig;
  // The blocks are d-a, d-b, e-b, e-c, root-a, root-d, root-e. Without root-e, nothing leads down to e or c.
  compute::upload(std::vector<float>(36), rig.network.blocks().value.row_range(6, 1));
  EXPECT_EQ(rig.network.survivors().terms, 4U);
  EXPECT_EQ(rig.network.survivors().genes, 4U);
}

}  // namespace
}  // namespace oncoloom::test
