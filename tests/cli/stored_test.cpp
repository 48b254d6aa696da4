#include "oncoloom/io/safetensors.hpp"
#include "support/files.hpp"

// Run directories as each released format wrote them, which every later release must open whole.
// tests/fixtures/format-N/make.sh made them; they are never written again.
namespace oncoloom::test {
namespace {

class Stored : public InScratch, public testing::WithParamInterface<int> {
 protected:
  Stored() { ok("cp -r $SOURCE/tests/fixtures/format-" + std::to_string(GetParam()) + "/. ."); }

  static std::string command_of(const Tsv::Row& run) {
    return "cd " + run.at("tool") + "; oncoloom-" + run.at("tool") + " " + run.at("arguments") + " --dir run";
  }

  /// Other CPUs round differently, so numbers need only be close.
  static void expect_same(const std::string& actual_text, const std::string& expected_text) {
    const Tsv actual(actual_text);
    const Tsv expected(expected_text);
    ASSERT_EQ(actual.rows.size(), expected.rows.size());
    for (std::size_t i = 0; i < actual.rows.size(); ++i) {
      for (const auto& [column, value] : expected.rows[i]) {
        if (actual.rows[i].at(column) == value) continue;
        EXPECT_NE(to_number(value), 0) << column;
        EXPECT_NEAR(to_number(actual.rows[i].at(column)), to_number(value), 1e-4) << column;
      }
    }
  }
};

TEST_P(Stored, FinishedRunsGiveTheirTablesAgain) {
  const Tsv runs(read("runs.tsv"));
  ASSERT_EQ(runs.rows.size(), 5U);
  // The fixtures hold each main table beside its directory.
  const Tsv::Row main_tables{{"rinn", GetParam() == 1 ? "scores.tsv" : "settings.tsv"},
                             {"vnn", "scores.tsv"},
                             {"cevae", "effects.tsv"},
                             {"cae", "panel.tsv"},
                             {"loa", "modules.tsv"}};
  for (const auto& run : runs.rows) {
    const std::string& tool = run.at("tool");
    SCOPED_TRACE(tool);
    ok("cp " + tool + "/table.tsv " + tool + "/run/" + main_tables.at(tool));
    const std::string checksums = "find " + tool + "/run -type f | sort | xargs cksum";
    const std::string before = ok(checksums);
    EXPECT_EQ(ok(command_of(run)), read(tool + "/table.tsv"));
    EXPECT_EQ(ok(checksums), before);
    fails(2, command_of(run) + " --seed 2", "holds a run made with --seed 1");
  }
}

TEST_P(Stored, UnfinishedRunsAreCompletedAndLoseNoUnit) {
  const Names computed_differently{"cae"};  // since the release that wrote the latest format's fixtures
  for (const auto& run : Tsv(read("runs.tsv")).rows) {
    const std::string& tool = run.at("tool");
    SCOPED_TRACE(tool);
    const std::string units = ok("cksum " + tool + "/run/units/*");
    ok(R"(sed -i 's/"complete": true/"complete": false/' )" + tool + "/run/run.json");
    const Outcome resumed = shell(command_of(run));
    EXPECT_EQ(resumed.status, 0) << resumed.err;
    if (GetParam() == io::format_version && std::ranges::count(computed_differently, tool) == 0) {
      EXPECT_THAT(resumed.err, HasSubstr("units are already done"));
      expect_same(resumed.out, read(tool + "/table.tsv"));
    }
    EXPECT_THAT(missing_from(Tsv(read(tool + "/table.tsv")).header, Tsv(resumed.out).header), IsEmpty());
    EXPECT_THAT(ok("cksum " + tool + "/run/units/*"), HasSubstr(units));
  }
}

TEST_P(Stored, ModelsPredictAsTheyDid) {
  expect_same(ok("cd rinn; oncoloom-rinn predict --model run --sga sga.tsv"), read("rinn/predicted.tsv"));
  expect_same(ok("cd vnn; oncoloom-vnn predict --model run --genotypes genotypes.tsv --fingerprints "
                 "fingerprints.tsv --responses responses.tsv"),
              read("vnn/predicted.tsv"));
  if (GetParam() == 1) return;  // whose release had no command that read these
  expect_same(ok("cd rinn; oncoloom-rinn graph --model run --min-evidence 0 --threshold 0"),
              read("rinn/graph.tsv"));
  expect_same(ok("cd cae; oncoloom-cae reconstruct --model run --matrix matrix.tsv"),
              read("cae/predicted.tsv"));
  expect_same(ok("cd loa; oncoloom-loa score --model run --genotypes cohort.bed --max-q 1"),
              read("loa/predicted.tsv"));
}

INSTANTIATE_TEST_SUITE_P(Format, Stored, testing::Range(1, io::format_version + 1),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace oncoloom::test
