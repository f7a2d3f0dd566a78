counts:
  fmov d0, x0
  cnt v0.8b, v0.8b
  addv b0, v0.8b
  fmov w3, s0
  str x3, [x2]
  clz w1, w1
  str w1, [x2, #8]
  rbit x0, x0
  clz x0, x0
  str x0, [x2, #16]
  ret

highest_bit:
  clz x0, x0
  mov w1, #63
  sub w0, w1, w0
  ret

keep_bit_length:
  clz x0, x0
  mov w1, #64
  sub x0, x1, x0
  ret

rotate_right:
  ror x0, x0, x1
  ret

high_products:
  umulh x0, x0, x1
  smulh x0, x0, x1
  ret

marks:
  ldr q0, [x0]
  sshr v0.16b, v0.16b, #7
  adrp x17, #0
  ldr q1, [x17]
  and v0.16b, v0.16b, v1.16b
  addp v0.16b, v0.16b, v0.16b
  addp v0.16b, v0.16b, v0.16b
  addp v0.16b, v0.16b, v0.16b
  umov w0, v0.h[0]
  ret

all_marked:
  ldp q0, q1, [x0]
  cmeq v0.16b, v1.16b, v0.16b
  shrn v0.8b, v0.8h, #4
  mov x0, v0.d[0]
  cmn x0, #1
  cset w0, eq
  ret
