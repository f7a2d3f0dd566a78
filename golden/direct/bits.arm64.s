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
