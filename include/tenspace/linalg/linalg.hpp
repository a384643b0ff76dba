#pragma once

#include <tenspace/linalg/dct.hpp>
#include <tenspace/linalg/einsum.hpp>
#include <tenspace/linalg/factored.hpp>
#include <tenspace/linalg/factorizations.hpp>
#include <tenspace/linalg/fft.hpp>
#include <tenspace/linalg/least_squares.hpp>
#include <tenspace/linalg/matmul.hpp>
#include <tenspace/linalg/norms.hpp>
#include <tenspace/linalg/products.hpp>
#include <tenspace/linalg/solve.hpp>
#include <tenspace/linalg/sparse.hpp>
#include <tenspace/linalg/sparse_algebra.hpp>
#include <tenspace/linalg/structured.hpp>
#include <tenspace/linalg/vectors.hpp>
