#include "fuzz/targets.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

class Fuzzer : public InScratch {
 protected:
  Fuzzer() {
    ok("$SOURCE/tests/fuzz/unpack.sh $SOURCE/tests/fuzz/seeds.txt seeds; $SOURCE/tests/fuzz/unpack.sh "
       "$SOURCE/tests/fuzz/findings.txt findings");
  }

  [[nodiscard]] Names inputs(const std::string& folder) const {
    Names all;
    for (const auto& file : std::filesystem::directory_iterator(path(folder)))
      all.push_back(bytes_of(file.path()));
    return all;
  }
};

TEST_F(Fuzzer, StartsFromAValidInputForEachTarget) {
  Targets unseeded = all_targets();
  for (const std::string& seed : inputs("seeds")) {
    unseeded.erase(seed.substr(0, seed.find('\n')));
    EXPECT_EQ(error_of([&] { run_target(seed); }), "") << seed;
  }
  EXPECT_THAT(unseeded, ElementsAre(testing::Key("archive")));  // which fuzz.sh seeds with a fixture
}

TEST_F(Fuzzer, FindingsAreNowRefused) {
  const Names findings = inputs("findings");
  ASSERT_THAT(findings, Not(IsEmpty()));
  for (const std::string& finding : findings)
    EXPECT_NE(error_of([&] { run_target(finding); }), "") << finding;
}

}  // namespace
}  // namespace oncoloom::test
