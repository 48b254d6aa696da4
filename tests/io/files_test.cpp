#include "support/files.hpp"
#include "oncoloom/io/genotypes.hpp"
#include "oncoloom/io/output.hpp"
#include "oncoloom/io/safetensors.hpp"

namespace oncoloom::test {
namespace {

using Files = InScratch;

TEST_F(Files, AnOutputAppearsWholeOrNotAtAll) {
  write("target", "old");
  ok("chmod 600 target; ln -s target link");
  io::Output(path("link")).write("abandoned");
  EXPECT_EQ(ok("cat target; ls -A | grep -c partial || true"), "old0\n");
  io::Output output(path("link"));
  output.write("new");
  EXPECT_EQ(read("target"), "old");
  output.commit();
  EXPECT_EQ(ok("cat target; stat -c %a target; readlink link"), "new600\ntarget\n");
}

TEST_F(Files, GzipIsRealAndTruncationIsNoticed) {
  io::Output output(path("a.gz"));
  output.write(std::string(100000, 'x'));
  output.commit();
  EXPECT_EQ(ok("gzip -dc a.gz | wc -c; head -c -9 a.gz > cut.gz"), "100000\n");
  EXPECT_THAT(error_of([&] { static_cast<void>(read("cut.gz")); }), HasSubstr("truncated"));
}

TEST_F(Files, ArchivesRoundTripAndRefuseDamage) {
  Archive archive;
  archive.arrays["f"] = Matrix<float>(1, 3, std::vector{1.5F, -2.0F, 0.0F});
  archive.arrays["d"] = as_row(std::vector{0.1});
  archive.arrays["none"] = Matrix<Index>(0, 4);
  archive.lists["names"] = {"a\"b", "\xC3\xA9"};
  archive.set_number("third", 1.0 / 3);
  io::write_archive(path("a"), "oncoloom test", archive);
  const Archive back = io::read_archive(io::Source(path("a")), "oncoloom test");
  EXPECT_EQ(back.arrays, archive.arrays);
  EXPECT_EQ(back.lists, archive.lists);
  EXPECT_EQ(back.number("third"), 1.0 / 3);

  const std::string bytes = read("a");
  const auto fault = [&](const std::string& content, const std::string& kind = "oncoloom test") {
    return error_of([&] { static_cast<void>(io::read_archive(write("b", content), kind)); });
  };
  EXPECT_THAT(fault(bytes, "oncoloom-vnn model"),
              HasSubstr("expected an oncoloom-vnn model, found an oncoloom test"));
  EXPECT_THAT(fault(std::string(bytes).replace(bytes.find("format_version\":\"") + 17, 1, "9")),
              HasSubstr("version 9 is newer"));
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string flipped = bytes;
    flipped[at] ^= 0x10;
    EXPECT_NE(fault(flipped), "") << at;
    EXPECT_NE(fault(bytes.substr(0, at)), "") << at;
  }
}

class Genotypes : public InScratch {
 protected:
  /// "id carriers missing" for each variant.
  Names calls(const io::Source& source) {
    const io::Genotypes genotypes(
        source, [](const std::string& beside) { return io::Source(beside); }, monitor);
    const io::Carriers carriers = genotypes.read(all_indices(genotypes.variants().size()));
    Names lines;
    for (const io::Variant& variant : genotypes.variants()) {
      std::string line = variant.id + " ";
      for_each_one(carriers.bits.row(lines.size()), [&](Index i) { line += genotypes.samples.at(i); });
      lines.push_back(line + " " + std::to_string(carriers.missing[lines.size()]));
    }
    return lines;
  }
};

TEST_F(Genotypes, BedFollowsPlinksSpecification) {
  write("c.fam", "1 a 0 0 1 1\n1 b 0 0 1 1\n1 c 0 0 1 1\n2 d 0 0 1 1\n2 e 0 0 1 1\n2 f 0 0 1 1\n");
  write("c.bim", "1\tsnp1\t0\t1\tG\tA\n1\t.\t0\t2\tC\tT\n");
  // From the low bits: 00 two copies, 11 none, 01 missing, 10 one copy. The padding looks like two copies.
  EXPECT_THAT(calls(write("c.bed", "\x6c\x1b\x01\xdc\x0f\xe7\x0b")), ElementsAre("snp1 a 1", "1:2:T:C cf 1"));
  EXPECT_THAT(error_of([&] { calls(write("c.bed", "\x6c\x1b\x01\xdc\x0f\xe7")); }),
              HasSubstr("expected 7 bytes"));
}

TEST_F(Genotypes, VcfIsSplitByAlleleAtAnyPloidy) {
  const std::string header =
      "##fileformat=VCFv4.2\n##FILTER=<ID=q10,Description=\"\">\n##contig=<ID=chr1>\n"
      "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"\">\n##FORMAT=<ID=DS,Number=A,Type=Float,"
      "Description=\"\">\n"
      "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\tc\n";
  const io::Source vcf = write("v.vcf", header +
                                            "chr1\t5\trs1\tA\tG,T\t.\tPASS\t.\tGT\t0|2\t1\t./.\n"
                                            "chr1\t6\t.\tA\tG\t.\tq10\t.\tGT\t0/1\t0/1\t0/1\n"
                                            "chr1\t7\t.\tA\t<DEL>,C\t.\t.\t.\tGT\t0/0/2\t./2\t0/1\n"
                                            "chr1\t8\t.\tA\tC\t.\t.\t.\tDS\t0.49\t0.5\t.\n");
#ifdef ONCOLOOM_HTSLIB
  EXPECT_THAT(calls(vcf),
              ElementsAre("chr1:5:A:G b 1", "chr1:5:A:T a 1", "chr1:7:A:C ab 0", "chr1:8:A:C b 1"));
  EXPECT_THAT(monitor.all_dropped, ElementsAre("chr1:6:A:G", "chr1:7:A:<DEL>"));
  EXPECT_THAT(error_of([&] { calls(write("v.vcf", header + "chr1\t5\t.\tA\tG\t.\t.\t.\tGT\t0|1\n")); }),
              HasSubstr("v.vcf:7: record 1"));
#else
  EXPECT_THAT(error_of([&] { calls(vcf); }), HasSubstr("without htslib"));
#endif
}

TEST_F(Genotypes, GenesAreTheSameFromBedGtfAndGff) {
  for (const char* content : {"track name=x\nchrX\t9\t20\tG1\t0\t+\n",
                              "#!build 37\n23\ts\tgene\t10\t20\t.\t+\t.\tgene_id \"E1\"; gene_name \"G1\";\n"
                              "23\ts\texon\t12\t13\t.\t+\t.\tgene_id \"E1\"; gene_name \"G1\";\n",
                              "##gff-version 3\nX\ts\tgene\t10\t20\t.\t+\t.\tID=gene:E1;Name=G1\n"}) {
    const auto genes = io::read_gene_regions(write("g", content), monitor);
    ASSERT_EQ(genes.size(), 1U);
    ASSERT_EQ(genes[0].spans.size(), 1U);
    EXPECT_EQ(genes[0].name, "G1");
    EXPECT_THAT(genes[0].spans[0], testing::FieldsAre("X", 10, 20));
  }
}

}  // namespace
}  // namespace oncoloom::test
