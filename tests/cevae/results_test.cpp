#include <fmt/format.h>

#include "support/files.hpp"

namespace oncoloom::test {
namespace {

/// Ten genes: G0 has the smallest p and the fewest carriers, and G9 the largest estimate and no test.
class CevaeResults : public InScratch {
 protected:
  CevaeResults() {
    std::string text = "outcome\tgene\tcarriers\tcevae\teffect\tp\tq\tmann_whitney_p\n";
    for (int g = 0; g < 9; ++g) {
      text += fmt::format("emt\tG{}\t{}\t{}\t{}\t{}\t{}\t{}\n", g, 10 + g, 0.1 * g, -g, 0.002 * g, 0.03 * g,
                          0.02 * g);
    }
    write("brca.tsv", text + "emt\tG9\t3\t2\t1\tNA\tNA\t0.01\n");
    write("drivers.txt", "G0\nG1\nG5\nOTHER\n");
  }
};

TEST_F(CevaeResults, HitsHaveHypergeometricTestsAmongTheGenesThatCouldBeChosen) {
  const std::string command = "oncoloom-cevae hits --top 3 --effects brca.tsv";
  const Tsv hits(ok(command + " --drivers drivers.txt --dir run"));
  EXPECT_THAT(hits.column("genes"), ElementsAre("G0,G1", "G0,G1,G2", "G9,G8,G7", "G8,G7,G6"));
  EXPECT_THAT(hits.column("mann_whitney"), ElementsAre("2", "3", "1", "0"));
  EXPECT_THAT(hits.column("driver_genes"), ElementsAre("G0,G1", "G0,G1", "", ""));
  // Three of the nine tested genes are drivers.
  EXPECT_NEAR(hits.number({{"selection", "significant"}}, "p"), 3.0 / 36, 1e-9);
  EXPECT_NEAR(hits.number({{"selection", "top_p"}}, "p"), (3 * 6 + 1) / 84.0, 1e-9);
  EXPECT_NEAR(hits.number({{"selection", "top_cevae"}}, "expected"), 0.9, 1e-9);
  EXPECT_THAT(Tsv(ok(command)).column("drivers"), testing::Each("NA"));
  fails(1, "cut -f 1-5 brca.tsv | oncoloom-cevae hits --effects -", "expected a column p");
  fails(1, "sed 2p brca.tsv | oncoloom-cevae hits --effects -", "G0 for emt");
}

TEST_F(CevaeResults, TablesShowTheMostMutatedOrThePublishedGenes) {
  const Tsv own(ok(
      "mkdir luad; cp brca.tsv luad/effects.tsv; oncoloom-cevae tables luad/effects.tsv brca.tsv --top 2"));
  EXPECT_THAT(own.column("cohort"), ElementsAre("brca", "brca", "luad", "luad"));
  EXPECT_THAT(own.column("gene"), ElementsAre("G8", "G7", "G8", "G7"));

  write("paper.csv",
        "cancer,process,gene,ate,sd\nBRCA,EMT,G4,0.5,0.1\nBRCA,EMT,TTN,0.2,0.1\nTHCA,EMT,G4,1,1\n");
  const Tsv beside(ok("oncoloom-cevae tables brca.tsv --published paper.csv --dir run"));
  EXPECT_THAT(beside.column("published"), ElementsAre("0.5", "0.2"));
  EXPECT_THAT(beside.column("effect"), ElementsAre("-4", "NA"));
  fails(1, "oncoloom-cevae tables luad/effects.tsv --published paper.csv", "no published value has a result");
  fails(2, "oncoloom-cevae tables brca.tsv brca.tsv", "both the cohort brca");
}

}  // namespace
}  // namespace oncoloom::test
