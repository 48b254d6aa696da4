#include "support/files.hpp"

// The tool as users run it: on simulated data whose truth is known, and on real data beside reference
// results.
namespace oncoloom::test {
namespace {

using CaeSimulated = InScratch;
using CaePublished = OnRealData;

TEST_F(CaeSimulated, FindsTheMarkersAndAddsRunsToItsDirectory) {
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

TEST_F(CaePublished, AutoencoderOnMirna) {
  // Splits differ, so the error is taken relative to greedy selection's: 6.34 / 5.28 for the peer.
  const std::string command = "oncoloom-cae select --matrix $DATA/cae/tcga_mirna_tumour.tsv.gz -k 40 ";
  const auto relative_error = [&](const std::string& flags, const std::string& directory) {
    EXPECT_EQ(distinct(Tsv(ok(command + flags + " --dir " + directory)).column("feature")).size(), 40U);
    const Tsv scores(read(directory + "/scores.tsv"));
    return scores.number({{"selector", "panel"}}, "held_out_mse") /
           scores.number({{"selector", "greedy"}}, "held_out_mse");
  };
  EXPECT_LT(relative_error("--preset paper --runs 1", "paper"), 1.03 * 6.34 / 5.28);
  EXPECT_LE(relative_error("", "default"), 1);
}

}  // namespace
}  // namespace oncoloom::test
