#include <cmath>

#include "oncoloom/compute/scores.hpp"
#include "oncoloom/stats/contingency.hpp"
#include "oncoloom/stats/inference.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

double choose(double n, double k) {
  return k < 0 || k > n ? 0 : std::tgamma(n + 1) / std::tgamma(k + 1) / std::tgamma(n - k + 1);
}

TEST(ExactTail, EqualsEnumeration) {
  const auto mass = [](const stats::TwoByTwo& t, double x) {
    return choose(t.a + t.b, x) * choose(t.c + t.d, t.a + t.c - x) / choose(t.a + t.b + t.c + t.d, t.a + t.c);
  };
  const std::vector<stats::TwoByTwo> strata{{3, 1, 1, 3}, {9, 2, 4, 12}, {2, 0, 5, 0}};
  double tail = 0;
  for (int x = 0; x <= 4; ++x) {
    for (int y = 0; y <= 11; ++y) tail += x + y >= 12 ? mass(strata[0], x) * mass(strata[1], y) : 0;
  }
  EXPECT_NEAR(stats::exact_upper_tail(strata), tail, 1e-14);
  EXPECT_NEAR(stats::exact_upper_tail(std::span(strata).first(1)), 17.0 / 70, 1e-15);  // Fisher's tea taster
}

TEST(OddsRatio, IsWoolfsForOneTableAndFiniteWithAnEmptyCell) {
  const stats::OddsRatio ratio = stats::odds_ratio(std::vector<stats::TwoByTwo>{{10, 20, 5, 40}});
  EXPECT_DOUBLE_EQ(ratio.estimate, 4);
  EXPECT_NEAR(ratio.high, 4 * std::exp(1.959964 * std::sqrt(0.1 + 0.05 + 0.2 + 0.025)), 1e-5);
  EXPECT_DOUBLE_EQ(stats::odds_ratio(std::vector<stats::TwoByTwo>{{2, 1, 0, 4}}).estimate,
                   2.5 * 4.5 / (1.5 * 0.5));
  EXPECT_TRUE(std::isnan(stats::odds_ratio(std::vector<stats::TwoByTwo>{{0, 3, 0, 4}}).estimate));
}

TEST(StudentsT, MatchesClosedForms) {
  EXPECT_NEAR(stats::t_two_sided(-1, 1), 0.5, 1e-14);
  EXPECT_NEAR(stats::t_two_sided(3, 2), 1 - 3 / std::sqrt(11), 1e-14);
  EXPECT_NEAR(stats::t_critical(0.05, 9), 2.262157, 1e-6);
}

TEST(StudentsT, MatchesROnBothSidesOfTheSeriesRange) {
  for (const auto& [t, freedom, p] :
       std::vector<std::array<double, 3>>{{0.5, 24, 0.621628722313987},
                                          {6.3, 24, 1.63710603557404e-06},
                                          {6.5, 24, 1.00981614093004e-06},
                                          {3, 23, 0.00639033132591771},
                                          {2, 998, 0.0457708879965624},
                                          {30, 998, 1.82030790115453e-141},
                                          {0.001, 500000, 0.99920211597112},
                                          {35, 500000, 4.76435937002226e-268}}) {
    EXPECT_NEAR(stats::t_two_sided(t, freedom) / p, 1, 1e-11) << t << " " << freedom;
  }
}

class AgainstR : public OnRealData {
 protected:
  static std::map<std::string, std::vector<Tsv::Row>> cases(const std::string& file) {
    std::map<std::string, std::vector<Tsv::Row>> grouped;
    for (const auto& row : Tsv(read_file(data("stats/" + file))).rows) grouped[row.at("case")].push_back(row);
    EXPECT_THAT(grouped, Not(IsEmpty()));
    return grouped;
  }
  static std::vector<stats::TwoByTwo> tables(const std::vector<Tsv::Row>& rows) {
    std::vector<stats::TwoByTwo> all;
    for (const auto& row : rows) {
      const auto cell = [&](const char* name) { return static_cast<Index>(to_number(row.at(name))); };
      all.push_back({cell("a"), cell("b"), cell("c"), cell("d")});
    }
    return all;
  }
  void expect(double actual, const std::string& test, const std::string& name, const std::string& quantity,
              double tolerance = 1e-9) {
    if (!expected_) expected_.emplace(read_file(data("stats/expected.tsv")));
    const double value = expected_->number({{"test", test}, {"case", name}, {"quantity", quantity}}, "value");
    EXPECT_THAT(actual,
                testing::NanSensitiveDoubleNear(value, std::isnan(value) ? 0 : tolerance * std::abs(value)))
        << name << " " << quantity;
  }

 private:
  std::optional<Tsv> expected_;
};

TEST_F(AgainstR, FisherAndMantelHaenszel) {
  for (const auto& [name, rows] : cases("fisher.tsv")) {
    expect(stats::exact_upper_tail(tables(rows)), "fisher", name, "p_greater", 1e-7);
    expect(stats::fisher_two_sided(tables(rows)[0]), "fisher", name, "p_two.sided", 1e-7);
  }
  for (const auto& [name, rows] : cases("cmh.tsv")) {
    const stats::OddsRatio ratio = stats::odds_ratio(tables(rows));
    expect(ratio.estimate, "cmh", name + ":corrected", "common_or");
    expect(ratio.low, "cmh", name + ":corrected", "or_lower95");
    expect(ratio.high, "cmh", name + ":corrected", "or_upper95");
  }
}

TEST_F(AgainstR, BenjaminiHochberg) {
  for (const auto& [name, rows] : cases("bh.tsv")) {
    std::vector<double> p;
    for (const auto& row : rows) p.push_back(to_number(row.at("p")));
    const std::vector<double> q = stats::benjamini_hochberg(p);
    for (std::size_t i = 0; i < q.size(); ++i) expect(q[i], "bh", name, "q:" + rows[i].at("row"));
  }
}

TEST_F(AgainstR, RankingScores) {
  for (const auto& [name, rows] : cases("roc.tsv")) {
    Matrix<float> scores(rows.size(), 1);
    BitMatrix truth(rows.size(), 1);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      scores(i, 0) = static_cast<float>(to_number(rows[i].at("score")));
      if (rows[i].at("label") == "1") truth.set(i, 0);
    }
    compute::BinaryScores found;
    compute::score_columns(scores, truth, 0, {&found, 1});
    expect(found.auroc, "auroc", name, "auroc");
    expect(found.aupr, "aupr", name, "average_precision");
  }
}

}  // namespace
}  // namespace oncoloom::test
