#include "support/files.hpp"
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

}  // namespace
}  // namespace oncoloom::test
