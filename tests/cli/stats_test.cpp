#include <cmath>

#include "support/files.hpp"

namespace oncoloom::test {
namespace {

using Stats = InScratch;

TEST_F(Stats, SurvivalReadsEveryCodingAlike) {
  write("m.tsv", "sample\tg\na\t1\nb\t0\nc\t1\nd\t0\ne\t0\n");
  const auto result = [&](const std::string& clinical) {
    write("c.tsv", clinical);
    return ok("oncoloom-stats survival --matrix m.tsv --survival c.tsv");
  };
  const std::string expected = result("id\tOS\tOS.time\na\t1\t1\nb\t1\t2\nc\t1\t3\nd\t0\t4\n");
  // At the three deaths the carriers expect 1/2, 1/3 and 1/2, with variances 1/4, 2/9 and 1/4.
  EXPECT_NEAR(Tsv(expected).number({}, "p"), std::erfc((2 - 4.0 / 3) / std::sqrt(13.0 / 18) / std::sqrt(2)),
              1e-9);
  for (const char* clinical : {
           "id\ttime\tstatus\na\t1\t2\nb\t2\t2\nc\t3\t2\nd\t4\t1\ne\t-Inf\t1\n",
           "sample\t_OS\t_OS_IND\na\t1\tTRUE\nb\t2\tTRUE\nc\t3\tTRUE\nd\t4\tFALSE\ne\t-3\tTRUE\n",
           "PATIENT_ID\tOS_STATUS\tOS_MONTHS\na\t1:DECEASED\t1\nb\t1:DECEASED\t2\nc\t1:DECEASED\t3\nd\t0:"
           "LIVING\t4\ne\t[Not Available]\t5\n",
           "case_id\tcase_submitter_id\tvital_status\tdays_to_death\tdays_to_last_follow_"
           "up\ttreatment\nw\ta\tDead\t1\t'--\tx\nw\ta\tDead\t1\t'--\ty\n"
           "x\tb\tDead\t2\t1\tx\ny\tc\tDead\t3\t0\tx\nz\td\tAlive\t'--\t4\tx\n",
       }) {
    EXPECT_EQ(result(clinical), expected) << clinical;
  }
  fails(1, "printf 'id,time,status\\na,1,0\\nb,2,2\\n' | oncoloom-stats survival --matrix m.tsv --survival -",
        "in a column that also has 2");
  fails(1, "printf 'id,PFS,PFS.time\\na,1,5\\n' | oncoloom-stats survival --matrix m.tsv --survival -",
        "name them with --time and --event");
}

TEST_F(Stats, SurvivalOfASetIsThatOfItsUnionAndGroupsAreApart) {
  write("m.tsv",
        "id\ttime\tstatus\tx\ty\tunion\tsite\na\t1\t1\t1\t0\t1\tp\nb\t2\t1\t0\t0\t0\tp\nc\t3\t1\t0\t1\t1\tp\n"
        "d\t4\t0\t0\t0\t0\tp\n"
        "e\t1\t1\t0\t0\t0\tq\nf\t2\t0\t1\t1\t1\tq\n");
  const std::string command = "oncoloom-stats survival --matrix m.tsv --survival m.tsv ";
  EXPECT_EQ(ok(command + "--gene-sets <(printf 'union\\tna\\tx\\ty\\tabsent\\n')"),
            ok(command + "--features union"));
  const Tsv apart(ok(command + "--features union --by site"));
  const Tsv alone(
      ok("head -n 5 m.tsv | oncoloom-stats survival --matrix - --survival m.tsv --features union"));
  EXPECT_EQ(apart.number({{"group", "p"}}, "hr"), alone.number({}, "hr"));
  EXPECT_EQ(apart.find({{"group", "q"}}).at("note"), "separation");
}

TEST_F(Stats, EnrichmentCountsWithinTheUniverse) {
  const Tsv table(
      ok("oncoloom-stats enrich --list <(printf "
         "'rank\\tfeature\\n1\\ta\\n2\\tb\\n3\\tc\\n4\\te\\n5\\tforeign\\n') "
         "--gene-sets <(printf 'cancer\\tgene\\nX\\ta\\nX\\tb\\nX\\tc\\nX\\td\\nX\\tforeign\\n') --universe "
         "<(echo a,b,c,d,e,f,g,h)"));
  EXPECT_NEAR(table.number({{"set", "X"}, {"genes", "a,b,c"}, {"size", "4"}, {"odds_ratio", "9"}}, "p"),
              17.0 / 70, 1e-9);
}

TEST_F(Stats, CooccurrenceLeavesOutUntestedSamples) {
  write("m.tsv",
        "id\tx\ty\na\t1\t0\nb\t1\t0\nc\t1\t0\nd\t1\t1\ne\t0\t1\nf\t0\t1\ng\t0\t1\nh\t0\t0\ni\t1\tNA\n");
  const Tsv table(ok("oncoloom-stats cooccur --matrix m.tsv"));
  EXPECT_NEAR(
      table.number({{"both", "1"}, {"only_a", "3"}, {"neither", "1"}, {"tendency", "exclusive"}}, "p"),
      34.0 / 70, 1e-9);
  fails(1, "sed s/NA/2/ m.tsv | oncoloom-stats cooccur --matrix -",
        "feature y, sample i: expected 0 or 1, found 2");
}

TEST_F(Stats, APerfectCorrelationOfFewSamplesIsNoDiscovery) {
  EXPECT_EQ(
      ok("printf 'id,x,y\\na,1,1\\nb,2,4\\nc,3,9\\n' | oncoloom-stats correlate --matrix - | cut -f 4,6"),
      "r\tq\n1\tNA\n");
}

class StatsAgainstR : public OnRealData {
 protected:
  void expect(double actual, const Tsv::Row& key, double tolerance) {
    if (!reference_) reference_ = std::make_unique<Tsv>(read_file(data("stats/expected.tsv")));
    const double value = reference_->number(key, "value");
    EXPECT_THAT(actual, testing::NanSensitiveDoubleNear(
                            value, std::isfinite(value) ? tolerance * std::abs(value) : 0))
        << testing::PrintToString(key);
  }
  [[nodiscard]] Tsv survival(const std::string& input, const std::string& flags) const {
    return Tsv(ok("cd $DATA/stats; oncoloom-stats survival --matrix " + input + " --survival " + input + " " +
                  flags));
  }
  void expect_cox(const Tsv& table, const std::string& input, const std::string& name,
                  const std::string& term) {
    for (const auto& [column, quantity] : Tsv::Row{
             {"hr", "hr:"}, {"ci_low", "hr_lower95:"}, {"ci_high", "hr_upper95:"}, {"cox_p", "wald_p:"}}) {
      expect(table.number({}, column),
             {{"test", "cox"}, {"input", input}, {"case", name}, {"quantity", quantity + term}}, 1e-6);
    }
  }

 private:
  std::unique_ptr<Tsv> reference_;
};

TEST_F(StatsAgainstR, LogRankAndCox) {
  for (const Names& test :
       {Names{"lung.tsv", "sex", "sex", "sex"}, Names{"lung.tsv", "age_median_split", "age", "high"},
        Names{"veteran.tsv", "trt", "trt", "trt"},
        Names{"surv_edge.tsv", "ties_and_time_zero", "group", "group"},
        Names{"acc.tsv", "TP53", "TP53", "TP53"}, Names{"acc.tsv", "CCNB1_median_split", "CCNB1", "high"}}) {
    const Tsv table = survival(test[0], "--features " + test[2]);
    expect(table.number({}, "p"),
           {{"test", "logrank"}, {"input", test[0]}, {"case", test[1]}, {"quantity", "p"}}, 1e-9);
    expect_cox(table, test[0], test[1], test[3]);
  }
  expect_cox(
      survival("lung.tsv", "--features age --predictor continuous --covariates <(cut -f 1,5,6 lung.tsv)"),
      "lung.tsv", "age_sex_ecog", "age");
  expect_cox(survival("veteran.tsv", "--features trt --covariates <(cut -f 1,6,7 veteran.tsv)"),
             "veteran.tsv", "trt_karno_age", "trt");
  const Tsv separated = survival("surv_edge.tsv", "--features no_event_group");
  expect(separated.number({{"note", "separation"}, {"hr", "0"}}, "p"),
         {{"test", "logrank"}, {"case", "no_event_group"}, {"quantity", "p"}}, 1e-9);
  EXPECT_EQ(survival("lung.tsv", "--features sex --covariates <(cut -f 1,5 lung.tsv)").column("note")[0],
            "no information");
}

TEST_F(StatsAgainstR, KaplanMeier) {
  const Tsv reference(read_file(data("stats/expected_km.tsv")));
  for (const auto& [input, feature] : Tsv::Row{
           {"lung.tsv", "sex"}, {"veteran.tsv", "trt"}, {"surv_edge.tsv", "group"}, {"acc.tsv", "TP53"}}) {
    static_cast<void>(survival(input, "--features " + feature + " --dir $SCRATCH/" + feature));
    const Tsv curves(read(feature + "/kaplan_meier.tsv"));
    EXPECT_GT(curves.rows.size(), 8U);
    for (const auto& step : curves.rows) {
      const Tsv::Row& expected = reference.find(
          {{"input", input}, {"group", feature + "=" + step.at("side")}, {"time", step.at("time")}});
      for (const auto& [ours, theirs] : Tsv::Row{{"at_risk", "n_risk"},
                                                 {"survival", "surv"},
                                                 {"ci_low", "lower_log"},
                                                 {"ci_high", "upper_log"}}) {
        ASSERT_THAT(to_number(step.at(ours)),
                    testing::NanSensitiveDoubleNear(to_number(expected.at(theirs)), 1e-9));
      }
    }
  }
}

TEST_F(StatsAgainstR, MannWhitneyAndCorrelation) {
  const auto extract = [&](const std::string& file, const std::string& name) {
    return "awk -v OFS='\\t' 'NR == 1 || $1 == \"" + name +
           "\" {$1 = NR == 1 ? \"id\" : \"s\" NR; print}' $DATA/stats/" + file + " > case.tsv; ";
  };
  for (const auto& name : distinct(Tsv(read_file(data("stats/mann_whitney.tsv"))).column("case"))) {
    const Tsv table(ok(extract("mann_whitney.tsv", name) +
                       "oncoloom-stats compare --matrix case.tsv --groups case.tsv --column group"));
    expect(table.number({}, "p"), {{"test", "mann_whitney"}, {"case", name}, {"quantity", "p"}}, 1e-9);
    expect(table.number({}, "n_group") * table.number({}, "n_rest") - table.number({{"group", "y"}}, "u"),
           {{"test", "mann_whitney"}, {"case", name}, {"quantity", "U"}}, 0);
  }
  for (const auto& name : distinct(Tsv(read_file(data("stats/correlation.tsv"))).column("case"))) {
    for (const std::string method : {"spearman", "pearson"}) {
      const Tsv table(ok(extract("correlation.tsv", name) +
                         "oncoloom-stats correlate --matrix case.tsv --method " + method));
      for (const std::string quantity : {"n", "r", "p"}) {
        expect(table.number({}, quantity), {{"test", method}, {"case", name}, {"quantity", quantity}}, 1e-9);
      }
    }
  }
}

TEST_F(StatsAgainstR, NormalsAreLeftOutOfSurvival) {
  const Tsv table(
      ok("cd $DATA/formats/tcga_kirc_xena; oncoloom-stats survival --matrix miRNA_HiSeq_gene.gz --survival "
         "KIRC_clinicalMatrix.gz"));
  EXPECT_EQ(table.number({{"feature", "MIMAT0000076"}, {"events", "72"}}, "n"), 238);
}

}  // namespace
}  // namespace oncoloom::test
