/*
 * An AVX2 kernel: products of a matrix of floats and one of bytes. Build with -O2 -mavx2 -static.
 * It has no fused multiply-add, which Valgrind computes in software.
 */
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>

#define SIZE 256
#define LANES 8
#define NPRODUCTS 8

static float a[SIZE][SIZE], sum[SIZE][SIZE];
static int8_t b[SIZE][SIZE];

static __m256 widen(const int8_t *bytes)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)bytes)));
}

static void add_product(void)
{
    for (int row = 0; row < SIZE; row++) {
        for (int column = 0; column < SIZE; column += 2 * LANES) {
            __m256 left = _mm256_loadu_ps(&sum[row][column]);
            __m256 right = _mm256_loadu_ps(&sum[row][column + LANES]);
            for (int k = 0; k < SIZE; k++) {
                __m256 factor = _mm256_set1_ps(a[row][k]);
                left = _mm256_add_ps(left, _mm256_mul_ps(factor, widen(&b[k][column])));
                right = _mm256_add_ps(right, _mm256_mul_ps(factor, widen(&b[k][column + LANES])));
            }
            _mm256_storeu_ps(&sum[row][column], left);
            _mm256_storeu_ps(&sum[row][column + LANES], right);
        }
    }
}

int main(void)
{
    for (int row = 0; row < SIZE; row++) {
        for (int column = 0; column < SIZE; column++) {
            a[row][column] = 1.0f / (1 + row + column);
            b[row][column] = (row * 37 + column * 11) % 255 - 127;
        }
    }
    for (int i = 0; i < NPRODUCTS; i++)
        add_product();
    printf("%.3f\n", sum[SIZE / 2][SIZE / 3]);
    return 0;
}
