#include "support/files.hpp"

// Run directories as each released format wrote them, which every later release must open whole.
// tests/fixtures/format-N/make.sh made them; they are never written again.
namespace oncoloom::test {
namespace {

class Stored : public InScratch {
 protected:
  Stored() { ok("cp -r $SOURCE/tests/fixtures/format-1/. ."); }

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

TEST_F(Stored, RunDirectoriesResumeWithoutNewWork) {
  const Tsv runs(read("runs.tsv"));
  ASSERT_EQ(runs.rows.size(), 5U);
  for (const auto& run : runs.rows) {
    SCOPED_TRACE(run.at("tool"));
    const std::string enter = "cd " + run.at("tool") + "; ";
    const std::string units = ok(enter + "cksum run/units/*");
    const Outcome resumed =
        shell(enter + "oncoloom-" + run.at("tool") + " " + run.at("arguments") + " --dir run");
    EXPECT_THAT(resumed.err, HasSubstr("already done"));
    expect_same(resumed.out, read(run.at("tool") + "/table.tsv"));
    EXPECT_EQ(ok(enter + "cksum run/units/*"), units);
  }
}

TEST_F(Stored, ModelsPredictAsTheyDid) {
  expect_same(ok("cd rinn; oncoloom-rinn predict --model run --sga sga.tsv"), read("rinn/predicted.tsv"));
  expect_same(ok("cd vnn; oncoloom-vnn predict --model run --genotypes genotypes.tsv --fingerprints "
                 "fingerprints.tsv --responses responses.tsv"),
              read("vnn/predicted.tsv"));
}

}  // namespace
}  // namespace oncoloom::test
