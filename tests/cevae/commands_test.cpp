#include <cmath>

#include "oncoloom/cli/flag.hpp"
#include "oncoloom/core/random.hpp"
#include "support/files.hpp"

// The tool as users run it: on simulated data whose truth is known, and on real data beside reference
// results.
namespace oncoloom::test {
namespace {

using CevaeSimulated = InScratch;
using CevaePublished = OnRealData;

TEST_F(CevaeSimulated, RemovesTheConfoundingThatThePlainDifferenceHas) {
  ok("oncoloom-cevae simulate --dir . --samples 1500");
  const Tsv effects(
      ok("oncoloom-cevae estimate --mutations mutations.tsv --outcome outcome.tsv --genes driver --runs 2"));
  EXPECT_GT(effects.number({}, "difference"), 1.1);
  EXPECT_NEAR(effects.number({}, "cevae"), 0.5, 0.25);
  EXPECT_NEAR(effects.number({}, "effect"), 0.5, 0.2);
  EXPECT_LT(effects.number({}, "p"), 1e-4);
}

TEST_F(CevaeSimulated, WithholdsTestsOfRareGenesAndKeepsItsLevelUnderTheNull) {
  ok("oncoloom-cevae simulate --dir . --samples 200 --effect 0 --confounding 0");
  const Tsv effects(ok("oncoloom-cevae estimate --mutations mutations.tsv --outcome outcome.tsv --runs 0"));
  std::size_t rejected = 0;
  for (const auto& row : effects.rows) {
    EXPECT_EQ(row.at("p") == "NA", to_number(row.at("carriers")) < 10) << row.at("gene");
    EXPECT_EQ(row.at("status"), row.at("p") == "NA" ? "few_carriers" : "ok");
    rejected += to_number(row.at("p")) < 0.05 ? 1 : 0;
  }
  EXPECT_EQ(effects.rows.size(), 200U);
  EXPECT_LE(rejected, 14U);
  fails(1, "oncoloom-cevae estimate --mutations mutations.tsv --outcome outcome.tsv --genes TP53",
        "nothing is named \"TP53\"");
}

TEST_F(CevaeSimulated, ActivityIsNotLoggedTwice) {
  ok("oncoloom-cevae simulate --dir . --samples 60\n"
     "awk -v OFS='\\t' -v CONVFMT=%.12g -v OFMT=%.12g 'NR > 1 {for (i = 2; i <= NF; i++) $i = log($i + 1) / "
     "log(2)} 1' expression.tsv > logged.tsv");
  const std::string command = "oncoloom-cevae activity --gene-sets gene_sets.gmt --expression ";
  EXPECT_NEAR(Tsv(ok(command + "logged.tsv")).number({}, "pathway"),
              Tsv(ok(command + "expression.tsv")).number({}, "pathway"), 1e-8);
  ok("sed -i 's/$/\\tELSEWHERE/' gene_sets.gmt; " + command + "expression.tsv --dir run");
  EXPECT_EQ(read("run/sets.tsv"), "set\tgenes\tmatched\tusable\tcore\npathway\t21\t20\t20\t10\n");
  fails(1, "sed '2s/\\t[0-9]*$/\\t-1.5/' expression.tsv | " + command + "-", "not z-scores");
}

TEST_F(CevaePublished, ActivityEqualsTheReference) {
  for (const std::string cohort : {"brca", "kirc", "hnsc", "luad", "lihc", "lusc", "kirp", "blca"}) {
    const Tsv expected(read_file(data("cevae/" + cohort + "_activity.tsv.gz")));
    for (const std::string scale : {"log2", "linear"}) {
      const Tsv ours(ok("cd $DATA/cevae; oncoloom-cevae activity --gene-sets gene_sets.gmt --score-scale " +
                        scale + " --expression " + cohort + "_expression.tsv.gz"));
      ASSERT_EQ(ours.rows.size(), expected.rows.size());
      const std::string suffix = scale == "linear" ? "_linear" : "";
      const std::string replication =
          cohort == "blca" ? "KEGG_DNA_REPLICATION" : "DNA_REPLICATION_GO_REACTOME";
      for (const auto& row : expected.rows) {
        const Tsv::Row& found = ours.find({{"sample", row.at("sample")}});
        ASSERT_NEAR(to_number(found.at(replication)), to_number(row.at("dna_replication" + suffix)), 1e-7)
            << cohort;
        ASSERT_NEAR(to_number(found.at("HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION")),
                    to_number(row.at("emt" + suffix)), 1e-7)
            << cohort;
      }
    }
  }
}

TEST_F(CevaePublished, EffectsOnBrca) {
  const std::string command =
      "oncoloom-cevae estimate --preset paper --mutations $DATA/cevae/brca_mutations.tsv.gz --outcome "
      "$DATA/cevae/brca_activity.tsv.gz ";
  EXPECT_NEAR(Tsv(ok(command + "--column dna_replication --genes TP53 --runs 4")).number({}, "cevae"), 0.106,
              0.015);
  std::vector<Tsv::Row> reference = Tsv(read_file(data("cevae/reference_effects.tsv"))).rows;
  std::erase_if(reference, [](const Tsv::Row& row) { return row.at("cancer") != "BRCA"; });
  ASSERT_GE(reference.size(), 10U);
  std::string genes;
  for (const auto& row : reference) genes += row.at("gene") + ",";
  const Tsv scan(ok(command + "--runs 0 --genes " + genes));
  for (const auto& row : reference) {
    const Tsv::Row key{{"outcome", row.at("process")}, {"gene", row.at("gene")}};
    EXPECT_NEAR(scan.number(key, "difference"), to_number(row.at("naive")), 1e-6);
    EXPECT_NEAR(scan.number(key, "mann_whitney_p") / to_number(row.at("mann_whitney_p")), 1, 1e-4);
    EXPECT_NEAR(scan.number(key, "effect"), to_number(row.at("aipw")), to_number(row.at("aipw_se")))
        << row.at("gene");
  }
}

TEST_F(CevaePublished, ShuffledOutcomesKeepTheLevel) {
  const Tsv real(read_file(data("cevae/kirp_activity.tsv.gz")));
  std::string header = "sample";
  Names lines = real.column("sample");
  Random random(31);
  for (const std::string name : {"dna_replication", "emt_linear"}) {  // the second is very skewed
    for (int repeat = 0; repeat < 100; ++repeat) {
      header += "\t" + name + std::to_string(repeat);
      const Names shuffled = pick(real.column(name), random.permutation(lines.size()));
      for (std::size_t i = 0; i < lines.size(); ++i) lines[i] += "\t" + shuffled[i];
    }
  }
  write("shuffled.tsv", header + "\n" + cli::joined(lines, "\n"));
  const std::string share =
      ok("oncoloom-cevae estimate --mutations $DATA/cevae/kirp_mutations.tsv.gz --outcome shuffled.tsv "
         "--runs 0 | "
         "awk '$15 == \"ok\" {n++; small += $11 < 0.05} END {printf \"%f\", small / n}'");
  EXPECT_NEAR(to_number(share), 0.045, 0.02);
}

TEST_F(CevaePublished, IhdpHasItsTrueEffectsInEachChild) {
  const Tsv truth(read_file(data("cevae/ihdp_01.tsv.gz")));
  const Tsv found(
      ok("oncoloom-cevae estimate --table $DATA/cevae/ihdp_01.tsv.gz --treatment treatment "
         "--column y_factual --ignore 'y_cfactual,mu*' --dir run"));
  EXPECT_EQ(found.number({}, "carriers"), 139);
  EXPECT_LT(found.number({}, "ci_low"), 4.016);
  EXPECT_GT(found.number({}, "ci_high"), 4.016);
  const Tsv samples(read("run/samples.tsv"));
  double squares = 0;
  for (const auto& row : truth.rows) {
    const double effect = to_number(row.at("mu1")) - to_number(row.at("mu0"));
    squares += std::pow(samples.number({{"sample", row.at("id")}}, "cevae") - effect, 2);
  }
  EXPECT_LT(std::sqrt(squares / 747), 0.65);  // the true average for everyone gives 0.86
}

}  // namespace
}  // namespace oncoloom::test
