#include <numeric>

#include "support/files.hpp"

namespace oncoloom::test {
namespace {

using Prep = InScratch;

TEST_F(Prep, MatrixChangesNothingUnlessAsked) {
  const std::string table = "sample\tb\ta\ns2\t0.12345678901234566\tNA\ns1\t100000\t1e-300\n";
  write("m.tsv", table);
  EXPECT_EQ(ok("oncoloom-prep matrix m.tsv"), table);
  EXPECT_EQ(ok("oncoloom-prep matrix m.tsv --transpose | oncoloom-prep matrix -"), table);
}

TEST_F(Prep, MatrixFiltersAndTransforms) {
  write("m.csv", "gene,s1,s2,s3\na,1,3,7\nb,0,0,0\nc,15,NA,3\n");
  const std::string matrix = "oncoloom-prep matrix m.csv ";
  EXPECT_EQ(ok(matrix + "--log --min-mean 1 --impute mean"), "sample\ta\tc\ns1\t1\t4\ns2\t2\t3\ns3\t3\t2\n");
  EXPECT_EQ(ok(matrix + "--log --max-missing 0 --top-variance 1 --normalise z-score"),
            "sample\ta\ns1\t-1\ns2\t0\ns3\t1\n");
  EXPECT_EQ(ok(matrix + "--normalise cpm --feature-list <(echo a) --sample-list <(echo s3,s1)"),
            "sample\ta\ns1\t62500\ns3\t700000\n");
  fails(1, matrix + "--normalise z-score | oncoloom-prep matrix - --log", "logged already");
  fails(2, matrix + "m.csv", "need --gather");
}

TEST_F(Prep, RepeatedGenesFollowOneRuleInAnyOrder) {
  write("one.tsv", "gene\ts1\ts2\nx\t9\t0\ny\t0\t1\nx\t5\t6\ny\t1\t0\n");
  write("two.tsv", "gene\ts1\ts2\nx\t5\t6\ny\t1\t0\nx\t9\t0\ny\t0\t1\n");
  for (const std::string file : {"one.tsv", "two.tsv"}) {
    EXPECT_EQ(ok("oncoloom-prep matrix " + file), "sample\tx\ty\tx\ty\ns1\t5\t1\t9\t0\ns2\t6\t0\t0\t1\n");
    EXPECT_EQ(ok("oncoloom-prep matrix --merge-repeats " + file), "sample\tx\ty\ns1\t5\t1\ns2\t6\t1\n");
  }
}

TEST_F(Prep, RenamesByAMapOrByHgnc) {
  write("m.tsv", "sample\tENSG00000141510.9\tMLL3\tKRAS\tSHARED\ns\t1\t2\t3\t4\n");
  write("map.tsv", "id\tgene\nENSG00000141510.17\tTP53\nENSG00000141510.17_PAR_Y\tOTHER\n");
  write("hgnc.tsv",
        "hgnc_id\tsymbol\tstatus\talias_symbol\tprev_symbol\tensembl_gene_id\n1\tTP53\tApproved\tSHARED|"
        "KRAS\t\tENSG00000141510\n"
        "2\tKMT2C\tApproved\tSHARED\t\"HALR|MLL3\"\t\n3\tKRAS\tApproved\tMLL3\t\t\n");
  EXPECT_THAT(Tsv(ok("oncoloom-prep matrix m.tsv --rename map.tsv")).header,
              ElementsAre("sample", "TP53", "MLL3", "KRAS", "SHARED"));
  EXPECT_THAT(Tsv(ok("oncoloom-prep matrix m.tsv --rename hgnc.tsv")).header,
              ElementsAre("sample", "TP53", "KMT2C", "KRAS", "SHARED"));
}

TEST_F(Prep, GathersFilesOfOneSample) {
  write("b.1.htseq.counts", "g2\t4\ng1\t3\n__no_feature\t99\n");
  write("a.tsv",
        "# gene-model: GENCODE "
        "v36\ngene_id\tgene_name\tunstranded\ttpm_unstranded\nN_unmapped\t\t99\t\ng1\tA\t1\t0.5\ng3\tC\t2\t0."
        "25\n");
  EXPECT_EQ(ok("oncoloom-prep matrix --gather b.1.htseq.counts a.tsv"),
            "sample\tg1\tg2\tg3\na\t1\tNA\t2\nb.1\t3\t4\tNA\n");
  write("sheet.tsv", "File ID\tFile Name\tSample ID\nx\ta.tsv\tTCGA-AB-0001-01A\n");
  EXPECT_EQ(ok("oncoloom-prep matrix --gather a.tsv --names sheet.tsv --column tpm_unstranded"),
            "sample\tg1\tg3\nTCGA-AB-0001-01A\t0.5\t0.25\n");
  fails(1, "printf 'g1\\t1,200\\ng2\\t4\\n' | oncoloom-prep matrix --gather -",
        "stdin:1: column 2: expected a number");
  fails(1, "gzip -k a.tsv; oncoloom-prep matrix --gather a.tsv a.tsv.gz", "are both the sample \"a\"");
}

TEST_F(Prep, SgaTellsWildTypeFromUntested) {
  write("m.maf",
        "Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\nTP53\tMissense_"
        "Mutation\ta\nKRAS\tNonsense_Mutation\ta\nKRAS\tSilent\tb\n");
  write("cases.txt", "stable_id: x\ncase_list_ids: a\tb\tc\n");
  write("cna.txt", "Hugo_Symbol\ta\tb\tc\nMYC\t1\t2\tNA\nTP53\t0\t-1\t-2\n");
  write("map.txt", "SAMPLE_ID\tmutations\na\tNA\nb\tSMALL\nc\tNA\n");
  write("panel.txt", "stable_id: SMALL\ngene_list: TP53\tMYC\n");
  const std::string sga = "oncoloom-prep sga --maf m.maf --samples cases.txt ";
  EXPECT_EQ(ok(sga + "--dir run"), "sample\tKRAS\tTP53\na\t1\t1\nb\t0\t0\nc\t0\t0\n");
  EXPECT_EQ(Tsv(read("run/classes.tsv")).number({{"class", "Silent"}}, "dropped"), 1);
  EXPECT_EQ(ok(sga + "--cna cna.txt --panel-map map.txt --panels panel.txt"),
            "sample\tKRAS\tMYC\tTP53\na\t1\t0\t1\nb\tNA\t1\t0\nc\t0\tNA\t1\n");
  fails(1, "sed s/-1/-0.4/ cna.txt | " + sga + "--cna -", "give thresholded calls");
}

TEST_F(Prep, SgaMakesNoWildTypeTumourOfANormalOrASecondAliquot) {
  write("m.maf", "Hugo_Symbol\tTumor_Sample_Barcode\nFLT3\tTCGA-AB-0001\n");
  write("list", "TCGA-AB-0001-03A\nTCGA-AB-0001-03B\nTCGA-AB-0002-11A\nTCGA-AB-0003-03A\n");
  EXPECT_EQ(ok("oncoloom-prep sga --maf m.maf --samples list"),
            "sample\tFLT3\nTCGA-AB-0001\t1\nTCGA-AB-0003-03A\t0\n");
}

TEST_F(Prep, DegIsStrictlyOutsideThePercentilesOfTheNormals) {
  // The normals 0, 40 and 80 give the range 2 to 78.
  write("e.tsv", "sample\tg\nn1\t0\nn2\t40\nn3\t80\nt1\t1.9\nt2\t2.1\nt3\t78.5\nt4\tNA\nu\t5\n");
  write("s.tsv",
        "sample\ttype\ttissue\nn1\tnormal\tx\nn2\tnormal\tx\nn3\tnormal\tx\nt1\ttumour\tx\nt2\ttumour\tx\nt3"
        "\ttumour\tx\nt4\ttumour\tx\nu\ttumour\ty\n");
  EXPECT_EQ(ok("oncoloom-prep deg --expression e.tsv --samples s.tsv --min-normals 3"),
            "sample\tg\nt1\t1\nt2\t0\nt3\t1\nt4\tNA\n");
  fails(1, "oncoloom-prep deg --expression e.tsv", "cannot tell whether \"n1\" is a tumour");
}

TEST_F(Prep, DegTakesNoNormalLabelForATumour) {
  // The normals 0, 40 and 80 give the range 2 to 78; without the last, 70 would be outside it.
  write("e.tsv", "sample\tg\nn1\t0\nn2\t40\nn3\t80\nt1\t70\n");
  const auto label_n3 = [&](const std::string& label) {
    write("s.tsv", "sample\ttype\nn1\tnormal\nn2\tnormal\nn3\t" + label + "\nt1\tPrimary Tumor\n");
  };
  const std::string command = "oncoloom-prep deg --expression e.tsv --samples s.tsv --min-normals 2";
  for (const char* label : {"non-tumor", "Non-cancerous", "adjacent non-tumour", "no tumour"}) {
    label_n3(label);
    EXPECT_EQ(ok(command), "sample\tg\nt1\t0\n") << label;
  }
  for (const char* label : {"tumor-adjacent", "peritumoral", "tumour free", "abnormal"}) {
    label_n3(label);
    fails(1, command, "expected tumour or normal");
  }
}

TEST_F(Prep, JoinTurnsMatricesAndFollowsPatientIds) {
  write("e.tsv", "gene\ts2\ts1\ts3\nTP53\t2\t1\t3\n");
  write("samples.txt", "PATIENT_ID\tSAMPLE_ID\tTP53\n007\ts1\tx\n007\ts2\ty\n008\ts3\tz\n");
  write("patients.txt", "PATIENT_ID;AGE\n007;61,5\n009;40\n");
  EXPECT_EQ(ok("oncoloom-prep join e.tsv samples.txt patients.txt"),
            "sample\tTP53\tPATIENT_ID\tTP53.2\tAGE\ns1\t1\t007\tx\t61.5\ns2\t2\t007\ty\t61.5\n");
}

using PrepOnRealData = OnRealData;

TEST_F(PrepOnRealData, DegGivesTheExpectedCounts) {
  const Tsv deg(ok(
      "cd $DATA/rinn; oncoloom-prep deg --expression prep_expression.tsv.gz --samples prep_samples.tsv.gz"));
  const Tsv samples(read_file(data("rinn/prep_samples.tsv.gz")));
  std::map<std::string, int> ones;
  for (const auto& row : deg.rows) {
    int& count = ones[samples.find({{"sample", row.at("sample")}}).at("tissue")];
    for (const auto& [gene, value] : row) count += value == "1" ? 1 : 0;
  }
  EXPECT_THAT(ones, ElementsAre(testing::Pair("HNSC", 36868), testing::Pair("LUAD", 90625)));
}

TEST_F(PrepOnRealData, StudiesJoinAsExpected) {
  const auto ones = [](const Tsv& table, const std::string& column) {
    return std::ranges::count(table.column(column), "1");
  };
  const Tsv acc(
      ok("cd $DATA/formats/tcga_acc; oncoloom-prep join mc3.maf.gz all_thresholded.by_genes.txt "
         "expression_rsem.tsv.gz survival_cdr.tsv"));
  EXPECT_THAT((std::vector{std::ssize(acc.rows), ones(acc, "OS"), ones(acc, "TP53"), ones(acc, "CTNNB1")}),
              ElementsAre(77, 27, 15, 13));
  EXPECT_EQ(ok("cd $DATA/formats/tcga_acc; oncoloom-prep sga --maf mc3.maf.gz --cna "
               "all_thresholded.by_genes.txt --samples expression_rsem.tsv.gz |"
               "tail -n +2 | cut -f 2- | tr -cd 1 | wc -c"),
            "5284\n");

  const std::string msk = "cd $DATA/formats/nsclc_pd1_msk_2018; ";
  const Tsv sga(ok(msk + "oncoloom-prep sga --maf data_mutations.txt.gz --samples "
                         "case_lists/cases_sequenced.txt --dir $SCRATCH/run "
                         "--panel-map data_gene_panel_matrix.txt --panels data_gene_panel_impact*"));
  EXPECT_THAT((std::vector{std::ssize(sga.rows), ones(sga, "EGFR"), ones(sga, "STK11")}),
              ElementsAre(240, 26, 53));
  EXPECT_THAT(read("run/report.html"), HasSubstr("89 calls are on genes outside"));
  EXPECT_EQ(
      Tsv(ok(msk + "oncoloom-prep join data_clinical_sample.txt data_clinical_patient.txt")).rows.size(),
      240U);
  EXPECT_EQ(Tsv(ok("cd $DATA/formats/tcga_laml; oncoloom-prep join data_mutations_extended.txt.gz "
                   "data_clinical_patient.txt"))
                .rows.size(),
            196U);

  const Tsv kirc(
      ok("oncoloom-prep matrix $DATA/formats/tcga_kirc_xena/miRNA_HiSeq_gene.gz --tumours --max-missing 0"));
  EXPECT_THAT((std::vector{kirc.rows.size(), kirc.header.size() - 1}), ElementsAre(240, 252));
}

}  // namespace
}  // namespace oncoloom::test
