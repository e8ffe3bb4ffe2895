# Prints a maze as CSV: conductivity 1 in its passages and 0 in its walls.
function random_below(bound) {
    state = state * 16807 % 2147483647
    return state % bound
}

# Cells lie at odd coordinates, with a wall between each two. This is a depth-first search.
function dig(x, y,    first, turn, dx, dy) {
    open[x, y] = 1
    first = random_below(4)
    for (turn = first; turn < first + 4; turn++) {
        dx = (turn % 4 == 0) - (turn % 4 == 2)
        dy = (turn % 4 == 1) - (turn % 4 == 3)
        if (x + 2 * dx > 0 && x + 2 * dx < 2 * columns && y + 2 * dy > 0 && y + 2 * dy < 2 * rows &&
            !((x + 2 * dx, y + 2 * dy) in open)) {
            open[x + dx, y + dy] = 1
            dig(x + 2 * dx, y + 2 * dy)
        }
    }
}

function place(point) {
    return 2 * int(point / pitch) + (point % pitch >= wall)
}

BEGIN {
    columns = 16; rows = 10; pitch = 40; wall = 8; state = 7
    dig(1, 1)
    open[0, 1] = open[2 * columns, 2 * rows - 1] = 1
    for (y = 0; y < rows * pitch + wall; y++)
        for (x = 0; x < columns * pitch + wall; x++)
            printf "%d%s", ((place(x), place(y)) in open), x < columns * pitch + wall - 1 ? "," : "\n"
}
