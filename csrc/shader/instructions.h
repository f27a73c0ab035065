// Every instruction, listed once: the interpreter and the compiler's table of codes come from here.
//
// Code is a list of words: an instruction's number, then its operands. A value that differs from
// item to item is a column (v), named by its number. One that does not is a scalar (s), kept in a
// Cell in double precision, as Lua would. Truth is 1 or 0.
#pragma once

#include "shader/program.h"

struct Cell {
  double exact;
  float rounded; // what a column instruction reads
};

// A scalar operand is a cell's offset in bytes. Those of tables are negative, and are left out
// when a worker copies the cells in order to change some.

enum {
  NO_COLUMN = 0,
  MAX_DEPTH = 32, // of loops and branches
  CELLS_PER_COLUMN = BATCH * sizeof(float) / sizeof(Cell)
};

// X(name, value of the doubles a to d). Operands: the result's cell, then four scalars.
#define SCALAR_INSTRUCTIONS(X)                                                                     \
  X(copy, a)                                                                                       \
  X(add, a + b)                                                                                    \
  X(sub, a - b)                                                                                    \
  X(mul, a *b)                                                                                     \
  X(div, a / b)                                                                                    \
  X(mod, floored_modulo(a, b))                                                                     \
  X(pow, pow(a, b))                                                                                \
  X(min, lesser(a, b))                                                                             \
  X(max, larger(a, b))                                                                             \
  X(abs, fabs(a))                                                                                  \
  X(floor, floor(a))                                                                               \
  X(sqrt, sqrt(a))                                                                                 \
  X(sin, sin(a))                                                                                   \
  X(cos, cos(a))                                                                                   \
  X(tan, tan(a))                                                                                   \
  X(asin, asin(a))                                                                                 \
  X(acos, acos(a))                                                                                 \
  X(atan, atan2(a, b))                                                                             \
  X(exp, exp(a))                                                                                   \
  X(log, log(a))                                                                                   \
  X(log2, log2(a))                                                                                 \
  X(log10, log10(a))                                                                               \
  X(less, a < b)                                                                                   \
  X(less_equal, a <= b)                                                                            \
  X(equal, a == b)                                                                                 \
  X(is_index, a >= 1 && a <= b && a == floor(a))                                                   \
  X(select, a != 0 ? b : c)                                                                        \
  X(band, (double)(int64_t)(bits_of(a) & bits_of(b)))                                              \
  X(bor, (double)(int64_t)(bits_of(a) | bits_of(b)))                                               \
  X(bxor, (double)(int64_t)(bits_of(a) ^ bits_of(b)))                                              \
  X(shl, (double)(int64_t)shifted_left(bits_of(a), b))                                             \
  X(hash1, WIDE(hash_at)(POINT, 1))                                                                \
  X(hash2, WIDE(hash_at)(POINT, 2))                                                                \
  X(hash3, WIDE(hash_at)(POINT, 3))                                                                \
  X(hash4, WIDE(hash_at)(POINT, 4))                                                                \
  X(noise1, WIDE(noise_at)(POINT, 1))                                                              \
  X(noise2, WIDE(noise_at)(POINT, 2))                                                              \
  X(noise3, WIDE(noise_at)(POINT, 3))                                                              \
  X(noise4, WIDE(noise_at)(POINT, 4))

#define EITHER_SCALAR(X, name, value) X(name, vv, value) X(name, vs, value) X(name, sv, value)
#define LAST_TWO_SCALAR(X, name, value)                                                            \
  X(name, vvv, value) X(name, vvs, value) X(name, vsv, value) X(name, vss, value)

// X(name, operand kinds, value of the Floats a to g). Operands: the result's column, then one for
// each kind. Where no form fits, the compiler copies scalars to columns.
#define PLAIN_INSTRUCTIONS(X)                                                                      \
  X(copy, v, a)                                                                                    \
  X(copy, s, a)                                                                                    \
  X(add, vv, a + b)                                                                                \
  X(add, vs, a + b)                                                                                \
  X(sub, vv, a - b)                                                                                \
  X(sub, vs, a - b)                                                                                \
  X(sub, sv, a - b)                                                                                \
  X(mul, vv, a *b)                                                                                 \
  X(mul, vs, a *b)                                                                                 \
  EITHER_SCALAR(X, div, a / b)                                                                     \
  X(mod, vv, floored_remainder(a, b))                                                              \
  X(mod, vs, floored_remainder(a, b))                                                              \
  EITHER_SCALAR(X, min, minimum(b, a))                                                             \
  EITHER_SCALAR(X, max, maximum(b, a))                                                             \
  X(abs, v, absolute(a))                                                                           \
  X(floor, v, round_down(a))                                                                       \
  X(sqrt, v, square_root(a))                                                                       \
  X(sin, v, sine(a))                                                                               \
  X(cos, v, cosine(a))                                                                             \
  X(exp, v, binary_exponential(a *(float)M_LOG2E))                                                 \
  EITHER_SCALAR(X, less, truth(less(a, b)))                                                        \
  EITHER_SCALAR(X, less_equal, truth(less_equal(a, b)))                                            \
  X(equal, vv, truth(equal(a, b)))                                                                 \
  X(equal, vs, truth(equal(a, b)))                                                                 \
  X(is_index, vs, truth(equal(a, minimum(maximum(round_down(a), splat(1)), b))))                   \
  LAST_TWO_SCALAR(X, select, choose(is_false(a), c, b))                                            \
  X(hash1, v, hash_lanes(&a, 1))                                                                   \
  X(hash2, vv, hash_lanes((Floats[]){a, b}, 2))

// The same, for those that take so long that it pays to skip each finished vector.
#define COSTLY_INSTRUCTIONS(X)                                                                     \
  X(pow, vv, power(a, b))                                                                          \
  X(tan, v, sine(a) / cosine(a))                                                                   \
  X(asin, v, arc_tangent(a, other_leg(a)))                                                         \
  X(acos, v, arc_tangent(other_leg(a), a))                                                         \
  X(atan, vv, arc_tangent(a, b))                                                                   \
  X(log, v, binary_logarithm(a) * (float)M_LN2)                                                    \
  X(log2, v, binary_logarithm(a))                                                                  \
  X(log10, v, binary_logarithm(a) * (float)(M_LN2 / M_LN10))                                       \
  X(hash3, vvv, hash_lanes((Floats[]){a, b, c}, 3))                                                \
  X(hash4, vvvv, hash_lanes((Floats[]){a, b, c, d}, 4))                                            \
  X(noise1, v, WIDE(noise_of)(&a, 1))                                                              \
  X(noise2, vv, WIDE(noise_of)((Floats[]){a, b}, 2))                                               \
  X(noise3, vvv, WIDE(noise_of)((Floats[]){a, b, c}, 3))                                           \
  X(noise4, vvvv, WIDE(noise_of)((Floats[]){a, b, c, d}, 4))

// The same, for the patterns of lua/rast/shader/fusion.lua. A cheap instruction takes as long as
// its loads and its store, so each step that is fused into another is nearly free.
#define FUSED_INSTRUCTIONS(X)                                                                      \
  LAST_TWO_SCALAR(X, mul_add, mul_add(a, b, c))                                                    \
  X(mul_sub, vvv, mul_add(a, b, -c))                                                               \
  X(mul_sub, vsv, mul_add(a, b, -c))                                                               \
  X(sub_mul, vvv, mul_add(-a, b, c))                                                               \
  X(sub_mul, vvs, mul_add(-a, b, c))                                                               \
  X(mul_mul, vvv, a *b *c)                                                                         \
  X(mul_mul, vvs, a *b *c)                                                                         \
  X(mul_mul, vsv, a *b *c)                                                                         \
  X(mul_mul_add, vvsv, mul_add(a *b, c, d))                                                        \
  X(mul_mul_add, vsvv, mul_add(a *b, c, d))                                                        \
  X(mul_mul_add, vsvs, mul_add(a *b, c, d))                                                        \
  X(add_mul, vvs, (a + b) * c)                                                                     \
  X(add_mul, vsv, (a + b) * c)                                                                     \
  X(add_mul, vss, (a + b) * c)                                                                     \
  X(dot2, vvvv, mul_add(c, d, a *b))                                                               \
  X(dot2, vvvs, mul_add(c, d, a *b))                                                               \
  X(dot2, vsvs, mul_add(c, d, a *b))                                                               \
  X(dot2_add, vsvsv, mul_add(c, d, mul_add(a, b, e)))                                              \
  X(dot2_add, vsvss, mul_add(c, d, mul_add(a, b, e)))                                              \
  X(dot3, vvvvvvs, mul_add(e, f, mul_add(c, d, mul_add(a, b, g))))                                 \
  X(dot3, vsvsvss, mul_add(e, f, mul_add(c, d, mul_add(a, b, g))))                                 \
  X(cross, vvvv, mul_add(-c, d, a *b))                                                             \
  X(squares2, vv, squares2(a, b))                                                                  \
  X(squares3, vvv, squares3(a, b, c))                                                              \
  X(square_difference_add, vvv, mul_add(-b, b, mul_add(a, a, c)))                                  \
  X(square_difference_add, vvs, mul_add(-b, b, mul_add(a, a, c)))                                  \
  X(distance2, vsvss, square_root(squares2(a + b, c + d)) + e)                                     \
  X(distance3, vsvsvss, square_root(squares3(a + b, c + d, e + f)) + g)                            \
  X(outside3, vvvs, square_root(squares3(positive(a), positive(b), positive(c))) + d)              \
  X(over_at_least, svs, a / maximum(c, b))                                                         \
  X(abs_add, vss, absolute(a + b) + c)                                                             \
  X(floor_mul_add, vss, round_down(a *b + c))                                                      \
  X(min3, vvv, minimum(c, minimum(b, a)))                                                          \
  X(max3, vvv, maximum(c, maximum(b, a)))                                                          \
  X(min_add, vvs, minimum(b + c, a))                                                               \
  X(max_mul, vvs, maximum(b *c, a))                                                                \
  X(add_max, vss, maximum(c, a + b))                                                               \
  X(overlap, vvss, maximum(d, c - absolute(a - b)))                                                \
  X(ramp, vssss, minimum(e, maximum((a + b) * c, d)))                                              \
  X(mul_add_clamp, vssss, minimum(e, maximum(mul_add(a, b, c), d)))                                \
  X(fract, v, a - round_down(a))                                                                   \
  X(clamp, vss, minimum(c, maximum(a, b)))                                                         \
  X(ease, v, a *a *mul_add(a, splat(-2), splat(3)))                                                \
  X(sin_add, vs, sine(a + b))                                                                      \
  X(cos_add, vs, cosine(a + b))                                                                    \
  X(sin_mul_add, vss, sine(mul_add(a, b, c)))                                                      \
  X(cos_mul_add, vss, cosine(mul_add(a, b, c)))

// The comparisons that can end a loop or skip a branch, each in every form that FORMS makes.
#define CONDITIONS(FORMS, X)                                                                       \
  FORMS(X, nonzero, v, mask_not(is_false(a)))                                                      \
  FORMS(X, less, vv, less(a, b))                                                                   \
  FORMS(X, less, vs, less(a, b))                                                                   \
  FORMS(X, less, sv, less(a, b))                                                                   \
  FORMS(X, less_equal, vv, less_equal(a, b))                                                       \
  FORMS(X, less_equal, vs, less_equal(a, b))                                                       \
  FORMS(X, less_equal, sv, less_equal(a, b))                                                       \
  FORMS(X, squares_less, vvs, less(squares2(a, b), c))                                             \
  FORMS(X, squares_greater, vvs, less(c, squares2(a, b)))

#define WHILE_AND_UNTIL(X, name, kinds, holds)                                                     \
  X(while_##name, kinds, holds) X(until_##name, kinds, mask_not(holds))
#define WITH_KEEP(X, name, kinds, holds)                                                           \
  WHILE_AND_UNTIL(X, name##_keep, kinds##v, holds) WHILE_AND_UNTIL(X, name##_keep, kinds##s, holds)

// X(name, operand kinds, Mask of the items that stay live). Operands: one for each kind, and where
// to go once no item is live.
#define NARROWING_INSTRUCTIONS(X) CONDITIONS(WHILE_AND_UNTIL, X)

// The same, after a `keep` of the last of those kinds. Its result's column comes first.
#define KEEPING_INSTRUCTIONS(X) CONDITIONS(WITH_KEEP, X)

// X(name). Each is a function of that name, which describes its operands.
#define FLOW_INSTRUCTIONS(X) X(stop) X(fail) X(enter) X(leave) X(jump)
#define LOOP_INSTRUCTIONS(X) X(repeat) X(repeat_counting) X(keep_column) X(keep_scalar)
#define TEST_INSTRUCTIONS(X) X(while_scalar) X(while_scalar_less) X(while_scalar_less_equal)
#define DATA_INSTRUCTIONS(X) X(input) X(output) X(fill) X(attach) X(lookup_column) X(lookup_scalar)
#define CALL_INSTRUCTIONS(X) X(sample) X(sample_around) X(shade) X(count_lights) X(arrive)

// All of them, in the order of their numbers.
#define INSTRUCTIONS(SCALAR, SHAPED, SPECIAL)                                                      \
  SCALAR_INSTRUCTIONS(SCALAR)                                                                      \
  PLAIN_INSTRUCTIONS(SHAPED)                                                                       \
  COSTLY_INSTRUCTIONS(SHAPED)                                                                      \
  FUSED_INSTRUCTIONS(SHAPED)                                                                       \
  NARROWING_INSTRUCTIONS(SHAPED)                                                                   \
  KEEPING_INSTRUCTIONS(SHAPED)                                                                     \
  FLOW_INSTRUCTIONS(SPECIAL)                                                                       \
  LOOP_INSTRUCTIONS(SPECIAL)                                                                       \
  TEST_INSTRUCTIONS(SPECIAL) DATA_INSTRUCTIONS(SPECIAL) CALL_INSTRUCTIONS(SPECIAL)

// "add:" for scalars, "add:vs" and so on, "stop"; ends with NULL.
extern const char *const INSTRUCTION_NAMES[];

// A worker's memory holds the columns, their addresses and its copy of the cells. The extra
// vector keeps columns from sharing the low bits of their addresses, which stalls loads.
enum { COLUMN_STRIDE = BATCH + MAX_LANES };

// Runs the set-up, after the cells of the uniforms have changed.
WIDE_DECLARE(void, program_set_up, const Program *program);
