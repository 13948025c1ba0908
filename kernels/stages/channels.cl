#ifdef __cplusplus
R"CL(
#endif
// Makes each channel of a pixel from any of the COUNT_A of one input, and the COUNT_B of another.

#if MATRIX

// Channel k is Mk4, plus Mkj times channel j wherever bit 4 k + j of USED is set.
INLINE void SELF(apply)(ENV, const V(float) a[COUNT_A], V(float) out[CHANNELS]) {
#define WEIGHTS(k) {M##k##0, M##k##1, M##k##2, M##k##3, M##k##4}
  const float matrix[4][5] = {WEIGHTS(0), WEIGHTS(1), WEIGHTS(2), WEIGHTS(3)};
  EACH(k, CHANNELS) {
    out[k] = matrix[k][4];
    EACH(j, COUNT_A) {
      if (USED >> (4 * k + j) & 1) out[k] = fma(a[j], (V(float))(matrix[k][j]), out[k]);
    }
  }
}

#elif COUNT_B

INLINE void SELF(apply)(ENV, const V(T) a[COUNT_A], const V(T) b[COUNT_B], V(T) out[CHANNELS]) {
  EACH(k, COUNT_A) out[k] = a[k];
  EACH(k, COUNT_B) out[COUNT_A + k] = b[k];
}

#else

// Channel k is the one that hex digit k of PICKS numbers.
INLINE void SELF(apply)(ENV, const V(T) a[COUNT_A], V(T) out[CHANNELS]) {
  EACH(k, CHANNELS) out[k] = a[(long)PICKS >> 4 * k & 15];
}

#endif
#ifdef __cplusplus
)CL"
#endif
