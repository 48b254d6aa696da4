#include "oncoloom/vnn/model.hpp"
#include "oncoloom/vnn/simulate.hpp"
#include "oncoloom/vnn/train.hpp"
#include "support/files.hpp"

// Degenerate data, odd shapes, and inputs past the limits.
namespace oncoloom::test {
namespace {

class VnnFaults : public InScratch {
 protected:
  VnnFaults() {
    ok("oncoloom-vnn simulate --dir s --cells 30 --drugs 5 --pathways 4 --drivers 1; cp s/*.tsv .");
  }

  /// Passes the rows of a simulated file through awk.
  void change(const std::string& file, const std::string& program) const {
    ok("awk -v OFS='\\t' 'NR == 1 { print; next } " + program + "' s/" + file + ".tsv > " + file + ".tsv");
  }
  static double pearson(const std::string& table, const std::string& model) {
    return Tsv(table).number({{"model", model}}, "pearson");
  }

  const std::string tables = " --genotypes genotypes.tsv --fingerprints fingerprints.tsv ";
  const std::string inputs = " --ontology ontology.tsv --responses responses.tsv --folds 0" + tables;
  const std::string prune = "oncoloom-vnn prune --max-terms 3" + inputs;
};

TEST_F(VnnFaults, GenotypesThatNeverVaryLeaveTheDrugsMeans) {
  for (const std::string value : {"0", "1"}) {
    change("genotypes", "{ for (i = 2; i <= NF; i++) $i = " + value + "; print }");
    const Outcome run = shell("rm -rf run explained; " + prune + "--dir run");
    EXPECT_THAT(run.err, HasSubstr("no gene varies"));
    EXPECT_NEAR(pearson(run.out, "pruned"), pearson(run.out, "drug_mean"), 1e-3);
    EXPECT_EQ(Tsv(ok("oncoloom-vnn predict --model run" + tables)).rows.size(), 150U);
    EXPECT_THAT(Tsv(ok("oncoloom-vnn explain --model run --dir explained" + tables)).column("term"),
                ElementsAre("root"));
  }
}

TEST_F(VnnFaults, AMissingScoreComesWithItsCause) {
  EXPECT_THAT(shell(prune + "--split drugs --holdout 0.01").err, HasSubstr("too few drugs to hold any out"));
  change("responses", "$2 == \"drug1\"");
  EXPECT_THAT(shell(prune).err, HasSubstr("all have the same prediction"));
}

TEST_F(VnnFaults, ResponsesThatCannotBeFittedAreRefused) {
  const std::map<std::string, std::string> messages{{"{ $3 = 1; print }", "all responses are equal"},
                                                    {"{ $3 = $3 \"e-300\"; print }", "single precision"},
                                                    {"{ $3 = 1000000 + NR % 2; print }", "first five digits"},
                                                    {"{ $3 = \"1e300\"; print }", "below 1e30"},
                                                    {"{ $3 = \"NA\"; print }", "no row has a response"},
                                                    {"NR == 2", "at least 20 pairs"}};
  for (const auto& [program, message] : messages) {
    change("responses", program);
    fails(1, prune, message);
  }
}

TEST_F(VnnFaults, TheResponsesUnitsChangeNoRival) {
  const std::string compare =
      "oncoloom-vnn compare --max-terms 3 --splits pairs --trees 5 --drugcell-epochs 3" + inputs;
  const std::string expected = ok(compare);
  // Powers of two change no digit, and so cannot tip the pruning another way.
  for (const std::string factor : {"2 ^ 96", "2 ^ -100"}) {
    change("responses", "{ $3 = sprintf(\"%.17g\", $3 * " + factor + "); print }");
    const std::string scaled = ok(compare);
    for (const std::string& model : Tsv(expected).column("model"))
      EXPECT_NEAR(pearson(scaled, model), pearson(expected, model), 1e-4) << model << " " << factor;
    EXPECT_THAT(shell(prune + "--preset paper --epochs 1 --rounds 1").err, HasSubstr("does not scale them"));
  }
}

TEST_F(VnnFaults, TrainsOnOneBitAndWithTheSmallestBatch) {
  ok("cut -f 1,2 s/fingerprints.tsv > fingerprints.tsv");
  const std::string scores = ok(prune + "--batch 2 --markers 2000");
  EXPECT_GT(pearson(scores, "pruned"), pearson(scores, "drug_mean") + 0.1);
  // The 120 training pairs leave a last batch of one.
  EXPECT_EQ(Tsv(ok("oncoloom-vnn train --preset paper --batch 7 --epochs 2" + inputs)).rows.size(), 4U);
  fails(2, prune + "--batch 1", "at least 2");
  fails(1, prune + "--lr 1e30", "try a smaller --lr");
}

TEST_F(VnnFaults, AVeryDeepOntologyTrainsAndACycleInItIsNamed) {
  ok("seq 20000 | awk -v OFS='\\t' '{ print \"t\" $1, $1 == 1 ? \"root\" : \"t\" $1 - 1, \"default\" }' >> "
     "ontology.tsv");
  const std::string small_stack = "ulimit -s 1024; ";
  const std::string train = small_stack + "oncoloom-vnn train --epochs 2" + inputs;
  EXPECT_EQ(Tsv(ok(train + "--dir run")).number({{"model", "unpruned"}}, "terms"), 20006);
  EXPECT_EQ(Tsv(ok(small_stack + "oncoloom-vnn explain --model run")).rows.size(), 20006U);
  ok("awk '$3 == \"default\" { print $1 \"\\t\" $2 }' ontology.tsv > parents.tsv; "
     "awk '$3 == \"gene\" { sets[$1] = sets[$1] \"\\t\" $2 } END { for (s in sets) print s \"\\tna\" sets[s] "
     "}' "
     "ontology.tsv > sets.gmt");
  EXPECT_EQ(Tsv(ok(small_stack + "oncoloom-vnn ontology --gmt sets.gmt --parents parents.tsv --min-genes 8"))
                .rows.size(),
            5U + 32);
  fails(1, "printf 'root\\tt20000\\tdefault\\n' >> ontology.tsv; " + train, "the terms form a cycle");
}

TEST_F(VnnFaults, RefusesWhatIsPastALimit) {
  fails(2, "oncoloom-vnn simulate --dir large --cells 50000 --drugs 50000", "cannot exceed 500000000");
  ok("seq 65001 | awk -v OFS='\\t' '{ print \"c\" $1, \"d\" $1 % 10001, $1 % 7 }' > responses.tsv; "
     "(echo sample gene01; seq 65001 | awk '{ print \"c\" $1, $1 % 2 }') | tr ' ' '\\t' > genotypes.tsv");
  const std::string train =
      "oncoloom-vnn train --ontology ontology.tsv --genotypes genotypes.tsv --responses -";
  fails(1, train + " < responses.tsv", "at most 65000 cell lines");
  fails(1, "head -n 10001 responses.tsv | " + train, "but not both");
  fails(1, "head -n 10000 responses.tsv | SLURM_MEM_PER_NODE=500 " + train, "needs about");
}

TEST(VnnStoredModel, RefusesAHierarchyThatIsNotWhole) {
  Monitor monitor;
  run::Scheduler scheduler({}, monitor);
  const Archive good = vnn::train(vnn::simulate({.cells = 30, .drugs = 3, .pathways = 4}, Random(1)).inputs,
                                  {.epochs = 1, .folds = 0}, scheduler)
                           .model;
  const auto error_without = [&](const std::string& name, std::size_t rows) {
    Archive model = good;
    const auto& links = good.array<Index>(name);
    model.arrays[name] =
        links.select_rows(indices_where(links.rows(), [&](Index row) { return row >= rows; }));
    return error_of([&] { static_cast<void>(vnn::Model(model)); });
  };
  EXPECT_EQ(error_without("child_links", 0), "");
  EXPECT_THAT(error_without("child_links", 1), HasSubstr("child_links"));
  EXPECT_THAT(error_without("gene_links", 16), HasSubstr("gene_links"));
}

}  // namespace
}  // namespace oncoloom::test
