#include "support/files.hpp"

namespace oncoloom::test {
namespace {

/// A page's blocks marked `sh`, which need nothing but the tools and run in order in one directory.
std::string examples_of(const std::string& page) {
  std::string script;
  bool inside = false;
  for (const std::string& line : split(read_file(source_path(page + ".md")), '\n')) {
    if (inside && line != "```") script += line + "\n";
    if (line.starts_with("```")) inside = line == "```sh";
  }
  EXPECT_THAT(script, HasSubstr("oncoloom-"));
  return script;
}

class Docs : public InScratch, public testing::WithParamInterface<std::string> {};

TEST_P(Docs, ExamplesRun) { ok(examples_of("docs/" + GetParam())); }

INSTANTIATE_TEST_SUITE_P(, Docs,
                         testing::Values("commands", "rinn", "rinn-graphs", "vnn", "vnn-analyses", "cevae",
                                         "cae", "cae-analyses", "loa", "loa-inputs", "prep", "stats"));

using WalkThrough = OnRealData;

TEST_F(WalkThrough, EndsOnTheHazardRatioAndItsFigure) {
  ok("ACC=$DATA/formats/tcga_acc\n" + examples_of("docs/walkthrough"));
  EXPECT_THAT(read("tp53/figures/kaplan_meier_1.svg"), HasSubstr("HR 3.04 (1.41–6.55)"));
}

using Readme = OnRealData;

TEST_F(Readme, CommandsRun) {
  EXPECT_THAT(ok("D=$DATA\n" + examples_of("README")),
              testing::ContainsRegex("rinn\t.*pruned\t.*TP53\t268\t0.*\n40\thsa-"));
}

using Demo = InScratch;

TEST_F(Demo, RunsEveryToolAndSaysWhereTheResultsAre) {
  EXPECT_THAT(ok("$SOURCE/tools/demo.sh $BIN demo"),
              testing::AllOf(HasSubstr("10 of 10"), HasSubstr("demo/TOOL/run")));
  for (const std::string tool : {"rinn", "vnn", "cevae", "cae", "loa"}) {
    EXPECT_THAT(read("demo/" + tool + "/run/report.html"), HasSubstr("<svg"));
  }
}

}  // namespace
}  // namespace oncoloom::test
