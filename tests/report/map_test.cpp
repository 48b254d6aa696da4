#include "oncoloom/report/map.hpp"

#include <cmath>

#include "support/files.hpp"

namespace oncoloom::test {
namespace {

TEST(MapFigure, NamesStayTextAndAnyNumbersGiveFiniteCoordinates) {
  const std::string figure = svg(report::Map{{{"<b>", {1, 1, not_available}, {2, 2, HUGE_VAL}}, {"empty"}}});
  EXPECT_THAT(figure, HasSubstr("&#60;b&#62;"));
  EXPECT_THAT(figure, Not(testing::AnyOf(HasSubstr("nan"), HasSubstr("inf"), HasSubstr("empty"))));
}

}  // namespace
}  // namespace oncoloom::test
