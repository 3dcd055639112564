// A byte-order mark, CRLF, a continued line, Latin-1 in a comment and a string, and no final newline.

// RUN: printf '\357\273\277#define A(x) \\\r\n  (x + 1)\r\n/* \351 */\r\nint main(void) {\r\n  return A(2) - sizeof "\351\350";\r\n}' > %t.c
// RUN: pcc --target=serial --emit=source %t.c | cmp - %t.c
// RUN: pcc --target=serial --print=ir %t.c -o %t && %t
