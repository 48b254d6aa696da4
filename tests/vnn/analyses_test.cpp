#include <cmath>

#include "oncoloom/stats/metrics.hpp"
#include "oncoloom/stats/ranks.hpp"
#include "oncoloom/vnn/combos.hpp"
#include "oncoloom/vnn/explain.hpp"
#include "oncoloom/vnn/simulate.hpp"
#include "oncoloom/vnn/train.hpp"
#include "support/files.hpp"

// compare, explain and combos.
namespace oncoloom::test {
namespace {

class VnnAnalyses : public InScratch {
 protected:
  VnnAnalyses() { ok("oncoloom-vnn simulate --dir . --cells 200 --drugs 12 --pathways 8 --drivers 2"); }

  /// drug01 targets the first planted pathway, and drug02 the second.
  [[nodiscard]] Names planted(std::size_t pathway, const std::string& column) const {
    const Names all = Tsv(read("truth.tsv")).column(column);
    return pathway == 0 ? Names(all.begin(), all.begin() + 8) : Names(all.begin() + 8, all.end());
  }

  const std::string tables = " --genotypes genotypes.tsv --fingerprints fingerprints.tsv ";
  const std::string study =
      " --ontology ontology.tsv --responses responses.tsv --max-terms 6 --folds 3" + tables;
  const std::string explain = "oncoloom-vnn explain --model run ";
};

TEST_F(VnnAnalyses, CompareScoresEveryModelOnEverySplit) {
  const std::string compare = "oncoloom-vnn compare --trees 20 --drugcell-epochs 200" + study;
  const std::string table = ok(compare + "--dir compared --threads 2");
  const Tsv rows(table);
  ASSERT_EQ(rows.rows.size(), 3U * 8);
  const auto value = [&](const std::string& model, const std::string& split, const std::string& column) {
    return rows.number({{"model", model}, {"held_out", split}}, column);
  };
  for (const std::string model : {"pruned", "drugcell", "random_forest"}) {
    EXPECT_GT(value(model, "cells", "pearson"), value("drug_mean", "cells", "pearson") + 0.05) << model;
  }
  // A sum of a gene's and a drug's effect cannot see which drug targets which pathway.
  EXPECT_GT(value("elastic_net", "cells", "within_drug_pearson"), 0.3);
  EXPECT_GT(value("elastic_net", "pairs", "williams_t"), 5);
  EXPECT_LT(value("two_means", "cells", "clustered_p"), 0.01);
  EXPECT_GT(value("pruned", "cells", "pearson"), value("shuffled", "cells", "pearson"));
  EXPECT_LT(value("pruned", "pairs", "parameters"), value("drugcell", "pairs", "parameters"));
  EXPECT_EQ(Tsv(read("compared/timings.tsv")).rows.size(), 3U * 5);

  const std::string some = compare + "--splits cells --rivals random_forest,elastic_net --threads 1";
  EXPECT_THAT(missing_from(split(ok(some), '\n'), split(table, '\n')), IsEmpty());
  fails(2, compare + "--rivals svm", "expected some of drugcell, shuffled");
}

TEST_F(VnnAnalyses, ExplainFindsEachDrugsPathway) {
  ok("oncoloom-vnn prune --dir run" + study);
  for (std::size_t k = 0; k < 2; ++k) {
    const std::string drug = "--drugs drug0" + std::to_string(k + 1);
    const Tsv ranks(ok(explain + drug + " --top 5"));
    EXPECT_THAT(missing_from(ranks.column("gene"), planted(k, "member")), IsEmpty());
    EXPECT_LT(to_number(ranks.rows[0].at("effect")), -0.1);
    const Tsv terms(ok(explain + drug + " --table rlipp --genotypes genotypes.tsv"));
    EXPECT_GT(terms.number({{"term", planted(k, "term")[0]}}, "rho_term"), 0.6);
    EXPECT_LT(terms.number({{"term", planted(1 - k, "term")[0]}}, "rho_term"), 0.5);
  }
  fails(2, explain + "--table rlipp", "needs the cell lines' --genotypes");
  fails(1, explain + "--drugs aspirin", "no drug \"aspirin\"");

  write("drivers", "gene\n" + planted(0, "member")[0] + "\n" + planted(0, "member")[1] + "\n");
  const Tsv enriched(ok(explain + "--table leaves | oncoloom-stats enrich --gene-sets - --list drivers "
                                  "--universe genotypes.tsv"));
  EXPECT_EQ(enriched.rows[0].at("set"), planted(0, "term")[0]);
  EXPECT_EQ(ok(explain + "--table hierarchy --dir explained"), read("run/hierarchy.tsv"));
  EXPECT_THAT(read("explained/hierarchy.dot"), HasSubstr(planted(0, "term")[0]));
  EXPECT_THAT(read("explained/figures/hierarchy.svg"), HasSubstr(planted(1, "term")[0]));
}

TEST_F(VnnAnalyses, ExplainRanksTheGenesOfDrugCellsNetworkByItsPredictions) {
  // From some starts, the network never learns which drug targets which pathway.
  ok("oncoloom-vnn train --preset paper --lr 0.01 --epochs 400 --seed 5 --dir run --ontology ontology.tsv "
     "--responses responses.tsv" +
     tables);
  const Tsv ranks(ok(explain + "--drugs drug02 --top 3" + tables));
  EXPECT_THAT(missing_from(ranks.column("gene"), planted(1, "member")), IsEmpty());
  EXPECT_THAT(ranks.column("evidence"), ElementsAre("0", "0", "0"));
}

TEST_F(VnnAnalyses, CombosJoinsMeasuredSynergyInEitherOrder) {
  ok("oncoloom-vnn prune --dir run" + study);
  write("targets", "gene,drug\n" + planted(0, "member")[0] + ",MK-2206\n" + planted(1, "member")[0] +
                       ",Etoposide\nTOP9,other\n");
  write("synergy",
        "ID,Drug1,Drug2,Cell line,ZIP,Bliss\n1,etoposide,MK2206,A,1,NA\n2,mk-2206,ETOPOSIDE,B,4,7\n"
        "3,other,etoposide,A,9,9\n4,(-)-etoposide,MK-2206,A,9,9\n");
  const Tsv pairs(ok("oncoloom-vnn combos --model run --targets targets --synergy synergy --dir combos"));
  ASSERT_EQ(pairs.rows.size(), 1U);
  EXPECT_THAT(pairs.rows[0], testing::IsSupersetOf(Tsv::Row{{"drug_a", "Etoposide"},
                                                            {"term_a", planted(1, "term")[0]},
                                                            {"measurements", "2"},
                                                            {"ZIP", "2.5"},
                                                            {"Bliss", "7"}}));
  fails(1, "oncoloom-vnn combos --model run --targets targets --synergy targets", "two drugs and a score");
}

TEST(VnnRlipp, TiesCellLinesThatTheComponentsCannotTellApart) {
  constexpr std::size_t common = 6;
  constexpr std::size_t cells = 40;
  vnn::Inputs inputs = vnn::simulate({.cells = cells, .drugs = 4, .pathways = 5}, Random(1)).inputs;
  for (auto& link : inputs.ontology.genes) link.term = "root";
  inputs.ontology.children.clear();
  BitMatrix& genotypes = inputs.genotypes.values = BitMatrix(cells, 40);
  // Three cell lines share each common gene, and each of the other 22 has a gene of its own.
  for (std::size_t cell = 0; cell < cells; ++cell) genotypes.set(cell, cell < 3 * common ? cell / 3 : cell);
  Monitor monitor;
  run::Scheduler scheduler({}, monitor);
  const vnn::Model model(vnn::train(inputs, {.epochs = 30, .holdout = 0, .folds = 0}, scheduler).model);
  const vnn::Data data = vnn::match(model, inputs.genotypes, nullptr,
                                    Pairs::all(inputs.genotypes.samples, {"drug1"}), {}, monitor);
  // The six components span the common genes, so a fitted value is nearly the mean of one of seven groups.
  const std::vector<float> given = model.predict(data);
  const std::vector<double> predicted(given.begin(), given.end());
  std::vector<double> means;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const std::span all(predicted);
    means.push_back(stats::mean(cell < 3 * common ? all.subspan(cell / 3 * 3, 3) : all.subspan(3 * common)));
  }
  EXPECT_NEAR(vnn::rlipp(model, data, 1, monitor)[0][0].of_children,
              stats::pearson(stats::rank(means).values, stats::rank(predicted).values), 1e-9);
}

TEST(VnnCombinations, PairParallelTermsUnderTheirSmallestAncestor) {
  const Ontology ontology = Ontology::build({"small",
                                             {{"root", "m"}, {"root", "c"}, {"m", "a"}, {"m", "b"}},
                                             {{"a", "A"}, {"a", "A2"}, {"b", "B"}, {"c", "C"}, {"m", "M"}}});
  const std::vector<GeneSet> targets{{"a", {"A"}}, {"a2", {"A2"}}, {"b", {"B"}},
                                     {"c", {"C"}}, {"m", {"M"}},   {"x", {"X"}}};
  Recorder monitor;
  Names found;
  for (const vnn::Combination& pair : vnn::combinations(ontology, targets, monitor)) {
    found.push_back(targets[pair.first.drug].name + "+" + targets[pair.second.drug].name + " " +
                    ontology.terms[pair.ancestor]);
  }
  // a and a2 share a term, and m's term is above those of a, a2 and b.
  EXPECT_THAT(found, ElementsAre("a+b m", "a2+b m", "a+c root", "a2+c root", "b+c root", "c+m root"));
  EXPECT_THAT(monitor.all_dropped, ElementsAre("x"));
}

}  // namespace
}  // namespace oncoloom::test
