leading:
  xor eax, eax
  lzcnt eax, edi
  ret

trailing:
  xor eax, eax
  tzcnt rax, rdi
  ret

shift:
  shrx rax, rdi, rsi
  ret

rotate:
  rorx eax, edi, 0x1b
  ret

clear_lowest:
  blsr rax, rdi
  ret

keep_other_lowest:
  dec rsi
  and rdi, rsi
  mov rax, rdi
  ret

and_not:
  andn rax, rdi, rsi
  ret

low_bits:
  and esi, 0x3f
  bzhi rax, rdi, rsi
  ret

unfused:
  vmulsd xmm1, xmm1, xmm1
  vaddsd xmm0, xmm1, xmm0
  ret

keep_upper_clean:
  vmovups xmm0, xmmword [rdi]
  vpsubd xmm0, xmm0, xmmword [rdi+0x20]
  vmovups xmmword [rdi], xmm0
  ret

wide_narrow:
  vmovups ymm1, ymmword [rdi]
  vmovups ymm0, ymmword [rdi+0x20]
  vpand ymm1, ymm1, ymmword [data]
  vpand ymm0, ymm0, ymmword [data]
  vpackusdw ymm0, ymm1, ymm0
  vpermq ymm0, ymm0, -0x28
  vmovups ymmword [rdi], ymm0
  vzeroupper
  ret

float_blend:
  vmovups ymm1, ymmword [rdi]
  vmovups ymm0, ymmword [rdi+0x20]
  vcmpleps ymm2, ymm1, ymm0
  vandps ymm1, ymm1, ymm2
  vandnps ymm0, ymm2, ymm0
  vorps ymm0, ymm1, ymm0
  vmovups ymmword [rdi], ymm0
  vzeroupper
  ret

callee:
  ret

across_call:
  sub rsp, 0x28
  vmovups ymm0, ymmword [rdi]
  vmovups ymmword [rsp], ymm0
  vzeroupper
  call callee
  vmovups ymm0, ymmword [rsp]
  vmovups ymmword [rdi+0x20], ymm0
  vzeroupper
  call callee
  call callee
  add rsp, 0x28
  ret
