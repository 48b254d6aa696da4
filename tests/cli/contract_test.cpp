#include "support/files.hpp"

// What every tool promises, through the real executables.
namespace oncoloom::test {
namespace {

struct Study {
  std::string tool;
  std::string simulate;
  std::string command;
  std::string matrix;  ///< Its main input, if that is a matrix.
};

std::ostream& operator<<(std::ostream& out, const Study& study) { return out << study.tool; }

class EveryTool : public InScratch, public testing::WithParamInterface<Study> {
 protected:
  EveryTool() { ok("oncoloom-" + GetParam().tool + " simulate --dir . " + GetParam().simulate); }
  const std::string command = "oncoloom-" + GetParam().tool + " " + GetParam().command;
};

TEST_P(EveryTool, GivesTheSameTableForAnyThreadsShardsOrResumption) {
  const std::string table = ok(command + " --threads 1");
  EXPECT_GT(Tsv(table).rows.size(), 1U);
  EXPECT_EQ(ok(command + " --threads 3"), table);
  EXPECT_NE(ok(command + " --seed 2"), table);
  EXPECT_EQ(ok(command + " --dir run --shard 1/2 & " + command + " --dir run --shard 2/2; wait $!"), "");
  const Outcome merged = shell(command + " --dir run");
  EXPECT_EQ(merged.out, table);
  write("log", merged.err);
  EXPECT_THAT(ok(R"(grep ' \([0-9]*\) of \1 units are already done' log)"), Not(IsEmpty()));
  EXPECT_THAT(read("run/run.json"),
              testing::AllOf(HasSubstr("\"complete\": true"), HasSubstr("\"log\": [\n")));
  fails(2, command + " --dir run --seed 2", "made with --seed 1, not 2");
}

TEST_P(EveryTool, ADryRunCountsWhatIsLeftAndWritesNothing) {
  const Tsv fresh(ok(command + " --dry-run --dir run -o table.tsv"));
  EXPECT_GE(fresh.number({}, "units"), 1);
  EXPECT_EQ(fresh.number({}, "to_do"), fresh.number({}, "units"));
  EXPECT_GT(fresh.number({}, "memory_mb"), 1);
  EXPECT_FALSE(exists("run") || exists("table.tsv"));
  ok(command + " --dir run --shard 1/1");
  EXPECT_EQ(Tsv(ok(command + " --dry-run --dir run")).number({}, "to_do"), 0);
}

TEST_P(EveryTool, IgnoresTheOrderOfRowsAndWhichWayRoundAMatrixIs) {
  const std::string table = ok(command);
  ok("for f in *.tsv; do (head -n 1 $f; tail -n +2 $f | tac) > turned; mv turned $f; done");
  EXPECT_EQ(ok(command), table);
  if (GetParam().matrix.empty()) return;
  const Tsv matrix(read(GetParam().matrix));
  std::string turned = "gene";
  for (const auto& sample : matrix.column(matrix.header[0])) turned += "," + sample;
  for (std::size_t j = matrix.header.size() - 1; j > 0; --j) {
    turned += "\r\n" + matrix.header[j];
    for (const auto& value : matrix.column(matrix.header[j])) turned += "," + value;
  }
  write(GetParam().matrix, turned);
  EXPECT_EQ(ok(command), table);
}

TEST_P(EveryTool, HasHelpAndAVersion) {
  const std::string tool = "oncoloom-" + GetParam().tool;
  EXPECT_THAT(ok(tool + " --version"), testing::StartsWith(tool + " 0."));
  EXPECT_THAT(ok(tool + " --help"), HasSubstr("simulate"));
  EXPECT_THAT(ok(command + " --help"), testing::AllOf(HasSubstr("--threads"), HasSubstr("paper: ")));
  fails(2, tool, "expected a command");
}

INSTANTIATE_TEST_SUITE_P(
    , EveryTool,
    testing::Values(
        Study{"rinn", "--samples 200", "train --sga sga.tsv --deg deg.tsv --epochs 5", "sga.tsv"},
        Study{"vnn", "--cells 20 --drugs 12 --pathways 6",
              "prune --ontology ontology.tsv --genotypes genotypes.tsv --fingerprints fingerprints.tsv "
              "--responses responses.tsv "
              "--max-terms 5 --epochs 20",
              "genotypes.tsv"},
        Study{"cevae", "--samples 150 --proxies 12",
              "estimate --mutations mutations.tsv --outcome outcome.tsv --epochs 2 --hidden 16",
              "mutations.tsv"},
        Study{"cae", "--samples 80 --features 40 --factors 4",
              "select --matrix matrix.tsv --labels labels.tsv -k 7 --epochs 20 --rank 8 --refine 0",
              "matrix.tsv"},
        Study{"loa", "--samples 400 --genes 4 --variants 30",
              "modules --genotypes cohort.bed --genes genes.bed --phenotypes phenotypes.tsv --column planted",
              ""}),
    testing::PrintToStringParamName());

class Contract : public InScratch {
 protected:
  Contract() {
    ok("oncoloom-rinn simulate --dir sim --samples 100 --outputs 10; mv sim/sga.tsv sim/deg.tsv .");
  }
  const std::string train = "oncoloom-rinn train --sga sga.tsv --deg deg.tsv ";
  const std::string quick = train + "--epochs 2 ";
};

TEST_F(Contract, MisuseIsExitTwo) {
  fails(2, "oncoloom-rinn train --sga sga.tsv", "--deg is required");
  fails(2, train + "--epoch 3", "not a flag of this command: --epoch");
  fails(2, train + "--epochs 0", "--epochs: expected a whole number of at least 1, found \"0\"");
  fails(2, train + "--lr nan", "--lr: expected a number above 0");
  fails(2, train + "--arch cnn", "expected rinn or dnn");
  fails(2, train + "--seed -1", "--seed");
  fails(2, train + "--shard 1/2", "--shard needs --dir");
  fails(2, train + "--dir d --shard 3/2", "at most 2");
  fails(2, "oncoloom-rinn train --sga - --deg -", "only one input");
  fails(2, "oncoloom-rinn simulate --dir d --shard 1/2", "no units");
}

TEST_F(Contract, BadInputIsExitOneAndLeavesNothing) {
  ok("echo old > out.tsv; sed -i '5s/\\t[01]$/\\tyes/' deg.tsv");
  fails(1, quick + "-o out.tsv --dir run", "deg.tsv:5: column 11 (deg10): expected 0 or 1, found \"yes\"");
  fails(1, "oncoloom-rinn train --sga absent.tsv --deg deg.tsv", "absent.tsv: cannot read: No such file");
  fails(1, "oncoloom-rinn train --sga sim --deg deg.tsv", "sim: cannot read: Is a directory");
  EXPECT_EQ(ok("cat out.tsv; ls"), "old\ndeg.tsv\nout.tsv\nsga.tsv\nsim\n");
}

TEST_F(Contract, DivergenceNamesTheEpochAndLeavesTheDirectoryFree) {
  fails(1, train + "--lr 1e30 --batch 10 --dir run -o out.tsv", "not finite in epoch 1");
  EXPECT_FALSE(exists("out.tsv") || exists("run"));
  EXPECT_THAT(ok(quick + "--dir run"), HasSubstr("rinn\t"));
}

TEST_F(Contract, NothingOfTheUsersIsOverwritten) {
  const std::string before = read("sga.tsv");
  fails(2, "ln -s sga.tsv link; " + quick + "-o link", "link is both --sga and an output");
  fails(2, "echo mine > scores.tsv; " + quick + "--dir .", "holds scores.tsv but no run.json");
  fails(2, quick + "--dir run -o run/model.safetensors", "keeps for itself");
  EXPECT_EQ(read("sga.tsv"), before);
  EXPECT_EQ(ok("cat scores.tsv > log; " + quick + "-o /dev/stdout >> log; head -n 1 log"), "mine\n");
}

TEST_F(Contract, AnUnwritableOutputFailsBeforeTraining) {
  const std::string endless = "timeout 20 " + train + "--preset paper --epochs 1e9 ";
  fails(1, endless + "-o nowhere/out.tsv", "nowhere/out.tsv: cannot write");
  fails(1, endless + "--dir sga.tsv/run", "cannot make the directory");
  fails(1, quick + "> /dev/full", "stdout: cannot write: No space left");
}

TEST_F(Contract, InputsMayBeGzippedOrPiped) {
  const std::string table = ok(quick + "--dir run");
  EXPECT_EQ(ok("gzip < sga.tsv | oncoloom-rinn train --sga - --deg <(cat deg.tsv) --epochs 2 --dir run -o "
               "out.tsv.gz; zcat out.tsv.gz"),
            table);
  EXPECT_EQ(read("run/scores.tsv"), table);
  EXPECT_EQ(ok(quick + "-o /dev/fd/3 3>&1 | cat"), table);
}

TEST_F(Contract, FlagsOverrideTheConfigWhichOverridesThePreset) {
  write("settings.toml", "preset = \"paper\"\nepochs = 3\nhidden = 4\nsga = \"sga.tsv\"\n");
  ok("oncoloom-rinn train --hidden 6 --config settings.toml --deg deg.tsv --dir run");
  EXPECT_THAT(read("run/run.json"),
              testing::AllOf(HasSubstr("\"--hidden\": \"6\""), HasSubstr("\"--l1\": \"5e-06\"")));
  EXPECT_EQ(Tsv(read("run/history.tsv")).rows.size(), 3U);
  fails(2, "echo 'epocs = 3' > bad.toml; " + train + "--config bad.toml", "epocs");
}

TEST_F(Contract, TheLogIsPlainAndQuietIsSilent) {
  EXPECT_EQ(shell(quick + "--quiet").err, "");
  const std::string log = shell(quick).err;
  EXPECT_THAT(log, HasSubstr("100 samples x 10 features; samples in rows"));
  EXPECT_EQ(log.find_first_of("\r\033"), std::string::npos);
}

TEST_F(Contract, SignalsAtAnyMomentEndTheRunCleanly) {
  const std::string statuses = ok(
      "oncoloom-rinn simulate --dir big > /dev/null; for wait in 0.{01,05,10,11,12,13,14,15,16,17,18,19}; do "
      "timeout --preserve-status $wait oncoloom-rinn train --sga big/sga.tsv --deg big/deg.tsv --patience 0 "
      "--epochs 1e9 || echo $?; done | sort -u");
  EXPECT_EQ(statuses, "143\n");
}

TEST_F(Contract, ASignalEndsTheRunWithItsNumberAndProgressShowsOnATerminal) {
  // script(1) supplies the terminal.
  const Outcome outcome = shell("script -qefc 'timeout --preserve-status 2 " + train +
                                "--preset paper --epochs 1e9 -o out.tsv' /dev/null");
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("\r\033[Koncoloom-rinn: training: 0%, about "),
                                          HasSubstr("stopped by signal 15")));
  EXPECT_EQ(ok("ls -A | grep -c -e out.tsv -e partial || true"), "0\n");
}

}  // namespace
}  // namespace oncoloom::test
