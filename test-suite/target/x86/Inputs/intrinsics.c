// Prints a hash of what each intrinsic gives for several arguments, if this processor has it.
#include <cpuid.h>
#include <immintrin.h>
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>

enum { ROUNDS = 24 };
static unsigned bits[ROUNDS + 32];
static float singles[ROUNDS + 16];
static double doubles[ROUNDS + 8];
static char room[32];

#define AT(type, array, offset) ({ type at; memcpy(&at, array + round + offset, sizeof at); at; })
#define a AT(__m128i, bits, 0)
#define b AT(__m128i, bits, 5)
#define A AT(__m256i, bits, 0)
#define B AT(__m256i, bits, 5)
#define f AT(__m128, singles, 0)
#define g AT(__m128, singles, 3)
#define F AT(__m256, singles, 0)
#define G AT(__m256, singles, 3)
#define d AT(__m128d, doubles, 0)
#define e AT(__m128d, doubles, 3)
#define D AT(__m256d, doubles, 0)
#define E AT(__m256d, doubles, 3)
#define m bits[round + 1]
#define n bits[round]
#define count _mm_cvtsi32_si128(n % 70)
#define in (void *)(bits + round)
#define out (void *)room
#define stored (*(struct { char bytes[32]; } *)room)
#define CARRIED(step, type) ({ \
    struct { type low, high, carry; } sum; \
    sum.carry = step(step(n & 6, a[0], b[0], &sum.low), a[1], b[1], &sum.high); \
    sum; \
})

__attribute__((noinline)) static unsigned mix(unsigned hash, const void *bytes, int size) {
    for (int index = 0; index < size; index++) hash = (hash ^ ((const unsigned char *)bytes)[index]) * 16777619;
    return hash;
}

#define TRY(...) do { \
    unsigned hash = 1; \
    for (int round = 0; round < ROUNDS; round++) { \
        __auto_type result = (__VA_ARGS__); \
        hash = mix(hash, &result, sizeof result); \
    } \
    printf("%s %x\n", #__VA_ARGS__, hash); \
} while (0)
#define GROUP(name, feature) __attribute__((target(feature), noinline)) static void name(void)

GROUP(sse2, "sse2") {
    TRY(_mm_min_ss(f, g)); TRY(_mm_min_ps(f, g)); TRY(_mm_max_ss(f, g)); TRY(_mm_max_ps(f, g)); TRY(_mm_cmplt_ss(f, g));
    TRY(_mm_cmplt_ps(f, g)); TRY(_mm_min_sd(d, e)); TRY(_mm_min_pd(d, e)); TRY(_mm_max_sd(d, e)); TRY(_mm_max_pd(d, e));
    TRY(_mm_cmpnle_sd(d, e)); TRY(_mm_cmpnle_pd(d, e)); TRY(_mm_rcp_ss(f)); TRY(_mm_rcp_ps(f)); TRY(_mm_rsqrt_ss(f));
    TRY(_mm_rsqrt_ps(f)); TRY(_mm_comieq_ss(f, g)); TRY(_mm_comineq_ss(f, g)); TRY(_mm_comilt_ss(f, g));
    TRY(_mm_comile_ss(f, g)); TRY(_mm_comigt_ss(f, g)); TRY(_mm_comige_ss(f, g)); TRY(_mm_ucomieq_ss(f, g));
    TRY(_mm_ucomineq_ss(f, g)); TRY(_mm_ucomilt_ss(f, g)); TRY(_mm_ucomile_ss(f, g)); TRY(_mm_ucomigt_ss(f, g));
    TRY(_mm_ucomige_ss(f, g)); TRY(_mm_comieq_sd(d, e)); TRY(_mm_comineq_sd(d, e)); TRY(_mm_comilt_sd(d, e));
    TRY(_mm_comile_sd(d, e)); TRY(_mm_comigt_sd(d, e)); TRY(_mm_comige_sd(d, e)); TRY(_mm_ucomieq_sd(d, e));
    TRY(_mm_ucomineq_sd(d, e)); TRY(_mm_ucomilt_sd(d, e)); TRY(_mm_ucomile_sd(d, e)); TRY(_mm_ucomigt_sd(d, e));
    TRY(_mm_ucomige_sd(d, e)); TRY(_mm_cvtss_si32(f)); TRY(_mm_cvttss_si32(f)); TRY(_mm_cvtsd_si32(d));
    TRY(_mm_cvttsd_si32(d)); TRY(_mm_cvtsd_ss(f, e)); TRY(_mm_cvtpd_ps(d)); TRY(_mm_cvtps_epi32(f));
    TRY(_mm_cvttps_epi32(f)); TRY(_mm_cvtpd_epi32(d)); TRY(_mm_cvttpd_epi32(d)); TRY(_mm_movemask_ps(f));
    TRY(_mm_movemask_pd(d)); TRY(_mm_movemask_epi8(a)); TRY(_mm_avg_epu8(a, b)); TRY(_mm_avg_epu16(a, b));
    TRY(_mm_mulhi_epi16(a, b)); TRY(_mm_mulhi_epu16(a, b)); TRY(_mm_madd_epi16(a, b)); TRY(_mm_sad_epu8(a, b));
    TRY(_mm_packs_epi16(a, b)); TRY(_mm_packs_epi32(a, b)); TRY(_mm_packus_epi16(a, b)); TRY(_mm_mul_epu32(a, b));
    TRY(_mm_sll_epi16(a, count)); TRY(_mm_sll_epi32(a, count)); TRY(_mm_sll_epi64(a, count));
    TRY(_mm_srl_epi16(a, count)); TRY(_mm_srl_epi32(a, count)); TRY(_mm_srl_epi64(a, count));
    TRY(_mm_sra_epi16(a, count)); TRY(_mm_sra_epi32(a, count)); TRY(_mm_slli_epi16(a, n & 127));
    TRY(_mm_slli_epi32(a, n & 127)); TRY(_mm_slli_epi64(a, n & 127)); TRY(_mm_srli_epi16(a, n & 127));
    TRY(_mm_srli_epi32(a, n & 127)); TRY(_mm_srli_epi64(a, n & 127)); TRY(_mm_srai_epi16(a, n & 63));
    TRY(_mm_srai_epi32(a, n & 63)); TRY(_mm_slli_si128(a, 3)); TRY(_mm_srli_si128(a, 3));
    TRY((_mm_maskmoveu_si128(a, b, out), stored));
    TRY((_mm_clflush(out), _mm_lfence(), _mm_sfence(), _mm_mfence(), _mm_pause(), _mm_getcsr() & ~63));
    TRY((_mm_setcsr(_mm_getcsr() ^ 0x8000), _mm_getcsr() & ~63)); TRY(__rdtsc() != 0);
    TRY(CARRIED(_addcarry_u32, unsigned)); TRY(CARRIED(_subborrow_u32, unsigned));
#ifdef __x86_64__
    TRY(_mm_cvtss_si64(f)); TRY(_mm_cvttss_si64(f)); TRY(_mm_cvtsd_si64(d)); TRY(_mm_cvttsd_si64(d));
    TRY(CARRIED(_addcarry_u64, unsigned long long)); TRY(CARRIED(_subborrow_u64, unsigned long long));
#endif
}

GROUP(sse42, "sse4.2") {
    TRY(_mm_addsub_ps(f, g)); TRY(_mm_hadd_ps(f, g)); TRY(_mm_hsub_ps(f, g)); TRY(_mm_addsub_pd(d, e));
    TRY(_mm_hadd_pd(d, e)); TRY(_mm_hsub_pd(d, e)); TRY(_mm_lddqu_si128(in)); TRY(_mm_shuffle_epi8(a, b));
    TRY(_mm_maddubs_epi16(a, b)); TRY(_mm_mulhrs_epi16(a, b)); TRY(_mm_sign_epi8(a, b)); TRY(_mm_sign_epi16(a, b));
    TRY(_mm_sign_epi32(a, b)); TRY(_mm_packus_epi32(a, b)); TRY(_mm_mul_epi32(a, b)); TRY(_mm_hadd_epi16(a, b));
    TRY(_mm_hadd_epi32(a, b)); TRY(_mm_hadds_epi16(a, b)); TRY(_mm_hsub_epi16(a, b)); TRY(_mm_hsub_epi32(a, b));
    TRY(_mm_hsubs_epi16(a, b)); TRY(_mm_alignr_epi8(a, b, 5)); TRY(_mm_round_ps(f, 9)); TRY(_mm_round_pd(d, 10));
    TRY(_mm_round_ss(f, g, 11)); TRY(_mm_round_sd(d, e, 8)); TRY(_mm_dp_ps(f, g, 0x73)); TRY(_mm_dp_pd(d, e, 0x31));
    TRY(_mm_blendv_ps(f, g, (__m128)a)); TRY(_mm_blendv_pd(d, e, (__m128d)a)); TRY(_mm_blendv_epi8(a, b, (__m128i)f));
    TRY(_mm_insert_ps(f, g, 0x98)); TRY(_mm_mpsadbw_epu8(a, b, 5)); TRY(_mm_minpos_epu16(a));
    TRY(_mm_testz_si128(a, a & b)); TRY(_mm_testc_si128(a, a & b)); TRY(_mm_testnzc_si128(a, a & b));
    TRY(_mm_cmpistri(a, b, 4)); TRY(_mm_cmpistrm(a, b, 4)); TRY(_mm_cmpistra(a, b, 4)); TRY(_mm_cmpistrc(a, b, 4));
    TRY(_mm_cmpistro(a, b, 4)); TRY(_mm_cmpistrs(a, b, 4)); TRY(_mm_cmpistrz(a, b, 4));
    TRY(_mm_cmpestri(a, n & 31, b, 9, 0x44)); TRY(_mm_cmpestrm(a, n & 31, b, 9, 0x44));
    TRY(_mm_cmpestra(a, n & 31, b, 9, 0x44)); TRY(_mm_cmpestrc(a, n & 31, b, 9, 0x44));
    TRY(_mm_cmpestro(a, n & 31, b, 9, 0x44)); TRY(_mm_cmpestrs(a, n & 31, b, 9, 0x44));
    TRY(_mm_cmpestrz(a, n & 31, b, 9, 0x44)); TRY(_mm_crc32_u8(n, *(unsigned *)in));
    TRY(_mm_crc32_u16(n, *(unsigned *)in)); TRY(_mm_crc32_u32(n, *(unsigned *)in));
#ifdef __x86_64__
    TRY(_mm_crc32_u64(n, a[0]));
#endif
}

GROUP(avx, "avx") {
    TRY(_mm256_min_ps(F, G)); TRY(_mm256_max_ps(F, G)); TRY(_mm256_addsub_ps(F, G)); TRY(_mm256_hadd_ps(F, G));
    TRY(_mm256_hsub_ps(F, G)); TRY(_mm256_min_pd(D, E)); TRY(_mm256_max_pd(D, E)); TRY(_mm256_addsub_pd(D, E));
    TRY(_mm256_hadd_pd(D, E)); TRY(_mm256_hsub_pd(D, E)); TRY(_mm256_rcp_ps(F)); TRY(_mm256_rsqrt_ps(F));
    TRY(_mm256_round_ps(F, 1)); TRY(_mm256_round_pd(D, 2)); TRY(_mm256_dp_ps(F, G, 0xf5));
    TRY(_mm256_blendv_ps(F, G, (__m256)A)); TRY(_mm256_blendv_pd(D, E, (__m256d)A)); TRY(_mm_cmp_ss(f, g, 12));
    TRY(_mm256_cmp_pd(D, E, 8)); TRY(_mm_permutevar_ps(f, a)); TRY(_mm_permutevar_pd(d, a));
    TRY(_mm256_permutevar_ps(F, A)); TRY(_mm256_permutevar_pd(D, A)); TRY(_mm256_testz_si256(A, A & B));
    TRY(_mm256_testc_si256(A, A & B)); TRY(_mm256_testnzc_si256(A, A & B)); TRY(_mm256_testz_ps(F, G));
    TRY(_mm256_testc_ps(F, G)); TRY(_mm256_testnzc_ps(F, G)); TRY(_mm_testz_pd(d, e)); TRY(_mm_testc_pd(d, e));
    TRY(_mm_testnzc_pd(d, e)); TRY(_mm256_cvtpd_ps(D)); TRY(_mm256_cvtps_epi32(F)); TRY(_mm256_cvttps_epi32(F));
    TRY(_mm256_cvtpd_epi32(D)); TRY(_mm256_cvttpd_epi32(D)); TRY(_mm256_lddqu_si256(in)); TRY(_mm256_movemask_ps(F));
    TRY(_mm256_movemask_pd(D)); TRY(_mm_maskload_ps(in, a)); TRY(_mm_maskload_pd(in, a));
    TRY(_mm256_maskload_ps(in, A)); TRY(_mm256_maskload_pd(in, A)); TRY((_mm_maskstore_ps(out, a, f), stored));
    TRY((_mm256_maskstore_pd(out, A, D), stored)); TRY((_mm256_zeroupper(), A)); TRY((_mm256_zeroall(), A));
    TRY(_mm256_permute2f128_ps(F, G, 0x21)); TRY(_mm256_permute2f128_ps(F, G, 0x83));
    TRY(_mm256_permute2f128_ps(F, G, 0x30));
}

GROUP(avx2, "avx2") {
    TRY(_mm256_avg_epu8(A, B)); TRY(_mm256_avg_epu16(A, B)); TRY(_mm256_mulhi_epi16(A, B));
    TRY(_mm256_mulhi_epu16(A, B)); TRY(_mm256_madd_epi16(A, B)); TRY(_mm256_sad_epu8(A, B));
    TRY(_mm256_packs_epi16(A, B)); TRY(_mm256_packs_epi32(A, B)); TRY(_mm256_packus_epi16(A, B));
    TRY(_mm256_packus_epi32(A, B)); TRY(_mm256_mul_epu32(A, B)); TRY(_mm256_mul_epi32(A, B));
    TRY(_mm256_shuffle_epi8(A, B)); TRY(_mm256_maddubs_epi16(A, B)); TRY(_mm256_mulhrs_epi16(A, B));
    TRY(_mm256_sign_epi8(A, B)); TRY(_mm256_hadd_epi16(A, B)); TRY(_mm256_hsub_epi32(A, B));
    TRY(_mm256_hadds_epi16(A, B)); TRY(_mm256_permutevar8x32_epi32(A, B)); TRY(_mm256_permutevar8x32_ps(F, A));
    TRY(_mm256_blendv_epi8(A, B, (__m256i)F)); TRY(_mm256_mpsadbw_epu8(A, B, 29)); TRY(_mm256_movemask_epi8(A));
    TRY(_mm256_alignr_epi8(A, B, 7)); TRY(_mm256_sll_epi16(A, count)); TRY(_mm256_srl_epi16(A, count));
    TRY(_mm256_sra_epi16(A, count)); TRY(_mm256_slli_epi64(A, n & 127)); TRY(_mm256_srli_epi64(A, n & 127));
    TRY(_mm256_sllv_epi32(A, B & 0x3f0000003f)); TRY(_mm256_srlv_epi32(A, B & 0x3f0000003f));
    TRY(_mm256_srav_epi32(A, B & 0x3f0000003f)); TRY(_mm_sllv_epi64(a, b & 127)); TRY(_mm_srlv_epi64(a, b & 127));
    TRY(_mm_maskload_epi32(in, a)); TRY(_mm_maskload_epi64(in, a)); TRY(_mm256_maskload_epi32(in, A));
    TRY(_mm256_maskload_epi64(in, A)); TRY((_mm256_maskstore_epi32(out, A, B), stored));
    TRY((_mm256_maskstore_epi64(out, A, B), stored)); TRY(_mm_mask_i32gather_epi32(a, in, b & 7, a, 4));
    TRY(_mm_mask_i32gather_epi64(a, in, b & 7, a, 4)); TRY(_mm_mask_i64gather_epi32(a, in, b & 7, a, 4));
    TRY(_mm_mask_i64gather_epi64(a, in, b & 7, a, 4)); TRY(_mm_i32gather_ps(in, b & 7, 2));
    TRY(_mm_i32gather_pd(in, b & 7, 2)); TRY(_mm_i64gather_ps(in, b & 7, 2)); TRY(_mm_i64gather_pd(in, b & 7, 2));
    TRY(_mm256_i32gather_ps(in, B & 7, 8)); TRY(_mm256_i32gather_epi32(in, B & 7, 8));
    TRY(_mm256_i32gather_pd(in, b & 7, 1)); TRY(_mm256_i32gather_epi64(in, b & 7, 1));
    TRY(_mm256_i64gather_ps(in, B & 7, 4)); TRY(_mm256_i64gather_pd(in, B & 7, 4));
    TRY(_mm256_i64gather_epi32(in, B & 7, 4)); TRY(_mm256_i64gather_epi64(in, B & 7, 4));
}

// Which of several NaNs these give is up to the compiler, so they get none.
#define x _mm_cvtepi32_ps(a)
#define y _mm_cvtepi32_ps(b)
#define X _mm256_cvtepi32_pd(a)
#define Y _mm256_cvtepi32_pd(b)
GROUP(fma, "fma") {
    TRY(_mm_fmadd_ss(x, y, x)); TRY(_mm_fmadd_ps(x, y, x)); TRY(_mm_fmsub_ss(x, y, x)); TRY(_mm_fmsub_ps(x, y, x));
    TRY(_mm_fnmadd_ss(x, y, x)); TRY(_mm_fnmadd_ps(x, y, x)); TRY(_mm_fnmsub_ss(x, y, x)); TRY(_mm_fnmsub_ps(x, y, x));
    TRY(_mm256_fmadd_pd(X, Y, X + Y)); TRY(_mm256_fmsub_pd(X, Y, X + Y)); TRY(_mm256_fnmadd_pd(X, Y, X + Y));
    TRY(_mm256_fnmsub_pd(X, Y, X + Y)); TRY(_mm256_fmaddsub_pd(X, Y, X + Y)); TRY(_mm256_fmsubadd_pd(X, Y, X + Y));
    TRY(_mm_fmaddsub_ps(x, y, y));
}

GROUP(f16c, "f16c") {
    TRY(_mm_cvtps_ph(f, 1)); TRY(_mm256_cvtps_ph(F, 3)); TRY(_mm_cvtph_ps(a)); TRY(_mm256_cvtph_ps(a));
    TRY(_cvtsh_ss(n));
}

GROUP(bmi, "bmi") {
    TRY(_bextr_u32(m, n & 31, 9)); TRY(_blsr_u32(m)); TRY(_blsi_u32(m)); TRY(_blsmsk_u32(m)); TRY(_tzcnt_u32(m));
    TRY(~m & n);
#ifdef __x86_64__
    TRY(_bextr_u64(a[0], n & 63, 20)); TRY(_blsr_u64(a[0])); TRY(_blsi_u64(a[0])); TRY(_blsmsk_u64(a[0]));
    TRY(~a[0] & b[1]);
#endif
}

GROUP(bmi2, "bmi2") {
    TRY(_pdep_u32(m, n)); TRY(_pext_u32(m, n)); TRY(_bzhi_u32(m, n & 63)); TRY(m & (1u << (n & 31)) - 1);
    TRY(m << (n & 31)); TRY(m >> (n & 31)); TRY((int)m >> (n & 31)); TRY(m << 7 ^ m >> 25);
    TRY((unsigned long long)m * n);
#ifdef __x86_64__
    TRY(_pdep_u64(a[0], b[0])); TRY(_pext_u64(a[0], b[0])); TRY(a[0] & (1ull << (n & 63)) - 1); TRY(a[0] << (n & 63));
    TRY(a[0] >> (n & 63)); TRY((unsigned __int128)(unsigned long long)a[0] * n);
#endif
}

GROUP(aes, "aes") {
    TRY(_mm_aesenc_si128(a, b)); TRY(_mm_aesenclast_si128(a, b)); TRY(_mm_aesdec_si128(a, b));
    TRY(_mm_aesdeclast_si128(a, b)); TRY(_mm_aesimc_si128(a)); TRY(_mm_aeskeygenassist_si128(a, 0x36));
}

GROUP(pclmul, "pclmul") {
    TRY(_mm_clmulepi64_si128(a, b, 0)); TRY(_mm_clmulepi64_si128(a, b, 1)); TRY(_mm_clmulepi64_si128(a, b, 16));
    TRY(_mm_clmulepi64_si128(a, b, 17));
}

GROUP(vaes, "vaes") {
    TRY(_mm256_aesenc_epi128(A, B)); TRY(_mm256_aesdeclast_epi128(A, B));
}

GROUP(vpclmulqdq, "vpclmulqdq") {
    TRY(_mm256_clmulepi64_epi128(A, B, 16));
}

GROUP(sha, "sha") {
    TRY(_mm_sha1rnds4_epu32(a, b, 2)); TRY(_mm_sha1nexte_epu32(a, b)); TRY(_mm_sha1msg1_epu32(a, b));
    TRY(_mm_sha1msg2_epu32(a, b)); TRY(_mm_sha256msg1_epu32(a, b)); TRY(_mm_sha256msg2_epu32(a, b));
    TRY(_mm_sha256rnds2_epu32(a, b, (__m128i)f));
}

GROUP(gfni, "gfni") {
    TRY(_mm_gf2p8mul_epi8(a, b)); TRY(_mm_gf2p8affine_epi64_epi8(a, b, 0x63));
    TRY(_mm_gf2p8affineinv_epi64_epi8(a, b, 0x63));
}

GROUP(rdrnd, "rdrnd") {
    TRY(_rdrand16_step(out) <= 1u); TRY(_rdrand32_step(out) <= 1u);
#ifdef __x86_64__
    TRY(_rdrand64_step(out) <= 1u);
#endif
}

GROUP(doubled, "avx512f,vpclmulqdq") {
    TRY(_mm512_clmulepi64_epi128(AT(__m512i, bits, 0), AT(__m512i, bits, 5), 16));
}

static int has(int leaf, int word, int bit) {
    unsigned words[4] = {0};
    __get_cpuid_count(leaf, 0, &words[0], &words[1], &words[2], &words[3]);
    return words[word] >> bit & 1;
}

int main(void) {
    for (unsigned index = 0, state = 1; index < ROUNDS + 32; index++) {
        state = state * 1664525 + 1013904223;
        bits[index] = index % 7 == 3 ? 0 : state ^ state >> 13;
        singles[index % (ROUNDS + 16)] = doubles[index % (ROUNDS + 8)] = index % 3 ? (int)state / 4e7 : 2.5;
    }
    singles[9] = doubles[9] = __builtin_nan("");
    sse2();
    if (has(1, 2, 20)) sse42();
    if (has(1, 2, 28)) avx();
    if (has(7, 1, 5)) avx2();
    if (has(1, 2, 12)) fma();
    if (has(1, 2, 29)) f16c();
    if (has(7, 1, 3)) bmi();
    if (has(7, 1, 8)) bmi2();
    if (has(1, 2, 25)) aes();
    if (has(1, 2, 1)) pclmul();
    if (has(7, 2, 9)) vaes();
    if (has(7, 2, 10)) vpclmulqdq();
    if (has(7, 1, 16) && has(7, 2, 10)) doubled();
    if (has(7, 1, 29)) sha();
    if (has(7, 2, 8)) gfni();
    if (has(1, 2, 30)) rdrnd();
}
