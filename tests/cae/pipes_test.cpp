#include "support/files.hpp"

// What oncoloom-stats makes of a selection.
namespace oncoloom::test {
namespace {

using CaePipes = InScratch;
using CaePipesPublished = OnRealData;

TEST_F(CaePipes, EnrichGivesTheRatesAndTheNetwork) {
  write("drugs.tsv", "drug\tgene\nx\ta\nx\tb\nx\te\ny\tb\n");
  write("panel.tsv", "rank\tfeature\tfrequency\n1\ta\t1\n2\tb\t1\n3\tc\t1\n4\td\t1\n");
  const Tsv rows(
      ok("oncoloom-stats enrich --list panel.tsv --gene-sets drugs.tsv --universe <(printf '%s\\n' {a..n}) "
         "--dir run"));
  const auto of_x = [&](const std::string& column) { return rows.number({{"set", "x"}}, column); };
  EXPECT_EQ(of_x("listed_rate"), 0.5);
  EXPECT_EQ(of_x("unlisted_rate"), 0.1);
  EXPECT_NEAR(of_x("simpson"), 2.0 / 3, 1e-9);
  EXPECT_EQ(of_x("jaccard"), 0.4);
  EXPECT_NEAR(of_x("bonferroni"), 2 * (6.0 * 10 + 4) / 364, 1e-9);
  EXPECT_THAT(Tsv(read("run/edges.tsv")).column("gene"), ElementsAre("a", "b", "b"));
}

TEST_F(CaePipes, CorrelateGivesTheRateAmongTheUnlistedAndKeepsNamesakesApart) {
  // Features a and e are one square wave, b and f the next, and so on; different waves do not correlate.
  std::string matrix = "sample\ta\tb\tc\td\te\tf\tg\th";
  for (unsigned i = 0; i < 32; ++i) {
    matrix += "\ns" + std::to_string(i);
    for (unsigned j = 0; j < 8; ++j) matrix += (i >> j % 4 & 1) != 0 ? "\t1" : "\t0";
  }
  write("matrix.tsv", matrix + "\n");
  ok("oncoloom-stats correlate --matrix matrix.tsv --feature-list <(printf '%s\\n' a b c d) --with <(cut -f "
     "1,2 matrix.tsv) --dir run");
  const Tsv rates(read("run/rates.tsv"));
  EXPECT_EQ(rates.find({}).at("significant_features"), "a");
  EXPECT_EQ(rates.number({}, "unlisted_tested"), 4);
  EXPECT_EQ(rates.number({}, "unlisted_significant_rate"), 0.25);
  EXPECT_THAT(read("run/graph.dot"), HasSubstr("a (with)"));
}

TEST_F(CaePipesPublished, SurvivalGivesThePapersRatioAndTheRateAmongTheUnlisted) {
  const std::string command =
      "oncoloom-stats survival --matrix $DATA/cae/tcga_mirna_tumour.tsv.gz --by cancer "
      "--survival $DATA/cae/tcga_survival.tsv.gz --preset paper ";
  const Tsv listed(ok("echo hsa-mir-21 | " + command + "--feature-list - --dir run"));
  EXPECT_EQ(listed.number({{"group", "KIRC"}}, "events"), 169);
  EXPECT_NEAR(listed.number({{"group", "KIRC"}}, "hr"), 0.37765, 1e-5);

  double tested = 0;
  double nominal = 0;
  for (const auto& row : Tsv(ok(command + R"(| awk 'NR == 1 || /\tKIRC\t/')")).rows) {
    if (row.at("feature") == "hsa-mir-21" || row.at("q") == "NA") continue;
    ++tested;
    nominal += to_number(row.at("p")) <= 0.05 ? 1 : 0;
  }
  const Tsv rates(read("run/rates.tsv"));
  EXPECT_LT(tested, 500) << "the mostly zero features are left out";
  EXPECT_EQ(rates.number({{"group", "KIRC"}}, "unlisted_tested"), tested);
  EXPECT_NEAR(rates.number({{"group", "KIRC"}}, "unlisted_nominal_rate"), nominal / tested, 1e-9);
  EXPECT_EQ(rates.number({{"group", "any"}}, "significant"), 1);
}

}  // namespace
}  // namespace oncoloom::test
