counts:
  mov rax, rdi
  shr rax, 1
  and rax, qword [data]
  mov rcx, rdi
  sub rcx, rax
  mov rax, rcx
  shr rax, 2
  and rax, qword [data]
  and rcx, qword [data]
  add rax, rcx
  mov rcx, rax
  shr rcx, 4
  add rcx, rax
  and rcx, qword [data]
  imul rcx, qword [data]
  shr rcx, 0x38
  mov qword [rdx], rcx
  mov ecx, esi
  mov eax, 0x3f
  bsr eax, ecx
  xor eax, 0x1f
  mov dword [rdx+8], eax
  mov eax, 0x40
  tzcnt rax, rdi
  mov qword [rdx+0x10], rax
  ret

highest_bit:
  mov eax, -1
  bsr rax, rdi
  ret

keep_bit_length:
  mov eax, 0x7f
  bsr rax, rdi
  xor eax, 0x3f
  mov ecx, 0x40
  sub rcx, rax
  mov rax, rcx
  ret

rotate_right:
  mov rcx, rsi
  ror rdi, cl
  mov rax, rdi
  ret

high_products:
  mov rax, rdi
  mul rsi
  mov rax, rdx
  imul rsi
  mov rax, rdx
  ret

marks:
  movups xmm0, xmmword [rdi]
  pmovmskb eax, xmm0
  ret

all_marked:
  movups xmm0, xmmword [rdi]
  movups xmm1, xmmword [rdi+0x10]
  pcmpeqb xmm0, xmm1
  pmovmskb eax, xmm0
  cmp eax, 0xffff
  sete al
  movzx eax, al
  ret
