// Compressed files, made by zlib and libzip themselves.

#include <zlib.h>

#include "folder.hpp"
#include "support.hpp"

#ifdef TESTS_HAVE_LIBZIP
#include <zip.h>
#endif

namespace tests {
namespace {

std::string gzipped(const std::string& text) {
  const Folder folder;
  gzFile file = gzopen((folder / "a.gz").c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return contents(folder / "a.gz");
}

TEST(Gzip, MatricesAreReadOrNameTheDamage) {
  const Folder folder;
  const auto load = [&](const std::string& bytes) {
    return ts::load_matrix_market<double>(folder.with(bytes)).to_dense();
  };
  const std::string head = "%%MatrixMarket matrix coordinate unsigned-integer general\n1 2 1\n";
  const std::string good = gzipped(head + "1 2 4000000000\n");
  EXPECT_TRUE(equals(load(good), {0, 4e9}));
  EXPECT_TRUE(equals(load(gzipped(head) + gzipped("1 1 7\n")), {7, 0}));
  for (std::size_t size = 2; size < good.size(); ++size)
    EXPECT_ERROR(load(good.substr(0, size)), IoError, "cut short");
  EXPECT_ERROR(load(std::string(good).replace(good.size() - 8, 4, "????")), IoError, "damaged");
  EXPECT_ERROR(load(good + std::string(2 << 20, '\x70')), IoError, "limit of 1 GiB");
}

#ifdef TESTS_HAVE_LIBZIP

/// An archive of `arrays`, as `numpy.savez` or `savez_compressed` would write it.
std::string npz(const std::map<std::string, ts::Tensor<double>>& arrays, zip_int32_t method) {
  const Folder folder;
  zip_t* const zip = zip_open((folder / "a.npz").c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, array] : arrays) {
    ts::save_npy(folder / name, array);
    zip_source_t* const source = zip_source_file(zip, (folder / name).c_str(), 0, 0);
    zip_set_file_compression(zip, zip_file_add(zip, (name + ".npy").c_str(), source, 0), method, 0);
  }
  zip_close(zip);
  return contents(folder / "a.npz");
}

TEST(Npz, ArraysAreReadByNameOrAlone) {
  const Folder folder;
  const auto a = ts::tensor<double>({2}, {1, 2});
  for (const zip_int32_t method : {ZIP_CM_STORE, ZIP_CM_DEFLATE}) {
    const fs::path path = folder.with(npz({{"a", a}, {"b", ts::ones<double>({700, 400})}}, method));
    EXPECT_EQ(ts::npz_names(path), (std::vector<std::string>{"a", "b"}));
    EXPECT_TRUE(equals(ts::load_npz<float>(path, "a"), {1, 2}));
    EXPECT_TRUE(equals(ts::load_npz<float>(path, "b"), Exacts(280000, 1)));
    EXPECT_ERROR(ts::load_npz<float>(path, "c"), IoError, "no array 'c'", "a, b");
    EXPECT_ERROR(ts::load_npy<float>(path), IoError, "several arrays", "a, b");
    EXPECT_TRUE(equals(ts::load_image<float>(folder.with(npz({{"a", a}}, method))).values, {1, 2}));
  }
}

TEST(Npz, ThatAreBadNameTheCause) {
  const Folder folder;
  const auto load = [&](const std::string& bytes) {
    return ts::load_npy<float>(folder.with(bytes));
  };
  const std::string good = npz({{"a", ts::full<double>(1, 0.75)}}, ZIP_CM_STORE);
  EXPECT_ERROR(load(good.substr(0, good.size() / 2)), IoError, "not a whole .npz");
  EXPECT_ERROR(load(std::string(good).replace(good.find("\xe8\x3f"), 1, "?")), IoError, "damaged");
  const std::size_t unpacked_size = good.find("PK\1\2") + 24;
  EXPECT_ERROR(load(std::string(good).replace(unpacked_size, 4, "pppp")), IoError,
               "limit of 1 GiB");
}

#endif

}  // namespace
}  // namespace tests
