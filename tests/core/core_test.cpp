#include <atomic>
#include <latch>
#include <set>

#include "oncoloom/core/covariates.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/ontology.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/random.hpp"
#include "oncoloom/io/tables.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

/// For each joined sample, "left=right".
Names joined(Names left, Names right, Monitor& monitor) {
  const Labels a{"a", std::move(left)};
  const Labels b{"b", std::move(right)};
  const Join join = join_samples({&a, &b}, monitor);
  Names pairs;
  for (std::size_t i = 0; i < join.samples.size(); ++i) {
    pairs.push_back(join.samples[i] + "=" + b.samples[join.rows[1][i]]);
  }
  return pairs;
}

using Joining = InScratch;

TEST_F(Joining, GoesByIdAndReportsTheRest) {
  EXPECT_THAT(joined({"c", "a", "x"}, {"a", "y", "c"}, monitor), ElementsAre("a=a", "c=c"));
  EXPECT_THAT(monitor.all_dropped, ElementsAre("x", "y"));
  EXPECT_THAT(error_of([&] { joined({"a"}, {"b"}, monitor); }), HasSubstr("a has a; b has b"));
}

TEST_F(Joining, UndoesRsRenamingOnlyWhereItIsOneToOne) {
  EXPECT_THAT(joined({"22RV1", "HCC-15", "a-b", "a b"}, {"X22RV1", "HCC.15", "a.b"}, monitor),
              ElementsAre("22RV1=X22RV1", "HCC-15=HCC.15"));
}

TEST_F(Joining, MatchesBarcodesAtTheSharedLevelAndNeverANormalToAPatient) {
  const Names rna{"TCGA-AB-0001-11A-01R", "TCGA-AB-0001-06A-01R", "TCGA-AB-0001-01A-01R",
                  "TCGA-AB-0002-11A-01R", "TCGA-AB-0003-03A-01R"};
  EXPECT_THAT(joined({"TCGA.AB.0001", "TCGA.AB.0002", "TCGA.AB.0003"}, rna, monitor),
              ElementsAre("TCGA.AB.0001=TCGA-AB-0001-01A-01R", "TCGA.AB.0003=TCGA-AB-0003-03A-01R"));
  EXPECT_THAT(joined({"TCGA-AB-0001-06A-01D", "TCGA-AB-0002-01A-01D"}, rna, monitor),
              ElementsAre("TCGA-AB-0001-06A-01D=TCGA-AB-0001-06A-01R"));
}

TEST(Features, MatchAcrossEnsemblVersionsAndRsRenaming) {
  const Names have{"ENSG00000182378.14_PAR_Y", "ENSG00000182378.14", "HLA.A", "a-b", "a b"};
  EXPECT_THAT(match_features(have, {"ENSG00000182378", "HLA-A", "a.b", "a b"}), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(match_features(have, {"a.b"}), ElementsAre(absent));
}

using Encoding = InScratch;

TEST_F(Encoding, RefusesTwoSpellingsOfACategory) {
  const Sheet sheet = io::read_sheet(write("c.tsv", "sample\ttype\na\tER+\nb\tER-\nc\ter+\n"), monitor);
  EXPECT_THAT(sheet.levels(0, all_indices(2)), ElementsAre("ER+", "ER-"));
  EXPECT_THAT(error_of([&] { static_cast<void>(sheet.levels(0, all_indices(3))); }),
              HasSubstr("c.tsv:4: column 2 (type): found \"er+\""));
}

TEST_F(Encoding, ScalesOnTheTrainingRowsAndSurvivesStorage) {
  const Sheet sheet =
      io::read_sheet(write("c.csv", "sample,type,age\na,x,1\nb,y,3\nc,x,8\nd,y,NA\ne,y,2\n"), monitor);
  const Sheet complete = complete_cases(sheet, monitor);
  EXPECT_THAT(monitor.all_dropped, ElementsAre("d"));
  Archive model;
  Covariates(complete, all_indices(4), Indices{0, 1}).store(model);
  const Matrix<double> encoded = Covariates(model).encode(sheet, Indices{2, 1});
  EXPECT_EQ(encoded, Matrix<double>(2, 3, std::vector<double>{6, 1, 0, 1, 0, 1}));

  const Sheet other = io::read_sheet(write("n.csv", "sample,age,type\nq,4,z\n"), monitor);
  EXPECT_THAT(error_of([&] { static_cast<void>(Covariates(model).encode(other, Indices{0})); }),
              HasSubstr("n.csv:2: column 3 (type): the model never saw \"z\""));
}

TEST_F(Encoding, RefusesATypoAmongNumbers) {
  const Sheet sheet = io::read_sheet(write("c.tsv", "sample\tage\na\t1\nb\t2O\nc\t3\n"), monitor);
  EXPECT_THAT(error_of([&] { Covariates(sheet, all_indices(3), all_indices(3)); }),
              HasSubstr("c.tsv:3: column 2 (age): expected a number"));
}

TEST(Ontology, OrdersByHeightAndDropsBarrenTerms) {
  const Ontology ontology =
      Ontology::build({"o",
                       {{"root", "mid"}, {"mid", "z"}, {"root", "z"}, {"root", "barren"}, {"mid", "z"}},
                       {{"z", "g2"}, {"mid", "g1"}}});
  EXPECT_THAT(ontology.terms, ElementsAre("z", "mid", "root"));
  EXPECT_THAT(ontology.children, ElementsAre(Indices{}, Indices{0}, Indices{0, 1}));
  EXPECT_THAT(ontology.annotations, ElementsAre(Indices{1}, Indices{0}, Indices{}));
}

TEST(Ontology, NamesACycleOrSeveralRoots) {
  const auto fault = [](const OntologyLinks& links) {
    return error_of([&] { static_cast<void>(Ontology::build(links)); });
  };
  EXPECT_THAT(fault({"o", {{"a", "b"}, {"b", "c"}, {"c", "b"}}, {{"c", "g"}}}), HasSubstr("cycle: b, c"));
  EXPECT_THAT(fault({"o", {{"a", "c"}, {"b", "c"}}, {{"c", "g"}}}),
              HasSubstr("2 terms have no parent: a, b"));
}

TEST(Random, IsSplitMix64AndItsStreamsDoNotCollide) {
  EXPECT_EQ(Random(0).next(), 0xe220a8397b1dcdafU);  // Vigna's reference value for a state of zero
  std::set<std::uint64_t> firsts;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    for (const auto& id : numbered_names("run", 100)) firsts.insert(Random(seed).derive(id).next());
  }
  EXPECT_EQ(firsts.size(), 10000U);
}

TEST(Parallel, DoesEachIndexOnceAndRethrowsTheFirstFailure) {
  std::atomic<std::size_t> sum = 0;
  const Threads threads(3);
  parallel_for(100, [&](std::size_t i) { sum += i; });
  EXPECT_EQ(sum, 4950U);
  const auto failing = [](std::size_t i) {
    if (i >= 5) throw Error("unit " + std::to_string(i));
  };
  EXPECT_THAT(error_of([&] { parallel_for(100, failing); }), HasSubstr("unit 5 "));
}

TEST(Parallel, LendsIdleThreadsToAnInnerCall) {
  std::latch both(2);  // which one thread alone would never pass
  std::atomic<std::size_t> passed = 0;
  const Threads threads(2);
  parallel_for(2, [&](std::size_t outer) {
    if (outer == 1) return;
    parallel_for(2, [&](std::size_t) {
      both.arrive_and_wait();
      ++passed;
    });
  });
  EXPECT_EQ(passed, 2U);
}

}  // namespace
}  // namespace oncoloom::test
