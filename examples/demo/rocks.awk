# Prints the conductivity of a 640 x 400 slab as CSV: rocks that insulate, and a winding seam that conducts.
function random() {
    state = state * 16807 % 2147483647
    return state / 2147483647
}

BEGIN {
    width = 640; height = 400; state = 2024
    for (rock = 0; rock < 46; rock++) {
        centre_x = int(width * random()); centre_y = int(height * random()); radius = int(10 + 30 * random())
        for (dy = -radius; dy <= radius; dy++)
            for (dx = -radius; dx <= radius; dx++)
                if (dx * dx + dy * dy < radius * radius)
                    in_rock[centre_x + dx, centre_y + dy] = 1
    }
    for (y = 0; y < height; y++)
        for (x = 0; x < width; x++) {
            from_seam = y - height / 2 - 90 * sin(x / 70)
            k = (x, y) in in_rock ? 0 : from_seam ^ 2 < 36 && x > 90 && x < width - 90 ? 60 : 1
            printf "%s%s", k, x < width - 1 ? "," : "\n"
        }
}
