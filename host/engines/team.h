/* The cpu engine's threads. */
#ifndef TAILLOOP_ENGINES_TEAM_H
#define TAILLOOP_ENGINES_TEAM_H

#include <tailloop/tailloop.h>

typedef struct tl_team tl_team;

/* `size` counts the thread that will call tl_team_run(). */
tl_status tl_team_create(int size, tl_team **team);
/* Starts new threads if a fork() has left the old ones behind. */
tl_status tl_team_renew(tl_team **team);
void tl_team_destroy(tl_team *team);

/* Calls function(argument, part) for each of at most `size` parts, and returns when all have. */
void tl_team_run(tl_team *team, int parts, void (*function)(void *argument, int part), void *argument);

#endif
