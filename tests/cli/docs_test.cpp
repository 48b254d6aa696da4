#include "support/files.hpp"

namespace oncoloom::test {
namespace {

class Docs : public InScratch, public testing::WithParamInterface<std::string> {};

/// Blocks marked `sh` need nothing but the tools, and run in order in one directory.
TEST_P(Docs, ExamplesRun) {
  std::string script;
  bool inside = false;
  for (const std::string& line : split(read_file(source_path("docs/" + GetParam() + ".md")), '\n')) {
    if (inside && line != "```") script += line + "\n";
    if (line.starts_with("```")) inside = line == "```sh";
  }
  ASSERT_THAT(script, HasSubstr("oncoloom-"));
  ok(script);
}

INSTANTIATE_TEST_SUITE_P(, Docs, testing::Values("commands", "rinn", "vnn", "cevae", "cae", "loa"));

using Demo = InScratch;

TEST_F(Demo, RunsEveryToolAndSaysWhereTheResultsAre) {
  EXPECT_THAT(ok("$SOURCE/tools/demo.sh $BIN demo"),
              testing::AllOf(HasSubstr("10 of 10"), HasSubstr("demo/TOOL/run")));
  for (const std::string tool : {"rinn", "vnn", "cevae", "cae", "loa"})
    EXPECT_TRUE(exists("demo/" + tool + "/run/run.json"));
}

}  // namespace
}  // namespace oncoloom::test
