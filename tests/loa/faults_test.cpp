#include <algorithm>

#include "oncoloom/loa/model.hpp"
#include "support/files.hpp"

// Degenerate data and flags at the ends of their ranges: each gets the right result or a clear error.
namespace oncoloom::test {
namespace {

class LoaFaults : public InScratch {
 protected:
  LoaFaults() {
    write("genes.bed", "1\t0\t100\tA\n");
    write("p.tsv", "IID\ty\ts\na\t0\tu\nb\t1\tu\nc\t0\tv\nd\t1\tv\n");
  }

  /// Rows of four samples, with spaces between.
  void write_genotypes(std::string rows) const {
    std::ranges::replace(rows, ' ', '\t');
    write("g.tsv", "variant\ta\tb\tc\td\n" + rows);
  }

  const std::string inputs = " --genotypes g.tsv --genes genes.bed --phenotypes p.tsv --column y ";
  const std::string modules = "oncoloom-loa modules" + inputs + "--strata none ";
  const std::string network = "oncoloom-loa network" + inputs + "--strata none --gene A ";
  const std::string simulated =
      " --genotypes cohort.bed --genes genes.bed --phenotypes phenotypes.tsv --column planted ";
};

TEST_F(LoaFaults, OneVariantThatEveryoneCarriesIsNoEvidence) {
  write_genotypes("1:1:A:C 1 1 1 1\n");
  const Tsv table(ok(modules + "--dir run"));
  EXPECT_THAT(table.column("p_test"), ElementsAre("1", "1", "1", "1", "1"));
  EXPECT_THAT(table.column("odds_ratio"), testing::Each("NA"));
  EXPECT_THAT(Tsv(ok(network + "--dir gene")).column("module"), ElementsAre("1"));
  EXPECT_THAT(Tsv(ok("oncoloom-loa score --model run --genotypes g.tsv --dir scores")).rows, IsEmpty());
}

TEST_F(LoaFaults, TooLittleDataNamesTheCause) {
  write_genotypes("1:1:A:C 0 0 0 0\n1:2:A:C NA NA NaN NA\n1:3:A:C 1e-300 0 0 0\n");
  fails(1, modules, "no gene has a usable variant");
  fails(1, network, "A has 0 usable variants");
  write_genotypes("1:1:A:C 1 1 1 1\n1:2:A:C 1 1 1 1\n");
  fails(1, modules + "--approaches gmf-pca --max-variants 1", "every gene is above --max-variants");
  const std::string stratified = "oncoloom-loa modules" + inputs;
  fails(1, stratified, "inferring ancestry needs 200");
  fails(1, stratified + "--strata y", "no value of y has both");
  fails(1, stratified + "--strata s", "no sample is left for the training half");
  for (const char* sheet : {"a\t1\n", "a\t1\nb\t0\n", "a\t1\nb\t1\nc\t1\nd\t1\n", "a\tNA\nb\tNA\n"}) {
    write("p.tsv", std::string("IID\ty\n") + sheet);
    fails(1, modules, "at least two of each are needed");
  }
  write("p.tsv", "IID\ty\nw\t0\nx\t1\n");
  fails(1, modules, "share no sample");
}

TEST_F(LoaFaults, ImpossibleCopiesAreRefusedAndRepeatsReported) {
  for (const std::string value : {"1e300", "inf", "-1"}) {
    write_genotypes("1:1:A:C 1 1 1 " + value + "\n");
    fails(1, modules, "column 5 (d): expected 0 to 2 copies");
  }
  write_genotypes("1:1:A:C 1 1 1 1\n1:2:A:C 1 1 1 1\n1:1:A:C 1 1 1 1\n");
  const Outcome outcome = shell(modules);
  EXPECT_THAT(outcome.err, HasSubstr("warning: g.tsv: 1 variants come again"));
  EXPECT_EQ(Tsv(outcome.out).number({{"approach", "ctrl-gla"}}, "size"), 3);
}

TEST_F(LoaFaults, TheEndsOfTheRangesGiveFiniteEmbeddings) {
  ok("rm genes.bed; oncoloom-loa simulate --samples 400 --genes 1 --variants 30 --planted 1 --dir .");
  for (const std::string flags :
       {"gmf-nmf --epsilon 1e-12", "gmf-nmf --epsilon 1000", "gmf-pca --epsilon 1e-12",
        "gmf-pca --epsilon 1000", "lcw-sg --epsilon 1e-12"}) {
    EXPECT_THAT(ok("oncoloom-loa network --gene gene1 --strata none --max-modules 1000" + simulated +
                   "--approach " + flags),
                Not(testing::ContainsRegex("NA|Inf")));
  }
  fails(1, "oncoloom-loa modules --min-freq 1" + simulated, "no gene has a usable variant");
  fails(1, "oncoloom-loa simulate --samples 1000000 --genes 100000 --variants 1000 --dir huge",
        "TB of memory");
  fails(2, "oncoloom-loa simulate --samples 4 --genes 100000 --variants 100000 --dir huge", "cannot exceed");
}

TEST_F(LoaFaults, OneLargeGeneIsTheSameOnAnyThreadsOrIsRefusedWithItsSize) {
  ok("rm genes.bed; oncoloom-loa simulate --samples 600 --genes 1 --variants 2300 --planted 1 --dir .");
  const std::string command =
      "oncoloom-loa modules --approaches blocks,gmf-nmf,gmf-pca,ctrl-inv" + simulated + "--threads ";
  EXPECT_TRUE(ok(command + "1") == ok(command + "3 --memory 1e-30"));
  fails(1, "SLURM_MEM_PER_NODE=12 " + command + "1", "the network of gene1, with");
}

TEST(LoaModel, ArraysThatDoNotFitEachOtherAreRefused) {
  Archive intact{.arrays = {{"positions", as_row<double>({1, 2})},
                            {"carriers", as_row<Index>({3, 4})},
                            {"members", as_row<Index>({0, 1})},
                            {"modules", Matrix<Index>(2, 5, Indices{4, 0, 1, 1, 1, 4, 1, 1, 1, 1})},
                            {"evidence", Matrix<double>(2, 2)}},
                 .texts = {{"training_samples", "4"}, {"cohort", "0"}}};
  for (const char* name :
       {"genes", "variants", "aliases", "chromosomes", "other_alleles", "counted_alleles"}) {
    intact.lists[name] = {"1", "2"};
  }
  EXPECT_EQ(loa::Model(intact).modules.size(), 2U);
  for (const auto& [name, array] : std::vector<std::pair<std::string, Archive::Array>>{
           {"positions", as_row<double>({1, not_available})},
           {"carriers", as_row<Index>({0, 4})},
           {"carriers", as_row<Index>({3, 5})},
           {"members", as_row<Index>({0, 2})},
           {"members", as_row<Index>({0, 0})},
           {"modules", Matrix<Index>(2, 5, Indices{4, 1, 1, 1, 1, 4, 0, 1, 1, 1})},
           {"modules", Matrix<Index>(2, 5, Indices{4, 0, 1, 1, 1, 6, 1, 1, 1, 1})},
           {"modules", Matrix<Index>(2, 5, Indices{4, 0, 1, 1, 1, 4, 1, 1, 2, 2})},
           {"evidence", Matrix<double>(1, 2)}}) {
    Archive damaged = intact;
    damaged.arrays[name] = array;
    EXPECT_THAT(error_of([&] { static_cast<void>(loa::Model(damaged)); }), HasSubstr(name));
  }
}

}  // namespace
}  // namespace oncoloom::test
