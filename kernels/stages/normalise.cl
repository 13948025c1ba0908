#ifdef __cplusplus
R"CL(
#endif
// What the reduction driver does to a set of floats once it has taken their centre from them. It
// adds up a `term` of what is `kept` of each, and the `result` combines that with a `factor`.

INLINE bool SELF(centres)(void) { return SOFTMAX || LOG_SOFTMAX || STANDARD; }

#if SOFTMAX

UNARY(kept) { return MATH(decay)(a); }
UNARY(term) { return a; }
INLINE V(T) SELF(factor)(ENV, V(T) total, T count) { return 1.0f / total; }

#elif LOG_SOFTMAX

UNARY(kept) { return a; }
UNARY(term) { return MATH(decay)(a); }
INLINE V(T) SELF(factor)(ENV, V(T) total, T count) { return MATH(log)(total); }

#else

UNARY(kept) { return a; }
UNARY(term) { return a * a; }
INLINE V(T) SELF(factor)(ENV, V(T) total, T count) {
  return 1.0f / (STANDARD ? sqrt(total / count + EPSILON) : AT_LEAST(sqrt(total), EPSILON));
}

#endif

BINARY(result) { return LOG_SOFTMAX ? a - b : a * b; }
#ifdef __cplusplus
)CL"
#endif
