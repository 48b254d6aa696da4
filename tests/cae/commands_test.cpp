#include <cmath>

#include "support/files.hpp"

// The tool as users run it: on simulated data whose truth is known, and on real data beside reference
// results.
namespace oncoloom::test {
namespace {

class CaeSimulated : public InScratch {
 protected:
  CaeSimulated() { ok("oncoloom-cae simulate --dir . --samples 400 --features 100 --factors 5"); }

  [[nodiscard]] Names markers() const { return features_of(read("truth.tsv")); }
  static Names features_of(const std::string& table) { return distinct(Tsv(table).column("feature")); }

  const std::string small = " --hidden 32 ";
  const std::string select = "oncoloom-cae select --matrix matrix.tsv -k 5" + small;
};

using CaePublished = OnRealData;

TEST_F(CaeSimulated, FindsTheMarkersAndAddsRunsToItsDirectory) {
  EXPECT_EQ(features_of(ok(select)), markers());
  const std::string votes = select + "--refine 0 ";
  ok(votes + "--runs 2 --dir run");
  const Outcome more = shell(votes + "--runs 3 --dir run");
  EXPECT_THAT(more.err, HasSubstr("2 of 3 units are already done"));
  EXPECT_EQ(more.out, ok(votes + "--runs 3"));
  EXPECT_EQ(features_of(more.out), markers()) << "the networks alone should find them";
  EXPECT_THAT(Tsv(read("run/runs.tsv")).column("converged"), testing::Each("1"));
  fails(1, "oncoloom-cae select --matrix matrix.tsv -k 101", "only 100 features vary");
  fails(1, select + "--per-run 101", "--per-run is 101");
}

TEST_F(CaeSimulated, NodesMayBeMoreOrFewerThanThePanel) {
  EXPECT_EQ(features_of(ok(select + "--runs 1 --per-run 2")), markers());
  EXPECT_EQ(features_of(ok(select + "--runs 1 --per-run 12 --dir run")), markers());
  EXPECT_GT(Tsv(read("run/runs.tsv")).number({}, "distinct"), 5);
  EXPECT_EQ(features_of(ok(select + "--runs 1 --per-run 2 --refine 0")).size(), 5U);
  EXPECT_THAT(shell(select + "--preset paper --runs 1 --epochs 1").err,
              HasSubstr("warning: the selector did not converge"));
}

TEST_F(CaeSimulated, ConvergesAmongThousandsOfFeatures) {
  ok("oncoloom-cae simulate --dir wide --samples 200 --features 6000 --factors 3");
  ok("oncoloom-cae select --matrix wide/matrix.tsv -k 3 --runs 1 --dir run" + small);
  EXPECT_EQ(Tsv(read("run/runs.tsv")).number({}, "converged"), 1);
  EXPECT_EQ(features_of(read("run/panel.tsv")), features_of(read("wide/truth.tsv")));
}

TEST_F(CaeSimulated, MissingValuesAndConstantsAreReportedAndNeverChosen) {
  ok(R"(awk -v OFS='\t' 'NR == 1 {print $0, "flat", "void"; next} NR % 50 == 0 {$(NR / 50 + 1) = "NA"}
                         {print $0, 3, "NA"}' matrix.tsv > holes.tsv)");
  const Outcome outcome =
      shell("oncoloom-cae select --matrix holes.tsv -k 100 --runs 1 --epochs 2 --refine 0" + small);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("408 missing values"), HasSubstr("2 constant features")));
  EXPECT_THAT(features_of(outcome.out),
              testing::AllOf(testing::SizeIs(100), Not(Contains("flat")), Not(Contains("void"))));
}

TEST_F(CaeSimulated, HeldOutSamplesSteerNothingAndEvaluateKeepsTheSameOnesBack) {
  const std::string unsettled = " -k 9 --runs 2 --epochs 3 --seed 5" + small;
  const std::string panel = ok("oncoloom-cae select --matrix matrix.tsv --dir run" + unsettled);
  ok(R"(awk -v OFS='\t' 'NR == FNR {held[$1]; next} FNR > 1 && $1 in held {for (j = 2; j <= NF; j++) $j = j % 7} 1' \
        run/held_out.tsv matrix.tsv > spoilt.tsv)");
  EXPECT_EQ(ok("oncoloom-cae select --matrix spoilt.tsv --labels labels.tsv" + unsettled), panel);
  const Tsv evaluated(
      ok("oncoloom-cae evaluate --matrix matrix.tsv --labels labels.tsv --feature-list - < run/panel.tsv"));
  EXPECT_NEAR(evaluated.number({{"selector", "list"}}, "held_out_mse"),
              Tsv(read("run/scores.tsv")).number({{"selector", "panel"}}, "held_out_mse"), 1e-8);
}

TEST_F(CaeSimulated, EvaluateScoresEachListAndItsStart) {
  ok("oncoloom-cae evaluate --matrix matrix.tsv --labels labels.tsv --feature-list truth.tsv "
     "--feature-list <(printf 'gene%03d\\n' {1..7} 999) --tsne 100 --dir run");
  const Tsv scores(read("run/scores.tsv"));
  EXPECT_THAT(scores.column("selector"), ElementsAre("list1", "list2", "greedy", "variance", "random"));
  EXPECT_GT(scores.number({{"selector", "list1"}}, "f1"), 0.85);
  EXPECT_LT(scores.number({{"selector", "list2"}}, "f1"), 0.6);
  EXPECT_THAT(Tsv(read("run/curves.tsv")).column("k"), ElementsAre("5", "5", "7", "5"));
  EXPECT_EQ(Tsv(read("run/tsne.tsv")).rows.size(), 200U);
  fails(1, "echo TP53 | oncoloom-cae evaluate --matrix matrix.tsv --feature-list -", "share no feature");
  fails(1, "oncoloom-cae evaluate --matrix matrix.tsv --feature-list truth.tsv --labels matrix.tsv",
        "does not name classes");
}

TEST_F(CaeSimulated, CompareFindsWhatIsPlantedForAnyThreadsAndShards) {
  const std::string command =
      "oncoloom-cae compare --matrix matrix.tsv --labels labels.tsv -k 5 --runs 2 --folds 2" + small;
  const std::string table = ok(command + "--threads 1");
  const Tsv scores(table);
  EXPECT_EQ(scores.rows.size(), 12U);
  for (const char* selector : {"cae", "greedy", "autoencoder"}) {
    EXPECT_GT(scores.number({{"selector", selector}}, "accuracy"), 0.75) << selector;
  }
  EXPECT_EQ(scores.number({{"selector", "cae"}}, "stability"), 1);
  for (const char* selector : {"lasso", "forest", "svm-rfe"}) {
    EXPECT_GT(scores.number({{"selector", selector}}, "accuracy"),
              0.1 + scores.number({{"selector", "random"}}, "accuracy"))
        << selector;
  }
  ok(command + "--dir run --shard 2/2");
  EXPECT_EQ(ok(command + "--dir run --threads 2"), table);
  fails(2, command + "--selectors pca", "found \"pca\"");
}

TEST_F(CaeSimulated, CompareDoesNoBetterThanChanceOnLabelsThatMeanNothing) {
  // Selecting on all 60 samples would give these an accuracy of about 0.9.
  ok("oncoloom-cae simulate --dir noise --samples 60 --features 2000 --factors 2000");
  ok(R"(awk '{print $1 "\t" (NR == 1 ? "label" : NR % 2)}' noise/labels.tsv > coin.tsv)");
  const Tsv scores(
      ok("oncoloom-cae compare --matrix noise/matrix.tsv --labels coin.tsv -k 15 --selectors "
         "lasso,svm-rfe,forest"));
  for (const std::string& accuracy : scores.column("accuracy")) EXPECT_LT(to_number(accuracy), 0.7);
}

TEST_F(CaeSimulated, TuneRanksOnValidationAndTestsOnlyTheWinner) {
  const Tsv settings(
      ok("oncoloom-cae tune --matrix matrix.tsv -k 5 --hidden 16 --epochs 1,150 --lr 0.002,1e30"));
  EXPECT_THAT(settings.column("epochs"), ElementsAre("150", "1", "1", "150"));
  EXPECT_THAT(settings.column("validation_mse"), ElementsAre(Not("NA"), Not("NA"), "NA", "NA"));
  EXPECT_THAT(settings.column("test_mse"), ElementsAre(Not("NA"), "NA", "NA", "NA"));
  fails(2, "oncoloom-cae tune --matrix matrix.tsv -k 5 --hidden 16,x", "found \"x\"");
}

TEST_F(CaeSimulated, OverlapTellsOtherMarkersFromTheSame) {
  ok("oncoloom-cae simulate --dir other --samples 300 --features 100 --factors 5 --seed 2");
  const Tsv rows(
      ok("oncoloom-cae overlap --tumour matrix.tsv --normal other/matrix.tsv -k 5 --runs 1 --epochs 5 "
         "--tsne 50 --dir run" +
         small));
  const auto shared = 5 - missing_from(markers(), features_of(read("other/truth.tsv"))).size();
  EXPECT_THAT(rows.column("shared"), ElementsAre(std::to_string(shared), "5", "5", "5", "5"));
  const Tsv scores(read("run/scores.tsv"));
  EXPECT_LT(scores.number({{"samples", "normal"}, {"panel", "normal"}}, "held_out_mse"),
            scores.number({{"samples", "normal"}, {"panel", "tumour"}}, "held_out_mse"));
  EXPECT_TRUE(exists("run/figures/tsne_normal_by_tumour.svg"));
}

TEST_F(CaeSimulated, ReconstructImputesNewSamplesFromThePanelAlone) {
  ok("head -n 301 matrix.tsv | oncoloom-cae select --matrix - -k 5 --runs 1 --dir run" + small);
  ok("sed 2,301d matrix.tsv > new.tsv; oncoloom-prep matrix new.tsv --feature-list run/panel.tsv -o "
     "panel.tsv");
  const std::string command = "oncoloom-cae reconstruct --model run --matrix ";
  const std::string table = ok(command + "panel.tsv");
  EXPECT_EQ(table, ok(command + "new.tsv")) << "the other features must not be looked at";
  const Tsv rebuilt(table);
  const Tsv truth(read("new.tsv"));
  double squares = 0;
  for (std::size_t i = 0; i < 100; ++i) {
    for (const std::string& feature : std::span(truth.header).subspan(1)) {
      squares += std::pow(to_number(rebuilt.rows[i].at(feature)) - to_number(truth.rows[i].at(feature)), 2);
    }
  }
  EXPECT_NEAR(squares / (100 * 95), 0.8 * 0.8, 0.05) << "only the simulated noise should be left";
  fails(1, "cut -f 1-5 panel.tsv | " + command + "-", "lacks 1 of the panel's 5");
  const std::string unlogged =
      R"(awk -v OFS='\t' 'NR > 1 {for (j = 2; j <= NF; j++) $j = 2 ^ $j} 1' panel.tsv | )";
  fails(1, unlogged + command + "-", "far outside the range");
  ok(unlogged + command + "- --any-scale");
}

TEST_F(CaeSimulated, ReconstructOpensModelsOfTheFirstFormat) {
  ok("cp -r $SOURCE/tests/fixtures/format-1/cae old; oncoloom-cae reconstruct --model old/run --matrix "
     "old/matrix.tsv --dir new");
  const Tsv agreement(read("new/agreement.tsv"));
  ASSERT_EQ(agreement.rows.size(), 4U);
  for (const std::string& r : agreement.column("pearson")) EXPECT_GT(to_number(r), 0.5);
}

TEST_F(CaePublished, AutoencoderOnMirna) {
  // Splits differ, so the error is taken relative to greedy selection's: 6.34 / 5.28 for the peer.
  const std::string command = "oncoloom-cae select --matrix $DATA/cae/tcga_mirna_tumour.tsv.gz -k 40 ";
  const auto panel = [&](const std::string& flags) {
    return distinct(Tsv(ok(command + flags)).column("feature"));
  };
  const auto relative_error = [&](const std::string& directory) {
    const Tsv scores(read(directory + "/scores.tsv"));
    return scores.number({{"selector", "panel"}}, "held_out_mse") /
           scores.number({{"selector", "greedy"}}, "held_out_mse");
  };
  EXPECT_EQ(panel("--preset paper --runs 1 --dir paper").size(), 40U);
  EXPECT_LT(relative_error("paper"), 1.03 * 6.34 / 5.28);
  EXPECT_LE(missing_from(panel("--runs 2 --dir default"), panel("--runs 2 --seed 2")).size(), 8U);
  EXPECT_LE(relative_error("default"), 1);
}

}  // namespace
}  // namespace oncoloom::test
