#include "oncoloom/vnn/network.hpp"

#include <cmath>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/nn/palm.hpp"
#include "oncoloom/vnn/model.hpp"
#include "oncoloom/vnn/readout_network.hpp"
#include "oncoloom/vnn/simulate.hpp"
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

/// 60 pairs of 19 cell lines and 5 drugs.
vnn::Data peer_data(const Archive& peer) {
  const Matrix<float>& pairs = peer.array<float>("data.pairs");
  return {{"peer", numbered_names("cell", 19), numbered_names("drug", 5), pairs.cast<Index>().column(0),
           pairs.cast<Index>().column(1), pairs.column(2)},
          as_bits(peer.array<float>("data.genotypes")),
          as_bits(peer.array<float>("data.fingerprints"))};
}

/// Large enough for every tanh to bend.
void randomise(nn::Parameters& parameters) {
  Random random(3);
  for (const nn::Parameter& parameter : parameters.all()) {
    if (parameter.name.ends_with(".running")) continue;
    Matrix<float> values = random_matrix(parameter.value.rows, parameter.value.cols, random);
    for (float& value : values.flat()) value *= 0.4F;
    compute::upload(values.flat(), parameter.value);
  }
}

struct Rig {
  Archive peer = peer_fixture("vnn");
  Ontology ontology = small_ontology();
  vnn::Data data = peer_data(peer);
  vnn::Capacity capacity{60, 19, 5};
  vnn::Network network{ontology, 12, capacity, vnn::Hierarchy::Bias::none, nullptr};
  vnn::Batch batch{data, data.responses, capacity};
  Indices rows = all_indices(60);
  Step step = [this](nn::Optimiser& optimiser) {
    network.hierarchy().load(data.genotypes, std::span(rows).first(3));  // so that each step lists afresh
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
    rig.network.hierarchy().penalise(20, 1750);
    nn::Proximal proximal(1e-3F);
    rig.step(proximal);
    for (const nn::Parameter& parameter : rig.network.parameters().all()) {
      if (parameter.name.ends_with(".running")) continue;
      SCOPED_TRACE(parameter.name);
      expect_close(compute::download(parameter.value).flat(),
                   pruned.array<float>("data." + parameter.name).flat(), 3e-6);
    }
    Archive weights;
    rig.network.parameters().store(weights);
    const Ontology left = rig.network.hierarchy().compact(weights);
    EXPECT_THAT(pruned.array<float>("data.left").cast<Index>().transposed().column(0),
                ElementsAre(left.terms.size(), left.genes.size()));
  });
}

TEST(VnnNetwork, HasTrueGradientsWithoutADrugBranch) {
  Rig rig;
  vnn::Network network(rig.ontology, 0, rig.capacity, vnn::Hierarchy::Bias::each_neuron, nullptr);
  randomise(network.parameters());
  expect_finite_differences(network.parameters(), [&](nn::Optimiser& optimiser) {
    network.step(rig.batch, 0.2F, optimiser);
    const auto [prediction, auxiliary] = network.take_losses();
    return prediction + auxiliary;
  });
}

/// Enough cell lines that terms merge them into cases, take several vectors of those, and are shared by
/// threads.
struct LargeRig {
  Random random{5};
  vnn::Simulation made = vnn::simulate({.cells = 333, .drugs = 3, .pathways = 150}, random);
  Ontology ontology = Ontology::build(made.inputs.ontology);
  vnn::Data data{made.inputs.responses, random_bits(333, 1200, 0.04, random),
                 random_bits(3, 13, 0.5, random)};

  /// The parameters after a few steps on a fifth of the pairs, by a network with room for so many cell lines.
  [[nodiscard]] Archive trained(int threads, std::size_t room) const {
    const Threads allowed(threads);
    const vnn::Capacity capacity{200, room, 3};
    vnn::Network network(ontology, 13, capacity, vnn::Hierarchy::Bias::none, nullptr);
    randomise(network.parameters());
    vnn::Batch batch(data, data.responses, capacity);
    nn::Proximal descent(0.01F);
    for (Index step = 0; step < 2; ++step) {
      batch.load(indices_where(data.size(), [&](Index row) { return row % 5 == step; }));
      network.step(batch, 0.2F, descent);
    }
    Archive weights;
    network.parameters().store(weights);
    return weights;
  }
};

TEST(VnnNetwork, IsTheSameForAnyThreadsAndWithCellLinesThatABatchLacks) {
  const LargeRig rig;
  const Archive expected = rig.trained(1, 333);
  EXPECT_TRUE(rig.trained(3, 333).arrays == expected.arrays);
  on_every_target([&] {
    const Archive own_cells = rig.trained(1, 200);
    for (const auto& [name, values] : expected.arrays) {
      SCOPED_TRACE(name);
      expect_close(own_cells.array<float>(name).flat(), expected.array<float>(name).flat(), 1e-3);
    }
  });
}

TEST(VnnNetwork, GivesACellLineTheSameStateAloneAsAmongOthers) {
  const LargeRig rig;
  nn::Parameters parameters;
  vnn::Hierarchy hierarchy(rig.ontology, parameters, 333, vnn::Hierarchy::Bias::each_neuron, nullptr);
  randomise(parameters);
  hierarchy.load(rig.data.genotypes, all_indices(333));
  hierarchy.forward();
  const Matrix<float> together = compute::download(hierarchy.root_state());
  for (Index cell = 0; cell < 333; cell += 9) {
    hierarchy.load(rig.data.genotypes, Indices{cell});
    hierarchy.forward();
    EXPECT_EQ(compute::download(hierarchy.root_state()).column(0), together.column(cell));
  }
}

TEST(VnnNetwork, CompactedPredictsWhatItDidMasked) {
  Rig rig;
  vnn::Hierarchy& hierarchy = rig.network.hierarchy();
  // The blocks are d-a, d-b, e-b, e-c, root-a, root-d, root-e. Without root-e, nothing leads down to e or c.
  compute::upload(std::vector<float>(36), hierarchy.blocks().value.row_range(6, 1));
  EXPECT_THAT(pick(rig.ontology.terms, hierarchy.survivors()), ElementsAre("a", "b", "d", "root"));
  // The gates are a's three and then b's two. Without those two, b is a constant that d must take over.
  compute::upload(std::vector<float>(3), hierarchy.gates().value.row_range(2, 3));
  const Matrix<float> masked = rig.network.predict(rig.batch);

  Archive archive;
  rig.network.parameters().store(archive);
  vnn::Description{hierarchy.compact(archive), numbered_names("bit", 12)}.store(archive);
  const vnn::Model model(archive);
  EXPECT_THAT(model.ontology().terms, ElementsAre("a", "d", "root"));
  EXPECT_THAT(model.ontology().genes, ElementsAre("g0", "g1"));
  EXPECT_EQ(archive.array<float>("terms.blocks").rows(), 3U);
  EXPECT_NE(archive.array<float>("terms.bias")(6, 0), 0);
  rig.data.genotypes = rig.data.genotypes.select(all_indices(19), all_indices(2));
  expect_close(model.predict(rig.data), masked.flat(), 1e-6);
}

struct ReadoutRig {
  vnn::Data data = peer_data(peer_fixture("vnn"));
  vnn::Measured measured{data, all_indices(60)};
  vnn::ReadoutNetwork network{small_ontology(), data.genotypes.select_rows(measured.cells), measured,
                              nullptr};
  Step step = [this](nn::Optimiser& optimiser) { return network.step(optimiser); };

  ReadoutRig() { randomise(network.parameters()); }
};

/// y' S^-1 y + ln det S, by Gaussian elimination.
double normal_deviance(Matrix<double> covariance, std::vector<double> y) {
  double sum = 0;
  for (std::size_t k = 0; k < y.size(); ++k) {
    sum += y[k] * y[k] / covariance(k, k) + std::log(covariance(k, k));
    for (std::size_t i = k + 1; i < y.size(); ++i) {
      const double factor = covariance(i, k) / covariance(k, k);
      y[i] -= factor * y[k];
      for (std::size_t j = k; j < y.size(); ++j) covariance(i, j) -= factor * covariance(k, j);
    }
  }
  return sum;
}

// The kernel works with each drug's seven coefficients, and this with the covariance of its responses.
TEST(VnnReadout, ItsLossIsTheMarginalLikelihoodAndAPenaltyOnTheStates) {
  constexpr double noise = 0.65;
  on_every_target([&] {
    ReadoutRig rig;
    const double loss = rig.network.loss();
    const Matrix<float> root = compute::download(rig.network.hierarchy().root_state());
    const vnn::Measured& measured = rig.measured;
    double deviance = 0;
    for (std::size_t drug = 0; drug < 5; ++drug) {
      const Index first = measured.starts[drug];
      std::vector<double> y(measured.starts[drug + 1] - first);
      Matrix<double> covariance(y.size(), y.size());
      for (std::size_t i = 0; i < y.size(); ++i) {
        y[i] = (measured.responses[first + i] - measured.mean) / std::sqrt(measured.variance);
        for (std::size_t j = 0; j < y.size(); ++j) {
          covariance(i, j) = i == j ? 1 + noise : 1;
          for (std::size_t k = 0; k < 6; ++k) {
            covariance(i, j) += root(k, measured.cases[first + i]) * root(k, measured.cases[first + j]);
          }
        }
      }
      deviance += normal_deviance(covariance, y);
    }
    double squares = 0;
    for (std::size_t cell = 0; cell < measured.cells.size(); ++cell) {
      for (const float state : root.column(cell)) squares += state * state;
    }
    EXPECT_NEAR(loss, noise * (deviance / 60 - std::log(noise)) + 40 * squares / 60, 1e-5 * loss);
  });
}

TEST(VnnReadout, HasTrueGradients) {
  on_every_target([] {
    ReadoutRig rig;
    rig.network.loss();
    rig.network.update_prior();
    expect_finite_differences(rig.network.parameters(), rig.step);
    expect_no_allocation(rig.network.parameters(), rig.step);
  });
}

TEST(VnnReadout, PalmNeverRaisesTheFullBatchObjective) {
  constexpr double l0 = 2e-2;
  constexpr double group_lasso = 5e-3;
  ReadoutRig rig;
  vnn::Hierarchy& hierarchy = rig.network.hierarchy();
  hierarchy.penalise(l0, group_lasso);
  const std::vector<float> block_weights{1, 0.5F, 2, 4, 0.25F, 1, 3};
  const auto objective = [&] {
    double sum = rig.network.loss();
    const Matrix<float> gates = compute::download(hierarchy.gates().value);
    for (const float gate : gates.flat()) sum += gate != 0 ? l0 : 0;
    const Matrix<float> blocks = compute::download(hierarchy.blocks().value);
    for (std::size_t i = 0; i < blocks.rows(); ++i) {
      double squares = 0;
      for (const float weight : blocks.row(i)) squares += weight * weight;
      sum += group_lasso * block_weights[i] * std::sqrt(squares);
    }
    return sum;
  };
  // Steps this long must be backtracked.
  nn::BacktrackingStep on_gates(hierarchy.gates(), 1000);
  nn::BacktrackingStep on_blocks(hierarchy.blocks(), 1000);
  on_blocks.weigh_rows(block_weights);
  const double first = objective();
  double last = first;
  for (int round = 0; round < 100; ++round) {
    for (nn::BacktrackingStep* palm : {&on_gates, &on_blocks}) {
      palm->take(rig.step, [&] { return rig.network.loss(); });
      const double now = objective();
      ASSERT_LE(now, std::exchange(last, now) + 1e-6) << round;
    }
  }
  EXPECT_LT(last, first - 0.1);
  EXPECT_LT(on_blocks.last_size(), 1000);

  const vnn::ReadoutNetwork::Saved saved = rig.network.compacted();
  EXPECT_LT(saved.weights.array<float>("terms.gates").rows(), 10U);
  // Normalising a saturated neuron magnifies rounding 300 times: the biases' last bits move this loss by
  // 1e-5.
  EXPECT_NEAR(vnn::ReadoutNetwork(saved, rig.measured).loss() / rig.network.loss(), 1, 3e-5);
}

}  // namespace
}  // namespace oncoloom::test
