#include "oncoloom/io/tables.hpp"

#include "oncoloom/io/drugcell.hpp"
#include "oncoloom/io/tsv.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

class Reading : public InScratch {
 protected:
  /// The table as we would write it, or the error.
  std::string as_tsv(const std::string& content, const io::Hints& hints = {}) {
    const std::string error = error_of([&] {
      const auto table = io::read_table<float>(write("m.txt", content), hints, monitor);
      io::write_tsv(path("out"), [&](io::TsvWriter& out) { out.table(table); });
    });
    return error.empty() ? read("out") : error;
  }
};

TEST_F(Reading, EveryDialectGivesTheCleanTable) {
  const std::string clean = "sample\tTP53\tMYC\ns1\t1.5\t-2\ns2\tNA\t400\n";
  for (const char* content : {
           "sample\tTP53\tMYC\ns1\t1.5\t-2\ns2\t\t4e2",
           "\xEF\xBB\xBFsample,TP53,MYC\r\ns1,+1.5,-2\r\n\r\n,,\r\ns2,#N/A,400\r\n",
           "sample,TP53,MYC\rs1,1.5,-2\rs2,nan,400\r",
           "\"\";\"TP53\";\"MYC\"\n\"s1\";1,5;-2\n\"s2\";NA;400\n",
           "sep=;\nid;TP53;MYC\ns1;1.5;-2\ns2;NA;400\n",
           "\"TP53\" \"MYC\"\n\"s1\" 1.5 -2\n\"s2\" NA 400\n",
           ",sample,TP53,MYC\n0,s1,1.5,-2\n1,s2,,400\n",
           "Table S2. Expression,,\n,,\nsample,TP53,MYC\ns1,1.5,-2\ns2,NA,400\n",
           "# made by hand\n#sample\tTP53\tMYC\ns1\t1.5\t-2\n# a note\ns2\tNA\t400\n",
           ",sample, TP53 ,MYC,,\n,s1 , 1.5,-2,,\n,s2,NA,400,,\n",
           "gene\ts1\ts2\nTP53\t1.5\tNA\nMYC\t-2\t400\n",
           "sample\ts1\ts2\nTP53\t1.5\tNA\nMYC\t-2\t400\n",
           "#1.2\n2\t2\nName\tDescription\ts1\ts2\nTP53\tp53\t1.5\tNA\nMYC\t7\t-2\t400\n",
           "Hugo_Symbol\tEntrez_Gene_Id\ts1\ts2\nTP53\t7157\t1.5\tNA\nMYC\t4609\t-2\t400\n",
       }) {
    EXPECT_EQ(as_tsv(content), clean) << content;
  }
}

TEST_F(Reading, NotesAndTotalsAreDroppedAndReported) {
  EXPECT_EQ(as_tsv("x,note,sample\n1,fresh,a\n2,frozen,b\n3,fresh,c\n6,,Total\n"),
            "sample\tx\na\t1\nb\t2\nc\t3\n");
  EXPECT_THAT(monitor.all_dropped, ElementsAre("note", "Total"));
}

TEST_F(Reading, MatrixMarketNeedsItsNamesAndAllItsEntries) {
  const std::string start = "%%MatrixMarket matrix coordinate real general\n% a note\n2 1 2\n1 1 1.5\n";
  EXPECT_THAT(as_tsv(start), HasSubstr("barcodes.tsv is not there"));
  write("barcodes.tsv", "cell\n");
  write("genes.tsv", "g1\tA\ng2\tB\n");
  EXPECT_EQ(as_tsv(start + "2 1 7\n"), "sample\tg1\tg2\ncell\t1.5\t7\n");
  EXPECT_THAT(as_tsv(start), HasSubstr("truncated"));
  EXPECT_THAT(as_tsv(start + "3 1 7\n"), HasSubstr("m.txt:5: column 1"));
}

TEST_F(Reading, FaultsAreLocated) {
  const std::string header = "sample\ta\tb\n";
  const std::pair<std::string, std::string> cases[] = {
      {header + "s1\t1\t2\n\ns2\t3,41\t4\n",
       "m.txt:4: column 2 (a): expected a number, found \"3,41\" / this looks like a decimal comma"},
      {header + "s1\t1\t1-Mar\n", "m.txt:2: column 3 (b): expected a number, found \"1-Mar\""},
      {header + "s1\t1\t-Inf\n", "found \"-Inf\" / values must be finite"},
      {header + "s1\t1\t1e60\n", "expected a number below 3.4e38"},
      {header + "s1\t1\t2\ns2\t3\n", "m.txt:3: column 3: expected 3 fields as in the header, found 2"},
      {header + "s1\t1\t2\t3\n", "m.txt:2: column 4: expected 3 fields"},
      {header + "s1\t1\t2\ns1\t3\t4\n", "m.txt:3: the sample \"s1\" is also on line 2"},
      {header + "\t1\t2\n", "m.txt:2: column 1 (sample): expected a name"},
      {header + "\"s1\t1\t2\ns2\t3\t4\ns3\t3\t4\n", "m.txt:2: column 1: a quote is opened and not closed"},
      {header + "s\xE9\t1\t2\n", "m.txt:2: column 1: the text is not UTF-8"},
      {"sample;a;b\ns1;1,5;2.5\n", "other numbers in this file have decimal commas"},
      {"gene\ta\ta\ng\t1\t2\n", "m.txt:1: column 3: the sample \"a\" is also in column 2"},
      {header + "s1\t1\tND\ns2\t3\t4\n", "m.txt:2: column 3 (b): expected a number, found \"ND\""},
      {"s0\t0.5\t1.5\ns1\t1\t2\n", "m.txt:1: expected a header, found numbers"},
      {"#1.2\n3\t1\nName\tDescription\ts1\nTP53\tx\t1\n", "3 rows are promised, but 1 follow"},
      {header, "a header but no rows"},
      {"\n", "the file has no rows"},
      {std::string("\xFF\xFEs\0a\0", 6), "expected text, found binary data"},
  };
  for (const auto& [content, message] : cases) EXPECT_THAT(as_tsv(content), HasSubstr(message));
}

TEST_F(Reading, OrientationNeedsEvidence) {
  const std::string anonymous = "\ta\tb\nx\t1\t2\n";
  const std::string turned = "sample\tx\na\t1\nb\t2\n";
  EXPECT_THAT(as_tsv(anonymous), HasSubstr("--samples-in"));
  EXPECT_EQ(as_tsv(anonymous, {.samples_in = io::SamplesIn::columns}), turned);
  EXPECT_EQ(as_tsv(anonymous, {.samples = {"b", "c"}}), turned);
  EXPECT_EQ(as_tsv(anonymous, {.features = {"x"}}), turned);
  EXPECT_THAT(as_tsv("\tTP53\tMYC\nx\t1\t2\n", {.samples = {"TP53", "MYC"}}), HasSubstr("sample\tTP53"))
      << "shared genes are not samples";
}

TEST_F(Reading, AwkwardNamesSurviveWriting) {
  const std::string content =
      "sample\t\"a\tb\"\t\"\"\"c\"\t=d\n#1\t1\t2\t3\n\"two\nlines\"\t4\t5\t6\nlast\t7\t8\t9\n";
  EXPECT_EQ(as_tsv(content), content);
}

TEST_F(Reading, AMatrixLargerThanItsBuffersTransposesWhole) {
  std::string content = "gene";
  for (const auto& sample : numbered_names("s", 700)) content += "\t" + sample;
  for (int gene = 0; gene < 900; ++gene) {
    content += "\ng" + std::to_string(gene);
    for (int sample = 0; sample < 700; ++sample) content += "\t" + std::to_string(1000 * gene + sample);
  }
  const auto table = io::read_table<double>(write("big.tsv", content), {}, monitor);
  ASSERT_EQ(table.values.rows(), 700U);
  EXPECT_THAT(indices_where(table.values.size(),
                            [&](Index i) {
                              return static_cast<Index>(table.values.flat()[i]) != 1000 * (i % 900) + i / 900;
                            }),
              IsEmpty());
}

TEST_F(Reading, BinaryTablesTakeOnlyZeroAndOne) {
  const BinaryTable table =
      io::read_binary_table(write("b.csv", "gene,s1,s2\ng1,TRUE,0.0\ng2,1,1\n"), {}, monitor);
  EXPECT_THAT(table.values.column_counts(), ElementsAre(1, 2));
  EXPECT_THAT(error_of([&] {
                static_cast<void>(io::read_binary_table(write("b.csv", "id,g\ns1,2\n"), {}, monitor));
              }),
              HasSubstr("b.csv:2: column 2 (g): expected 0 or 1, found \"2\""));
}

TEST_F(Reading, AMafKeepsSamplesWithOnlySilentCalls) {
  const BinaryTable table =
      io::read_binary_table(write("m.maf",
                                  "#version 2.4\nHugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\n"
                                  "TP53\tMissense_Mutation\tb\nTP53\tSplice_Site\tb\nTTN\tSilent\ta\n"),
                            {}, monitor);
  EXPECT_THAT(table.samples, ElementsAre("a", "b"));
  EXPECT_THAT(table.aligned(Indices{1}, {"KRAS", "TP53"}).column_counts(), ElementsAre(0, 1));
  EXPECT_THAT(monitor.all_dropped, ElementsAre("Silent (1 calls)"));
}

TEST_F(Reading, SheetsFindTheirIds) {
  EXPECT_THAT(io::read_sheet(write("p", "#FID IID y\nf a 1\nf b 2\n"), monitor).samples,
              ElementsAre("a", "b"));
  EXPECT_THAT(io::read_sheet(write("p", "FID IID y\nf a 1\ng a 2\n"), monitor).samples,
              ElementsAre("f a", "g a"));
  EXPECT_THAT(
      io::read_sheet(write("p", "#Type\tId\n#STRING\tSTRING\ntype\tSAMPLE_ID\nx\ta\n"), monitor).samples,
      ElementsAre("a"));
  EXPECT_THAT(io::read_sheet(write("p", "My cohort\nsample\ttype\na\tx\nb\ty\n"), monitor).features,
              ElementsAre("type"));
}

TEST_F(Reading, ResponsesGoByTheirTitlesIfTheyHaveAny) {
  for (const char* content : {"HeLa\tCCO\t0.5\n", "Table 1\nAUC,DRUG_NAME,CELL_LINE_NAME\n0.5,CCO,HeLa\n"}) {
    const Pairs pairs = io::read_responses(write("r", content), true, monitor);
    EXPECT_THAT(pairs.responses, ElementsAre(0.5F));
    EXPECT_EQ(pairs.cell(0) + " " + pairs.drug(0), "HeLa CCO");
  }
}

TEST_F(Reading, DrugCellFilesMustFitTheirIndices) {
  const Names cells = io::read_index(write("i", "1\tb\n0\ta\n"), monitor);
  EXPECT_THAT(cells, ElementsAre("a", "b"));
  EXPECT_THAT(error_of([&] { static_cast<void>(io::read_index(write("i", "1\ta\n2\tb\n"), monitor)); }),
              HasSubstr("no line has the index 0"));
  const auto fault = [&](const std::string& content) {
    return error_of([&] {
      static_cast<void>(io::read_indexed_bits(write("m", content), cells, Names{"g", "h"}, monitor));
    });
  };
  EXPECT_EQ(fault("0,1\n1,1\n"), "");
  EXPECT_THAT(fault("0,1\n"), HasSubstr("expected 2 rows, found 1"));
  EXPECT_THAT(fault("0,1,0\n1,1,0\n"), HasSubstr("m:1: column 3: expected 2 values, found 3"));
}

}  // namespace
}  // namespace oncoloom::test
