#include "oncoloom/report/genomic.hpp"

#include "support/files.hpp"

namespace oncoloom::test {
namespace {

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(GenomicFigures, NamesStayTextAndCoordinatesFinite) {
  const std::string name = "<b>";
  for (const double p : {0.0, 0.5, not_available}) {
    for (const std::string& figure :
         {svg(report::QuantilePlot{name, {name, name}, {{p}, {}}}), svg(report::Manhattan{name}),
          svg(report::Manhattan{name, {name, name}, {name}, {{1, 7, p, true, 0}}}),
          svg(report::Dendrogram{name}), svg(report::Dendrogram{name, {name, name}, {0, 1}, {{0, 1, p}}})}) {
      EXPECT_THAT(figure, HasSubstr("&#60;b&#62;"));
      EXPECT_THAT(figure, Not(testing::ContainsRegex("<b>|=\"[^\"]*(nan|inf)")));
    }
  }
}

TEST(GenomicFigures, ManyTestsGiveASmallFigureThatNamesItsPeak) {
  report::Manhattan manhattan{"p", {"1", "2"}, {"quiet", "PEAK"}};
  report::QuantilePlot quantiles{"p", {"all"}, {{}}};
  for (Index i = 0; i < 100000; ++i) {
    quantiles.p[0].push_back((i % 997 + 1) / 998.0);
    manhattan.tests.push_back({i % 2, i, quantiles.p[0].back()});
  }
  manhattan.tests.insert(manhattan.tests.end(), {{1, 5, 1e-20, true, 1}, {1, 90000, 1e-9, true, 1}});
  const std::string figure = svg(manhattan);
  EXPECT_EQ(occurrences(figure, ">PEAK<"), 1U);
  EXPECT_EQ(occurrences(figure, ">quiet<"), 0U);
  EXPECT_LT(occurrences(figure, "<circle"), 4000U);
  EXPECT_LT(occurrences(svg(quantiles), "<circle"), 1000U);
}

TEST(GenomicFigures, ADendrogramKeepsJoinedLeavesTogether) {
  const std::string figure =
      svg(report::Dendrogram{"h", {"a", "b", "c", "d"}, {0, 1, 0, 1}, {{0, 2, 1}, {1, 3, 2}, {2, 3, 5}}});
  EXPECT_THAT(figure, testing::ContainsRegex(">a<.*>c<.*>b<.*>d<"));
}

}  // namespace
}  // namespace oncoloom::test
