#include "oncoloom/rinn/graph.hpp"

#include "oncoloom/report/wiring.hpp"
#include "oncoloom/rinn/recovery.hpp"
#include "oncoloom/rinn/shared_nodes.hpp"
#include "oncoloom/rinn/signatures.hpp"
#include "support/files.hpp"

// Networks small enough to read by hand.
namespace oncoloom::test {
namespace {

using testing::Pair;

/// Two layers of two units. a and b feed h1.1, which feeds h2.1, as c does; d and e feed h2.2, and f nothing.
/// h1.2 is fed by nothing, so its strong edge leads from no alteration.
Archive small_model(float b_to_h1 = 0.8F) {
  Archive model;
  rinn::Description{{.layers = 2, .hidden = 2}, {"a", "b", "c", "d", "e", "f"}, {"x", "y"}}.store(model);
  const auto set = [&](const std::string& name, std::size_t cols, const std::vector<float>& values) {
    model.arrays[name] = Matrix<float>(values.size() / cols, cols, values);
  };
  set("input.bits", 4,
      {0.9F, 0, 0, 0, b_to_h1, 0, 0, 0, 0, 0, -0.7F, 0, 0, 0, 0, 0.6F, 0, 0, 0.05F, 0.3F, 0, 0, 0, 0});
  set("hidden.2", 2, {2, 0, 0, 5});
  set("output.weights", 2, {1, 0, 0, 1});
  model.arrays["carriers"] = as_row(Indices{50, 50, 50, 50, 50, 50});
  return model;
}

class RinnGraph : public testing::Test {
 protected:
  Monitor monitor;
  Indices everyone = all_indices(6);
};

TEST_F(RinnGraph, TheBudgetCountsOnlyEdgesThatAlterationsReach) {
  const rinn::CausalGraph whole = rinn::weight_graph(small_model());
  EXPECT_FLOAT_EQ(whole.threshold_for(everyone, 4), 0.7F);
  EXPECT_FLOAT_EQ(whole.threshold_for(everyone, 5), 0.6F);
  EXPECT_EQ(whole.threshold_for(everyone, 7), 0);
  EXPECT_THAT(whole.cut(everyone, whole.threshold_for(everyone, 1)).edges, IsEmpty())
      << "two stand or fall together";
  EXPECT_THAT(whole.cut(everyone, 0.1).labels(),
              ElementsAre(ElementsAre(0, 1), IsEmpty(), ElementsAre(0, 1, 2), ElementsAre(3, 4)));
  EXPECT_THAT(whole.cut({2, 3}, 0.1).labels(),
              ElementsAre(IsEmpty(), IsEmpty(), ElementsAre(2), ElementsAre(3)));
  EXPECT_THAT(whole.cut(everyone, 0.1).upstream_pairs(), ElementsAre(Pair(0, 2), Pair(1, 2)));
}

TEST_F(RinnGraph, CallsCountTheModelsThatMakeThem) {
  const rinn::Ensemble ensemble({small_model(), small_model(0), small_model()}, {}, monitor);
  const rinn::GraphOptions options{.reading = rinn::Reading::weights};
  const rinn::Support found =
      rinn::find_support(rinn::read_graph(ensemble, options, monitor), ensemble, options);
  ASSERT_EQ(found.calls.size(), 2U);
  EXPECT_EQ(found.calls[0].models, 3U);
  EXPECT_EQ(found.calls[1].models, 2U);
  EXPECT_EQ(found.calls[1].upstream, 1U);
  EXPECT_EQ(found.label_models[0], 2U);
  EXPECT_EQ(found.label_models[3], 3U);
}

TEST_F(RinnGraph, RecoveryMatchesNodesByTheirAncestors) {
  const rinn::Ensemble ensemble({small_model()}, {}, monitor);
  const rinn::CausalGraph graph = rinn::weight_graph(small_model()).cut(everyone, 0.1);
  // The graph lacks f -> R and Q -> y, and has no false edge. S only passes Q's signal on.
  io::EdgeList truth{"truth",
                     {"a", "b", "P", "c", "d", "e", "f", "Q", "S", "Q", "R"},
                     {"P", "P", "Q", "Q", "R", "R", "R", "S", "x", "y", "y"}};
  const rinn::Recovery recovery = rinn::score_recovery(graph, truth, ensemble);
  EXPECT_THAT(recovery.true_nodes, ElementsAre("P", "", "Q", "R"));
  EXPECT_EQ(recovery.all.precision(), 1);
  EXPECT_EQ(recovery.all.recall(), 0.8);
  EXPECT_EQ(recovery.among_hidden.correct, 1U);
  EXPECT_EQ(recovery.from_inputs.planted, 6U);

  truth.to[7] = "P";
  EXPECT_THAT(error_of([&] { std::ignore = rinn::score_recovery(graph, truth, ensemble); }),
              HasSubstr("named S"));
  truth.from[8] = "Q";
  EXPECT_THAT(error_of([&] { std::ignore = rinn::score_recovery(graph, truth, ensemble); }),
              HasSubstr("a cycle runs among P, Q"));
}

TEST_F(RinnGraph, NestedEffectsGiveTheOrderButWeakerOnesDoNot) {
  Matrix<float> effects(6, 20);
  const auto set = [&](std::size_t row, const std::vector<float>& first_genes) {
    std::ranges::copy(first_genes, effects.row(row).begin());
  };
  set(0, {2, 2, 2, 2});  // changes all that the next two do
  set(1, {2, 2, 0.1});
  set(2, {0, 0, 2, 2});
  set(3, {0.3, 0.3});     // the second, but shrunk
  set(4, {-2, -2, 0.2});  // its genes, the other way
  set(5, {2});            // too few genes to place
  const rinn::CausalGraph graph = rinn::effect_graph(effects, everyone, 6);
  EXPECT_THAT(graph.labels(), ElementsAre(ElementsAre(0), ElementsAre(0, 1, 3), ElementsAre(0, 2),
                                          ElementsAre(4), ElementsAre(5)));
  EXPECT_THAT(graph.upstream_pairs(), ElementsAre(Pair(0, 1), Pair(0, 2), Pair(0, 3)));
  EXPECT_EQ(graph.edges.size(), 6U + 2 + 7) << "the top node has no gene of its own";
}

TEST_F(RinnGraph, CosinesAreAveragedOverModels) {
  Recorder log;
  const rinn::Ensemble ensemble({small_model(), small_model(0)},
                                {{"P", {"a", "b", "c"}}, {"Q", {"d", "e", "f"}}}, log);
  const rinn::Signatures found = rinn::compare_signatures(ensemble, 1, Random(1), log);
  EXPECT_THAT(log.all_dropped, ElementsAre("f"));
  ASSERT_EQ(found.neighbours.size(), 5U);
  EXPECT_EQ(found.neighbours[0].other, 1U);
  EXPECT_NEAR(found.neighbours[0].cosine, 0.5, 1e-6);
  EXPECT_NEAR(found.neighbours[0].cosine_sd, std::sqrt(0.5), 1e-6);
  EXPECT_NEAR(found.neighbours[3].cosine, 0.3 / std::hypot(0.3, 0.05), 1e-6);
  EXPECT_EQ(found.hits, 5U);
  EXPECT_NEAR(found.expected_hits, 3 * 0.5 + 2 * 0.25, 1e-12);
  EXPECT_NEAR(found.p, 0.1, 0.015) << "one of the ten ways to choose Q's two genes";
  EXPECT_THAT(rinn::find_communities(found, 1, Random(1)).of_node, ElementsAre(0, 0, 1, 2, 2));
}

TEST_F(RinnGraph, SharedNodesAreCountedBesideControls) {
  const std::vector<Archive> models{small_model(), small_model(0), small_model()};
  const auto found =
      rinn::find_shared_nodes({models, {{"P", {"a", "b"}}}, monitor}, {.controls = 6000}, Random(1));
  ASSERT_EQ(found.labels.size(), 1U);
  EXPECT_EQ(found.labels[0].models, 2U);
  // Of the six pairs among c to f, only d and e meet, in all three models.
  EXPECT_NEAR(found.labels[0].p, 1.0 / 6, 0.02);
  EXPECT_NEAR(found.labels[0].control_mean, 0.5, 0.06);
  EXPECT_THAT(error_of([&] {
                std::ignore =
                    rinn::find_shared_nodes({models, {{"P", {"a", "b", "c", "d"}}}, monitor}, {}, Random(1));
              }),
              HasSubstr("only 2 alterations lie in no pathway"));
}

TEST(Wiring, NamesStayText) {
  using Kind = report::Wiring::Kind;
  const std::string name = "<b>\"\\";
  const report::Wiring wiring{{{name, Kind::source}, {name, Kind::inner, name}, {name, Kind::sink}},
                              {{0, 1, 1}, {1, 2, -1}}};
  for (const std::string& text : {svg(wiring), dot(wiring), graphml(wiring)}) {
    EXPECT_THAT(text, testing::AllOf(HasSubstr("&#60;b&#62;&#34;\\"), Not(HasSubstr("<b>"))));
  }
}

}  // namespace
}  // namespace oncoloom::test
