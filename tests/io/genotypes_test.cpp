#include "oncoloom/io/genotypes.hpp"

#ifdef ONCOLOOM_HTSLIB
#include <htslib/vcf.h>
#endif

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/random.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

/// "id copies" for each variant, with a digit or a dot for each sample.
Names calls_of(const io::Genotypes& genotypes) {
  Names lines;
  std::vector<Word> codes(words_for(2 * genotypes.samples.size()));
  for (Index v = 0; v < genotypes.variants().size(); ++v) {
    genotypes.read(v, codes);
    std::string line = std::string(genotypes.variants()[v].id) + " ";
    for (const Index i : genotypes.files()[genotypes.file_of(v)].columns) {
      line += i == absent ? '?' : "2.10"[codes[i / 32] >> (2 * (i % 32)) & 3];
    }
    lines.push_back(line);
  }
  return lines;
}

const std::string vcf_header =
    "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\tc\n";

#ifdef ONCOLOOM_HTSLIB
void write_bcf(const std::string& vcf, const std::string& bcf) {
  htsFile* in = hts_open(vcf.c_str(), "r");
  htsFile* out = hts_open(bcf.c_str(), "wb");
  bcf_hdr_t* header = bcf_hdr_read(in);
  bcf1_t* record = bcf_init();
  EXPECT_EQ(bcf_hdr_write(out, header), 0);
  while (bcf_read(in, header, record) == 0) EXPECT_EQ(bcf_write(out, header, record), 0);
  bcf_destroy(record);
  bcf_hdr_destroy(header);
  hts_close(in);
  hts_close(out);
}
#endif

class Genotypes : public InScratch {
 protected:
  Names calls(const io::Source& source, const io::GenotypeOptions& options = {}) {
    return calls_of({{source}, options, monitor});
  }
  std::string refusal(const std::string& name, const std::string& content) {
    return error_of([&] { calls(write(name, content)); });
  }
};

TEST_F(Genotypes, BedFollowsPlinksSpecification) {
  write("c.fam", "1 a 0 0 1 1\n1 b 0 0 1 1\n1 c 0 0 1 1\n2 d 0 0 1 1\n2 e 0 0 1 1\n2 f 0 0 1 1\n");
  write("c.bim", "1\tsnp1\t0\t1\tG\tA\n1\t.\t0\t2\tC\tT\n");
  // From the low bits: 00 two copies, 11 none, 01 missing, 10 one copy.
  EXPECT_THAT(calls(write("c.bed", "\x6c\x1b\x01\xdc\x0f\xe7\x0b")),
              ElementsAre("snp1 20.000", "1:2:T:C 0.1001"));
  EXPECT_THAT(refusal("c.bed", "\x6c\x1b\x01\xdc\x0f\xe7"), HasSubstr("expected 7 bytes"));
}

TEST_F(Genotypes, OtherFormatsGetTheCommandThatConvertsThem) {
  EXPECT_THAT(refusal("c.pgen", "\x6c\x1b\x10\x05"),
              HasSubstr("plink2 --pfile " + path("c") + " --make-bed"));
  EXPECT_THAT(refusal("c.data", std::string(16, '\0') + "bgen"),
              HasSubstr("ref-first --sample " + path("c.sample")));
  EXPECT_THAT(refusal("genes.bed", "1\t0\t5\tG\n"), HasSubstr("belongs to --genes"));
  EXPECT_THAT(refusal("c.raw", "FID IID PAT MAT SEX PHENOTYPE rs1_A\n0 a 0 0 1 1 2\n"),
              HasSubstr("which allele is ALT"));
}

TEST_F(Genotypes, VcfIsSplitByAlleleAtAnyPloidy) {
  const io::Source vcf = write("v.vcf", vcf_header +
                                            "chr1\t4\t.\tA\tG,T\t.\t.\t.\tGT\t1|2\t./.\t1/1\n"
                                            "chr1\t5\trs1\tA\tG,T\t.\tPASS\t.\tGT\t0|2\t1\t./.\n"
                                            "chr1\t6\t.\tA\tG\t.\tq10\t.\tGT\t0/1\t0/1\t0/1\n"
                                            "chr1\t7\t.\tA\t<DEL>,C\t.\t.\t.\tGT\t0/0/2\t2\t0/1\n"
                                            "chr1\t8\t.\tA\tC\t.\t.\t.\tDS\t0.49\t0.5\t. \n \n"
                                            "chr1\t9\t.\tA\tC\t.\t.\t.\tGP\t0.7,0.1,0.2\t0.6,0.4\t0,30,90\n");
  EXPECT_THAT(calls(vcf), ElementsAre("chr1:4:A:G 1.2", "chr1:4:A:T 1.0", "chr1:5:A:G 02.", "chr1:5:A:T 10.",
                                      "chr1:7:A:C 120", "chr1:8:A:C 01.", "chr1:9:A:C 10."));
  EXPECT_THAT(monitor.all_dropped, ElementsAre("chr1:6:A:G", "chr1:7:A:<DEL>"));
  EXPECT_THAT(calls(vcf, {.spans = {{"1", 7, 8}, {"2"}}}), ElementsAre("chr1:7:A:C 120", "chr1:8:A:C 01."));
#ifdef ONCOLOOM_HTSLIB
  ok(R"(sed -e '1a##contig=<ID=chr1>\n##FILTER=<ID=q10>\n##FORMAT=<ID=GT,Number=1,Type=String>' )"
     R"(-e '1a##FORMAT=<ID=DS,Number=A,Type=Float>\n##FORMAT=<ID=GP,Number=G,Type=Float>' -e 's/ $//; /^$/d' )"
     "v.vcf > declared.vcf");
  write_bcf(path("declared.vcf"), path("v.bcf"));
  EXPECT_EQ(calls(io::Source(path("v.bcf"))), calls(vcf));
#endif
}

TEST_F(Genotypes, OnlyTheFieldThatIsNeededIsRead) {
  EXPECT_THAT(calls(write("v.vcf", "\xEF\xBB\xBF" + vcf_header +
                                       "1\t1\t.\tA\tG\t.\t.\t.\tGT:AD:DP\t0/1:x:9\t./.\t1|1:.\r\n"
                                       "1\t2\t.\tA\tG\t.\t.\t.\tDP:DS:GT\t7:0:|0|1\t7\t7:2:0/0\t\n"
                                       "1\t3\t.\tA\tG,T\t.\t.\t.\tGQ:DS\t1:1e-300,1.9\t1:0.6\t.:nan\n"
                                       "1\t4\t.\tA\tG\t.\t.\t.\tGT\t0/0/1\t1\t./0\n"
                                       "1\t5\t.\tA\tG\t.\t.\t.\tDP\t1\t2\t3\n"
                                       "1\t6\t.\tA\t.\t.\t.\t.\tGT\t0/0\t0/0\t0/0")),
              ElementsAre("1:1:A:G 1.2", "1:2:A:G 1.0", "1:3:A:G 01.", "1:3:A:T 2..", "1:4:A:G 120"));
  EXPECT_THAT(monitor.all_dropped, ElementsAre("1:5:A:G"));
}

TEST_F(Genotypes, CallsAreFoundAmongFieldsOfAnyLength) {
  Random random(1);
  std::string text = vcf_header;
  Names expected;
  for (int position = 1; position <= 400; ++position) {
    text += "1\t" + std::to_string(position) + "\t.\tA\tG\t.\t.\t.\tGT:PL";
    expected.push_back("1:" + std::to_string(position) + ":A:G ");
    for (int sample = 0; sample < 3; ++sample) {
      const Index code = random.below(6);
      text += std::array{"\t0/0", "\t1|0", "\t1/1", "\t./.", "\t0/12", "\t1"}[code];
      if (random.chance(0.8)) text += ":" + std::string(random.below(90), '1');
      expected.back() += "012.02"[code];
    }
    text += '\n';
  }
  EXPECT_EQ(calls(write("v.vcf", text)), expected);
  for (const std::size_t tabs : {1, 3, 300}) {
    EXPECT_THAT(refusal("v.vcf", vcf_header + "1\t1\t.\tA\tG\t.\t.\t.\tGT:PL\t0/1:2" +
                                     std::string(tabs, '\t') + "0/1\n"),
                HasSubstr("found " + std::to_string(tabs + 1)));
  }
}

TEST_F(Genotypes, AMalformedVcfIsRefusedWithItsPlace) {
  const std::string site = "1\t5\t.\tA\tG\t.\t.\t.\t";
  for (const auto& [record, message] : std::map<std::string, std::string>{
           {site + "GT\t0|1\n", "expected 3 samples as in the header, found 1"},
           {site + "GT\t0|1\t0|1\t0|1\t0|1\n", "expected 3 samples as in the header, found 4"},
           {site + "GT\t0|1\t0|x\t0|1\n", "column 11 (b): expected a call"},
           {site + "GT\t0|1\t0|1\t0|", "column 12 (c): expected a call"},
           {site + "GT\t\t0|1\t0|1\n", "column 10 (a): expected a call"},
           {site + "DS\t0,6\t1\t1\n", "column 10 (a): expected a dosage for each ALT"},
           {site + "DS\t0\tinf\t1\n", "column 11 (b): expected numbers"},
           {"1\t1e5\t.\tA\tG\t.\t.\t.\tGT\t0|1\t0|1\t0|1\n", "column 2: expected a position"},
           {"1 5 . A G . . . GT 0|1 0|1 0|1\n", "expected nine columns"},
           {vcf_header, "expected a record, found a second header"}}) {
    EXPECT_THAT(refusal("bad.vcf", vcf_header + record), HasSubstr("bad.vcf:3: " + message));
  }
  EXPECT_THAT(refusal("bad.vcf", "##fileformat=VCFv4.2\n" + site), HasSubstr("header is malformed"));
  EXPECT_THAT(refusal("bad.vcf", vcf_header.substr(0, vcf_header.size() - 2) + "a\n"),
              HasSubstr("column 12: expected a sample's name that no other"));
}

TEST_F(Genotypes, ALongVcfIsTheSameOnAnyThreads) {
  Random random(1);
  std::string text = vcf_header;
  Names expected;
  for (int position = 1; position <= 3000; ++position) {
    text += "1\t" + std::to_string(position) + "\t.\tA\tG\t.\t.\t" + std::string(random.below(2500), 'x') +
            "\tGT";
    expected.push_back("1:" + std::to_string(position) + ":A:G ");
    for (int sample = 0; sample < 3; ++sample) {
      const Index code = random.below(4);
      text += std::array{"\t0/0", "\t1|0", "\t1/1", "\t./."}[code];
      expected.back() += "012."[code];
    }
    text += '\n';
  }
  for (const int count : {1, 3}) {
    const Threads threads(count);
    EXPECT_TRUE(calls(write("v.vcf", text)) == expected);
    EXPECT_THAT(refusal("v.vcf", text + "1\t9\n"), HasSubstr("v.vcf:3003: "));
  }
}

TEST_F(Genotypes, AMatrixIsReadEitherWayRound) {
  for (const char* content : {"\ta\tb\tc\n1:9:A:C\t2\t0\t0\n1:5:A:G\t0\t1\tNA\n",
                              "CHROM,POS,REF,ALT,a,b,c\n1,5,A,G,0/0,0|1,./.\n1,9,A,C,1.9,0.2,0\n",
                              "FID IID 1:5:A:G 1:9:A:C\n0 a 0 2\n0 b 1 0\n0 c NA 0\n"}) {
    EXPECT_THAT(calls(write("m", content)), ElementsAre("1:5:A:G 01.", "1:9:A:C 200"));
  }
  const std::string unclear = "id\tx\ty\np\t0\t1\nq\t2\t0\n";
  EXPECT_THAT(refusal("m", unclear), HasSubstr("--samples-in"));
  EXPECT_THAT(calls(write("m", unclear), {.hints = {.samples = {"p", "q"}}}), ElementsAre("x 02", "y 10"));
  EXPECT_THAT(refusal("m", "snp\ta\tb\nrs1\t0\t-9\n"),
              HasSubstr("m:2: column 3 (b): expected 0 to 2 copies"));
}

TEST_F(Genotypes, ManyRowsOfSamplesAreTurned) {
  Random random(1);
  const Names ids = numbered_names("rs", 300);
  std::string text = "sample";
  Names expected;
  for (const auto& id : ids) {
    text += "\t" + id;
    expected.push_back(id + " ");
  }
  for (const auto& sample : numbered_names("s", 197)) {
    text += "\n" + sample;
    for (std::string& line : expected) {
      line += ".012"[random.below(4)];
      (text += '\t') += line.back();
    }
  }
  EXPECT_EQ(calls(write("m", text + "\n")), expected);
}

TEST_F(Genotypes, FilesAreJoinedBySampleAndSortedByPlace) {
  const io::Source x = write("x", "variant\tb\tc\nchrX:1:A:C\t1\t2\n");
  const io::Source ten = write("ten", "variant\ta\tb\tc\n10:1:A:C\t0\t1\t2\n");
  const io::Source two = write("two", "variant\tc\tb\ta\n2:7:A:C\t0\t1\t2\n");
  const Threads threads(2);
  EXPECT_THAT(calls_of({{ten, x, two}, {}, monitor}),
              ElementsAre("2:7:A:C 210", "10:1:A:C 012", "chrX:1:A:C ?12"));
  EXPECT_THAT(error_of([&] { io::Genotypes({ten, x, ten}, {}, monitor); }), HasSubstr("10:1:A:C is in both"));
}

TEST_F(Genotypes, GenesAreTheSameFromBedGtfAndGff) {
  for (const char* content : {"track name=x\nchrX\t9\t20\tG1\t0\t+\n",
                              "#!build 37\n23\ts\tgene\t10\t20\t.\t+\t.\tgene_id \"E1\"; gene_name \"G1\";\n"
                              "23\ts\texon\t12\t13\t.\t+\t.\tgene_id \"E1\"; gene_name \"G1\";\n",
                              "##gff-version 3\nX\ts\tgene\t10\t20\t.\t+\t.\tID=gene:E1;Name=G1\n"}) {
    EXPECT_THAT(
        io::read_gene_regions(write("g", content), monitor),
        ElementsAre(testing::FieldsAre("G1", ElementsAre(testing::FieldsAre("X", 10, 20)), IsEmpty())));
  }
}

TEST_F(Genotypes, SetListsNameVariantsByIdAliasOrPlace) {
  for (const char* content :
       {"G1 1 5 1:5_A/G,rs2\n", "G1 var 1:5_A/G rs2\nG1 anno lof lof\n", "G1\t1:5_A/G\trs2\n"}) {
    EXPECT_THAT(io::read_gene_regions(write("g", content), monitor),
                ElementsAre(testing::FieldsAre("G1", IsEmpty(), ElementsAre("1:5_A/G", "rs2"))));
  }
  io::Variants variants;
  variants.add({"chr1", 5, "first", "A", "G"});
  variants.add({"1", 5, "second", "A", "T", "rs2;rs3"});
  variants.sort(false);
  EXPECT_EQ(variants.named({"first", "rs3", "chr1_5_a_t", "1:5", "1:5:G:A", "rs3"}),
            (std::vector<Indices>{{0}, {1}, {1}, {0, 1}, {}, {1}}));
}

TEST_F(Genotypes, KeptSamplesComeFromAnyUsualList) {
  const Labels samples{"cohort", {"a", "b", "c"}};
  for (const char* content :
       {"a\nc\n", "0 a\n0 c\n", "#FID\tIID\n0\ta\n0\tc\n0\tz\n", "age,sample\n5,c\n6,a\n"}) {
    EXPECT_THAT(io::read_kept(write("keep", content), samples, monitor), ElementsAre(true, false, true))
        << content;
  }
  EXPECT_THAT(io::read_kept(write("keep", "2 a\n"), {"cohort", {"1 a", "2 a"}}, monitor),
              ElementsAre(false, true));
  EXPECT_THAT(error_of([&] { static_cast<void>(io::read_kept(write("keep", "x\n"), samples, monitor)); }),
              HasSubstr("lists none of the samples"));
}

TEST(Spans, AreReadAsSamtoolsWritesThem) {
  EXPECT_THAT(io::parse_span("chr2:5-9"), testing::FieldsAre("2", 5, 9));
  EXPECT_THAT(io::parse_span("23:5"), testing::FieldsAre("X", 5, 5));
  EXPECT_THAT(io::parse_span("2:5-"), testing::FieldsAre("2", 5, io::Span().last));
  for (const char* text : {"2:9-5", "2:", ":5", "2:1e3-9"}) {
    EXPECT_THAT(error_of([&] { static_cast<void>(io::parse_span(text)); }), HasSubstr("expected CHROM"));
  }
}

class PublishedGenotypes : public OnRealData {
 protected:
  Names calls(const std::string& file, std::vector<io::Span> spans = {}) {
    return calls_of({{io::Source(file)}, {std::move(spans)}, monitor});
  }
};

TEST_F(PublishedGenotypes, TheSpecificationsExamplesReadAsTheirTextSays) {
  const auto example = [&](const std::string& name) { return calls(data("loa/formats/" + name + ".vcf")); };
  EXPECT_THAT(example("simple"), ElementsAre("20:14370:G:A 012", "20:1110696:A:G 110", "20:1110696:A:T 112",
                                             "20:1234567:GTC:G 102", "20:1234567:GTC:GTCT 010"));
  EXPECT_THAT(example("passed_ploidy_000"), ElementsAre("1:61462:T:A 11", "1:61480:T:A 01"));
  EXPECT_THAT(example("passed_ploidy_001"), testing::IsSupersetOf({"2:61462:T:C 01", "X:61462:T:A 02"}));
  EXPECT_THAT(example("passed_body_samples"), ElementsAre("1:100:C:T 01", "1:300:C:T 11", "1:400:C:A 10",
                                                          "1:400:C:T 11", "1:500:C:G 10", "1:500:C:T 11"));
  EXPECT_THAT(example("view.GP"), testing::IsSupersetOf({"22:16058463:C:T 100", "Y:16060178:G:A 011"}));
  EXPECT_THAT(example("plugin1"), testing::IsSupersetOf({"1:3106154:C:CT ..", "2:3199812:G:GT .."}));
  EXPECT_THAT(example("passed_body_alt"), testing::Each(Not(testing::ContainsRegex("[][<*]"))));
  EXPECT_THAT(example("complexfile_passed_000"), testing::Each(testing::ContainsRegex(" [012.]{100}$")));
}

TEST_F(PublishedGenotypes, BgzfIsReadOnAllThreadsAndMustBeWhole) {
  ok("ln -s $DATA/loa/COMT.vcf.gz whole.gz; zcat < whole.gz > plain; head -c -28 whole.gz > cut.gz;"
     "(head -c 100000 whole.gz; echo; tail -c +100002 whole.gz) > changed.gz");
  const Threads threads(3);
  EXPECT_TRUE(calls(path("whole.gz")) == calls(path("plain")));
  EXPECT_THAT(error_of([&] { calls(path("cut.gz")); }), HasSubstr("truncated"));
  EXPECT_THAT(error_of([&] { calls(path("changed.gz")); }), HasSubstr("damaged"));
}

TEST_F(PublishedGenotypes, AVcfReadByItsIndexIsPlinksConversionOfIt) {
  ok("cp $DATA/loa/kg.vcf.gz .; cp $DATA/loa/kg.vcf.gz.tbi .");
  const Names expected = calls(data("loa/chr22.bed"));
  EXPECT_TRUE(calls(path("kg.vcf.gz"), {{"22", 0, 19950000}, {"22", 19950002}}) == expected);
}

#ifdef ONCOLOOM_HTSLIB
TEST_F(PublishedGenotypes, ABcfIsItsVcfWithOrWithoutAnIndex) {
  const std::string vcf = data("loa/COMT.vcf.gz");
  const std::string bcf = path("c.bcf");
  write_bcf(vcf, bcf);
  EXPECT_TRUE(calls(bcf) == calls(vcf));
  const std::vector<io::Span> spans{{"22", 19940000, 19945000}, {"22", 19950000}};
  const Names streamed = calls(bcf, spans);
  EXPECT_THAT(streamed.size(), testing::AllOf(testing::Gt(50U), testing::Lt(500U)));
  ASSERT_EQ(bcf_index_build(bcf.c_str(), 14), 0);
  EXPECT_TRUE(calls(bcf, spans) == streamed);
  // htslib would cut this name in two, and find neither part.
  ok("mv c.bcf 'c##idx##d'; mv c.bcf.csi 'c##idx##d.csi'");
  EXPECT_TRUE(calls(path("c##idx##d"), spans) == streamed);
}
#endif

}  // namespace
}  // namespace oncoloom::test
