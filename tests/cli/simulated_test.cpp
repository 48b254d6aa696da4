#include <cmath>

#include "support/files.hpp"

// Each tool with its defaults, on data whose truth is known.
namespace oncoloom::test {
namespace {

using Simulated = InScratch;

TEST_F(Simulated, RinnLearnsThePathwaysAndPredictsFromAMafOrAMatrix) {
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

TEST_F(Simulated, RinnUsesItsCovariatesInTrainingAndPrediction) {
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

TEST_F(Simulated, VnnKeepsTheDrivingPathwaysAndPredictsInTheOrderAsked) {
  ok("oncoloom-vnn simulate --dir .");
  const std::string tables = " --genotypes genotypes.tsv --fingerprints fingerprints.tsv ";
  const Tsv scores(
      ok("oncoloom-vnn prune --ontology ontology.tsv --responses responses.tsv --max-terms 12 --dir run" +
         tables));
  EXPECT_GT(scores.number({{"model", "pruned"}}, "pearson"),
            scores.number({{"model", "two_means"}}, "pearson") + 0.05);
  EXPECT_LE(scores.number({{"model", "pruned"}}, "terms"), 12);
  EXPECT_THAT(
      missing_from(Tsv(read("truth.tsv")).column("term"), Tsv(read("run/hierarchy.tsv")).column("term")),
      IsEmpty());

  const Tsv again(ok(
      "tail -n +2 run/predictions.tsv | tac | cut -f 1,2 | oncoloom-vnn predict --model run --responses -" +
      tables));
  const Tsv held_out(read("run/predictions.tsv"));
  ASSERT_EQ(again.rows.size(), 2880U);
  for (std::size_t i = 0; i < again.rows.size(); ++i) {
    const Tsv::Row& expected = held_out.rows[again.rows.size() - 1 - i];
    ASSERT_EQ(again.rows[i].at("cell") + again.rows[i].at("drug"), expected.at("cell") + expected.at("drug"));
    ASSERT_NEAR(to_number(again.rows[i].at("predicted")), to_number(expected.at("predicted")), 1e-6);
  }
  fails(1,
        "printf 'cell001\\tdrug01\\nHeLa\\tdrug01\\n' | oncoloom-vnn predict --model run --responses -" +
            tables,
        "stdin:2: expected a cell line of genotypes.tsv, found \"HeLa\"");
}

TEST_F(Simulated, CevaeRemovesTheConfoundingThatThePlainDifferenceHas) {
  ok("oncoloom-cevae simulate --dir . --samples 1500");
  const Tsv effects(
      ok("oncoloom-cevae estimate --mutations mutations.tsv --outcome outcome.tsv --genes driver --runs 2"));
  EXPECT_GT(effects.number({}, "difference"), 1.1);
  EXPECT_NEAR(effects.number({}, "cevae"), 0.5, 0.25);
  EXPECT_LT(effects.number({}, "ci_low"), 0.5);
  EXPECT_GT(effects.number({}, "ci_high"), 0.5);
  EXPECT_LT(effects.number({}, "p"), 1e-4);
}

TEST_F(Simulated, CevaeWithholdsTestsOfRareGenesAndKeepsItsLevelUnderTheNull) {
  ok("oncoloom-cevae simulate --dir . --samples 200 --effect 0 --confounding 0");
  const Tsv effects(ok("oncoloom-cevae estimate --mutations mutations.tsv --outcome outcome.tsv --runs 0"));
  std::size_t rejected = 0;
  for (const auto& row : effects.rows) {
    EXPECT_EQ(row.at("p") == "NA", to_number(row.at("carriers")) < 10) << row.at("gene");
    rejected += to_number(row.at("p")) < 0.05 ? 1 : 0;
  }
  EXPECT_EQ(effects.rows.size(), 200U);
  EXPECT_LE(rejected, 14U);
  fails(1, "oncoloom-cevae estimate --mutations mutations.tsv --outcome outcome.tsv --genes TP53",
        "nothing is named \"TP53\"");
}

TEST_F(Simulated, ActivityIsNotLoggedTwice) {
  ok("oncoloom-cevae simulate --dir . --samples 60\n"
     "awk -v OFS='\\t' -v CONVFMT=%.12g -v OFMT=%.12g 'NR > 1 {for (i = 2; i <= NF; i++) $i = log($i + 1) / "
     "log(2)} 1' expression.tsv > logged.tsv");
  const std::string command = "oncoloom-cevae activity --gene-sets gene_sets.gmt --expression ";
  EXPECT_NEAR(Tsv(ok(command + "logged.tsv")).number({}, "pathway"),
              Tsv(ok(command + "expression.tsv")).number({}, "pathway"), 1e-8);
  fails(1, "sed '2s/\\t[0-9]*$/\\t-1.5/' expression.tsv | " + command + "-", "not z-scores");
}

TEST_F(Simulated, CaeFindsTheMarkersAndAddsRunsToItsDirectory) {
  ok("oncoloom-cae simulate --dir . --samples 400 --features 100 --factors 5");
  const Names markers = distinct(Tsv(read("truth.tsv")).column("feature"));
  EXPECT_EQ(distinct(Tsv(ok("oncoloom-cae select --matrix matrix.tsv -k 5")).column("feature")), markers);

  const std::string votes = "oncoloom-cae select --matrix matrix.tsv -k 5 --refine 0 ";
  ok(votes + "--runs 2 --dir run");
  const Outcome more = shell(votes + "--runs 3 --dir run");
  EXPECT_THAT(more.err, HasSubstr("2 of 3 units are already done"));
  EXPECT_EQ(more.out, ok(votes + "--runs 3"));
  EXPECT_EQ(distinct(Tsv(more.out).column("feature")), markers) << "the networks alone should find them";
  fails(1, "oncoloom-cae select --matrix matrix.tsv -k 101", "only 100 features vary");
}

TEST_F(Simulated, LoaFindsThePlantedGenesAndIsNotFooledByAncestry) {
  ok("oncoloom-loa simulate --dir .");
  const std::string command =
      "oncoloom-loa modules --genotypes cohort.bed --genes genes.bed --phenotypes phenotypes.tsv ";
  const auto genes_found = [&](const std::string& flags) {
    Names genes;
    for (const auto& row : Tsv(ok(command + flags)).rows) {
      if (to_number(row.at("q_test")) < 0.001) genes.push_back(row.at("gene"));
    }
    return distinct(genes);
  };
  EXPECT_EQ(genes_found("--column planted"), Tsv(read("truth.tsv")).column("gene"));
  EXPECT_THAT(genes_found("--column confounded"), IsEmpty());
  EXPECT_THAT(genes_found("--column confounded --strata ancestry"), IsEmpty());
  EXPECT_GE(genes_found("--column confounded --preset paper").size(), 6U);

  fails(1, command + "--column ancestry",
        "phenotypes.tsv:2: column 5 (ancestry): expected a code for case or control");
  fails(1, "sed -i '2s/\\t[12]\\t/\\t0\\t/' phenotypes.tsv; " + command + "--column planted",
        "give --coding 1/2");
  fails(1, "sed -i 's/^1/9/' genes.bed; " + command + "--column confounded", "same genome build");
}

}  // namespace
}  // namespace oncoloom::test
