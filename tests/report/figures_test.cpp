#include "oncoloom/report/figures.hpp"

#include <limits>

#include "oncoloom/report/page.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

using Reals = std::vector<double>;

/// One of each kind, with `name` wherever there is text, and `values` wherever there are numbers.
Names every_figure(const std::string& name, const Reals& values) {
  const Names names(values.size(), name);
  report::Forest forest{name, true};
  report::KaplanMeier curves{name, name, {{name}, {name}}};
  report::Graph graph;
  for (const double value : values) {
    forest.rows.push_back({name, value, value, value});
    curves.curves[0].steps.push_back({value, 0.5, value, value, 3, true});
    graph.edges.push_back({name, name + std::to_string(value)});
  }
  return {svg(report::Lines{name, name, {{name, values, values}, {name}}}),
          svg(report::Scatter{name, name, {{name, values, values}}, true}),
          svg(report::Histogram{name, name, values}),
          svg(report::Bars{name, names, values}),
          svg(report::Boxes{name, {name}, {values}}),
          svg(report::Heatmap{name, names, {name}, as_row(values).transposed()}),
          svg(report::Overlap{name, {name}, {names}}),
          svg(forest),
          svg(curves),
          svg(graph),
          svg(report::Graph{true, graph.edges})};
}

TEST(Figures, NamesStayText) {
  for (const auto& figure : every_figure("<b>&\"\x01", {1, 2})) {
    EXPECT_THAT(figure, HasSubstr("&#60;b&#62;&#38;&#34; "));
    EXPECT_THAT(figure, Not(HasSubstr("<b>")));
  }
  EXPECT_THAT(dot(report::Graph{false, {{"a\"];\\N", "b"}}}), HasSubstr(R"(n0 [label="a&#34;];\\N"])"));
}

TEST(Figures, AnyNumbersGiveFiniteCoordinates) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (const Reals& values : {Reals{}, Reals{0}, Reals{5, 5}, Reals{not_available},
                              Reals{-infinity, 0, 1e-320, 1e300, infinity}, Reals{1e9, 1e9 + 1e-6}}) {
    for (const auto& figure : every_figure("x", values)) {
      EXPECT_THAT(figure, Not(testing::ContainsRegex("=\"[^\"]*(nan|inf)")))
          << testing::PrintToString(values);
    }
  }
}

TEST(Figures, KaplanMeierCountsThoseAtRiskAtEachTick) {
  const std::string figure = svg(report::KaplanMeier{
      "t", "", {{"a", {{5, 0.9, 0.8, 1, 77}, {25, 0.5, 0.4, 0.6, 66}, {48, 0.2, 0.1, 0.3, 11}}}}});
  Names numbers;
  for (const auto& line : split(figure.substr(figure.find("Number at risk")), '\n')) {
    if (line.find("middle") != std::string::npos) numbers.push_back(split(split(line, '>')[1], '<')[0]);
  }
  EXPECT_THAT(numbers, ElementsAre("77", "66", "66", "11", "11", "0"));  // at 0, 10, ..., 50
}

TEST(Figures, ADendrogramOrdersItsRows) {
  const std::string figure =
      svg(report::Heatmap{"", {"AAA", "BBB", "CCC"}, {}, Matrix<double>(3, 1), {{0, 2, 1}, {2, 1, 2}}});
  EXPECT_LT(figure.find(">AAA<"), figure.find(">CCC<"));
  EXPECT_LT(figure.find(">CCC<"), figure.find(">BBB<"));
}

using Page = InScratch;

TEST_F(Page, ItsCommandCanBePastedIntoAShell) {
  const Names words{"printf", "[%s]", "it's", "$(touch x) *", "", "a=b"};
  EXPECT_EQ(ok(report::shell_command(words)), "[it's][$(touch x) *][][a=b]");
}

TEST_F(Page, ShowsTheResultFirstAndUsersTextAsText) {
  write("<i>.tsv",
        "id\ttime\tstatus\t<script>\na\t1\t1\t1\nb\t2\t1\t0\nc\t3\t1\t1\nd\t4\t0\t0\n<img>\tNA\t1\t0\n");
  ok("oncoloom-stats survival --matrix '<i>.tsv' --survival '<i>.tsv' --features '<script>' --dir run");
  const std::string page = read("run/report.html");
  EXPECT_THAT(page,
              testing::ContainsRegex(
                  "&#60;script&#62;: HR .*<table>.*<svg.*What was dropped.*&#60;img&#62;.*The command"));
  EXPECT_THAT(page, Not(testing::ContainsRegex("<script|<img|<i>|src=|href=\"http")));
  EXPECT_THAT(page, HasSubstr(read("run/figures/kaplan_meier_1.svg")));
}

}  // namespace
}  // namespace oncoloom::test
