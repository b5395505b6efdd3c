/* A linear recurrence along each row: y[t] = a[t] * y[t - 1] + x[t], from y[-1] = 0.
 *
 * It knows no framework: only addresses, sizes and a stream. A CUDA version would have the same
 * signatures, and pass `stream` to its launch. On the CPU there is nothing to queue on.
 */
#include <stdint.h>

#define DEFINE_SCAN(NAME, T)                                                                     \
    void forward_##NAME(const T *a, const T *x, T *y, int64_t rows, int64_t n, void *stream) {   \
        (void)stream;                                                                            \
        for (int64_t row = 0; row < rows; row++) {                                               \
            T state = 0;                                                                         \
            for (int64_t i = row * n; i < (row + 1) * n; i++) y[i] = state = a[i] * state + x[i]; \
        }                                                                                        \
    }                                                                                            \
                                                                                                 \
    void backward_##NAME(const T *a, const T *y, const T *dy, T *da, T *dx, int64_t rows,        \
                         int64_t n, void *stream) {                                              \
        (void)stream;                                                                            \
        for (int64_t row = 0; row < rows; row++) {                                               \
            T carried = 0;                                                                       \
            for (int64_t i = (row + 1) * n - 1; i >= row * n; i--) {                             \
                dx[i] = dy[i] + carried;                                                         \
                da[i] = i > row * n ? dx[i] * y[i - 1] : 0;                                      \
                carried = a[i] * dx[i];                                                          \
            }                                                                                    \
        }                                                                                        \
    }

DEFINE_SCAN(float32, float)
DEFINE_SCAN(float64, double)
