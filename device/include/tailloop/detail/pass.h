/* The argument of a wide launch. The planner writes it once, and each launch fills in a frame and the words.
 *
 *     one step     tl_pass   words[N]   operands[N]
 *     one group    tl_pass   words      tasks        operands
 *     any stage    tl_pass                                       finds all that in the program's tables
 *     compiled     tl_pass   words                               has the rest in its code */
#ifndef TAILLOOP_DETAIL_PASS_H
#define TAILLOOP_DETAIL_PASS_H

#include <tailloop/detail/program.h>

enum { TL_GROUP_TASKS = 8, TL_GROUP_OPERANDS = 32 };

/* How the threads of a launch of one step lie on its box. The threads along a block's x are a team, which
 * takes `width` points of a row. Along its y the teams lie one below another, and along its z side by side.
 */
typedef struct tl_spread {
    int32_t corner[3];      /* of the first team. The fields' words point there */
    int32_t from, to;       /* the box along x, from the corner */
    int32_t width, columns; /* of the teams along x */
    int32_t rows;
    int32_t step; /* between a thread's points */
    int32_t coloured;
    int32_t parity;      /* 1 if the corner is not of the box's colour */
    int32_t always_live; /* the task is not lazy */
    int32_t at_once;     /* the task is `separate`, and a thread's points are TL_LANES apart */
} tl_spread;

typedef struct tl_pass {
    tl_frame frame;
    const struct tl_order *order; /* NULL, but in a graph */
    const tl_program *program;
    tl_tables tables;
    tl_ending ending;
    union {
        tl_spread spread;
        tl_group group;
        tl_stage stage;
    };
} tl_pass;

typedef struct tl_group_pass {
    tl_pass pass;
    tl_word words[TL_GROUP_OPERANDS];
    tl_task tasks[TL_GROUP_TASKS];
    tl_operand operands[TL_GROUP_OPERANDS];
} tl_group_pass;

/* A graph freezes its arguments. So its driver writes what a launch would have carried to the node's order,
 * which is laid out as the start of an argument. */
typedef struct tl_order {
    tl_pass pass;
    tl_word words[TL_MAX_DECLARATIONS];
} tl_order;

#endif
