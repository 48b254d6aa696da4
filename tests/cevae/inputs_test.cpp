#include <fmt/format.h>

#include "oncoloom/core/random.hpp"
#include "support/files.hpp"

// What `estimate` reads besides mutations and outcomes: a burden, or any table with a treatment.
namespace oncoloom::test {
namespace {

class CevaeBurden : public InScratch {
 protected:
  CevaeBurden() {
    ok("oncoloom-cevae simulate --dir . --samples 400\n"
       "awk 'NR == 1 {print \"sample\\tage\\tMutation Count\"; next}"
       " {n = 0; for (i = 2; i <= NF; i++) n += $i; print $1 \"\\t\" NR \"\\t\" n}' mutations.tsv > "
       "burden.tsv");
  }
  const std::string command =
      "oncoloom-cevae estimate --outcome outcome.tsv --genes driver --runs 0 --mutations ";
};

TEST_F(CevaeBurden, IsTheSameCountedOrGivenAndRescuesAPanelOfOneGene) {
  const std::string counted = ok(command + "mutations.tsv");
  EXPECT_EQ(ok(command + "mutations.tsv --burden burden.tsv --dir run"), counted);
  EXPECT_EQ(ok("mv burden.tsv moved.tsv; " + command + "mutations.tsv --burden moved.tsv --dir run"),
            counted);
  fails(2, command + "mutations.tsv --dir run", "--burden");

  ok("cut -f 1,2 mutations.tsv > panel.tsv\n"
     "awk 'NR == 1 {split($0, gene); print \"Hugo_Symbol\\tTumor_Sample_Barcode\\tVariant_Classification\"; "
     "next}"
     " {print \"TTN\\t\" $1 \"\\tSilent\"; for (i = 2; i <= NF; i++) if ($i) print gene[i] \"\\t\" $1 "
     "\"\\tMissense_Mutation\"}'"
     " mutations.tsv > all.maf");
  const std::string given = ok(command + "panel.tsv --burden moved.tsv");
  EXPECT_EQ(ok(command + "panel.tsv --burden all.maf"), given);
  EXPECT_NEAR(Tsv(given).number({}, "effect"), 0.5, 0.35);
  const Tsv none(ok(command + "panel.tsv --burden none"));
  EXPECT_NEAR(none.number({}, "effect"), none.number({}, "difference"), 0.01);
}

TEST_F(CevaeBurden, MustBeNamedAndNotNegative) {
  fails(1, "sed 1s/Count/Load/ burden.tsv | " + command + "mutations.tsv --burden -", "--burden-column");
  fails(1, "sed '3s/[0-9]*$/-1/' burden.tsv | " + command + "mutations.tsv --burden -", ":3: column 3");
  fails(2, command + "mutations.tsv --burden-column age", "needs --burden FILE");
}

/// The old and those at site C get the drug more often, and fare worse. It lowers the pressure by 5.
class CevaeTable : public InScratch {
 protected:
  CevaeTable() {
    Random random(3);
    std::string text = "patient,arm,treated,age,site,smoker,pressure,note\n";
    for (int i = 0; i < 600; ++i) {
      const double age = random.normal();
      const Index site = random.below(3);
      const bool treated = random.chance_logit(age + (site == 2 ? 1 : -1));
      const double pressure = 120 + 8 * age + (site == 2 ? 6 : 0) - (treated ? 5 : 0) + 4 * random.normal();
      text += fmt::format("p{},{},{},{},{},{},{},seen {}\n", i, treated ? "drug" : "placebo",
                          treated ? "Yes" : "No", i == 7 ? "NA" : std::to_string(60 + 10 * age), "ABC"[site],
                          random.below(2), pressure, i);
    }
    write("trial.csv", text);
  }
  const std::string command = "oncoloom-cevae estimate --table trial.csv --column pressure ";
};

TEST_F(CevaeTable, RecoversAnEffectWhoseSignThePlainDifferenceGetsWrong) {
  const Tsv found(ok(command + "--treatment arm=drug --ignore treated,note --dir run"));
  EXPECT_EQ(found.number({{"gene", "arm=drug"}}, "samples"), 599);
  EXPECT_GT(found.number({}, "difference"), 1);
  EXPECT_NEAR(found.number({}, "effect"), -5, 1);
  EXPECT_NEAR(found.number({}, "cevae"), -5, 2);
  const Tsv samples(read("run/samples.tsv"));
  double sum = 0;
  for (const auto& effect : samples.column("cevae")) sum += to_number(effect);
  EXPECT_NEAR(sum / 599, found.number({}, "cevae"), 1e-6);
  EXPECT_THAT(read("run/figures/overlap_1.svg"), HasSubstr("Untreated"));

  const Tsv by_flag(ok(command + "--treatment treated --proxies 'age,s*' --runs 0"));
  EXPECT_EQ(by_flag.number({}, "difference"), found.number({}, "difference"));
}

TEST_F(CevaeTable, MayHaveEmptyColumnsAndItsOutcomesElsewhere) {
  const std::string flags = " --treatment treated --ignore arm,note --runs 0";
  const std::string expected = ok(command + flags);
  ok("cut -d , -f 1,4,7 trial.csv > outcomes.csv; sed -i '1s/$/,blank/; 2,$s/$/,/' trial.csv");
  EXPECT_EQ(ok(command + flags + " --outcome outcomes.csv"), expected);
  EXPECT_EQ(ok(command + flags + " --outcome trial.csv"), expected);
}

TEST_F(CevaeTable, SaysWhatIsWrongWithItsColumns) {
  const Tsv twice(ok(command + "--treatment treated --ignore note --runs 0"));
  EXPECT_THAT(twice.column("status"), ElementsAre("poor_overlap"));
  fails(1, command + "--treatment arm", "--treatment arm=VALUE");
  fails(1, command + "--treatment arm=Drug", "its values are drug");
  fails(1, command + "--treatment treated", "remove columns of ids");
  fails(1, command + "--treatment treated --proxies 'z*'", "nothing is named");
  fails(1, "oncoloom-cevae estimate --table trial.csv --treatment treated --column site", "must be numeric");
  fails(2, "oncoloom-cevae estimate --table trial.csv --treatment smoker --column smoker",
        "both the treatment");
  fails(2, "oncoloom-cevae estimate --table trial.csv --treatment treated", "--column");
  fails(2, command, "need --treatment");
}

}  // namespace
}  // namespace oncoloom::test
