#include "oncoloom/stats/contingency.hpp"
#include "oncoloom/stats/proportion.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

// The expected values are NumPy's convolution of SciPy's hypergeometric distributions, written out in full.
TEST(ExactTail, IsPreciseInTheMiddleAndFarOut) {
  const auto tail = [](Index excess) {
    std::vector<stats::TwoByTwo> strata;
    for (Index s = 1; s <= 7; ++s) strata.push_back({10 * s + excess, 40 * s, 100 * s, 400 * s + s % 3});
    return stats::exact_upper_tail(strata);
  };
  EXPECT_NEAR(tail(0) / 0.5081323248951, 1, 1e-10);
  EXPECT_NEAR(tail(8) / 0.003314143300002, 1, 1e-10);
  EXPECT_NEAR(tail(11) / 0.0001145057229769, 1, 1e-10);
  EXPECT_NEAR(tail(25) / 1.637489376897e-15, 1, 1e-10);
  EXPECT_NEAR(tail(150) / 1.270091098889e-241, 1, 1e-10);
}

TEST(Proportion, IntervalIsClopperAndPearsons) {
  using testing::DoubleNear;
  // scipy.stats.binomtest(k, n).proportion_ci()
  EXPECT_THAT(stats::proportion(4, 67),
              testing::FieldsAre(4.0 / 67, DoubleNear(0.016504404, 1e-7), DoubleNear(0.14586323, 1e-7)));
  EXPECT_THAT(stats::proportion(0, 9),
              testing::FieldsAre(0.0 / 9, DoubleNear(0, 1e-7), DoubleNear(0.33626712, 1e-7)));
  EXPECT_THAT(stats::proportion(3, 3),
              testing::FieldsAre(3.0 / 3, DoubleNear(0.29240177, 1e-7), DoubleNear(1, 1e-7)));
  EXPECT_THAT(stats::proportion(0, 0).estimate, testing::IsNan());
}

}  // namespace
}  // namespace oncoloom::test
