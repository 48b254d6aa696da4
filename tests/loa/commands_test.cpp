#include "support/files.hpp"

// The tool as users run it: on simulated data whose truth is known, and on real data beside reference
// results.
namespace oncoloom::test {
namespace {

using LoaSimulated = InScratch;
class LoaPublished : public OnRealData {
 protected:
  /// Expects the same modules, counts and p-values as the peer, for the approaches that both have.
  void expect_modules(const std::string& flags, const std::string& reference, const Names& approaches) const {
    const Tsv ours(ok(
        "oncoloom-loa modules --preset paper --split alternate --phenotypes $DATA/loa/pheno.tsv " + flags));
    const Tsv theirs(read_file(data("loa/expected/" + reference)));
    for (const auto& approach : approaches) {
      const auto rows_of = [&](const Tsv& table) {
        std::vector<Tsv::Row> rows = table.rows;
        std::erase_if(rows, [&](const Tsv::Row& row) { return row.at("approach") != approach; });
        return rows;
      };
      const auto actual = rows_of(ours);
      const auto expected = rows_of(theirs);
      ASSERT_THAT(expected, Not(IsEmpty()));
      ASSERT_EQ(actual.size(), expected.size()) << approach;
      for (std::size_t i = 0; i < actual.size(); ++i) {
        for (const auto& [column, value] : expected[i]) {
          if (value == actual[i].at(column)) continue;
          ASSERT_THAT(column, testing::AnyOf("p_train", "p_test", "q_test"))
              << approach << " " << expected[i].at("gene");
          ASSERT_NEAR(to_number(actual[i].at(column)) / to_number(value), 1, 1e-8);
        }
      }
    }
  }
};

TEST_F(LoaSimulated, FindsThePlantedGenesAndIsNotFooledByAncestry) {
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
  fails(1, "sed -i 's/^1/9/' genes.bed; " + command + "--column confounded", "chromosome names");
}

TEST_F(LoaPublished, ModulesOnChromosome22) {
  const Names exact{"gmf-pca", "ctrl-gla", "ctrl-inv"};
  expect_modules("--genotypes $DATA/loa/chr22.bed --genes $DATA/loa/genes.bed --column planted",
                 "chr22.planted.tsv", exact);
  expect_modules(
      "--genotypes $DATA/loa/chr22.bed --genes $DATA/loa/genes.gtf.gz --column confounded --strata super_pop",
      "chr22.confounded.stratified.tsv", exact);
  fails(1,
        "cd $DATA/loa; oncoloom-loa modules --genotypes chr22.bed --genes genes.bed --phenotypes pheno.tsv "
        "--column planted",
        "--strata none");
}

TEST_F(LoaPublished, ModulesOnAllGenes) {
  expect_modules(
      "--genotypes $DATA/loa/kg.vcf.gz --genes $DATA/loa/genes.bed --column planted --approaches "
      "gmf-pca,ctrl-gla",
      "kg.planted.tsv.gz", {"gmf-pca", "ctrl-gla"});
}

TEST_F(LoaPublished, TheReportNamesTheManhattanPlotsPeak) {
  ok("cd $DATA/loa; oncoloom-loa modules --genotypes kg.bed.gz --genes genes.bed --phenotypes pheno.tsv "
     "--column planted --preset paper --approaches ctrl-gla,ctrl-inv --gene F5,CACNA1S --dir " +
     path("run"));
  EXPECT_EQ(ok("awk '$12 < 0.05' run/modules.tsv | sort -gk 11 | sed -n 1p | cut -f 2,4"), "CACNA1S\t1\n");
  EXPECT_THAT(read("run/report.html"),
              testing::ContainsRegex("The strongest is one variant of CACNA1S.*it is [0-9]+ variants of F5"));
}

TEST_F(LoaPublished, InferredStrataRemoveTheConfoundedDiscoveries) {
  const std::string command =
      "oncoloom-loa modules --genotypes kg.bed.gz --genes genes.bed --phenotypes pheno.tsv --column "
      "confounded ";
  ok("ln -s $DATA/loa/* .; " + command + "--approaches blocks,gmf-nmf,gmf-pca,ctrl-gla,ctrl-inv --dir run");
  EXPECT_THAT(Tsv(read("run/summary.tsv")).column("discoveries"), ElementsAre("0", "0", "0", "0", "0"));
  EXPECT_LT(Tsv(read("run/summary.tsv")).number({}, "inflation"), 1.3);
  const Outcome published = shell(command + "--preset paper --approaches ctrl-inv --dir paper");
  EXPECT_THAT(published.err, HasSubstr("warning: the inflation factor"));
  EXPECT_GT(Tsv(read("paper/summary.tsv")).number({}, "discoveries"), 2000);
}

}  // namespace
}  // namespace oncoloom::test
