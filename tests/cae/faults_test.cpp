#include <cmath>

#include "oncoloom/cae/reconstruct.hpp"
#include "oncoloom/cae/select.hpp"
#include "oncoloom/cae/simulate.hpp"
#include "support/files.hpp"

// Degenerate data, and sizes past the limits.
namespace oncoloom::test {
namespace {

class CaeFaults : public InScratch {
 protected:
  CaeFaults() { ok("oncoloom-cae simulate --dir . --samples 40 --features 12 --factors 2"); }

  /// Writes m.tsv, in which the rows below the header have been through an awk program.
  void change(const std::string& program) const {
    ok("awk -v OFS='\\t' 'NR > 1 {" + program + "} 1' matrix.tsv > m.tsv");
  }
  /// Every command that takes m.tsv with a panel of `k`, less `evaluate`.
  static Names selecting(const std::string& k) {
    const std::string flags = " --runs 1 --epochs 2 --hidden 8 -k " + k;
    return {"oncoloom-cae select --matrix m.tsv" + flags,
            "oncoloom-cae tune --matrix m.tsv --lr 0.01" + flags,
            "oncoloom-cae overlap --tumour m.tsv --normal m.tsv" + flags,
            "oncoloom-cae compare --matrix m.tsv --labels labels.tsv --folds 2" + flags};
  }
  /// Runs them all with a directory, and expects a number in the columns of errors.
  void all_succeed(const std::string& k) const {
    Names commands = selecting(k);
    commands.push_back(evaluate);
    for (const std::string& command : commands) {
      const Tsv table(ok("rm -rf run; " + command + " --dir run"));
      const Tsv scores = exists("run/scores.tsv") ? Tsv(read("run/scores.tsv")) : table;
      const char* column = exists("run/settings.tsv") ? "validation_mse" : "held_out_mse";
      for (const std::string& error : scores.column(column))
        EXPECT_TRUE(std::isfinite(to_number(error))) << command;
      EXPECT_EQ(shell("grep -rwi -e nan -e inf run --include '*.svg' --include '*.tsv'").out, "") << command;
    }
  }

  const std::string evaluate =
      "oncoloom-cae evaluate --matrix m.tsv --labels labels.tsv --feature-list truth.tsv";
  const std::string select = selecting("2")[0];
};

TEST_F(CaeFaults, TooFewSamplesOrFeaturesAreNamed) {
  ok("head -n 2 matrix.tsv > m.tsv");
  fails(1, select, "only 1 training samples");
  fails(1, "oncoloom-cae evaluate --matrix m.tsv --feature-list truth.tsv", "no feature varies");
  ok("head -n 3 matrix.tsv > m.tsv");
  EXPECT_EQ(Tsv(ok(selecting("1")[0] + " --dir two")).rows.size(), 1U);
  fails(1, selecting("1")[1], "too few samples to validate on");
  EXPECT_THAT(shell(selecting("1")[2]).err, HasSubstr("too little for a panel of 1"));
  change("");
  for (const std::string& command : selecting("13")) fails(1, command, "only 12 features vary");
  change("for (j = 2; j <= NF; j++) $j = j % 2 ? 5 : \"NA\"");
  for (const std::string& command : selecting("1")) fails(1, command, "only 0 features vary");
  fails(1, evaluate, "no feature varies");
}

TEST_F(CaeFaults, OneFeatureOrEveryFeatureRebuildsTheData) {
  ok("cut -f 1,2 matrix.tsv > m.tsv; printf 'feature\\ngene01\\n' > truth.tsv");
  all_succeed("1");
  change("");
  ok(selecting("12")[0] + " --dir all");
  const Tsv scores(read("all/scores.tsv"));
  EXPECT_LT(scores.number({{"selector", "panel"}}, "training_mse"), 0.002);
  EXPECT_THAT(scores.column("shared_with_panel"), testing::Each("12"));
}

TEST_F(CaeFaults, CopiesGiveDistinctFeatures) {
  change("for (j = 3; j <= NF; j++) $j = $2");
  all_succeed("4");
  change("for (j = 2; j <= NF; j++) $j = (NR + j) % 2");
  all_succeed("4");
  EXPECT_EQ(distinct(Tsv(ok(selecting("4")[0])).column("feature")).size(), 4U);
}

TEST_F(CaeFaults, TheScaleOfAFeatureChangesNothing) {
  change("");
  const std::string panel = ok(select + " | cut -f 2 | sort");
  change("for (j = 2; j <= NF; j++) $j = $j (j % 2 ? \"e30\" : \"e-30\")");
  EXPECT_EQ(ok(select + " | cut -f 2 | sort"), panel);
  change("$2 = $2 \"e-300\"; $3 = \"NA\"; if (NR % 3 == 0) $4 = \"NaN\"");
  EXPECT_THAT(shell(select).err, HasSubstr("2 constant features"));
  all_succeed("3");
}

TEST_F(CaeFaults, ValuesThatWouldSwampTheErrorAreNamed) {
  change("if (NR == 2) $2 = \"1e300\"");
  fails(1, select, "1e300");
  change("$2 = NR % 2 ? \"3e38\" : \"-3e38\"");
  fails(1, select, "the values of gene01 span more than");
  change("");
  ok(select + " --dir run");
  const std::string held = Tsv(read("run/held_out.tsv")).column("sample")[0];
  change("if ($1 == \"" + held + "\") $3 = \"1e30\"");
  fails(1, select, "gene02 is 1e+30 in the held-out sample " + held);
  change("if ($1 == \"" + held + "\") $3 = 1e6");
  EXPECT_THAT(shell(evaluate).err, HasSubstr("dominates the held-out errors"));
}

TEST_F(CaeFaults, ClassesMayBeRareButNotOneOrTooMany) {
  change("");
  ok("sed -i '2s/factor.*/rare/' labels.tsv");
  all_succeed("2");
  fails(1, evaluate + " --folds 100", "only 40 samples have a label");
  ok("sed -i '2,$s/\\t.*/\\tsame/' labels.tsv");
  fails(1, evaluate, "does not name classes");
  ok("oncoloom-cae simulate --dir many --samples 1002 --features 2 --factors 1; cp many/*.tsv .; cp "
     "matrix.tsv m.tsv");
  ok(R"(awk '{print $1 "\t" (NR == 1 ? "label" : "c" NR % 501)}' many/labels.tsv > labels.tsv)");
  fails(1, evaluate, "at most 500 can be told apart");
}

TEST_F(CaeFaults, FlagsWorkAtTheEndsOfTheirRanges) {
  change("");
  const std::string command = "oncoloom-cae select --matrix m.tsv -k 2 --runs 1 --epochs 1 ";
  for (const char* flags : {"--holdout 0 --hidden 1 --batch 1 --rank 1 --per-run 1",
                            "--holdout 0.9 --batch 1000000000 --rank 1000000000 --lr 1e-38"}) {
    EXPECT_EQ(Tsv(ok("rm -rf run; " + command + flags + " --dir run")).rows.size(), 2U) << flags;
  }
  ok(evaluate + " --holdout 0 --folds 40 --tsne 1 --dir one");
  EXPECT_EQ(Tsv(read("one/tsne.tsv")).rows.size(), 1U);
}

TEST_F(CaeFaults, WorkPastTheLimitsIsRefusedBeforeItStarts) {
  ok("oncoloom-cae simulate --dir wide --samples 20 --features 30000");
  fails(1,
        "SLURM_MEM_PER_NODE=2000 oncoloom-cae select --matrix wide/matrix.tsv -k 5 --hidden 10000 --rank 0",
        "selecting needs about");
  const cae::Simulation made = cae::simulate({.samples = 2002, .features = 2001}, Random(1));
  cae::Cohort cohort(made.matrix, nullptr, "", monitor);
  run::Scheduler scheduler({}, monitor);
  EXPECT_THAT(error_of([&] { cae::Selection(cohort, {.share = 0}, {.k = 2001}, scheduler); }),
              HasSubstr("at most 2000 features can be refined"));
}

TEST_F(CaeFaults, ReconstructTakesOneSampleAndNamesWhatItCannot) {
  change("");
  ok(select + " --dir model");
  const std::string command = "oncoloom-cae reconstruct --model model --matrix m.tsv";
  const Tsv all(ok(command));
  ok("head -n 2 matrix.tsv > m.tsv");
  const Tsv one(ok(command + " --dir run"));
  for (const std::string& feature : std::span(all.header).subspan(1))
    EXPECT_NEAR(one.number({}, feature), all.number({}, feature), 1e-4);
  change("for (j = 2; j <= NF; j++) $j = \"NA\"");
  fails(1, command, "every value of the panel is missing");
}

TEST_F(CaeFaults, AModelMustHoldTogether) {
  Archive model;
  model.lists = {{"features", {"a", "b"}}, {"panel", {"a"}}};
  for (const char* name : {"lows", "spans", "means", "coefficients"})
    model.arrays[name] = as_row<float>({1, 2});
  Table<float> measured{{"m", {"s"}, {"a"}}, as_row<float>({1.5})};
  EXPECT_EQ(cae::reconstruct(model, measured, false, monitor).profiles.values(0, 1), (-0.5 * 2 + 2) * 2 + 2);
  const auto refusal = [&](const Archive& stored) {
    return error_of([&] { static_cast<void>(cae::reconstruct(stored, measured, true, monitor)); });
  };
  for (const Matrix<float>& spans : {as_row<float>({1}), as_row<float>({1, NAN})}) {
    Archive damaged = model;
    damaged.arrays["spans"] = spans;
    EXPECT_THAT(refusal(damaged), HasSubstr("spans"));
  }
  for (const Names& panel : {Names{}, Names{"c"}, Names{"a", "a"}}) {
    Archive damaged = model;
    damaged.lists["panel"] = panel;
    EXPECT_THAT(refusal(damaged), HasSubstr("panel"));
  }
  measured.values(0, 0) = 3e38F;
  EXPECT_THAT(refusal(model), HasSubstr("too large to rebuild from"));
}

}  // namespace
}  // namespace oncoloom::test
