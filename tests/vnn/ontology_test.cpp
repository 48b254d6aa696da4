#include <algorithm>

#include "support/files.hpp"

namespace oncoloom::test {
namespace {

using testing::UnorderedElementsAre;
using VnnOntologyPublished = OnRealData;

class VnnOntology : public InScratch {
 protected:
  /// Links as "term>child" and "term:gene".
  [[nodiscard]] Names links(const std::string& flags) const {
    Names all;
    for (const auto& row : Tsv(ok("oncoloom-vnn ontology " + flags)).rows) {
      all.push_back(row.at("term") + (row.at("type") == "gene" ? ":" : ">") + row.at("member"));
    }
    return all;
  }
  const std::string any_size = " --min-genes 1 --min-distinct 0 ";
};

TEST_F(VnnOntology, FollowsIsAAndPartOfAndSkipsNegatedAnnotations) {
  write("obo",
        "format-version: 1.2\ndefault-namespace: biological_process\n\n[Term]\nid: T:1\nname: top\n\n"
        "[Term]\nid: T:2\nname: a\\, b ! comment\nalt_id: T:20\nis_a: T:1 ! top\n\n"
        "[Term]\nid: T:3\nrelationship: part_of T:2 {source=\"x\"} ! a\nis_a: T:1\n\n"
        "[Term]\nid: T:4\nis_a: T:1\nrelationship: regulates T:3\n\n"
        "[Term]\nid: T:5\nis_obsolete: true\nreplaced_by: T:4\n\n"
        "[Term]\nid: T:6\nnamespace: cellular_component\n\n[Typedef]\nid: part_of\n");
  write("gaf",
        "!gaf-version: "
        "2.2\nD\t1\tA\tinvolved_in\tT:20\tR\tIDA\nD\t2\tB\t\tT:3\tR\tIDA\nD\t2\tB\t\tT:1\tR\tIDA\n"
        "D\t3\tC\tNOT|involved_in\tT:3\tR\tIDA\nD\t4\tD\t\tT:5\tR\tIEA\nD\t5\tE\t\tT:6\tR\tIDA\n");
  const std::string files = "--obo obo --gaf gaf" + any_size;
  EXPECT_THAT(links(files + "--dir out"),
              UnorderedElementsAre("T:1>T:2", "T:2>T:3", "T:1>T:4", "T:2:A", "T:3:B", "T:4:D"));
  EXPECT_EQ(Tsv(read("out/terms.tsv")).find({{"term", "T:2"}}).at("name"), "a, b");
  EXPECT_THAT(links(files + "--exclude-evidence IEA"), Not(Contains("T:4:D")));
  EXPECT_THAT(links(files + "--namespace all"), Contains("root>T:6"));
  fails(1, "oncoloom-vnn ontology --obo gaf --gaf obo", "expected an OBO file");
  fails(1, "oncoloom-vnn ontology --obo obo --gaf obo", "obo:1: expected a GAF line");
  fails(2, "oncoloom-vnn ontology --obo obo", "either --obo with --gaf, or --gmt");
}

TEST_F(VnnOntology, NestsSetsAndRemovesSmallAndRedundantOnes) {
  write("gmt", "all\t\tA\tB\tC\tD\tE\tF\nfour\t\tA\tB\tC\tD\nthree\t\tA\tB\tC\none\t\tA\nlast\t\tE\tF\n");
  EXPECT_THAT(links("--gmt gmt" + any_size),
              UnorderedElementsAre("all>four", "all>last", "four>three", "three>one", "four:D", "three:B",
                                   "three:C", "one:A", "last:E", "last:F"));
  EXPECT_THAT(links("--gmt gmt --min-genes 2 --min-distinct 2"),
              UnorderedElementsAre("all>three", "all>last", "all:D", "three:A", "three:B", "three:C",
                                   "last:E", "last:F"));
  EXPECT_THAT(links("--gmt gmt --max-height 1" + any_size), Contains("all>one"));
}

TEST_F(VnnOntology, NamesCyclesRootsAndUnknownGenes) {
  write("gmt", "x\tID1\tA\tB\ny\tID2\tB\tC\nz\tID3\tD\n");
  write("parents", "ID1\tID2\n");
  write("genes", "A\nB\nD\nQ\n");
  const Outcome run = shell("oncoloom-vnn ontology --gmt gmt --parents parents --genes genes" + any_size);
  EXPECT_THAT(run.out, HasSubstr("x\ty\tdefault"));
  EXPECT_THAT(run.err, testing::AllOf(HasSubstr("joined under \"root\": x, z"),
                                      HasSubstr("that the list lacks: C"), HasSubstr("that no term has: Q")));
  fails(1, "printf 'x\\ty\\ny\\tx\\n' | oncoloom-vnn ontology --gmt gmt --parents -",
        "the terms form a cycle: x, y");
  fails(1, "printf 'p\\tq\\n' | oncoloom-vnn ontology --gmt gmt --parents -", "name no gene set");
}

TEST_F(VnnOntologyPublished, ReactomeKeepsItsLinksAndTrains) {
  ok("ln -s $DATA/vnn/* $DATA/vnn/formats/* .; oncoloom-vnn ontology --gmt ReactomePathways.gmt.gz "
     "--parents ReactomePathwaysRelation.txt.gz -o reactome.tsv");
  EXPECT_THAT(read("reactome.tsv"), testing::AllOf(HasSubstr("root\tCell Cycle\tdefault"),
                                                   HasSubstr("Cell Cycle\tCell Cycle, Mitotic\tdefault"),
                                                   Not(HasSubstr("Reactome Pathway"))));
  const Tsv scores(ok(
      "oncoloom-vnn train --ontology reactome.tsv --genotypes cell2mutation.txt.gz --gene2id gene2ind.txt.gz "
      "--cell2id cell2ind.txt.gz --responses rebuilt/lihc_train.txt.gz --epochs 100"));
  EXPECT_GT(scores.number({{"model", "unpruned"}}, "pearson"),
            scores.number({{"model", "two_means"}}, "pearson"));
  EXPECT_THAT(ok("oncoloom-vnn ontology --obo goslim_generic.obo.gz --gaf goa_yeast.gaf.gz --min-genes 1"),
              HasSubstr("GO:0008150\tGO:0007059\tdefault"));
}

}  // namespace
}  // namespace oncoloom::test
