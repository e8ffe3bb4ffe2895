#include "sample.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

bool sample_is_supported(sample_type type)
{
    bool power_of_two = type.bits > 0 && type.bits <= 64 && (type.bits & (type.bits - 1)) == 0;
    bool packed = type.bits % 8 != 0 && type.bits < 32;
    switch (type.kind) {
    case SAMPLE_BOOL:
        return type.bits == 8;
    case SAMPLE_UNSIGNED:
    case SAMPLE_SIGNED:
        return power_of_two || packed;
    case SAMPLE_FLOAT:
        return power_of_two && type.bits >= 16;
    }
    return false;
}

static uint64_t bits_at(const unsigned char *samples, size_t index, sample_type type)
{
    uint64_t bits = 0;
    if (type.bits % 8 != 0) {
        size_t start = index * type.bits, end = start + type.bits;
        for (size_t byte = start / 8; byte * 8 < end; byte++)
            bits = bits << 8 | samples[byte];
        return bits >> (8 - end % 8) % 8 & ((UINT64_C(1) << type.bits) - 1);
    }
    size_t bytes = type.bits / 8;
    for (size_t i = 0; i < bytes; i++)
        bits = bits << 8 | samples[index * bytes + (type.big_endian ? i : bytes - 1 - i)];
    return bits;
}

static double float_from_bits(uint64_t bits, size_t width)
{
    if (width == 64) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (width == 32) {
        uint32_t narrow = (uint32_t)bits;
        float value;
        memcpy(&value, &narrow, sizeof value);
        return value;
    }
    /* Half: a sign, 5 bits of exponent with a bias of 15, and 10 bits of fraction. */
    int exponent = (int)(bits >> 10 & 0x1f);
    double fraction = (double)(bits & 0x3ff);
    double size = exponent == 0   ? ldexp(fraction, -24)
                  : exponent < 31 ? ldexp(fraction + 1024, exponent - 25)
                  : fraction == 0 ? INFINITY
                                  : NAN;
    return bits & 0x8000 ? -size : size;
}

double sample_at(const unsigned char *samples, size_t index, sample_type type)
{
    uint64_t bits = bits_at(samples, index, type);
    uint64_t sign = UINT64_C(1) << (type.bits - 1);
    switch (type.kind) {
    case SAMPLE_BOOL:
        return bits != 0;
    case SAMPLE_SIGNED:
        return (double)(int64_t)((bits ^ sign) - sign);
    case SAMPLE_FLOAT:
        return float_from_bits(bits, type.bits);
    case SAMPLE_UNSIGNED:
        break;
    }
    return (double)bits;
}
