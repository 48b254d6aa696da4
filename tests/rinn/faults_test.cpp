#include <cmath>

#include "oncoloom/io/safetensors.hpp"
#include "support/files.hpp"

// Degenerate data, damaged models and the limits.
namespace oncoloom::test {
namespace {

class RinnFaults : public InScratch {
 protected:
  RinnFaults() {
    ok("oncoloom-rinn simulate --dir . --samples 100 --inputs 6 --passengers 6 --outputs 5 --pathways 2\n"
       "awk -v OFS='\\t' '{print $1, NR == 1 ? \"age\" : NR % 7}' deg.tsv > age.tsv");
  }
  /// `file` with some columns, from 2, set to one value.
  static std::string filled(const std::string& file, int last, int value) {
    return "<(awk -v OFS='\\t' 'NR > 1 {for (i = 2; i <= " + std::to_string(last) +
           "; i++) $i = " + std::to_string(value) + "} 1' " + file + ")";
  }
  const std::string inputs = " --sga sga.tsv --deg deg.tsv ";
  const std::string train = "oncoloom-rinn train --epochs 8 --layers 2 --hidden 4 ";
};

TEST_F(RinnFaults, TrainingNeedsSomethingToLearn) {
  fails(1, train + "--deg deg.tsv --sga <(head -3 sga.tsv)", "at least 20 samples, but the inputs share 2");
  fails(1, train + "--deg deg.tsv --sga " + filled("sga.tsv", 13, 0), "have the same alterations");
  fails(1, train + "--sga sga.tsv --deg " + filled("deg.tsv", 6, 1), "have the same expression changes");
  const Outcome one_class = shell(train + "--sga <(cut -f 1,2 sga.tsv) --deg " + filled("deg.tsv", 2, 1));
  EXPECT_THAT(one_class.err, HasSubstr("no auroc or aupr for deg1"));
  EXPECT_EQ(Tsv(one_class.out).number({{"model", "prevalence"}}, "auroc"), 0.5);
}

TEST_F(RinnFaults, ScoresThatCannotBeGivenAreExplained) {
  EXPECT_THAT(shell(train + inputs + "--holdout 0 --dir all").err, HasSubstr("no sample was held out"));
  EXPECT_THAT(read("all/report.html"), Not(testing::ContainsRegex("\\bnan\\b")));
  const Outcome alone = shell(
      "oncoloom-rinn evaluate --model all --deg <(sed s/tumour/new/ deg.tsv) --dir scores "
      "--sga <(head -2 sga.tsv | sed s/tumour/new/)");
  EXPECT_THAT(alone.err, HasSubstr("no auroc or aupr for any gene"));
  EXPECT_GT(Tsv(alone.out).number({}, "cel"), 0);
}

TEST_F(RinnFaults, EvaluateTrainsAgainOnTheModelsOwnFeatures) {
  ok("cut -f 1-4 deg.tsv > three.tsv;" + train +
     "--sga sga.tsv --deg three.tsv --covariates age.tsv --dir run");
  const std::string evaluate = "oncoloom-rinn evaluate --model run --folds 2 --jaccard-k 999 --sga sga.tsv ";
  const Tsv own(ok(evaluate + "--deg three.tsv --covariates age.tsv"));
  const Tsv wider(ok(evaluate + "--deg deg.tsv --covariates <(paste age.tsv <(cut -f 2 deg.tsv))"));
  EXPECT_EQ(wider.find({{"model", "covariates"}}), own.find({{"model", "covariates"}}));
  EXPECT_EQ(own.number({{"model", "knn_jaccard"}}, "auroc"), 0.5) << "every sample is a neighbour";
}

TEST_F(RinnFaults, AWildCovariateIsRefusedBeforeAnyPrediction) {
  ok(train + inputs + "--covariates age.tsv --dir run");
  fails(1, "sed '$s/[0-9]$/1e300/' age.tsv | oncoloom-rinn predict --model run --sga sga.tsv --covariates -",
        "tumour100 lies a million standard deviations");
}

TEST_F(RinnFaults, AModelsArraysAreChecked) {
  ok(train + inputs + "--dir run");
  const std::string kind = "oncoloom-rinn model";
  const auto refused = [&](const std::string& entry, const std::function<void(Archive&)>& damage) {
    Archive model = io::read_archive(io::Source(path("run/model.safetensors")), kind);
    damage(model);
    io::write_archive(path("bad"), kind, model);
    for (const std::string command : {"predict --sga sga.tsv", "graph", "signatures"}) {
      fails(1, "oncoloom-rinn " + command + " --model bad", entry);
    }
  };
  refused("hidden.2", [](Archive& model) { std::get<Matrix<float>>(model.arrays["hidden.2"])(0, 0) = NAN; });
  refused("hidden.3", [](Archive& model) { model.set_number("layers", 1e9); });
  refused("input.bits", [](Archive& model) { model.arrays["input.bits"] = Matrix<float>(12, 3); });
  refused("outputs", [](Archive& model) { model.lists["outputs"].clear(); });
}

TEST_F(RinnFaults, ANetworkBeyondTheMemoryIsRefusedAtOnce) {
  for (const std::string command : {"train", "search"}) {
    fails(1,
          "SLURM_MEM_PER_NODE=4000 oncoloom-rinn " + command + inputs +
              "--layers 100 --hidden 10000 --threads 1",
          "needs about");
  }
}

TEST_F(RinnFaults, ModelsWithoutAnEdgeOrAWeightSaySo) {
  ok(train + inputs + "--l1 1e3 --lr 0.03 --batch 1 --dir dead");
  const Outcome graph = shell("oncoloom-rinn graph --model dead --truth truth.tsv --dir graph");
  EXPECT_EQ(graph.out, "from\tto\tkind\tweight\n");
  EXPECT_THAT(graph.err, HasSubstr("The graph has 0 edges, and the true one 12"));
  fails(1, "oncoloom-rinn signatures --model dead", "fewer than two");
  EXPECT_THAT(shell("oncoloom-rinn shared-nodes --model dead --genes pathways.gmt").err,
              HasSubstr("no two genes of a pathway meet"));
}

TEST_F(RinnFaults, ATruthMayHaveATitleAndFewerPathwaysThanAsked) {
  ok(train + inputs + "--dir run");
  const std::string graph = " | oncoloom-rinn graph --model run --min-evidence 0 --truth - 2>&1 | grep true";
  EXPECT_EQ(ok("(echo Known edges; echo; cat truth.tsv)" + graph), ok("cat truth.tsv" + graph));
  fails(1, "(echo sga1; sed 1d truth.tsv) | oncoloom-rinn graph --model run --truth -",
        "two ends of an edge");
  EXPECT_EQ(ok("oncoloom-rinn simulate --dir few --inputs 3 --outputs 1"),
            "from\tto\nsga1\tpathway1\npathway1\tdeg1\n");
  EXPECT_EQ(Tsv(ok("oncoloom-rinn signatures --model run --neighbours 99")).rows.size(), 12U * 11);
}

}  // namespace
}  // namespace oncoloom::test
