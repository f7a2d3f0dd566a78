pair:
  inc rdi
  sete dl
  movzx edx, dl
  mov rax, rdi
  ret

keeps_values:
  call pair
  add rax, rsi
  ret

recursive:
  push rbx
  push rbp
  mov rbx, rdi
  cmp rbx, 2
  jae .1
  mov rax, rbx
  pop rbp
  pop rbx
  ret
.1:
  lea rdi, [rbx-1]
  call recursive
  mov rbp, rax
  add rbx, -2
  mov rdi, rbx
  call recursive
  add rbp, rax
  mov rax, rbp
  pop rbp
  pop rbx
  ret
