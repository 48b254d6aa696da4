#include "cuda/support.hpp"

namespace oncoloom::test {
namespace {

const std::string simulate_rinn =
    "oncoloom-rinn simulate --dir made --samples 600 --outputs 900 >/dev/null\n";
const std::string rinn_inputs = " --sga made/sga.tsv --deg made/deg.tsv";

using WithoutGpu = InScratch;

TEST_F(WithoutGpu, TheDeviceIsRefusedBeforeAnythingIsWritten) {
  ok(simulate_rinn);
  fails(1, "CUDA_VISIBLE_DEVICES= oncoloom-rinn train --device cuda --dir run" + rinn_inputs,
        "pass --device cpu");
  EXPECT_FALSE(exists("run"));
  fails(2, "oncoloom-rinn train --device cuda --dry-run" + rinn_inputs,
        "--dry-run can time only --device cpu");
}

using GpuCommands = OnGpu;

TEST_F(GpuCommands, EveryCommandThatHasTheFlagRuns) {
  const std::string ran = ok(R"sh(
    for tool in rinn cevae cae; do
      mkdir $tool && cd $tool && "$SOURCE/tests/cli/small_inputs.sh" $tool
      grep "^$tool " "$SOURCE/tests/cli/commands.txt" | while read -r _ command flags; do
        [[ $(oncoloom-$tool $command --help) == *--device* ]] || continue
        oncoloom-$tool $command $flags --device cuda --dir $command >gpu.tsv
        oncoloom-$tool $command $flags >cpu.tsv
        [[ $(head -n 1 gpu.tsv) == "$(head -n 1 cpu.tsv)" && $(wc -l <gpu.tsv) == $(wc -l <cpu.tsv) ]]
        grep -q '"gpu"' $command/run.json
        echo $command
      done
      cd ..
    done)sh");
  EXPECT_EQ(ran, "train\nsearch\nevaluate\nestimate\nselect\ncompare\ntune\noverlap\n");
}

// Alone, a network has a team of blocks; among hundreds it has one.
TEST_F(GpuCommands, NeitherThreadsNorShardsNorCompanyChangeAResult) {
  const std::string search =
      "oncoloom-rinn search --device cuda --trials 700 --folds 1 --bracket 1 --refit 0 --epochs 2 --hidden "
      "40:200" +
      rinn_inputs;
  ok(simulate_rinn + search + " --shard 5/350 --dir run --threads 1");
  EXPECT_EQ(ok(search + " --dir run --threads 2"), ok(search));
}

TEST_F(GpuCommands, ShardsOfBothDevicesMeetAndTheCpuUsesTheModel) {
  const std::string search =
      "oncoloom-rinn search --trials 4 --folds 1 --bracket 1 --refit 1 --epochs 60 --dir run" + rinn_inputs;
  ok(simulate_rinn + search + " --shard 1/2");
  const Outcome rest = shell(search + " --device cuda");
  EXPECT_THAT(rest.err, HasSubstr("2 of 4 units are already done"));
  EXPECT_EQ(ok(search), rest.out);
  EXPECT_EQ(Tsv(ok("oncoloom-rinn predict --model run --sga made/sga.tsv")).rows.size(), 600U);
}

TEST_F(GpuCommands, DivergenceIsNoticed) {
  ok(simulate_rinn);
  fails(
      1,
      "oncoloom-rinn train --device cuda --preset paper --activation relu --lr 1e30 --epochs 3" + rinn_inputs,
      "training diverged");
}

}  // namespace
}  // namespace oncoloom::test
