#include "support/files.hpp"

// A job's limits on memory, through the real executables.
namespace oncoloom::test {
namespace {

class Limits : public InScratch {
 protected:
  /// Its 30 million cells take 240 MB as doubles.
  void write_large_matrix() const {
    ok(R"(printf -v row '\t1%.0s' {1..3000}
          { printf sample; printf '\tg%d' {1..3000}; echo; seq 10000 | sed "s/.*/s&$row/"; } > large.tsv)");
  }
};

TEST_F(Limits, AMatrixThatCannotFitIsRefusedWithItsSize) {
  write_large_matrix();
  const std::string command = "oncoloom-prep matrix large.tsv --top-variance 1 -o out.tsv --dir run";
  fails(1, "SLURM_MEM_PER_NODE=150 " + command, "large.tsv makes a matrix of about 2");
  fails(1, "SLURM_MEM_PER_CPU=75 SLURM_CPUS_ON_NODE=2 " + command, "but this job has only");
  EXPECT_FALSE(exists("out.tsv") || exists("run"));
}

TEST_F(Limits, UlimitIsRespected) {
  if (shell("ulimit -v 200000; oncoloom-prep --version").status != 0) GTEST_SKIP() << "a sanitizer's build";
  write_large_matrix();
  for (const std::string limit : {"ulimit -v 200000; ", "ulimit -d 200000; "}) {
    for (const char* threads : {"1", "64"}) {
      fails(1, limit + "oncoloom-prep matrix large.tsv --threads " + threads, "but this job has only");
    }
  }
  EXPECT_EQ(ok("ulimit -v 700000 -s 700000; oncoloom-prep matrix large.tsv --threads 64 | wc -l"), "10001\n");
}

TEST_F(Limits, ANetworkThatCannotFitIsRefusedBeforeTraining) {
  ok("$SOURCE/tests/cli/small_inputs.sh rinn; $SOURCE/tests/cli/small_inputs.sh cae; "
     "$SOURCE/tests/cli/small_inputs.sh cevae");
  for (const std::string command :
       {"rinn train --sga sga.matrix --deg deg.matrix --layers 100 --hidden 10000",
        "cae select --matrix tumour.matrix -k 3 --hidden 10000",
        "cevae estimate --mutations mutations.matrix --outcome outcome.table --genes driver --hidden "
        "10000"}) {
    fails(1, "SLURM_MEM_PER_NODE=500 timeout 60 oncoloom-" + command, "of memory, but this job has only");
  }
}

}  // namespace
}  // namespace oncoloom::test
