#include "support/files.hpp"

// The tool as users run it: on simulated data whose truth is known, and on real data beside reference
// results.
namespace oncoloom::test {
namespace {

using VnnSimulated = InScratch;
using VnnPublished = OnRealData;

TEST_F(VnnSimulated, KeepsTheDrivingPathwaysAndPredictsInTheOrderAsked) {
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

TEST_F(VnnPublished, ParsVnnOnStomach) {
  const std::string tables =
      " --genotypes cell2mutation.txt.gz --fingerprints drug2fingerprint.txt.gz --gene2id gene2ind.txt.gz"
      " --cell2id cell2ind.txt.gz --drug2id drug2ind.txt.gz ";
  const Tsv scores(
      ok("ln -s $DATA/vnn/* .; oncoloom-vnn prune --preset paper --ontology drugcell_ont.txt.gz --dir run" +
         tables + "--responses rebuilt/stad_train.txt.gz --test rebuilt/stad_test.txt.gz"));
  EXPECT_NEAR(scores.number({{"model", "pruned"}}, "pearson"), 0.805, 0.015);
  EXPECT_LT(scores.number({{"model", "pruned"}}, "terms"), 100);
  EXPECT_NEAR(scores.number({{"model", "drug_mean"}}, "pearson"), 0.757, 0.001);
  EXPECT_NEAR(scores.number({{"model", "two_means"}}, "pearson"), 0.797, 0.001);
  EXPECT_EQ(
      Tsv(ok("oncoloom-vnn predict --model run --responses rebuilt/stad_test.txt.gz" + tables)).rows.size(),
      3451U);
}

}  // namespace
}  // namespace oncoloom::test
