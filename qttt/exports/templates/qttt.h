/* The move to play in every position of $board. Written by `qttt export c`.
 *
 *     int cell = qttt_move_for("$example", 'o');   whoever opened; the turn is 'x' or 'o'
 *     int cell = qttt_move("$example");            only for games that X opened
 *
 * A state has one character for each cell, row by row: x, o, and - or _ for empty.
 * The result is the cell to play, counted from 1, or 0 if the game is over, the position is
 * impossible or not in the table, or the state is malformed.
 *
 * C99, with no library calls and no RAM beyond the stack. The table takes $size bytes, and on
 * AVR it stays in flash. To store it in some other way, define QTTT_STORAGE and
 * QTTT_READ(address) before you include this file.
 *
 * For several tables in one program, give each a .c file of its own, such as easy.c:
 *
 *     #include "easy.h"
 *     int easy_move(const char *state, char turn) { return qttt_move_for(state, turn); }
 */
#ifndef $guard
#define $guard

#ifdef QTTT_CELLS
#error "This file already includes another table of qttt. Give each table a .c file of its own."
#endif

#define QTTT_ROWS $rows
#define QTTT_COLS $cols
#define QTTT_CELLS $cells
#define QTTT_WIN $win

#if defined(__AVR__) && $size > 32767
#error "On AVR an array holds at most 32,767 bytes, so the board may have at most 10 cells."
#else

#ifdef __AVR__
#include <avr/pgmspace.h>
#if !defined(QTTT_STORAGE) && !defined(QTTT_READ)
#define QTTT_STORAGE PROGMEM
#define QTTT_READ(address) pgm_read_byte(address)
#endif
#endif
#ifndef QTTT_STORAGE
#define QTTT_STORAGE
#endif
#ifndef QTTT_READ
#define QTTT_READ(address) (*(address))
#endif

/* Four bits for each state, at the state read as a number in base 3: - is 0, o is 1, x is 2. */
static const unsigned char qttt_moves[$size] QTTT_STORAGE = {
$table
};

/* The table knows games that X opened. Where the turn shows that O did, the marks are swapped. */
static inline int qttt_look_up(const char *state, char turn)
{
    unsigned long index = 0, swapped = 0;
    int lead = 0; /* how many more marks X has */
    for (int cell = 0; cell < QTTT_CELLS; cell++) {
        index *= 3;
        swapped *= 3;
        switch (state[cell]) {
        case '-': case '_': case '.': case ' ': break;
        case 'o': case 'O': index += 1; swapped += 2; lead--; break;
        case 'x': case 'X': index += 2; swapped += 1; lead++; break;
        default: return 0;
        }
    }
    if (state[QTTT_CELLS] != '\0' || (turn == 'x' && lead > 0)) return 0;
    if ((turn == 'o' && lead == 0) || (turn == 'x' && lead < 0)) index = swapped;
    return (QTTT_READ(&qttt_moves[index / 2]) >> (index % 2 * 4)) & 15;
}

static inline int qttt_move(const char *state)
{
    return qttt_look_up(state, 0);
}

static inline int qttt_move_for(const char *state, char turn)
{
    if (turn == 'x' || turn == 'X') return qttt_look_up(state, 'x');
    if (turn == 'o' || turn == 'O') return qttt_look_up(state, 'o');
    return 0;
}

#endif
#endif
