#include <cmath>

#include "support/files.hpp"

// train, prune and predict as users run them: on simulated data whose truth is known, and on real data
// beside reference results.
namespace oncoloom::test {
namespace {

using VnnPublished = OnRealData;

class VnnSimulated : public InScratch {
 protected:
  /// Each pair's prediction, by "cell drug".
  static std::map<std::string, double> by_pair(const std::string& table) {
    std::map<std::string, double> values;
    for (const auto& row : Tsv(table).rows)
      values[row.at("cell") + " " + row.at("drug")] = to_number(row.at("predicted"));
    return values;
  }
  static double score(const Tsv& scores, const std::string& model, const std::string& column = "pearson") {
    return scores.number({{"model", model}}, column);
  }

  const std::string tables = " --genotypes genotypes.tsv --fingerprints fingerprints.tsv ";
  const std::string prune = "oncoloom-vnn prune --ontology ontology.tsv --responses responses.tsv --dir run ";
  const std::string predict = "oncoloom-vnn predict --model run ";
};

TEST_F(VnnSimulated, KeepsJustTheDrivingPathwaysAndPredictsInTheOrderAsked) {
  ok("oncoloom-vnn simulate --dir .");
  const Tsv scores(ok(prune + tables));
  EXPECT_GT(score(scores, "pruned"), score(scores, "cell_covariance") + 0.1);
  EXPECT_GT(score(scores, "pruned_new_cells"), score(scores, "drug_mean_new_cells") + 0.1);
  EXPECT_THAT(read("run/report.html"), HasSubstr("genes carry evidence"));
  EXPECT_LE(score(scores, "pruned", "terms"), 12);
  EXPECT_LE(score(scores, "pruned", "genes"), 48);
  EXPECT_THAT(missing_from(split(read("truth.tsv"), '\n'), split(read("run/hierarchy.tsv"), '\n')),
              IsEmpty());

  const Tsv again(
      ok("tail -n +2 run/predictions.tsv | tac | cut -f 1,2 | " + predict + "--responses -" + tables));
  const Tsv held_out(read("run/predictions.tsv"));
  ASSERT_EQ(again.rows.size(), 2880U);
  for (std::size_t i = 0; i < again.rows.size(); ++i) {
    const Tsv::Row& expected = held_out.rows[again.rows.size() - 1 - i];
    ASSERT_EQ(again.rows[i].at("cell") + again.rows[i].at("drug"), expected.at("cell") + expected.at("drug"));
    ASSERT_NEAR(to_number(again.rows[i].at("predicted")), to_number(expected.at("predicted")), 1e-6);
  }
  EXPECT_EQ(Tsv(ok(predict + tables)).rows.size(), 600U * 24);
  fails(1, "printf 'cell001\\tdrug01\\nHeLa\\tdrug01\\n' | " + predict + "--responses -" + tables,
        "stdin:2: expected a cell line of genotypes.tsv, found \"HeLa\"");
  fails(1, "printf 'cell001\\taspirin\\n' | " + predict + "--responses - --genotypes genotypes.tsv",
        "new drugs need --fingerprints");
}

TEST_F(VnnSimulated, ScoresNewCellLinesAndNewDrugs) {
  ok("oncoloom-vnn simulate --dir . --cells 300 --drugs 60");
  for (const std::string split : {"cells", "drugs"}) {
    const Tsv scores(ok("rm -rf run; " + prune + tables + "--max-terms 12 --folds 3 --split " + split));
    EXPECT_EQ(scores.rows[0].at("held_out"), split);
    EXPECT_GT(score(scores, "pruned"), score(scores, "two_means") + 0.1) << split;
    EXPECT_GT(score(scores, "pruned", "within_drug_pearson"), 0.6) << split;
  }
}

TEST_F(VnnSimulated, MutationsThatOnlyIdentifyLeaveNewCellLinesAtTheDrugMean) {
  // Each cell line gets the next one's genotype, and a new name makes it a new cell line.
  ok("oncoloom-vnn simulate --dir . --cells 60; mv genotypes.tsv g; "
     "paste <(cut -f 1 g) <(sed -n '1p;3,$p' g | cut -f 2-; sed -n 2p g | cut -f 2-) > genotypes.tsv; "
     "sed '2,$s/^/new/' genotypes.tsv > new.tsv");
  const Outcome run = shell(prune + tables + "--max-terms 25 --holdout 0");
  EXPECT_THAT(run.err, HasSubstr("carry no evidence"));
  EXPECT_EQ(score(Tsv(run.out), "pruned_new_cells"), score(Tsv(run.out), "drug_mean_new_cells"));

  double mean = 0;
  for (const auto& row : Tsv(read("responses.tsv")).rows) {
    mean += row.at("drug") == "drug01" ? to_number(row.at("response")) / 60 : 0;
  }
  const auto fresh = by_pair(ok(predict + "--genotypes new.tsv"));
  EXPECT_NEAR(fresh.at("newcell01 drug01"), mean, 1e-6);
  EXPECT_NEAR(fresh.at("newcell37 drug01"), mean, 1e-6);
  EXPECT_GT(std::abs(by_pair(ok(predict + "--genotypes genotypes.tsv")).at("cell01 drug01") - mean), 0.01);
  // A screened name does not vouch for another genotype.
  EXPECT_NEAR(by_pair(ok(predict + "--genotypes g")).at("cell01 drug01"), mean, 1e-6);
}

TEST_F(VnnSimulated, DropsGenesThatNeverVaryAndGroupsIdenticalOnes) {
  ok("oncoloom-vnn simulate --dir . --cells 100 --pathways 8 --drivers 1; mv genotypes.tsv g; "
     "driver=$(sed -n 2p truth.tsv | cut -f 2); term=$(sed -n 2p truth.tsv | cut -f 1); echo $driver > "
     "driver; "
     "awk -v OFS='\\t' -v d=$driver 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == d) c = i; "
     "print $0, \"silent\", \"twin\"; next } { print $0, 0, $c }' g > genotypes.tsv; "
     "printf '%s\\tsilent\\tgene\\nroot\\ttwin\\tgene\\n' $term >> ontology.tsv");
  ok(prune + tables + "--max-terms 6 --folds 2 --runs 3");
  EXPECT_THAT(read("run/hierarchy.tsv"), Not(HasSubstr("silent")));
  const std::string driver = split(read("driver"), '\n')[0];
  const Tsv groups(read("run/gene_groups.tsv"));
  EXPECT_EQ(groups.find({{"gene", "twin"}}).at("group"), groups.find({{"gene", driver}}).at("group"));
  const Tsv stability(read("run/stability.tsv"));
  EXPECT_EQ(stability.number({{"name", "root"}}, "prunings"), 5);
  EXPECT_EQ(stability.number({{"name", Tsv(read("truth.tsv")).rows[0].at("term")}}, "frequency"), 1);
}

TEST_F(VnnSimulated, PredictsFromAMafUnlessItCoversTooFewGenes) {
  ok("oncoloom-vnn simulate --dir . --cells 200 --pathways 8; " + prune + tables + "--max-terms 8 --folds 2");
  ok("sed '2,$s/^/new/' genotypes.tsv > new.tsv; "
     "awk -v OFS='\\t' 'NR == 1 { split($0, gene); print \"Hugo_Symbol\", \"Tumor_Sample_Barcode\"; next } "
     "{ print \"OTHER\", $1; for (i = 2; i <= NF; i++) if ($i) print gene[i], $1 }' new.tsv > new.maf");
  const Outcome from_maf = shell(predict + "--genotypes new.maf");
  EXPECT_THAT(from_maf.err, HasSubstr("a coverage of 100%"));
  EXPECT_EQ(from_maf.out, ok(predict + "--genotypes new.tsv"));
  EXPECT_EQ(from_maf.out, ok("sed '1c gene\\tsample' new.maf | " + predict + "--genotypes -"));

  const std::string panel = "(head -n 1 new.maf; grep -F -f <(sed -n 2,4p truth.tsv | cut -f 2) new.maf) | ";
  fails(1, panel + predict + "--genotypes -", "has 3 of the model's");
  ok(panel + predict + "--genotypes - --min-coverage 0");
  fails(1, "cut -f 1-20 new.tsv | " + predict + "--genotypes -", "lower --min-coverage");
}

TEST_F(VnnSimulated, FindsWhichAlterationMattersWithoutADrugBranch) {
  // The true calls become deletions, and the mutations are another simulation's.
  ok("oncoloom-vnn simulate --dir . --cells 600 --drugs 1 --drivers 1 --pathways 8; mv genotypes.tsv "
     "deletions.tsv; "
     "oncoloom-vnn simulate --dir other --cells 600 --drugs 1 --pathways 8 --seed 2");
  const std::string calls = " --genotypes other/genotypes.tsv --deletions deletions.tsv ";
  EXPECT_GT(score(Tsv(ok(prune + calls + "--max-terms 6")), "pruned"), 0.7);
  const Tsv ranks(ok("oncoloom-vnn explain --model run --table ranks --top 6"));
  EXPECT_THAT(ranks.column("alteration"), testing::Each("deletion"));
  EXPECT_THAT(missing_from(ranks.column("gene"), Tsv(read("truth.tsv")).column("member")), IsEmpty());
  fails(1, predict + "--genotypes other/genotypes.tsv --min-coverage 0.1", "give them with --deletions");

  ok("rm -r run; " + prune + calls + "--preset paper --rounds 1");
  EXPECT_EQ(Tsv(ok(predict + calls)).rows.size(), 600U);
}

const std::string drugcell_tables =
    " --genotypes cell2mutation.txt.gz --fingerprints drug2fingerprint.txt.gz --gene2id gene2ind.txt.gz"
    " --cell2id cell2ind.txt.gz --drug2id drug2ind.txt.gz ";
const std::string on_drugcell = " --ontology drugcell_ont.txt.gz --dir run" + drugcell_tables;

TEST_F(VnnPublished, ParsVnnOnStomach) {
  const Tsv scores(ok("ln -s $DATA/vnn/* .; oncoloom-vnn prune --preset paper" + on_drugcell +
                      "--responses rebuilt/stad_train.txt.gz --test rebuilt/stad_test.txt.gz"));
  EXPECT_NEAR(scores.number({{"model", "pruned"}}, "pearson"), 0.805, 0.015);
  EXPECT_LT(scores.number({{"model", "pruned"}}, "terms"), 100);
  EXPECT_NEAR(scores.number({{"model", "drug_mean"}}, "pearson"), 0.757, 0.001);
  EXPECT_NEAR(scores.number({{"model", "two_means"}}, "pearson"), 0.797, 0.001);
  EXPECT_NEAR(scores.number({{"model", "cell_covariance"}}, "pearson"), 0.842, 0.002);
  EXPECT_EQ(Tsv(ok("oncoloom-vnn predict --model run --responses rebuilt/stad_test.txt.gz" + drugcell_tables))
                .rows.size(),
            3451U);
}

TEST_F(VnnPublished, TheDefaultBeatsTheTwoMeansOnLiverAndClaimsNoEvidence) {
  const Tsv scores(ok("ln -s $DATA/vnn/* .; oncoloom-vnn prune" + on_drugcell +
                      "--responses rebuilt/lihc_train.txt.gz --test rebuilt/lihc_test.txt.gz"));
  EXPECT_GT(scores.number({{"model", "pruned"}}, "pearson"), 0.762 + 0.025);
  EXPECT_LE(scores.number({{"model", "pruned"}}, "terms"), 100);
  EXPECT_GT(scores.number({{"model", "pruned_new_cells"}}, "p"), 0.01);
}

TEST_F(VnnPublished, TheDefaultDoesNotOverfitASparseScreen) {
  const Tsv scores(ok("ln -s $DATA/vnn/* .; oncoloom-vnn prune --max-terms 100 --folds 0" + on_drugcell +
                      "--responses original/lung_train.txt.gz --test original/lung_test.txt.gz"));
  EXPECT_GT(scores.number({{"model", "pruned"}}, "pearson"),
            scores.number({{"model", "two_means"}}, "pearson"));
}

// One epoch is enough, as the markers of an unpruned network do not depend on its weights.
TEST_F(VnnPublished, MarkersOfAllCellLinesCarryOverAndAreTheKnownOnes) {
  const Tsv scores(
      ok("ln -s $DATA/vnn/* .; oncoloom-vnn train --epochs 1 --responses rebuilt/all.txt.gz" + on_drugcell));
  EXPECT_GT(scores.number({{"model", "unpruned_new_cells"}}, "within_drug_pearson"), 0.11);
  const Tsv ranks(
      ok("oncoloom-vnn explain --model run --drug-names compound_names.txt.gz --top 1 "
         "--drugs nutlin-3a,dabrafenib"));
  EXPECT_EQ(ranks.find({{"name", "nutlin-3A"}}).at("gene"), "TP53");
  EXPECT_EQ(ranks.find({{"name", "Dabrafenib"}}).at("gene"), "BRAF");
}

}  // namespace
}  // namespace oncoloom::test
