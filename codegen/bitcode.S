// Puts the bitcode of the hot functions into the program, for optimise.cpp.

  .section .rodata
  .balign 16
  .globl freshet_bitcode_begin, freshet_bitcode_end
freshet_bitcode_begin:
  .incbin FRESHET_BITCODE_FILE
freshet_bitcode_end:

  .section .note.GNU-stack, "", %progbits
