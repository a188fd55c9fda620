/* The four decoders, on any host. Code is written in hexadecimal as objdump prints it: bytes for
 * x86-64 and words for the others. */
#include "decode/decode.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

typedef struct {
  const char *name;
  const char *code;
  Frame expected;
  bool has_no_unwind_table;
} Case;

#define FRAME(size, saved) .expected = {FRAME_UNDERSTOOD, size, saved}
#define SKIPPED(verdict) .expected = {FRAME_##verdict, 0, 0}

/* clang-format off */
static const Case x86_64_cases[] = {
  /* lea 1(%rdi),%eax; ret */
  {"no frame", "8d 47 01 c3", FRAME(0, 0)},
  /* push %rbp; mov %rdi,%rbp; push %rbx; push %r12; call *%rax */
  {"pushes", "55 48 89 fd 53 41 54 ff d0", FRAME(24, 24)},
  /* push %rbp; mov %rsp,%rbp; push %rbx; sub $0x118,%rsp; call *%rax */
  {"frame pointer", "55 48 89 e5 53 48 81 ec 18 01 00 00 ff d0", FRAME(296, 16)},
  /* push %rbx; add $-128,%rsp; call *%rax */
  {"128 by addition", "53 48 83 c4 80 ff d0", FRAME(136, 8)},
  /* sub $24,%rsp; je 1f; push %rdi; push %rsi; 1: call *%rax */
  {"outgoing arguments", "48 83 ec 18 74 02 57 56 ff d0", FRAME(24, 0)},
  /* test %edi,%edi; jne 1f; ret; 1: push %rbx; sub $32,%rsp; call *%rax */
  {"shrink-wrapped", "85 ff 75 01 c3 53 48 83 ec 20 ff d0", FRAME(40, 8)},
  /* 1: dec %edi; jne 1b; jmp 2f; ud2; 2: sub $56,%rsp; call *%rax */
  {"loop first", "ff cf 75 fc eb 02 0f 0b 48 83 ec 38 ff d0", FRAME(56, 0)},
  /* mov %edi,-4(%rsp); je 1f; ret; 1: vmovups %ymm0,-40(%rsp); ret */
  {"red zone", "89 7c 24 fc 74 01 c3 c5 fc 11 44 24 d8 c3", FRAME(40, 0)},
  /* push %rbp; mov %rsp,%rbp; mov %edi,-20(%rbp); pop %rbp; ret */
  {"red zone at -O0", "55 48 89 e5 89 7d ec 5d c3", FRAME(28, 8)},
  /* sub $16,%rsp; mov %eax,-64(%rsp,%rdi,4); add $16,%rsp; ret */
  {"red zone array", "48 83 ec 10 89 44 bc c0 48 83 c4 10 c3", FRAME(144, 0)},
  /* push %rbp; mov %rsp,%rbp; lea -8(%rbp,%rdi),%rdi; call *%rax */
  {"no red zone in a caller", "55 48 89 e5 48 8d 7c 3d f8 ff d0", FRAME(8, 8)},
  /* lea 8(%rsp),%r10; and $-64,%rsp; push -8(%r10); push %rbp; sub $64,%rsp; call *%rax */
  {"over-aligned", "4c 8d 54 24 08 48 83 e4 c0 41 ff 72 f8 55 48 83 ec 40 ff d0", FRAME(136, 0)},
  /* push %rbp; mov %rsp,%rbp; mov $0,%spl; sub $512,%rsp; call *%rax */
  {"aligned by a byte move", "55 48 89 e5 40 b4 00 48 81 ec 00 02 00 00 ff d0", FRAME(768, 8)},
  /* lea -0x10000(%rsp),%r11; 1: sub $4096,%rsp; orq $0,(%rsp); cmp %r11,%rsp; jne 1b; sub
   * $8,%rsp; call *%rax */
  {"probe loop",
   "4c 8d 9c 24 00 00 ff ff 48 81 ec 00 10 00 00 48 83 0c 24 00 4c 39 dc 75 ef 48 83 ec 08 ff d0",
   FRAME(65544, 0)},
  /* push %rbp; mov %rsp,%rbp; sub $16,%rsp; sub %rax,%rsp; call *%rax */
  {"alloca", "55 48 89 e5 48 83 ec 10 48 29 c4 ff d0", FRAME(24, 8)},
  /* push $5; pop %rax; je 1f; ret; 1: sub $24,%rsp; call *%rax */
  {"constant through the stack", "6a 05 58 74 01 c3 48 83 ec 18 ff d0", FRAME(24, 0)},
  /* pop %r10; push %rbx; sub $32,%rsp; call *%rax */
  {"static chain", "41 5a 53 48 83 ec 20 ff d0", FRAME(32, 0)},
  /* jmp 1f; 1: call *0(%rip); sub $88,%rsp; call *%rax */
  {"tail call of a hooked function", "eb 00 ff 15 00 00 00 00 48 83 ec 58 ff d0", FRAME(0, 0)},
  /* mov %edi,-60(%rsp); jmp 1f; 1: push %rbx; call *%rax */
  {"red zone and a tail call", "89 7c 24 c4 eb 00 53 ff d0", FRAME(136, 0)},
  /* jmp *%rax; ret; sub $72,%rsp; call *%rax; add $72,%rsp; ret */
  {"behind a switch", "ff e0 c3 48 83 ec 48 ff d0 48 83 c4 48 c3", FRAME(72, 0)},
  /* jmp *%rax; ret; sub $72,%rsp; call *%rax */
  {"switch without bounds",
   "ff e0 c3 48 83 ec 48 ff d0",
   SKIPPED(UNKNOWN_PATHS), .has_no_unwind_table = true},
  /* push %rbx; int3; sub $32,%rsp */
  {"breakpoint", "53 cc 48 83 ec 20", SKIPPED(UNKNOWN_INSTRUCTION)},
  /* sub %rax,%rsp; call *%rax */
  {"variable size", "48 29 c4 ff d0", SKIPPED(UNKNOWN_SIZE)},
  /* sub $0x7000000f,%rsp; call *%rax */
  {"too large", "48 81 ec 0f 00 00 70 ff d0", SKIPPED(TOO_LARGE)},
  {0}};

static const Case aarch64_cases[] = {
  /* add w0,w0,1; ret */
  {"no frame", "11000400 d65f03c0", FRAME(0, 0)},
  /* paciasp; stp x29,x30,[sp,-48]!; mov x29,sp; blr x1 */
  {"pair", "d503233f a9bd7bfd 910003fd d63f0020", FRAME(48, 0)},
  /* str x19,[sp,-32]!; blr x1 */
  {"single", "f81e0ff3 d63f0020", FRAME(32, 0)},
  /* stp d8,d9,[sp,-64]!; stp q10,q11,[sp,-96]!; blr x1 */
  {"vector pair", "6dbc27e8 adbd2fea d63f0020", FRAME(160, 0)},
  /* sub sp,sp,0x230; sub sp,sp,0x11,lsl 12; stp x29,x30,[sp]; blr x1 */
  {"two subtractions", "d108c3ff d14047ff a9007bfd d63f0020", FRAME(70192, 0)},
  /* mov x12,0x2340; movk x12,0x101,lsl 16; sub sp,sp,x12; blr x1 */
  {"register", "d284680c f2a0202c cb2c63ff d63f0020", FRAME(0x1012340, 0)},
  /* mov x12,0x1fff0; sub sp,sp,x12; blr x1 */
  {"bit mask", "b27c33ec cb2c63ff d63f0020", FRAME(0x1fff0, 0)},
  /* sub x12,sp,0x100,lsl 12; 1: sub sp,sp,0x10,lsl 12; str xzr,[sp,1024]; cmp sp,x12; b.ne 1b;
   * sub sp,sp,16; blr x1 */
  {"probe loop",
   "d14403ec d14043ff f90203ff eb2c63ff 54ffffa1 d10043ff d63f0020",
   FRAME(0x100010, 0)},
  /* stp x29,x30,[sp,-16]!; sub x9,sp,112; and sp,x9,-64; blr x1 */
  {"over-aligned", "a9bf7bfd d101c3e9 927ae53f d63f0020", FRAME(184, 0)},
  /* cbz x0,1f; ret; 1: tbnz w1,3,2f; ret; 2: sub sp,sp,80; blr x1 */
  {"shrink-wrapped", "b4000040 d65f03c0 37180041 d65f03c0 d10143ff d63f0020", FRAME(80, 0)},
  /* sub sp,sp,32; str w0,[sp,12]; add sp,sp,32; ret */
  {"leaf", "d10083ff b9000fe0 910083ff d65f03c0", FRAME(32, 0)},
  /* br x1; ret; sub sp,sp,96; blr x1 */
  {"behind a switch", "d61f0020 d65f03c0 d10183ff d63f0020", FRAME(96, 0)},
  /* mov x12,64; ldr x12,[x0]; sub sp,sp,x12 */
  {"overwritten constant", "d280080c f940000c cb2c63ff", SKIPPED(UNKNOWN_SIZE)},
  /* stp x29,x30,[sp,-16]!; addvl sp,sp,-2 */
  {"scalable vectors", "a9bf7bfd 043f57df", SKIPPED(UNKNOWN_INSTRUCTION)},
  {0}};

static const Case sparcv9_cases[] = {
  /* retl; add %o0,1,%o0 */
  {"no frame", "81c3e008 90022001", FRAME(0, 0)},
  /* save %sp,-192,%sp; call .; nop */
  {"save", "9de3bf40 40000000 01000000", FRAME(192, 0)},
  /* save %sp,-4096,%sp; add %sp,-2080,%sp; call .; nop */
  {"save and add", "9de3b000 9c03b7e0 40000000 01000000", FRAME(6176, 0)},
  /* sethi %hi(300032),%g1; xor %g1,-144,%g1; save %sp,%g1,%sp; call .; nop */
  {"sethi and xor", "03000125 82187f70 9de38001 40000000 01000000", FRAME(300176, 0)},
  /* sethi %hi(70000),%g1; or %g1,%lo(70000),%g1; sub %sp,%g1,%sp; retl; nop */
  {"sethi and or", "03000044 82106170 9c238001 81c3e008 01000000", FRAME(70000, 0)},
  /* add %sp,-144,%sp; retl; sub %sp,-144,%sp */
  {"leaf", "9c03bf70 81c3e008 9c23bf70", FRAME(144, 0)},
  /* brnz %o0,1f; nop; retl; nop; 1: save %sp,-176,%sp; return %i7+8; nop */
  {"shrink-wrapped",
   "0aca0004 01000000 81c3e008 01000000 9de3bf50 81cfe008 01000000",
   FRAME(176, 0)},
  /* be %xcc,1f; mov -208,%g1; save %sp,%g1,%sp; 1: call .; nop */
  {"constant in a delay slot", "02680003 82103f30 9de38001 40000000 01000000", FRAME(208, 0)},
  /* mov -208,%g1; be,a 1f; mov 0,%g1; save %sp,%g1,%sp; 1: call .; nop */
  {"annulled slot", "82103f30 22800003 82102000 9de38001 40000000 01000000", FRAME(208, 0)},
  /* mov %o7,%g1; call .; mov %g1,%o7; save %sp,-176,%sp */
  {"tail call", "8210000f 40000000 9e100001 9de3bf50", FRAME(0, 0)},
  /* jmp %g1; nop; save %sp,-240,%sp; call .; restore */
  {"behind a switch", "81c04000 01000000 9de3bf10 40000000 81e80000", FRAME(240, 0)},
  /* ldx [%o0],%g1; save %sp,%g1,%sp */
  {"variable size", "c25a0000 9de38001", SKIPPED(UNKNOWN_SIZE)},
  /* illtrap 0 */
  {"illegal", "00000000", SKIPPED(UNKNOWN_INSTRUCTION)},
  {0}};

static const Case ppc32_cases[] = {
  /* addi 3,3,1; blr */
  {"no frame", "38630001 4e800020", FRAME(0, 0)},
  /* stwu 1,-48(1); mflr 0; stmw 28,32(1); stw 0,52(1); bl . */
  {"saves at positive offsets", "9421ffd0 7c0802a6 bf810020 90010034 48000001", FRAME(48, 0)},
  /* mflr 0; stmw 28,-16(1); stw 27,-20(1); stw 0,4(1); stwu 1,-96(1); bl . */
  {"saves at negative offsets",
   "7c0802a6 bf81fff0 9361ffec 90010004 9421ffa0 48000001",
   FRAME(96, 0)},
  /* lis 0,-2; mr 12,1; ori 0,0,0xee80; stwux 1,1,0; mflr 0; bl . */
  {"stwux", "3c00fffe 7c2c0b78 6000ee80 7c21016e 7c0802a6 48000001", FRAME(70016, 0)},
  /* lis 0,-5; mr 12,1; ori 0,0,0x7000; add 0,1,0; 1: stwu 12,-4096(1); cmpw 1,0; bne 1b; stwu
   * 12,-1008(1); bl . */
  {"probe loop",
   "3c00fffb 7c2c0b78 60007000 7c010214 9581f000 7c010000 4082fff8 9581fc10 48000001",
   FRAME(300016, 0)},
  /* mflr 0; bcl 20,31,1f; 1: mflr 30; stwu 1,-32(1); bl . */
  {"reading the program counter", "7c0802a6 429f0005 7fc802a6 9421ffe0 48000001", FRAME(32, 0)},
  /* cmpwi 3,0; beqlr; bgt 1f; blr; 1: stwu 1,-64(1); bctrl */
  {"shrink-wrapped", "2c030000 4d820020 41810008 4e800020 9421ffc0 4e800421", FRAME(64, 0)},
  /* stwu 1,-32(1); neg 3,3; stwux 9,1,3; bl . */
  {"alloca", "9421ffe0 7c6300d0 7d21196e 48000001", FRAME(32, 0)},
  /* lwz 11,12(1); addi 1,1,16; stwu 1,-144(1); bl . */
  {"static chain", "8161000c 38210010 9421ff70 48000001", FRAME(128, 0)},
  /* mtctr 9; bctr; stwu 1,-80(1); bl .; lwz 1,0(1); blr */
  {"behind a switch", "7d2903a6 4e800420 9421ffb0 48000001 80210000 4e800020", FRAME(80, 0)},
  /* li 0,-64; mflr 0; stwux 1,1,0 */
  {"overwritten constant", "3800ffc0 7c0802a6 7c21016e", SKIPPED(UNKNOWN_SIZE)},
  /* .long 0 */
  {"illegal", "00000000", SKIPPED(UNKNOWN_INSTRUCTION)},
  {0}};
/* clang-format on */

typedef struct {
  const Decoder *decoder;
  const Case *cases;
  unsigned unit_bytes;
  bool is_big_endian;
} InstructionSet;

static InstructionSet x86_64 = {&frameclear_x86_64, x86_64_cases, 1, false};
static InstructionSet aarch64 = {&frameclear_aarch64, aarch64_cases, 4, false};
static InstructionSet sparcv9 = {&frameclear_sparcv9, sparcv9_cases, 4, true};
static InstructionSet ppc32 = {&frameclear_ppc32, ppc32_cases, 4, true};

enum { MAX_CODE_BYTES = 512 };

/* A page between two that fault, to catch any read outside the code. */
static uint8_t *page;
static size_t page_bytes;

static int map_page(void **state) {
  (void)state;
  page_bytes = (size_t)sysconf(_SC_PAGESIZE);
  uint8_t *pages = mmap(NULL, 3 * page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return -1;
  page = pages + page_bytes;
  return mprotect(page, page_bytes, PROT_READ | PROT_WRITE);
}

static size_t parse(const InstructionSet *set, const char *text, uint8_t *bytes) {
  size_t size = 0;
  for (char *rest; *text; text = rest) {
    unsigned long unit = strtoul(text, &rest, 16);
    for (unsigned i = 0; i < set->unit_bytes; i++)
      bytes[size++] = (uint8_t)(unit >> 8 * (set->is_big_endian ? set->unit_bytes - 1 - i : i));
  }
  return size;
}

static size_t end_of_code(const Code *code) { return code->size; }

static size_t end_unknown(const Code *code) {
  (void)code;
  return 0;
}

static Frame decode_at(const InstructionSet *set, uint8_t *place, const uint8_t *bytes, size_t size,
                       bool knows_end) {
  for (size_t i = 0; i < size; i++) place[i] = bytes[i];
  return frameclear_decode(set->decoder,
                           &(Code){place, size, 0, knows_end ? end_of_code : end_unknown});
}

static void decodes_prologues(void **state) {
  const InstructionSet *set = *state;
  for (const Case *each = set->cases; each->name; each++) {
    uint8_t bytes[MAX_CODE_BYTES];
    size_t size = parse(set, each->code, bytes);
    Frame frame = decode_at(set, page + page_bytes - size, bytes, size, !each->has_no_unwind_table);
    if (frame.verdict != each->expected.verdict || frame.size_bytes != each->expected.size_bytes ||
        frame.saved_bytes != each->expected.saved_bytes)
      fail_msg("%s: verdict %d, size %u, saved %u", each->name, frame.verdict, frame.size_bytes,
               frame.saved_bytes);
  }
}

/* Whatever the bytes, decoding ends, stays within them, and gives an answer that makes sense and
 * does not depend on where they are. */
static void survives_damaged_code(void **state) {
  const InstructionSet *set = *state;
  unsigned seed = 1;
  for (const Case *each = set->cases; each->name; each++) {
    for (int round = 0; round < 3000; round++) {
      uint8_t bytes[MAX_CODE_BYTES];
      size_t size = parse(set, each->code, bytes);
      for (int flips = rand_r(&seed) % 16; flips >= 0; flips--)
        bytes[rand_r(&seed) % size] ^= 1 << rand_r(&seed) % 8;
      if (round % 4 == 0) size = rand_r(&seed) % size;
      Frame low = decode_at(set, page, bytes, size, round % 2);
      Frame high = decode_at(set, page + page_bytes - size, bytes, size, round % 2);
      assert_memory_equal(&low, &high, sizeof low);
      assert_true(low.saved_bytes <= low.size_bytes);
      assert_true(low.verdict == FRAME_UNDERSTOOD || low.size_bytes == 0);
    }
  }
}

/* More branches than the work list holds, with the prologue behind the last. */
static void sweeps_when_paths_overflow(void **state) {
  (void)state;
  enum { BRANCHES = 50 };
  uint8_t bytes[MAX_CODE_BYTES];
  size_t size = 0;
  for (int i = 0; i < BRANCHES; i++) {
    bytes[size++] = 0x74; /* je, to the ith ret or the prologue after them */
    bytes[size++] = (uint8_t)(2 * (BRANCHES - 1 - i) + i + 1);
  }
  for (int i = 0; i < BRANCHES; i++) bytes[size++] = 0xc3;
  size += parse(&x86_64, "48 83 ec 28 ff d0", bytes + size); /* sub $40,%rsp; call *%rax */
  assert_int_equal(decode_at(&x86_64, page, bytes, size, true).size_bytes, 40);
  assert_int_equal(decode_at(&x86_64, page, bytes, size, false).verdict, FRAME_UNKNOWN_PATHS);
}

#define TESTS_OF(set)                                               \
  {#set " decodes prologues", decodes_prologues, NULL, NULL, &set}, \
      {#set " survives damaged code", survives_damaged_code, NULL, NULL, &set},

int main(void) {
  const struct CMUnitTest tests[] = {TESTS_OF(x86_64) TESTS_OF(aarch64) TESTS_OF(sparcv9) TESTS_OF(
      ppc32) cmocka_unit_test(sweeps_when_paths_overflow)};
  return cmocka_run_group_tests(tests, map_page, NULL);
}
