population:
  xor eax, eax
  popcnt rax, rdi
  ret

keep_scan:
  mov eax, 0x7f
  bsr rax, rdi
  xor eax, 0x3f
  ret

product:
  movups xmm0, xmmword [rdi]
  movups xmm1, xmmword [rdi+0x20]
  pmulld xmm0, xmm1
  movups xmmword [rdi], xmm0
  ret

least:
  movups xmm0, xmmword [rdi]
  movups xmm1, xmmword [rdi+0x20]
  pminud xmm0, xmm1
  movups xmmword [rdi], xmm0
  ret

order:
  movups xmm0, xmmword [rdi]
  movups xmm1, xmmword [rdi+0x20]
  pcmpgtq xmm1, xmm0
  movups xmmword [rdi], xmm1
  ret

narrow:
  movups xmm1, xmmword [rdi]
  movups xmm0, xmmword [rdi+0x20]
  pand xmm1, xmmword [data]
  pand xmm0, xmmword [data]
  packusdw xmm1, xmm0
  movups xmmword [rdi], xmm1
  ret

widen_load:
  pmovsxbd xmm0, dword [rdi+0xc]
  movups xmmword [rdi], xmm0
  ret
