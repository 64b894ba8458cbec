/* The move to play in every position of @@board@@. Written by `qttt export c`.
 *
 *     int cell = qttt_move("@@example@@");
 *
 * A state has one character for each cell, row by row: x, o, or - for empty. X moves first.
 * The result is the cell to play, counted from 1, or 0 if the game is over, the position is
 * impossible or not in the table, or the state is malformed.
 *
 * C99, with no library calls and no RAM beyond the stack. The table takes @@size@@ bytes.
 * On AVR, keep it in flash by defining these before you include this file:
 *
 *     #define QTTT_STORAGE PROGMEM
 *     #define QTTT_READ(address) pgm_read_byte(address)
 */
#ifndef QTTT_H
#define QTTT_H

#define QTTT_ROWS @@rows@@
#define QTTT_COLS @@cols@@
#define QTTT_CELLS @@cells@@
#define QTTT_WIN @@win@@

#ifndef QTTT_STORAGE
#define QTTT_STORAGE
#endif
#ifndef QTTT_READ
#define QTTT_READ(address) (*(address))
#endif

/* Four bits for each state, at the state read as a number in base 3: - is 0, o is 1, x is 2. */
static const unsigned char qttt_moves[@@size@@] QTTT_STORAGE = {
@@table@@
};

static inline int qttt_move(const char *state)
{
    unsigned long index = 0;
    for (int cell = 0; cell < QTTT_CELLS; cell++) {
        switch (state[cell]) {
        case '-': case '_': case '.': case ' ': index = index * 3; break;
        case 'o': case 'O': index = index * 3 + 1; break;
        case 'x': case 'X': index = index * 3 + 2; break;
        default: return 0;
        }
    }
    if (state[QTTT_CELLS] != '\0') return 0;
    return (QTTT_READ(&qttt_moves[index / 2]) >> (index % 2 * 4)) & 15;
}

#endif
