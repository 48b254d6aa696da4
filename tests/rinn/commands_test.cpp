#include <cmath>

#include "oncoloom/io/safetensors.hpp"
#include "support/files.hpp"

// The tool as users run it: on simulated data whose truth is known, and on real data beside reference
// results.
namespace oncoloom::test {
namespace {

using RinnSimulated = InScratch;
using RinnPublished = OnRealData;

TEST_F(RinnSimulated, LearnsThePathwaysAndPredictsFromAMafOrAMatrix) {
  ok("oncoloom-rinn simulate --dir . --inputs 12 --outputs 16 --pathways 4");
  const Tsv scores(ok("oncoloom-rinn train --sga sga.tsv --deg deg.tsv --dir run"));
  EXPECT_THAT(scores.column("model"), ElementsAre("rinn", "prevalence"));
  EXPECT_NEAR(scores.number({{"model", "rinn"}}, "cel"), -(0.8 * std::log(0.8) + 0.2 * std::log(0.2)), 0.03);

  // sga01 is in pathway 1, which lies above pathway 2; deg01 to deg03 belong to pathways 1 to 3.
  write("new.maf", "Hugo_Symbol\tTumor_Sample_Barcode\nsga01\tnew\nother\tnew\n");
  const Tsv predicted(ok("oncoloom-rinn predict --model run/model.safetensors --sga new.maf"));
  EXPECT_NEAR(predicted.number({}, "deg01"), 0.8, 0.1);
  EXPECT_NEAR(predicted.number({}, "deg02"), 0.8, 0.1);
  EXPECT_NEAR(predicted.number({}, "deg03"), 0.2, 0.1);
  fails(1, "cut -f 1-12 sga.tsv | oncoloom-rinn predict --model run --sga -",
        "lacks 1 of the model's 12 features: sga12");
  fails(1, "oncoloom-rinn predict --model sga.tsv --sga sga.tsv", "not a safetensors file");
}

TEST_F(RinnSimulated, UsesItsCovariatesInTrainingAndPrediction) {
  ok("oncoloom-rinn simulate --dir . --samples 400 --outputs 4\n"
     "awk -v OFS='\\t' 'NR == 1 {print \"sample\", \"type\"; next} {print $1, $2 ? \"hot\" : \"cold\"}' "
     "deg.tsv > types.tsv");
  const Tsv scores(ok("oncoloom-rinn train --sga sga.tsv --deg deg.tsv --covariates types.tsv --dir run"));
  EXPECT_THAT(scores.column("model"), ElementsAre("rinn", "covariates", "prevalence"));
  const Tsv predicted(ok("oncoloom-rinn predict --model run --sga sga.tsv --covariates types.tsv"));
  for (const auto& row : Tsv(read("deg.tsv")).rows) {
    EXPECT_NEAR(predicted.number({{"sample", row.at("sample")}}, "deg1"), to_number(row.at("deg1")), 0.1);
  }
  fails(2, "oncoloom-rinn predict --model run --sga sga.tsv", "needs --covariates with type");
}

TEST_F(RinnSimulated, ADefaultModelHasExactZerosThatCostNothing) {
  ok("oncoloom-rinn simulate --dir . --samples 600");
  const auto zeros_and_cel = [&](const std::string& flags) {
    const Tsv scores(ok("rm -rf run; oncoloom-rinn train --sga sga.tsv --deg deg.tsv --dir run " + flags));
    const Archive model = io::read_archive(io::Source(path("run/model.safetensors")), "oncoloom-rinn model");
    const auto weights = model.array<float>("input.bits").flat();
    return std::pair(
        static_cast<double>(std::ranges::count(weights, 0)) / static_cast<double>(weights.size()),
        scores.number({}, "cel"));
  };
  const auto [zeros, cel] = zeros_and_cel("");
  const auto [unsettled_zeros, unsettled_cel] = zeros_and_cel("--settle 0");
  EXPECT_GT(zeros, 0.8);
  EXPECT_LT(unsettled_zeros, 0.01);
  EXPECT_LT(cel, unsettled_cel + 0.002);
  EXPECT_LT(cel, 0.55);
}

TEST_F(RinnPublished, BeatsCancerTypeAloneOverThreeFolds) {
  const std::string inputs = " --sga tcga_sga.tsv.gz --deg tcga_deg.tsv.gz --covariates tcga_cohort.tsv.gz";
  const Tsv scores(ok("ln -s $DATA/rinn/tcga* .; oncoloom-rinn train --dir run" + inputs + " > /dev/null\n" +
                      "oncoloom-rinn evaluate --model run --folds 3" + inputs));
  const auto auroc = [&](const std::string& model) { return scores.number({{"model", model}}, "auroc"); };
  EXPECT_GT(auroc("rinn"), auroc("covariates") + 0.01);
  // The peer's, on another split.
  EXPECT_NEAR(auroc("covariates"), 0.724, 0.01);
  EXPECT_NEAR(auroc("knn_jaccard"), 0.680, 0.01);
  EXPECT_NEAR(scores.number({{"model", "random"}}, "cel"), 1, 0.01);
  const Tsv published(ok("oncoloom-rinn evaluate --model run --preset paper" + inputs));
  EXPECT_NEAR(published.number({{"model", "knn_jaccard"}}, "cel"), 10.2, 0.4);
  EXPECT_NEAR(published.number({{"model", "knn_jaccard"}}, "aupr"), 0.585, 0.02);
}

TEST_F(RinnPublished, RinnAndDnnOnTcga) {
  for (const std::string arch : {"rinn", "dnn"}) {
    const Tsv scores(
        ok("oncoloom-rinn train --preset paper --sga $DATA/rinn/tcga_sga.tsv.gz --deg "
           "$DATA/rinn/tcga_deg.tsv.gz --arch " +
           arch));
    EXPECT_NEAR(scores.number({{"model", arch}}, "auroc"), 0.685, 0.015);
    EXPECT_NEAR(scores.number({{"model", "prevalence"}}, "cel"), 0.624, 0.01);
  }
}

}  // namespace
}  // namespace oncoloom::test
