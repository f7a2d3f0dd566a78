short_copy:
  movups xmm1, xmmword [rsi]
  movups xmm0, xmmword [rsi+0xc]
  movups xmmword [rdi], xmm1
  movups xmmword [rdi+0xc], xmm0
  ret

short_fill:
  xorps xmm0, xmm0
  movups xmmword [rdi], xmm0
  movups xmmword [rdi+0x10], xmm0
  mov qword [rdi+0x20], 0
  ret

any_size:
  mov r9, rdx
  mov r10, rsi
  mov rdx, r9
  mov rsi, r10
  call zero.copy
  mov rdx, r9
  mov esi, 1
  mov rdi, r10
  call zero.fill
  ret
