#include <cmath>
#include <numeric>

#include "oncoloom/cohort/follow_up.hpp"
#include "oncoloom/io/annotations.hpp"
#include "oncoloom/io/tables.hpp"
#include "support/files.hpp"

// Files as their publishers wrote them, against the reading that comes with them.
namespace oncoloom::test {
namespace {

class Publishers : public OnRealData {
 protected:
  void expect(const std::string& fact, double actual) const {
    EXPECT_NEAR(actual, to_number(facts.at(fact)), 1e-9 * std::abs(actual)) << fact;
  }
  void expect_count(const std::string& fact, std::size_t actual) const {
    expect(fact, static_cast<double>(actual));
  }
  void expect_shape(const Labels& table) const {
    expect_count("samples", table.samples.size());
    expect_count("features", table.features.size());
  }

  void check_maf(const io::Source& source) {
    const auto pairs = [](const io::Maf& maf) {
      const Indices counts = maf.table.values.column_counts();
      return std::reduce(counts.begin(), counts.end());
    };
    const io::Maf maf = io::read_maf(source, {}, monitor);
    expect_shape(maf.table);
    expect("nonsilent_pairs", pairs(maf));
    if (facts.contains("nonsilent_pairs_filter_pass")) {
      expect("nonsilent_pairs_filter_pass", pairs(io::read_maf(source, {.pass_only = true}, monitor)));
    }
  }

  void check_matrix(const io::Source& source) {
    const auto table = io::read_table<double>(source, {}, monitor);
    const auto sum = [](std::span<const double> values) {
      return std::accumulate(values.begin(), values.end(), 0.0,
                             [](double a, double b) { return std::isnan(b) ? a : a + b; });
    };
    expect_shape(table);
    EXPECT_EQ(table.samples[0], facts["first_sample"]);
    EXPECT_EQ(table.features[0], facts["first_feature"]);
    expect("first_sample_sum", sum(table.values.row(0)));
    expect("total", sum(table.values.flat()));
    expect_count("missing",
                 std::ranges::count_if(table.values.flat(), [](double x) { return std::isnan(x); }));
  }

  void check_survival(const io::Source& source) {
    const Sheet sheet = io::read_sheet(source, monitor);
    EXPECT_EQ(sheet.id_title, facts["id"]);
    expect_count("samples", sheet.samples.size());
    const bool only_pfs = facts.contains("benefit");
    const auto subjects =
        cohort::follow_up(sheet, only_pfs ? "PFS_MONTHS" : "", only_pfs ? "PFS_STATUS" : "", monitor)
            .subjects;
    expect_count("usable", subjects.size());
    expect_count("events", std::ranges::count_if(subjects, &stats::Subject::event));
    expect("time_sum", std::accumulate(subjects.begin(), subjects.end(), 0.0,
                                       [](double sum, auto subject) { return sum + subject.time; }));
  }

  void check_sets(const io::Source& source) {
    const std::vector<GeneSet> sets = io::read_gene_sets(source, monitor);
    Names genes;
    for (const GeneSet& set : sets) genes.insert(genes.end(), set.genes.begin(), set.genes.end());
    expect_count("features", distinct(genes).size());
    EXPECT_EQ(facts.contains("sets") ? std::to_string(sets.size()) : sets[0].name,
              facts.contains("sets") ? facts["sets"] : facts["stable_id"]);
  }

  std::map<std::string, std::string> facts;
};

TEST_F(Publishers, FilesReadAsExpected) {
  const Tsv expected(read_file(data("formats/EXPECTED.tsv")));
  ASSERT_GT(expected.rows.size(), 50U);
  for (const auto& row : expected.rows) {
    const std::string& kind = row.at("kind");
    if (kind == "join") continue;  // see the tests of oncoloom-prep
    SCOPED_TRACE(row.at("file"));
    facts = row;
    for (const auto& fact : split(row.at("facts"), ';')) {
      facts[split(fact, '=')[0]] = fact.substr(fact.find('=') + 1);
    }
    const io::Source source(data("formats/" + row.at("file")));
    if (kind == "maf") {
      check_maf(source);
    } else if (kind == "survival") {
      check_survival(source);
    } else if (kind == "gmt" || kind == "gene_panel") {
      check_sets(source);
    } else if (kind == "case_list") {
      expect_count("samples", io::read_names(source, io::Listing::samples, monitor).size());
    } else if (kind == "id_map") {
      expect_count("features", io::read_name_map(source, monitor).size() - 1);  // less its header
    } else if (kind == "sample_map" || kind == "panel_map") {
      expect_shape(io::read_sheet(source, monitor));
    } else {
      check_matrix(source);
    }
  }
}

}  // namespace
}  // namespace oncoloom::test
