#pragma once

#include <tenspace/linalg/combine.hpp>
#include <tenspace/linalg/matmul.hpp>
