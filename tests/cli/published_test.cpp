#include <cmath>

#include "support/files.hpp"

// The published methods on real data, against the reference results that come with it.
namespace oncoloom::test {
namespace {

class Published : public OnRealData {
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

TEST_F(Published, RinnAndDnnOnTcga) {
  for (const std::string arch : {"rinn", "dnn"}) {
    const Tsv scores(
        ok("oncoloom-rinn train --preset paper --sga $DATA/rinn/tcga_sga.tsv.gz --deg "
           "$DATA/rinn/tcga_deg.tsv.gz --arch " +
           arch));
    EXPECT_NEAR(scores.number({{"model", arch}}, "auroc"), 0.685, 0.015);
    EXPECT_NEAR(scores.number({{"model", "prevalence"}}, "cel"), 0.624, 0.01);
  }
}

TEST_F(Published, ParsVnnOnStomach) {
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

TEST_F(Published, ActivityEqualsTheReference) {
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

TEST_F(Published, EffectsOnBrca) {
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
    EXPECT_NEAR(scan.number(key, "effect"), to_number(row.at("aipw")), to_number(row.at("aipw_se")))
        << row.at("gene");
  }
}

TEST_F(Published, AutoencoderOnMirna) {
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

TEST_F(Published, ModulesOnChromosome22) {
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

TEST_F(Published, ModulesOnAllGenes) {
#ifdef ONCOLOOM_HTSLIB
  const std::string genotypes = "kg.vcf.gz";
#else
  const std::string genotypes = "kg.bed.gz";
#endif
  expect_modules("--genotypes $DATA/loa/" + genotypes + " --genes $DATA/loa/genes.bed --column planted",
                 "kg.planted.tsv.gz", {"gmf-pca", "ctrl-gla"});
}

TEST_F(Published, InferredStrataRemoveTheConfoundedDiscoveries) {
  ok("ln -s $DATA/loa/* .; oncoloom-loa modules --genotypes kg.bed.gz --genes genes.bed --phenotypes "
     "pheno.tsv --column confounded --dir run");
  EXPECT_THAT(Tsv(read("run/summary.tsv")).column("discoveries"), ElementsAre("0", "0", "0", "0", "0"));
}

}  // namespace
}  // namespace oncoloom::test
