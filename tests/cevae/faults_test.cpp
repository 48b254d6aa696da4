#include <cmath>

#include "support/files.hpp"

// Degenerate data, the limits, and what shards share.
namespace oncoloom::test {
namespace {

class CevaeFaults : public InScratch {
 protected:
  CevaeFaults() { ok("oncoloom-cevae simulate --dir . --samples 120 --proxies 8 --effect 2"); }
  /// `file` with an awk statement applied to each row.
  static std::string edited(const std::string& file, const std::string& statement) {
    return " <(awk -v OFS='\\t' 'NR > 1 {" + statement + "} 1' " + file + ") ";
  }
  const std::string estimate = "oncoloom-cevae estimate --epochs 2 --hidden 4 ";
  const std::string inputs = "--mutations mutations.tsv --outcome outcome.tsv ";
  const std::string activity = "oncoloom-cevae activity --gene-sets gene_sets.gmt --expression ";
};

TEST_F(CevaeFaults, EffectsFollowTheOutcomesUnit) {
  const std::string command = estimate + "--genes driver --mutations mutations.tsv --outcome";
  const Tsv plain(ok(command + " outcome.tsv"));
  for (const std::string exponent : {"e300", "e-300"}) {
    const Tsv scaled(ok(command + edited("outcome.tsv", "$2 = $2 \"" + exponent + "\"")));
    EXPECT_NEAR(scaled.number({}, "p") / plain.number({}, "p"), 1, 1e-6);
    for (const std::string column : {"effect", "se", "difference", "cevae", "cevae_seed_sd"}) {
      EXPECT_NEAR(scaled.number({}, column) / to_number("1" + exponent), plain.number({}, column), 1e-4);
    }
  }
}

TEST_F(CevaeFaults, OutcomesAndGenesThatDoNotVaryAreNamed) {
  for (const std::string value : {"1", "\"NA\""}) {
    fails(1, estimate + "--mutations mutations.tsv --outcome" + edited("outcome.tsv", "$2 = " + value),
          "is constant, or known for fewer than 20");
  }
  fails(1, estimate + "--outcome outcome.tsv --mutations <(head -2 mutations.tsv)", "fewer than 20");
  const Tsv found(ok(estimate +
                     "--preset paper --runs 1 --min-rate 0 --dir run --outcome outcome.tsv --mutations" +
                     edited("mutations.tsv", "$3 = 0; $4 = 1; $5 = NR == 2; $7 = $6")));
  EXPECT_EQ(found.find({{"gene", "passenger1"}}).at("status"), "few_carriers");
  EXPECT_EQ(found.find({{"gene", "passenger2"}}).at("status"), "few_non_carriers");
  EXPECT_EQ(found.find({{"gene", "passenger3"}}).at("cevae"), "NA");
  EXPECT_LT(found.number({{"gene", "driver"}}, "p"), 1e-4);
  EXPECT_THAT(read("run/report.html"), HasSubstr("driver has the smallest p"));
}

TEST_F(CevaeFaults, AnOutcomesRowDoesNotDependOnTheOthers) {
  ok("awk -v OFS='\\t' '{for (i = 3; i < 45; i++) $i = NR == 1 ? \"o\" i : NR == i && i < 6 ? \"NA\" : "
     "sin(i * NR)} 1' outcome.tsv > many.tsv");
  const std::string command = estimate + "--runs 0 --mutations mutations.tsv --outcome many.tsv ";
  EXPECT_EQ(ok(command + "| grep '^o4\\|^outcome'"), ok(command + "--column o4,o40,o41,o42,o43,o44,outcome"));
}

TEST_F(CevaeFaults, ShardsShareTheScreeningWhereNoNetworkWaitsForItOrItIsTheLongerStage) {
  for (const std::string flags : {"--runs 0", "--runs 1 --leading 1"}) {
    const std::string command = estimate + inputs + flags;
    EXPECT_THAT(shell("rm -rf run; " + command + " --dir run --shard 2/2").err, HasSubstr("did 4 units"));
    const Outcome merged = shell(command + " --dir run");
    EXPECT_THAT(merged.err, HasSubstr("4 of 9 units are already done"));
    EXPECT_EQ(merged.out, ok(command));
  }
}

TEST_F(CevaeFaults, ANetworkBeyondTheMemoryIsRefusedAtOnce) {
  fails(1, "SLURM_MEM_PER_NODE=4000 oncoloom-cevae estimate --threads 1 --hidden 10000 " + inputs,
        "needs about");
}

TEST_F(CevaeFaults, ActivityHoldsAtAnyScaleAndWithoutVariation) {
  const std::string linear = "--input-scale linear --score-scale linear --min-expression 0";
  const double plain = Tsv(ok(activity + "expression.tsv " + linear)).number({}, "pathway");
  for (const std::string exponent : {"e300", "e-300"}) {
    const std::string scaled =
        edited("expression.tsv", "for (i = 2; i <= NF; i++) $i = $i \"" + exponent + "\"");
    EXPECT_NEAR(Tsv(ok(activity + scaled + linear)).number({}, "pathway"), plain, 1e-9);
  }
  EXPECT_THAT(
      Tsv(ok(activity + edited("expression.tsv", "for (i = 2; i <= NF; i++) $i = 50"))).column("pathway"),
      testing::Each("1"));
  fails(1, activity + "expression.tsv --input-scale log2", "expected a log2(x + 1)");
  fails(1, activity + "<(head -3 expression.tsv)", "at least 3 samples");
  fails(1, activity + "<(cut -f 1,2 expression.tsv)", "no gene set has two usable genes");
  fails(1, activity + edited("expression.tsv", "for (i = 3; i <= NF; i++) $i = \"NA\""), "two usable genes");
}

TEST_F(CevaeFaults, ScansWithoutATestOrWithImpossibleOnesAreHandled) {
  ok(estimate + inputs + "--runs 0 -o scan.tsv");
  fails(1, "oncoloom-cevae hits --effects" + edited("scan.tsv", "$11 = 1.5"),
        "column 11 (p): expected 0 to 1");
  const std::string untested = edited("scan.tsv", "$11 = $12 = \"NA\"");
  const Tsv hits(ok("oncoloom-cevae hits --top 999 --dir hits --effects" + untested));
  EXPECT_THAT(hits.column("selection"), ElementsAre("most_mutated"));
  EXPECT_EQ(hits.number({}, "selected"), 9);
  EXPECT_EQ(Tsv(ok("oncoloom-cevae tables --dir tables --top 999" + untested)).rows.size(), 9U);
}

}  // namespace
}  // namespace oncoloom::test
