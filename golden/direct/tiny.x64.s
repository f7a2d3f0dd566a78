hash:
  mov r9, rsi
  mov edx, 0x64
  mov rsi, rdi
  call zero.copy
  mov eax, 7
.1:
  imul rax, 0x1f
  add rax, r9
  test rax, rax
  jg .1
  ret
