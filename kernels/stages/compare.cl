#ifdef __cplusplus
R"CL(
#endif
// Comparisons of two values of T. A bool is a uchar that is 0 or 1.

#define COMPARISON(name, op) \
  INLINE V(uchar) SELF(name)(V(T) a, V(T) b) { return TO(uchar, -(a op b)); }

COMPARISON(equal, ==)
COMPARISON(not_equal, !=)
COMPARISON(less, <)
COMPARISON(less_equal, <=)
COMPARISON(greater, >)
COMPARISON(greater_equal, >=)

APPLY(uchar)
#ifdef __cplusplus
)CL"
#endif
