#include "oncoloom/cae/systems.hpp"

#include <cmath>

#include "support/files.hpp"

namespace oncoloom::test {
namespace {

/// Every run chooses feature 0. The first 10 also choose 1, the next 90 choose 2, and the last 200 choose 3.
std::vector<cae::Run> many_runs() {
  std::vector<cae::Run> runs;
  for (Index i = 0; i < 300; ++i) runs.push_back({{0, i < 10 ? 1U : i < 100 ? 2U : 3U}, {1, 0.5}});
  return runs;
}

TEST(CaeSystems, AreNestedAndTheirUnionStopsAtAHundredRuns) {
  const auto lists = cae::top_lists(many_runs(), {.k = 2}, 5);
  ASSERT_EQ(lists.size(), 8U);
  EXPECT_THAT(lists[1].features, ElementsAre(0, 1)) << "at 20 runs, the tie goes to the first name";
  EXPECT_EQ(lists[2].runs, 40U);
  EXPECT_THAT(lists[2].counts, ElementsAre(40, 30));
  EXPECT_EQ(lists[2].distinct, 3U);
  EXPECT_THAT(lists.back().features, ElementsAre(0, 3));
  const auto unions = cae::unions_of(lists, many_runs(), 5);
  ASSERT_EQ(unions.size(), 1U);
  EXPECT_THAT(unions[0].features, ElementsAre(0, 2, 1));
  EXPECT_THAT(unions[0].systems, ElementsAre(6, 4, 2));
  EXPECT_THAT(unions[0].votes, ElementsAre(100, 90, 10));
}

TEST(CaeSystems, StabilityComparesDisjointRuns) {
  const auto curve = cae::stability_curve(many_runs(), {.k = 2, .refine = 0});
  EXPECT_EQ(curve[4].votes_replicated, 1);
  EXPECT_EQ(curve[9].votes_replicated, 0.5);
  EXPECT_EQ(curve[9].votes_with_all, 0.5);
  EXPECT_EQ(curve.back().runs, 300U);
  EXPECT_TRUE(std::isnan(curve.back().votes_replicated));
}

TEST(CaeSystems, TiesGoToTheSurerChoice) {
  const std::vector<cae::Run> runs{{{1, 2}, {0.6, 0.9}}};
  EXPECT_THAT(cae::most_voted(runs, 5), ElementsAre(2, 1));
}

}  // namespace
}  // namespace oncoloom::test
