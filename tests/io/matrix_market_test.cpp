#include "folder.hpp"
#include "support.hpp"

namespace tests {
namespace {

template <class T = double>
auto market_matrix(const std::string& text) {
  const Folder folder;
  return ts::load_matrix_market<T>(folder.with(text));
}

std::string market_file(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix " + kind + '\n' + body;
}

TEST(MatrixMarket, ReadsFilesAsPeopleWriteThem) {
  for (const char* text :
       {"%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 1.5\n2 3 -20\n1 2 3\n",
        "%%MATRIXMARKET Matrix COORDINATE Real General\r\n%\r\n\r\n2 3 3\r\n1 1 1.5\r\n\r\n"
        "% between\r\n2 3 -2E1\r\n1 2 3\r\n\r\n",
        "\xef\xbb\xbf\n% title\n%MatrixMarket matrix coordinate double\r  2\t3\t3\r1 1 +.15D+01\r"
        "2 3 -2.d1 % why\r01 +2 3.",
        "%%MatrixMarket matrix coordinate real general\n2 3 4\n1 2 1\n2 3 -20\n1 1 1.5\n1 2 2\n",
        "%%MatrixMarket matrix array real general\n2 3\n1.5\n0\n3\n1e-999\n0\n-20\n"}) {
    const auto matrix = market_matrix(text);
    EXPECT_EQ(matrix.shape(), ts::Shape(2, 3)) << text;
    EXPECT_EQ(matrix.nnz(), 3) << text;
    EXPECT_TRUE(equals(matrix.to_dense(), {1.5, 3, 0, 0, 0, -20})) << text;
  }
}

TEST(MatrixMarket, ReadsEveryFieldAndSymmetry) {
  const auto holds = [](const char* kind, const char* body, const Exacts& expected) {
    return equals(market_matrix<ts::complex<float>>(market_file(kind, body)).to_dense(), expected);
  };
  EXPECT_TRUE(holds("coordinate integer symmetric", "2 2 2\n1 1 4\n2 1 5", {4, 5, 5, 0}));
  EXPECT_TRUE(holds("coordinate real symmetric", "2 2 1\n1 2 5", {0, 5, 5, 0}));
  EXPECT_TRUE(holds("coordinate real skew-symmetric", "2 2 1\n2 1 5", {0, -5, 5, 0}));
  EXPECT_TRUE(holds("coordinate pattern symmetric", "2 2 2\n2 1\n2 2", {0, 1, 1, 1}));
  EXPECT_TRUE(holds("coordinate complex symmetric", "2 2 1\n2 1 1 2", {0, {1, 2}, {1, 2}, 0}));
  EXPECT_TRUE(holds("coordinate complex hermitian", "2 2 1\n2 1 1 2", {0, {1, -2}, {1, 2}, 0}));
  EXPECT_TRUE(holds("coordinate real general", "1 2 0", {0, 0}));
  EXPECT_TRUE(holds("array real general", "0 2", {}));
  EXPECT_TRUE(holds("array real symmetric", "2 2\n1\n2\n3", {1, 2, 2, 3}));
  EXPECT_TRUE(holds("array real skew-symmetric", "3 3\n1\n2\n3", {0, -1, -2, 1, 0, -3, 2, 3, 0}));
  EXPECT_TRUE(holds("array complex hermitian", "2 2\n1 0\n2 1\n3 0", {1, {2, -1}, {2, 1}, 3}));
}

TEST(MatrixMarket, SaysWhatIsWrongAndWhere) {
  const auto read = [](const char* body, const char* kind = "coordinate real general") {
    return market_matrix<float>(market_file(kind, body));
  };
  EXPECT_ERROR(market_matrix("2 2 1\n1 1 1\n"), IoError, "line 1", "%%MatrixMarket");
  EXPECT_ERROR(market_matrix("%%MatrixMarket\xc2\xa0matrix\n"), IoError, "Market??matrix");
  EXPECT_ERROR(market_matrix("\xff\xfe%"), IoError, "UTF-16");
  EXPECT_ERROR(read("", "coordinate quaternion"), IoError, "'quaternion'", "pattern");
  EXPECT_ERROR(read("", "array pattern"), IoError, "cannot be a pattern");
  EXPECT_ERROR(read("1 1 0", "coordinate complex"), IoError, "complex numbers");
  EXPECT_ERROR(read("% only\n"), IoError, "before the sizes");
  EXPECT_ERROR(read("2 2"), IoError, "line 2", "needs 3 numbers");
  EXPECT_ERROR(read("2 -2 0"), IoError, "columns -2");
  EXPECT_ERROR(read("3000000000 2 0"), IoError, "rows 3000000000");
  EXPECT_ERROR(read("2 2 2000000000\n1 1 1"), IoError, "cut short", "1 of 2000000000");
  EXPECT_ERROR(read("2 2 1\n1 1 1\n2 2 1"), IoError, "line 4", "more entries");
  EXPECT_ERROR(read("2 2 1\r\n\r\n0 1 1"), IoError, "line 4", "row 0 is not between 1 and 2");
  EXPECT_ERROR(read("2 2 1\n1 3 1"), IoError, "column 3");
  EXPECT_ERROR(read("2 2 1\n1.5 1 1"), IoError, "'1.5' is not a whole number");
  EXPECT_ERROR(read("2 2 1\n1 1 1,5"), IoError, "'1,5' is not a number");
  EXPECT_ERROR(read("2 2 1\n1 1 1 2"), IoError, "needs 3 numbers", "has 4");
  EXPECT_ERROR(read("2 2 1\n1 1 1e39"), IoError, "'1e39' does not fit float");
  EXPECT_ERROR(read("2 3 0", "coordinate real symmetric"), IoError, "(2, 3)", "no symmetry");
  EXPECT_ERROR(read("2 2 2\n1 2 1\n2 1 1", "coordinate real symmetric"), IoError, "(1, 2)");
  EXPECT_ERROR(read("2 2 1\n1 1 1", "coordinate real skew-symmetric"), IoError, "must be 0");
  EXPECT_ERROR(
      market_matrix<ts::complex<float>>(market_file("array complex hermitian", "1 1\n1 1")),
      IoError, "must be real");
}

TEST(MatrixMarket, RefusesAFewBytesThatClaimGigabytes) {
  const auto allocations = ts::memory_usage().allocations;
  for (const std::string& text : {market_file("coordinate real general", "2000000000 2 1\n1 1 1"),
                                  market_file("array real general", "2000000000 0")}) {
    EXPECT_ERROR(market_matrix(text), IoError, "2000000000 rows", "max_empty_rows");
  }
  EXPECT_EQ(ts::memory_usage().allocations, allocations);

  const Folder folder;
  const fs::path path = folder.with(market_file("coordinate real symmetric", "9 9 1\n2 1 1"));
  EXPECT_EQ(ts::load_matrix_market<float>(path, {.max_empty_rows = 7}).nnz(), 2);
  EXPECT_ERROR(ts::load_matrix_market<float>(path, {.max_empty_rows = 6}), IoError, "9 rows");
}

TYPED_SUITE(MatrixMarketFiles, AllTypes);

TYPED_TEST(MatrixMarketFiles, KeepEveryDigit) {
  USING_TYPES;
  const Folder folder;
  const auto dense = this->random({200, 300});
  dense(0, 0).assign(std::numeric_limits<Real>::max());
  dense(0, 1).assign(std::numeric_limits<Real>::denorm_min());
  dense(0, 2).assign(not_a_number);
  dense(0, 3).assign(-infinity);
  dense(1).assign(0);
  ts::save_matrix_market(folder / "a.mtx", ts::csr_from_dense(dense));
  EXPECT_TRUE(
      equals(ts::load_matrix_market<T, Exec>(folder / "a.mtx").to_dense(), values_of(dense)));

  ts::save_matrix_market(folder / "a.mtx", ts::csr_from_dense(this->tensor({1, 2}, {0, 0.5})));
  EXPECT_EQ(contents(folder / "a.mtx"),
            ts::is_complex<T> ? market_file("coordinate complex general", "1 2 1\n1 2 0.5 0\n")
                              : market_file("coordinate real general", "1 2 1\n1 2 0.5\n"));
}

}  // namespace
}  // namespace tests
