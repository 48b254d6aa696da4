#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "oncoloom/core/random.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "oncoloom/stats/ranks.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

class TableFaults : public InScratch {
 protected:
  /// Writes value(sample, feature) for samples s0, s1, ...
  void write_table(const std::string& name, const Names& features, Index samples,
                   const std::function<double(Index, Index)>& value) {
    std::string text = "sample";
    for (const auto& feature : features) text += "\t" + feature;
    for (Index i = 0; i < samples; ++i) {
      text += fmt::format("\ns{}", i);
      for (Index j = 0; j < features.size(); ++j) text += fmt::format("\t{}", value(i, j));
    }
    write(name, text + "\n");
  }

  /// One feature at three scales, a constant, and one with no value; and a clinical table.
  void write_scales() {
    write_table("m.tsv", {"plain", "huge", "tiny", "constant", "missing"}, 30, [](Index i, Index j) {
      const double x = i * i % 13 + i / 5.0;
      return std::array{x, x * 1e300, x * 1e-300, 0.1, not_available}[j];
    });
    write_table("c.tsv", {"days", "event", "arm"}, 30,
                [](Index i, Index j) { return std::array{i * 7 % 11, i % 3 > 0 ? 1U : 0U, i % 2}[j]; });
  }
};

TEST_F(TableFaults, SurvivalHoldsAtAnyScaleAndSaysWhatItCannotTest) {
  write_scales();
  const std::string survival = "oncoloom-stats survival --survival c.tsv --matrix ";
  for (const char* flags : {"", " --predictor continuous", " --covariates <(cut -f 1,4 c.tsv)"}) {
    const Tsv table(ok(survival + "m.tsv" + flags));
    for (const char* feature : {"huge", "tiny"}) {
      EXPECT_NEAR(table.number({{"feature", feature}}, "p"), table.number({{"feature", "plain"}}, "p"), 1e-9);
    }
    EXPECT_EQ(table.find({{"feature", "constant"}}).at("note"), "no variation");
    EXPECT_EQ(table.find({{"feature", "missing"}}).at("note"), "all missing");
  }
  const auto adjusted_for = [&](const std::string& field) {
    return Tsv(ok(survival + "c.tsv --features arm --covariates <(cut -f 1," + field + " m.tsv)"))
        .number({}, "hr");
  };
  EXPECT_NEAR(adjusted_for("3"), adjusted_for("2"), 1e-8);
  EXPECT_NEAR(adjusted_for("4"), adjusted_for("2"), 1e-8);
  EXPECT_NEAR(adjusted_for("5"), Tsv(ok(survival + "c.tsv --features arm")).number({}, "hr"), 1e-8);

  EXPECT_EQ(
      Tsv(ok("printf 'id,x\\ns1,0\\ns2,1\\ns4,2\\ns5,2\\ns7,2\\n' |" + survival + "-")).column("note")[0],
      "none above median");
  fails(1, "printf 'id,x\\ns0,1\\ns3,2\\n' |" + survival + "-", "none of the 2 matched samples has an event");
}

TEST_F(TableFaults, AnOutlierIsNotTakenForSeparation) {
  // Sample 0 is censored first and sample 1 dies next, so neither says anything about a positive slope.
  write_table("c.tsv", {"time", "status"}, 40, [](Index i, Index j) { return j == 0 ? i : std::min(i, 1U); });
  write_table("m.tsv", {"censored", "dead", "plain"}, 40,
              [](Index i, Index j) { return i == j ? 1e12 : i * 5 % 7 - i / 10.0; });
  const std::string survival = "oncoloom-stats survival --survival c.tsv --predictor continuous --matrix ";
  const Tsv table(ok(survival + "m.tsv"));
  EXPECT_NEAR(table.number({{"feature", "censored"}}, "hr"),
              Tsv(ok("sed /^s0/d m.tsv |" + survival + "- --features censored")).number({}, "hr"), 1e-8);
  EXPECT_EQ(table.find({{"feature", "dead"}, {"hr", "NA"}}).at("note"), "no convergence");
}

TEST_F(TableFaults, ZScoresAndCorrelationsHoldAtAnyScale) {
  write_scales();
  const Tsv z(ok("oncoloom-prep matrix m.tsv --normalise z-score"));
  const Tsv edges(ok("oncoloom-stats correlate --matrix m.tsv --method pearson --dir run"));
  const Tsv::Row first{{"sample", "s0"}, {"constant", "0"}, {"missing", "NA"}};
  EXPECT_NEAR(z.number(first, "huge"), z.number(first, "plain"), 1e-12);
  EXPECT_NEAR(z.number(first, "tiny"), z.number(first, "plain"), 1e-12);
  EXPECT_THAT(edges.column("r"), ElementsAre("1", "1", "1", "NA", "NA", "NA", "NA", "NA", "NA", "NA"));
  fails(1, "head -n 3 m.tsv | oncoloom-stats correlate --matrix -", "needs three samples");
  fails(1, "oncoloom-stats correlate --matrix m.tsv --features plain", "no pair to test");
}

TEST_F(TableFaults, NothingTestableGivesNoFinding) {
  write_scales();
  for (const char* command :
       {"correlate", "compare --groups c.tsv --column arm", "survival --survival c.tsv"}) {
    const Tsv table(ok(fmt::format(
        "rm -rf run; oncoloom-stats {} --matrix m.tsv --features constant,missing --dir run", command)));
    EXPECT_THAT(table.column("p"), testing::Each("NA"));
    EXPECT_THAT(read("run/report.html"), Not(HasSubstr("nan")));
  }
  EXPECT_EQ(
      Tsv(ok("printf 'id,x,y\\na,1,NA\\nb,NA,1\\n' | oncoloom-stats cooccur --matrix -")).column("p")[0],
      "NA");
}

TEST_F(TableFaults, CorrelationsAroundMissingValuesAreThoseOfTheSharedSamples) {
  Random random(1);
  Matrix<double> values(41, 9);
  for (Index i = 0; i < 41; ++i) {
    for (Index j = 0; j < 9; ++j) {
      values(i, j) =
          random.chance(j / 20.0) ? not_available : std::round(random.normal() * (1 + j % 3 * 9) + i / 9.0);
    }
  }
  values(0, 0) = 1e100;
  values(0, 8) = not_available;
  const Names names = numbered_names("f", 9);
  write_table("m.tsv", names, 41, std::cref(values));
  for (const bool ranks : {false, true}) {
    const std::string command =
        fmt::format("oncoloom-stats correlate --matrix m.tsv --method {}", ranks ? "spearman" : "pearson");
    const Tsv edges(ok(command));
    EXPECT_EQ(edges.rows.size(), 36U);
    for (const auto& edge : edges.rows) {
      std::vector<double> x = values.column(NameIndex(names).find(edge.at("feature_a")));
      std::vector<double> y = values.column(NameIndex(names).find(edge.at("feature_b")));
      const Indices shared = indices_where(41, [&](Index i) { return !std::isnan(x[i] + y[i]); });
      for (auto* side : {&x, &y})
        *side = ranks ? stats::rank(pick(*side, shared)).values : pick(*side, shared);
      EXPECT_NEAR(to_number(edge.at("r")), stats::pearson(x, y), 1e-9);
      EXPECT_EQ(to_number(edge.at("n")), shared.size());
    }
  }
}

TEST_F(TableFaults, FiltersChangeNoQ) {
  Random random(1);
  write_table("m.tsv", numbered_names("f", 70), 300, [&](Index i, Index j) {
    return random.chance(0.01) ? not_available : random.normal() + i * j / 5000.0;
  });
  const std::string command = "oncoloom-stats correlate --matrix m.tsv ";
  ok(command + "-o all.tsv");
  for (const auto& [flags, test] : Tsv::Row{{"--max-q 0.01", "$6 <= 0.01"},
                                            {"--min-r 0.45", "$4 >= 0.45"},
                                            {"--min-r 0.1 --max-q 1e-9", "$6 <= 1e-9"}}) {
    const std::string kept = ok(command + flags);
    EXPECT_GT(kept.size(), 1000U);
    EXPECT_TRUE(kept == ok("awk 'NR == 1 || " + test + "' all.tsv")) << flags;
  }
  EXPECT_THAT(Tsv(ok(command + "--min-r 1 --dir run")).rows, IsEmpty());
}

TEST_F(TableFaults, TheStrongestComesFirstWherePUnderflows) {
  Random random(1);
  write_table("m.tsv", {"a", "b", "c"}, 3000,
              [&](Index i, Index j) { return i + random.normal() * (j == 0 ? 200 : 20); });
  const Tsv edges(ok("oncoloom-stats correlate --matrix m.tsv"));
  EXPECT_THAT(edges.column("p"), testing::Each("0"));
  EXPECT_EQ(edges.column("feature_a")[0], "b");
}

TEST_F(TableFaults, ComparisonsOfManyGroupsHaveTheRightMedians) {
  const auto value = [](Index i) { return i % 17 == 0 ? not_available : i * i % 101; };
  write_table("m.tsv", {"x", "group"}, 600, [&](Index i, Index j) { return j == 0 ? value(i) : i % 150; });
  const Tsv table(
      ok("oncoloom-stats compare --matrix m.tsv --features x --groups m.tsv --column group --dir run"));
  EXPECT_EQ(table.rows.size(), 150U);
  for (const auto& row : table.rows) {
    std::array<std::vector<double>, 2> sides;
    for (Index i = 0; i < 600; ++i) {
      if (!std::isnan(value(i))) sides[i % 150 == to_number(row.at("group")) ? 0 : 1].push_back(value(i));
    }
    EXPECT_EQ(to_number(row.at("median_group")), stats::quantile(sides[0], 0.5));
    EXPECT_EQ(to_number(row.at("median_rest")), stats::quantile(sides[1], 0.5));
  }
}

TEST_F(TableFaults, AMafGivesWhatItsMatrixDoes) {
  write_scales();
  std::string maf = "Hugo_Symbol\tTumor_Sample_Barcode\n";
  for (Index i = 0; i < 90; ++i) maf += fmt::format("g{}\ts{}\n", i * i % 7, i % 31);
  write("m.maf", maf);
  ok("oncoloom-prep sga --maf m.maf -o sga.tsv; printf 'set\\tna\\tg0\\tg1\\n' > sets.gmt");
  for (const char* command :
       {"oncoloom-stats survival --survival c.tsv --by arm --matrix", "oncoloom-stats cooccur --matrix",
        "oncoloom-stats survival --survival c.tsv --gene-sets sets.gmt --matrix", "oncoloom-prep join c.tsv",
        "oncoloom-stats correlate --matrix m.tsv --with",
        "oncoloom-stats compare --matrix m.tsv --column g1 --groups",
        "oncoloom-stats compare --groups c.tsv --column arm --features g1,g4 --matrix"}) {
    EXPECT_EQ(ok(fmt::format("{} m.maf", command)), ok(fmt::format("{} sga.tsv", command))) << command;
  }
}

TEST_F(TableFaults, TooManyPairsAreRefusedAtOnce) {
  write_table("m.tsv", numbered_names("f", 90000), 3, [](Index i, Index j) { return (i + j) % 2; });
  fails(1, "oncoloom-stats correlate --matrix m.tsv --min-r 0.9", "more than the limit");
  fails(1, "cut -f -50000 m.tsv | SLURM_MEM_PER_NODE=2000 oncoloom-stats correlate --matrix -",
        "keep fewer with --min-r");
  fails(1, "SLURM_MEM_PER_NODE=2000 oncoloom-stats cooccur --matrix m.tsv --top 50000", "lower --top");
}

TEST_F(TableFaults, SgaSaysWhenAFlagFindsNothingToActOn) {
  write("m.maf", "Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\nA\ts\tSilent\n");
  EXPECT_THAT(shell("oncoloom-prep sga --maf m.maf --classes silent,Misense --pass-only").err,
              testing::AllOf(HasSubstr("no call of the class Misense"), HasSubstr("no column FILTER")));
  fails(1, "cut -f 1,2 m.maf | oncoloom-prep sga --maf - --classes Silent",
        "needs a column Variant_Classification");
}

TEST_F(TableFaults, AMafOfManyPartsGivesEveryCallOnAnyThreads) {
  std::string maf = "Hugo_Symbol\tTumor_Sample_Barcode\n";
  std::array<std::array<bool, 1009>, 50> called{};
  Random random(1);
  for (Index i = 0; i < 40000; ++i) {
    const Index sample = i % 5 == 0 ? random.below(50) : i / 800;
    const Index gene = i % 1009;
    called[sample][gene] = true;
    maf += fmt::format("gene{:04}\ta_long_sample_id_{:02}\n", gene, sample);
  }
  write("m.maf", maf);
  std::string expected;
  for (const auto& genes : called) expected += fmt::format("{:d}\n", fmt::join(genes, "\t"));
  for (const char* threads : {"1", "3"}) {
    EXPECT_TRUE(ok(fmt::format("oncoloom-prep sga --maf m.maf --threads {} | tail -n +2 | cut -f 2-",
                               threads)) == expected);
  }
}

TEST_F(TableFaults, FiguresDoNotGrowWithThePatients) {
  Random random(1);
  write_table("m.tsv", {"x", "time", "status"}, 30000,
              [&](Index /*i*/, Index j) { return j == 2 ? random.below(2) : std::exp(2 * random.normal()); });
  ok("oncoloom-stats survival --matrix m.tsv --features x --survival m.tsv --dir a");
  ok("oncoloom-stats compare --matrix m.tsv --features x --groups m.tsv --column status --dir b");
  EXPECT_LT(read("a/report.html").size() + read("b/report.html").size(), 500000U);
}

TEST_F(TableFaults, ANameInBothMatricesIsTwoNodes) {
  write_scales();
  ok("oncoloom-stats correlate --matrix m.tsv --features plain --with <(cut -f 1,2 m.tsv) --dir run");
  EXPECT_THAT(read("run/graph.dot"), testing::AllOf(HasSubstr("plain (with)"), HasSubstr("n0 -- n1")));
}

}  // namespace
}  // namespace oncoloom::test
