#include <cmath>
#include <set>

#include "oncoloom/core/random.hpp"
#include "support/files.hpp"

// The commands on a cohort that is written here, so that every count can be made again by plain loops.
namespace oncoloom::test {
namespace {

constexpr std::size_t people = 1500;
constexpr std::size_t block_size = 6;
constexpr std::size_t per_gene = 120;

/// Three genes, on a chromosome each. The risk comes from the first block of A, and from the second and
/// third blocks of B together. Later blocks are ever rarer, and ALT is the major allele of each fourth.
class LoaStudy : public InScratch {
 protected:
  LoaStudy() {
    draw(Random(1));
    write_cohort("g.tsv", "p.tsv");
    write("genes.bed", "1\t0\t500\tA\n2\t0\t500\tB\n3\t0\t500\tC\n");
  }

  static std::string id(std::size_t v) {
    return std::to_string(v / per_gene + 1) + ":" + std::to_string(v % per_gene + 101) + ":A:C";
  }
  static std::size_t number_of(const std::string& variant) {
    return (std::stoul(variant) - 1) * per_gene + std::stoul(variant.substr(2)) - 101;
  }
  static Names ids(std::size_t first, std::size_t count) {
    Names names;
    for (std::size_t v = first; v < first + count; ++v) names.push_back(id(v));
    return names;
  }

  void draw(Random random) {
    copies = Matrix<int>(3 * per_gene, people);
    is_case.clear();
    for (std::size_t i = 0; i < people; ++i) {
      std::vector<bool> has;
      for (std::size_t v = 0; v < copies.rows(); ++v) {
        const std::size_t block = v % per_gene / block_size;
        if (v % block_size == 0)
          has.push_back(random.chance(block == 3 ? 0.9 : block < 3 ? 0.35 : 0.4 / block / block));
        copies(v, i) = has.back() && random.chance(0.95) ? (block == 3 ? 2 : 1) : 0;
      }
      const std::size_t b = per_gene / block_size;
      is_case.push_back(random.chance_logit(-2 + (has[0] ? 1.4 : 0) + (has[b + 1] && has[b + 2] ? 2.2 : 0)));
    }
  }

  void write_cohort(const std::string& genotypes, const std::string& phenotypes) const {
    std::string matrix = "variant";
    std::string sheet = "IID\tstatus\n";
    for (std::size_t i = 0; i < people; ++i) {
      matrix += "\t" + samples[i];
      sheet += samples[i] + (is_case[i] ? "\t1\n" : "\t0\n");
    }
    for (std::size_t v = 0; v < copies.rows(); ++v) {
      matrix += "\n" + id(v);
      for (const int count : copies.row(v)) (matrix += '\t') += static_cast<char>('0' + count);
    }
    write(genotypes, matrix + "\n");
    write(phenotypes, sheet);
  }

  [[nodiscard]] std::size_t load(const Names& variants, std::size_t person) const {
    return std::ranges::count_if(variants,
                                 [&](const auto& variant) { return copies(number_of(variant), person) > 0; });
  }

  Names samples = numbered_names("s", people);
  Matrix<int> copies;
  std::vector<bool> is_case;
  const std::string trait = " --phenotypes p.tsv --column status --strata none ";
  const std::string modules = "oncoloom-loa modules --genes genes.bed" + trait;
  const std::string quick = modules + "--approaches blocks,gmf-pca,ctrl-inv ";
};

TEST_F(LoaStudy, BlocksAreThePlantedOnesAndTheirCountsAreRight) {
  const Tsv table(ok(quick + "--genotypes g.tsv --dir run"));
  const Tsv::Row& single = table.find({{"approach", "blocks"}, {"gene", "A"}, {"module", "1"}});
  EXPECT_EQ(split(single.at("variants"), ','), ids(0, block_size));
  EXPECT_EQ(single.at("second_block"), "NA");
  const Tsv::Row& pair = table.find({{"approach", "blocks"}, {"gene", "B"}, {"module", "1"}});
  EXPECT_EQ(split(pair.at("variants"), ','), ids(per_gene + block_size, 2 * block_size));
  const Names second = ids(per_gene + 2 * block_size, block_size);
  EXPECT_EQ(split(pair.at("second_block"), ','), second);
  EXPECT_LT(to_number(pair.at("q_test")), 1e-6);

  const Names halves = Tsv(read("run/samples.tsv")).column("half");
  std::map<std::string, double> counts;
  for (std::size_t i = 0; i < people; ++i) {
    if (2 * load(ids(per_gene + block_size, block_size), i) > block_size &&
        2 * load(second, i) > block_size) {
      ++counts[halves[i] + (is_case[i] ? "_active_cases" : "_active_controls")];
    }
  }
  ASSERT_EQ(counts.size(), 4U);
  for (const auto& [column, count] : counts) EXPECT_EQ(to_number(pair.at(column)), count) << column;
}

TEST_F(LoaStudy, TheNetworkIsTheDefinitionAndItsModulesAreThoseTested) {
  const std::string network = "oncoloom-loa network --genotypes g.tsv --genes genes.bed --gene b" + trait;
  const Tsv tested(ok(modules + "--genotypes g.tsv --dir run"));
  for (const std::string approach : {"lcw-sg", "gmf-nmf", "gmf-pca"}) {
    std::map<std::string, Names> members;
    for (const auto& row : Tsv(ok(network + "--approach " + approach + " --dir " + approach)).rows) {
      members[row.at("module")].push_back(row.at("variant"));
    }
    EXPECT_GT(members.size(), 1U);
    for (const auto& [number, variants] : members) {
      EXPECT_EQ(
          split(tested.find({{"approach", approach}, {"gene", "B"}, {"module", number}}).at("variants"), ','),
          variants);
    }
  }
  const Names halves = Tsv(read("run/samples.tsv")).column("half");
  const Indices training = indices_where(people, [&](Index i) { return halves[i] == "train"; });
  const Tsv loa(read("gmf-pca/loa.tsv"));
  for (const auto& row : loa.rows) {
    const std::size_t a = number_of(row.at("variant"));
    for (std::size_t column = 1 + a % 7; column < loa.header.size(); column += 7) {
      const std::size_t b = number_of(loa.header[column]);
      std::array<double, 2> both{};
      std::array<double, 2> either{};
      for (const Index i : training) {
        both[is_case[i]] += copies(a, i) > 0 && copies(b, i) > 0 ? 1 : 0;
        either[is_case[i]] += copies(a, i) > 0 || copies(b, i) > 0 ? 1 : 0;
      }
      const double expected = std::log((both[1] / either[1] + 0.01) / (both[0] / either[0] + 0.01));
      ASSERT_NEAR(to_number(row.at(loa.header[column])), std::isnan(expected) ? 0 : expected, 1e-6);
    }
  }
  EXPECT_EQ(Tsv(read("gmf-pca/tree.tsv")).column("size").back(), std::to_string(loa.rows.size()));
}

TEST_F(LoaStudy, TheLayoutOfTheFilesChangesNothing) {
  const std::string expected = ok(quick + "--genotypes g.tsv");
  // The second chromosome's file has its samples in reverse.
  ok("grep -v ^2 g.tsv > rest.tsv; grep -v '^[13]' g.tsv | "
     R"(awk '{ printf "%s", $1; for (i = NF; i > 1; i--) printf "\t%s", $i; print "" }' | gzip > two.tsv.gz)");
  EXPECT_EQ(ok(quick + "--genotypes two.tsv.gz rest.tsv --threads 3 --memory 0.001"), expected);
  EXPECT_EQ(ok("(head -1 g.tsv; tail -n +2 g.tsv | tac) | " + quick + "--genotypes -"), expected);
  ok(R"(awk -F: 'NR > 1 { g = substr("ABC", $1, 1); s[g] = s[g] " chr" $1 ":" $2 "_A/C" } )"
     "END { for (g in s) print g, \"var\" s[g] }' g.tsv > genes.bed");
  EXPECT_EQ(ok(quick + "--genotypes g.tsv"), expected);
  fails(1, "zcat two.tsv.gz | cut -f 1,3- > short.tsv; " + quick + "--genotypes short.tsv rest.tsv",
        "short.tsv lacks 1 samples");
}

TEST_F(LoaStudy, RestrictionsAreLikeSmallerFiles) {
  ok("head -n 1001 p.tsv | cut -f 1 > keep; echo B > list; sed -n '1p; /^2:1[0-4][0-9]/p' g.tsv | cut -f "
     "1-1001 > small.tsv");
  const std::string expected = ok(quick + "--genotypes small.tsv");
  EXPECT_EQ(ok(quick + "--genotypes g.tsv --sample-list keep --region chr2:100-149"), expected);
  EXPECT_EQ(ok(quick + "--genotypes g.tsv --keep keep --region 1,2:1-149 --gene-list list"), expected);
  fails(1, quick + "--genotypes g.tsv --gene Z", "has no gene called Z");
  fails(2, quick + "--genotypes g.tsv --region 2:9-1", "expected CHROM");
}

TEST_F(LoaStudy, CallsFollowTheRules) {
  // One variant has just over a tenth of its calls missing, and the next exactly a tenth.
  ok(R"(awk -v OFS='\t' 'NR == 2 || NR == 3 { for (i = 2; i <= 154 - NR; i++) $i = "NA" } 1' g.tsv > holes.tsv)");
  const Outcome outcome = shell(modules + "--genotypes holes.tsv --approaches ctrl-inv --allele minor");
  EXPECT_THAT(outcome.err, HasSubstr("dropped 1 variants with over 10% of their calls missing: " + id(0)));
  const auto active = [&](std::size_t v) {
    double all = 0;
    for (const auto& [column, value] : Tsv::Row(Tsv(outcome.out).find({{"variants", id(v)}}))) {
      if (column.find("active") != std::string::npos) all += to_number(value);
    }
    return all;
  };
  EXPECT_EQ(active(1), std::ranges::count(copies.row(1).subspan(150), 1));
  EXPECT_EQ(active(3 * block_size), std::ranges::count(copies.row(3 * block_size), 0));
}

TEST_F(LoaStudy, GenesThatDoNotFitTheGenotypesAreAnError) {
  const std::string command = quick + "--genotypes g.tsv ";
  write("genes.bed", "NC_000001.10\t0\t500\tA\n");
  fails(1, command, "the chromosome names do not match");
  write("genes.bed", "1\t200\t700\tA\n2\t900\t1400\tB\n3\t900\t1400\tC\n");
  fails(1, command, "same genome build");
  ok(command + "--allow-empty-genes");
  // An annotation of the whole genome leaves most genes of a panel empty too.
  write("genes.bed", "1\t0\t500\tA\n2\t0\t500\tB\n1\t900\t999\tX\n2\t900\t999\tY\n3\t900\t999\tZ\n");
  ok(command);
}

TEST_F(LoaStudy, SavedModulesAreSetListsAndScoreTheirOwnTrainingHalf) {
  const Tsv found(ok(modules + "--genotypes g.tsv --allele minor --dir run"));
  ok("grep train run/samples.tsv | cut -f 1 > training");
  const Tsv scored(ok("oncoloom-loa score --model run --genotypes g.tsv --keep training --max-q 1" + trait));
  std::set<std::string> approaches;
  for (const auto& row : scored.rows) {
    const auto& module = found.find(
        {{"approach", row.at("approach")}, {"gene", row.at("gene")}, {"module", row.at("module")}});
    EXPECT_EQ(row.at("active_cases"), module.at("train_active_cases"));
    EXPECT_EQ(row.at("p"), module.at("p_train"));
    approaches.insert(row.at("approach"));
  }
  EXPECT_EQ(approaches.size(), 6U);
  fails(1, "oncoloom-loa score --model run --genotypes g.tsv" + trait, "cannot replicate");

  const Tsv sets(
      ok("oncoloom-loa modules --genotypes g.tsv --genes run/regenie.setlist --approaches ctrl-gla" + trait));
  EXPECT_EQ(split(sets.find({{"gene", "A_blocks_1"}}).at("variants"), ','), ids(0, block_size));
  EXPECT_THAT(read("run/regenie.annotations"), HasSubstr(id(0) + "\tA_blocks_1\tmember\n"));
}

TEST_F(LoaStudy, ModulesReplicateWhateverTheOrderOfAlleles) {
  ok(quick + "--genotypes g.tsv --dir run");
  draw(Random(2));
  write_cohort("g.tsv", "p.tsv");
  const std::string score = "oncoloom-loa score --model run --approaches blocks --genotypes ";
  const std::string table = ok(score + "g.tsv --dir new" + trait);
  EXPECT_LT(Tsv(table).number({{"gene", "B"}, {"module", "1"}}, "q"), 1e-10);
  const Names active = Tsv(read("new/activation.tsv")).column("A_blocks_1");
  for (std::size_t i = 0; i < people; ++i)
    ASSERT_EQ(active[i] == "1", 2 * load(ids(0, block_size), i) > block_size);

  ok(R"(awk -v OFS='\t' 'NR > 1 { sub("A:C", "C:A", $1); for (i = 2; i <= NF; i++) $i = 2 - $i } 1' g.tsv > swapped.tsv)");
  EXPECT_EQ(ok(score + "swapped.tsv" + trait), table);
  // Without most of its second block, a pair has no activation.
  ok("grep -v '^2:11[3-6]' g.tsv > fewer.tsv");
  const Tsv fewer(ok(score + "fewer.tsv"));
  EXPECT_EQ(fewer.find({{"gene", "B"}, {"module", "1"}}).at("active"), "NA");
  EXPECT_EQ(fewer.number({{"gene", "A"}, {"module", "1"}}, "active"), std::ranges::count(active, "1"));

  ok(R"(awk -v OFS='\t' '{ split($1, p, ":"); $1 = (NR == 1 ? "chrom\tpos" : p[1] "\t" p[2] + 900) OFS $1 } 1' g.tsv > moved.tsv)");
  fails(1, score + "moved.tsv", "--match id");
  EXPECT_EQ(ok(score + "moved.tsv --match id" + trait), table);
}

}  // namespace
}  // namespace oncoloom::test
