#include "oncoloom/run/scheduler.hpp"

#include <atomic>

#include "oncoloom/core/error.hpp"
#include "oncoloom/run/directory.hpp"
#include "oncoloom/run/units.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

class Scheduling : public InScratch {
 protected:
  /// Each unit's first random number.
  std::vector<double> study(const Names& ids, run::Execution execution) {
    done = 0;
    std::vector<double> draws;
    const auto work = [&](run::Unit& unit) {
      if (ids[unit.index] == failing) throw Error("failed");
      ++done;
      Archive result;
      result.set_number("draw", unit.random.uniform());
      return result;
    };
    for (const Archive& result : run::Scheduler(execution, monitor).run("test", ids, work)) {
      draws.push_back(result.number("draw"));
    }
    return draws;
  }
  std::vector<double> kept_study(const Names& ids, std::optional<run::Shard> shard = {}) {
    run::Directory directory(path("run"), provenance, {"table.tsv"});
    return study(ids, {.directory = &directory, .shard = shard});
  }

  run::Provenance provenance{
      .command = "test", .options = {{"--lr", "0.1"}}, .inputs = {{"--in", {"a.tsv", "1 byte"}}}};
  const Names twelve = numbered_names("unit", 12);
  std::atomic<int> done = 0;
  std::string failing;
};

TEST_F(Scheduling, AResultDependsOnTheSeedAndIdAlone) {
  const std::vector<double> serial = study(twelve, {});
  EXPECT_EQ(study(twelve, {.threads = 3}), serial);
  EXPECT_THAT(study({twelve[7], twelve[2]}, {}), ElementsAre(serial[7], serial[2]));
  EXPECT_NE(study(twelve, {.seed = 2}), serial);
}

TEST_F(Scheduling, TheLastCallDoesWhatShardsLeft) {
  const std::vector<double> expected = study(twelve, {});
  EXPECT_THROW(kept_study(twelve, run::Shard{3, 3}), run::ShardFinished);
  EXPECT_THROW(kept_study(twelve, run::Shard{1, 3}), run::ShardFinished);
  EXPECT_EQ(kept_study(twelve), expected);
  EXPECT_EQ(done, 4);
}

TEST_F(Scheduling, FinishedUnitsOutliveAFailureAndDamagedOnesAreRedone) {
  const std::vector<double> expected = study(twelve, {});
  failing = twelve[5];
  EXPECT_THROW(kept_study(twelve), Error);
  failing.clear();
  EXPECT_EQ(kept_study(twelve), expected);
  EXPECT_EQ(done, 7);
  ok("truncate -s -3 run/units/*");
  EXPECT_EQ(kept_study(twelve), expected);
  EXPECT_EQ(done, 12);
  EXPECT_THAT(monitor.messages, Contains(HasSubstr("ignoring it")));
}

TEST_F(Scheduling, ManyUnitsMakeFewFiles) {
  const Names many = numbered_names("unit", 69000);
  const std::vector<double> first = kept_study(many);
  EXPECT_EQ(kept_study(many), first);
  EXPECT_EQ(done, 0);
  EXPECT_LT(to_number(ok("ls run/units | wc -l")), 10);
}

TEST_F(Scheduling, SlowUnitsAreSafeAtOnceAndStillMakeOneFile) {
  run::Directory directory(path("run"), provenance, {});
  const Archive result{.arrays = {{"values", Matrix<float>(1, 10)}}};
  run::UnitStore store(directory.units());
  for (std::size_t i = 0; i < twelve.size(); ++i) {
    store.add(twelve[i], result);
    store.publish();
    std::size_t stored = 0;
    run::UnitStore(directory.units()).load(monitor, [&](const run::UnitResults& units) {
      stored += units.size();
    });
    EXPECT_EQ(stored, i + 1);
  }
  EXPECT_EQ(ok("ls -A run/units | wc -l"), "1\n");
}

TEST_F(Scheduling, RunsAreNeverMixed) {
  run::Provenance other = provenance;
  other.options["--lr"] = "0.2";
  run::Directory rival(path("run"), other, {});  // opened while the directory was still free
  kept_study(twelve);
  EXPECT_THAT(error_of([&] { study(twelve, {.directory = &rival}); }), HasSubstr("with --lr 0.1, not 0.2"));
  provenance.inputs["--in"].path = "moved.tsv";
  EXPECT_EQ(kept_study(twelve).size(), 12U);
  provenance.inputs["--in"].fingerprint = "2 bytes";
  EXPECT_THAT(error_of([&] { kept_study(twelve); }), HasSubstr("other data than --in moved.tsv"));
}

}  // namespace
}  // namespace oncoloom::test
