/* Two symbols of Microsoft's C runtime that Rust's libraries name, and that MinGW's lacks. Neither is ever read. */

/* The table of C++'s `type_info`, which the record of a panic points at. */
void *type_info_table[4] __asm__("\"??_7type_info@@6B@\"");

/* Says that a program uses floating point. */
int _fltused;
