#include <cmath>

#include "oncoloom/rinn/ranking.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

std::vector<rinn::Score> scores_of(const std::vector<std::pair<double, double>>& aims) {
  std::vector<rinn::Score> scores;
  scores.reserve(aims.size());
  for (const auto& [cel, weights] : aims) scores.push_back({.cel = cel, .sum_abs_w = weights});
  return scores;
}

TEST(RinnRanking, ScalesBothAimsAndPromotesSparseSettingsThatHaveLearnt) {
  const auto scores = scores_of({{0.5, 1000}, {0.51, 2000}, {0.55, 200}, {0.7, 0}, {0.56, 300}, {0.55, 200}});
  EXPECT_NEAR(rinn::scaled_distances(scores)[2], std::hypot(0.25, 0.1), 1e-12);
  EXPECT_THAT(rinn::pareto_ranks(scores), ElementsAre(0, 1, 0, 0, 1, 0));
  EXPECT_THAT(rinn::promotion_order(scores, Indices(6), 0.7), ElementsAre(0, 2, 1, 5, 4, 3));
  EXPECT_THAT(rinn::promotion_order(scores, {0, 0, 0, 1, 1, 0}, 0.7), ElementsAre(0, 4, 2, 1, 3, 5));
}

class RinnSearch : public InScratch {
 protected:
  RinnSearch() { ok("oncoloom-rinn simulate --dir . --samples 200 --inputs 8 --outputs 12 --pathways 2"); }
  const std::string search = "oncoloom-rinn search --sga sga.tsv --deg deg.tsv --epochs 16 --hidden 4:8 ";
};

TEST_F(RinnSearch, GivesOneTableForAnyThreadsShardsOrOrderOfTrials) {
  const std::string command = search + "--bracket 8 --refit 5 --trials 20 ";
  const std::string table = ok(command + "--threads 1");
  EXPECT_EQ(ok(command + "--threads 5"), table);
  ok(search + "--bracket 8 --refit 5 --trials 9 --dir run");
  EXPECT_THAT(shell(command + "--dir run --shard 2/2").err, HasSubstr("1 of 3 units are already done"));
  EXPECT_EQ(ok(command + "--dir run"), table);
  const Names stages = Tsv(table).column("stage");
  EXPECT_EQ(std::ranges::count(stages, "complete"), 6);
  EXPECT_EQ(std::ranges::count(stages, "one_fold"), 2);
  EXPECT_EQ(ok("ls run/models | wc -l"), "5\n");

  const Tsv exhaustive(ok(search + "--bracket 1 --trials 20"));
  EXPECT_THAT(exhaustive.column("stage"), testing::Each("complete"));
  const Tsv::Row best = Tsv(table).rows[0];
  EXPECT_EQ(exhaustive.find({{"trial", best.at("trial")}}).at("cel"), best.at("cel"));
}

TEST_F(RinnSearch, AGridHasEachCombinationAndDivergedSettingsSetNoScale) {
  const std::string grid =
      "oncoloom-rinn search --sga sga.tsv --deg deg.tsv --preset paper --grid --epochs 30 ";
  const Tsv table(ok(grid + "--arch rinn,dnn --lr 0.01,0.02,1e30 --hidden 4"));
  EXPECT_THAT(table.column("stage"),
              ElementsAre("complete", "complete", "complete", "complete", "diverged", "diverged"));
  EXPECT_EQ(table.find({{"arch", "dnn"}, {"lr", "0.02"}}).at("layers"), "2");
  const auto scaled = [&](const std::string& column) {
    std::vector<double> values;
    for (std::size_t i = 0; i < 4; ++i) values.push_back(to_number(table.rows[i].at(column)));
    return (values[0] - std::ranges::min(values)) / (std::ranges::max(values) - std::ranges::min(values));
  };
  EXPECT_NEAR(table.number({}, "distance"), std::hypot(scaled("cel"), scaled("sum_abs_w")), 1e-6);
  fails(2, grid + "--lr 0.001:0.01", "a grid needs values");
  fails(2, grid + "--l1 0:1", "above zero");
  fails(2, grid + "--arch rinn:dnn", "expected rinn or dnn");
  fails(1, grid + "--lr 1e30", "every setting diverged");
}

TEST_F(RinnSearch, EvaluateScoresNoSampleThatTrainedOrChose) {
  const std::string evaluate = "oncoloom-rinn evaluate --sga sga.tsv --deg deg.tsv ";
  ok(search + "--trials 2 --dir run");
  ok(evaluate + "--model run --dir scores");
  EXPECT_THAT(distinct(Tsv(read("scores/folds.tsv")).column("fold")), ElementsAre("4", "5", "6"));
  fails(1, evaluate + "--model run --folds 0", "trained on every one of these samples");

  const Tsv trained(ok("oncoloom-rinn train --sga sga.tsv --deg deg.tsv --epochs 20 --dir one"));
  const Tsv scored(ok(evaluate + "--model one"));
  EXPECT_EQ(scored.rows[0], trained.rows[0]);
  EXPECT_EQ(scored.find({{"model", "prevalence"}}), trained.rows[1]);
  EXPECT_THAT(shell("mkdir own; cp one/model.safetensors own; cp sga.tsv own/samples.tsv; " + evaluate +
                    "--model own")
                  .err,
              HasSubstr("training the model's setting again"));
  ok("sed -i s/tumour/new/ sga.tsv deg.tsv");
  EXPECT_THAT(Tsv(ok(evaluate + "--model one")).column("model"), ElementsAre("rinn", "random"));
}

using RinnRecovery = OnRealData;

TEST_F(RinnRecovery, FindsTheAuthorsSimulatedGraph) {
  ok("ln -s $DATA/rinn/sim* .\n"
     "oncoloom-rinn search --sga sim_or_x.tsv.gz --deg sim_or_y.tsv.gz --trials 8 --epochs 80 --dir run\n"
     "oncoloom-rinn graph --model run --truth sim_truth.tsv --dir graph");
  EXPECT_EQ(Tsv(read("graph/recovery.tsv")).number({}, "planted"), 45);
  EXPECT_GE(Tsv(read("graph/recovery.tsv")).number({}, "f1"), 0.9);
}

using RinnPlanted = InScratch;

TEST_F(RinnPlanted, SearchThenGraphFindsHubsAndLeavesOutPassengers) {
  ok("oncoloom-rinn simulate --dir . --topology hubs --pathways 6 --inputs 18 --passengers 10 --outputs 40\n"
     "oncoloom-rinn search --sga sga.tsv --deg deg.tsv --trials 8 --epochs 100 --dir run");
  EXPECT_THAT(ok("oncoloom-rinn graph --model run --truth truth.tsv --dir graph"),
              Not(HasSubstr("passenger")));
  EXPECT_GE(Tsv(read("graph/recovery.tsv")).number({}, "f1"), 0.9);
  EXPECT_GT(
      Tsv(read("graph/upstream.tsv")).number({{"upstream", "sga01"}, {"downstream", "sga02"}}, "support"),
      0.5);
  EXPECT_THAT(Tsv(ok("oncoloom-rinn signatures --model run --genes pathways.gmt --neighbours 1"))
                  .column("same_pathway"),
              testing::Each("1"));
}

}  // namespace
}  // namespace oncoloom::test
