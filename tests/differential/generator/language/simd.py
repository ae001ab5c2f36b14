"""The host's intrinsics. A statement has an SSE2 and a NEON branch, so that its text is the same on every host."""

from generator.cxx_types import U64
from generator.dice import Dice
from generator.flow import Lines, braced
from generator.language.bodies import observe
from generator.program import Program
from generator.scope import Scope
from generator.statements import Statements, Writer

SSE2_BINARY = """add_epi8 add_epi64 sub_epi16 sub_epi32 adds_epi8 adds_epu16 subs_epi16 subs_epu8 avg_epu8 avg_epu16
    mullo_epi16 mulhi_epi16 mulhi_epu16 mul_epu32 madd_epi16 sad_epu8 min_epi16 max_epi16 min_epu8 max_epu8 cmpeq_epi8
    cmpgt_epi16 cmplt_epi32 packs_epi16 packs_epi32 packus_epi16 unpacklo_epi8 unpackhi_epi16 unpacklo_epi32
    unpackhi_epi64 andnot_si128 xor_si128"""
SSE2_SHIFTS = "sll{}_epi16 sll{}_epi32 sll{}_epi64 srl{}_epi16 srl{}_epi32 srl{}_epi64 sra{}_epi16 sra{}_epi32"
SSE2_FLOAT = "add sub mul min max"
NEON_BINARY = "add sub mul qadd qsub hadd rhadd hsub abd min max padd pmin pmax ceq cgt tst zip1 uzp2 trn1"
NEON_FLOAT = "add sub mul min max abd padd"


def sse2(dice: Dice, a: str, b: str, number: str) -> str:
    """Floats are made of 11 bits of a lane, so that nothing but the last conversion rounds."""
    shift = dice.choice(SSE2_SHIFTS.split())
    x, y = (f"_mm_cvtepi32_ps(_mm_srai_epi32({each}, 21))" for each in (a, b))
    floats = f"_mm_mul_ps(_mm_{dice.choice(SSE2_FLOAT.split())}_ps({x}, {y}), _mm_set1_ps(0.25f))"
    options = [
        (10, f"_mm_{dice.choice(SSE2_BINARY.split())}({a}, {b})"),
        (1, f"_mm_{shift.format('i')}({a}, {dice.randrange(20)})"),
        (1, f"_mm_{shift.format('')}({a}, _mm_cvtsi32_si128(int({number} % 70)))"),
        (1, f"_mm_{dice.choice(['shuffle_epi32', 'shufflelo_epi16', 'shufflehi_epi16'])}({a}, {dice.randrange(256)})"),
        (1, f"_mm_{dice.choice(['slli', 'srli'])}_si128({a}, {dice.randrange(1, 16)})"),
        (1, f"_mm_insert_epi16({a}, _mm_movemask_epi8({b}), {dice.randrange(8)})"),
        (2, f"_mm_{dice.choice(['cvtps', 'cvttps'])}_epi32({floats})"),
        (1, f"_mm_insert_epi16({a}, _mm_movemask_ps(_mm_cmp{dice.choice(['lt', 'nle', 'neq'])}_ps({x}, {y})), 1)"),
    ]
    return dice.choices([text for _, text in options], [weight for weight, _ in options])[0]


def neon(dice: Dice, a: str, b: str, number: str) -> str:
    """Lanes that may wrap are unsigned."""
    operation, bits = dice.choice(NEON_BINARY.split()), dice.choice([8, 16, 32])
    signed = operation not in ("add", "sub", "mul") and dice.chance(0.5)
    lanes, suffix = f"{'' if signed else 'u'}int{bits}x{128 // bits}_t", f"{'s' if signed else 'u'}{bits}"
    left, right = (f"std::bit_cast<{lanes}>({each})" for each in (a, b))
    x, y = (f"vcvtq_f32_s32(vshrq_n_s32(std::bit_cast<int32x4_t>({each}), 21))" for each in (a, b))
    floats = f"vmulq_n_f32(v{dice.choice(NEON_FLOAT.split())}q_f32({x}, {y}), 0.25f)"
    options = [
        (10, f"v{operation}q_{suffix}({left}, {right})"),
        (1, f"v{dice.choice(['shr', 'rshr', 'qshl'])}q_n_{suffix}({left}, {dice.randrange(1, bits)})"),
        (1, f"vshlq_{suffix}({left}, vdupq_n_s{bits}(i8(int({number} % 70) - 35)))"),
        (1, f"vextq_u8({a}, {b}, {dice.randrange(16)})"),
        (1, f"vqtbl1q_u8({a}, vshrq_n_u8({b}, 3))"),
        (1, f"vmull_high_{suffix}({left}, {right})"),
        (1, f"vsetq_lane_u8(v{dice.choice(['addv', 'maxv', 'minv'])}q_u8({b}), {a}, {dice.randrange(16)})"),
        (2, f"vcvt{dice.choice(['', 'n', 'm', 'p', 'a'])}q_s32_f32({floats})"),
    ]
    return f"std::bit_cast<Vector>({dice.choices([text for _, text in options], [w for w, _ in options])[0]})"


def statement(statements: Statements) -> Lines:
    dice, expressions = statements.dice, statements.expressions
    names = [dice.name("lanes") for _ in range(2)]
    lines = [f"Vector {name} = vector_of({expressions.integer(U64, 0)}, trace + {i});" for i, name in enumerate(names)]
    for _ in range(dice.randint(2, 4)):
        a, b = dice.sample(names, 2)
        guard, number = f"if ({expressions.condition(0)}) " if dice.chance(0.3) else "", expressions.number()
        x86, arm = (f"{guard}{a} = {operation(dice, a, b, number)};" for operation in (sse2, neon))
        lines += ["#ifdef __SSE2__", x86, "#else", arm, "#endif", observe(f"std::bit_cast<u128>({a})")]
    return braced("", lines)


def define(_program: Program, _scope: Scope) -> Writer:
    return statement
