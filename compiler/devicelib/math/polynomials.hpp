// Written by scripts/fit_polynomials.py. Beside each is the most that it adds to a result's error.
#pragma once

#include "compiler/devicelib/math/operations.hpp"

/// exp(x) = 1 + x + x^2 p(x), for |x| up to ln 2 / 2.
inline float exp_tail(float x) {  // 0.062 ULP
  return horner(x, 0x1.fffff8p-2F, 0x1.55548ep-3F, 0x1.555b98p-5F, 0x1.123be4p-7F, 0x1.6851cp-10F);
}
inline double exp_tail(double x) {  // 0.041 ULP
  return horner(x, 0x1.000000000000cp-1, 0x1.5555555555516p-3, 0x1.555555554fe51p-5, 0x1.1111111120de3p-7,
                0x1.6c16c185f16ebp-10, 0x1.a01a014ee6a7bp-13, 0x1.a01995f8c07dep-16, 0x1.71ded4bc6e081p-19,
                0x1.28b0be7ef3ce5p-22, 0x1.adfdbc16dc36cp-26);
}

/// exp(x) - 1 = x + x^2 p(x), for |x| up to ln 2 / 2, with a small relative error.
inline float expm1_tail(float x) {  // 0.0079 ULP
  return horner(x, 0x1p-1F, 0x1.555554p-3F, 0x1.5554fp-5F, 0x1.111308p-7F, 0x1.6d437cp-10F, 0x1.9e07cep-13F);
}
inline double expm1_tail(double x) {  // 0.0027 ULP
  return horner(x, 0x1p-1, 0x1.5555555555559p-3, 0x1.555555555554cp-5, 0x1.111111110f651p-7, 0x1.6c16c16c1b329p-10,
                0x1.a01a01b00639bp-13, 0x1.a01a018b44b09p-16, 0x1.71ddf805eadd7p-19, 0x1.27e5197a9476dp-22,
                0x1.af5f40f356b63p-26, 0x1.1f10519a1dc05p-29);
}

/// log(1 + x) = x + x^2 p(x), for 1 + x between the square roots of 1/2 and 2.
inline float log1p_tail(float x) {  // 0.076 ULP
  return horner(x, -0x1.fffff8p-2F, 0x1.555558p-2F, -0x1.000434p-2F, 0x1.99a01ap-3F, -0x1.542238p-3F, 0x1.22b82p-3F,
                -0x1.0fa71cp-3F, 0x1.06ba7ap-3F, -0x1.325544p-4F);
}

/// The same for x from -1/4 to 1/2.
inline float offset_log1p_tail(float x) {  // 0.11 ULP
  return horner(x, -0x1.000002p-1F, 0x1.5555aap-2F, -0x1.fffdfp-3F, 0x1.99643ep-3F, -0x1.552a0ap-3F, 0x1.292c44p-3F,
                -0x1.0c44e6p-3F, 0x1.a0b15p-4F, -0x1.5c5d6cp-5F);
}

/// 2 atanh(x) = 2 x + x^3 p(x^2), for |x| up to 1/5.
inline double offset_atanh_tail(double x) {  // 0.0012 ULP
  return horner(x, 0x1.555555555554fp-1, 0x1.999999999c145p-2, 0x1.24924921e8f9dp-2, 0x1.c71c748ac8fcap-3,
                0x1.745c4c249f924p-3, 0x1.3b35941e02a4cp-3, 0x1.0dcea489cb702p-3, 0x1.1b6c45686a18ap-3);
}

/// 2 atanh(x) = 2 x + x^3 (2/3 + x^2 p(x^2)), for |x| up to 0.1716, with ten bits to spare.
inline float atanh_tail(float x) {  // 0.00015 ULP
  return horner(x, 0x1.999a02p-2F, 0x1.2451dp-2F, 0x1.dfbe58p-3F);
}
inline double atanh_tail(double x) {  // 0.00011 ULP
  return horner(x, 0x1.9999999999b48p-2, 0x1.24924924556b8p-2, 0x1.c71c723065ad2p-3, 0x1.745ce8f4bfc47p-3,
                0x1.3b1f13ba17765p-3, 0x1.0f7c896318bf1p-3, 0x1.0e603e7613f49p-3);
}

/// sin(x) = x + x^3 p(x^2), for |x| up to 0.787.
inline float sin_tail(float x) {  // 0.071 ULP
  return horner(x, -0x1.555544p-3F, 0x1.1106ep-7F, -0x1.9929cap-13F);
}
inline double sin_tail(double x) {  // 0.034 ULP
  return horner(x, -0x1.5555555555548p-3, 0x1.111111110f737p-7, -0x1.a01a019bea8fdp-13, 0x1.71de3556c208cp-19,
                -0x1.ae5e4cf873662p-26, 0x1.5d8bce612ed3ep-33);
}

/// cos(x) = 1 - x^2 / 2 + x^4 p(x^2), for |x| up to 0.787.
inline float cos_tail(float x) {  // 0.002 ULP
  return horner(x, 0x1.55554ap-5F, -0x1.6c0c26p-10F, 0x1.99e71cp-16F);
}
inline double cos_tail(double x) {  // 0.00056 ULP
  return horner(x, 0x1.555555555554ap-5, -0x1.6c16c16c14e2fp-10, 0x1.a01a019c6413dp-16, -0x1.27e4f7d4a9416p-22,
                0x1.1ee9c94160166p-29, -0x1.8f9d56e651234p-37);
}

/// tan(x) = x + x^3 p(x^2), for |x| up to 0.787.
inline float tan_tail(float x) {  // 0.32 ULP
  return horner(x, 0x1.5554dep-2F, 0x1.112dd4p-3F, 0x1.b5884ep-5F, 0x1.905fc2p-6F, 0x1.9725f8p-9F, 0x1.33dd64p-7F);
}
inline double tan_tail(double x) {  // 0.12 ULP
  return horner(x, 0x1.55555555554eep-2, 0x1.1111111118642p-3, 0x1.ba1ba1b446213p-5, 0x1.664f49af348c2p-6,
                0x1.226e119aef156p-7, 0x1.d6d94f3d08d26p-9, 0x1.7d5a04fefeceap-10, 0x1.380630bcb69e8p-11,
                0x1.d1e2ec80b4d8bp-13, 0x1.1f56debc96ae3p-13, -0x1.c6b03a3558b8fp-16, 0x1.7a0c861b33aa1p-14,
                -0x1.7ba4ec66d917bp-15, 0x1.5f9cb96476b0ep-16);
}

/// asin(x) = x + x^3 p(x^2), for |x| up to 0.5.
inline float asin_tail(float x) {  // 0.084 ULP
  return horner(x, 0x1.5555c8p-3F, 0x1.330246p-4F, 0x1.747212p-5F, 0x1.8caecep-6F, 0x1.58f46p-5F);
}
inline double asin_tail(double x) {  // 0.14 ULP
  return horner(x, 0x1.5555555555399p-3, 0x1.333333336d0c6p-4, 0x1.6db6db438bf1dp-5, 0x1.f1c72bdb3836fp-6,
                0x1.6e89fd4d337c6p-6, 0x1.1c6b575742861p-6, 0x1.c70876a6feda2p-7, 0x1.8e7ce740fc94ep-7,
                0x1.ae2946e15bc09p-8, 0x1.3e5cdb40af60fp-6, -0x1.075a90079030dp-6, 0x1.04975b2137fa3p-5);
}

/// atan(x) = x + x^3 p(x^2), for |x| up to 1.
inline float atan_tail(float x) {  // 0.34 ULP
  return horner(x, -0x1.5554cap-2F, 0x1.99759cp-3F, -0x1.22ef6ap-3F, 0x1.b40856p-4F, -0x1.338896p-4F, 0x1.5dbd24p-5F,
                -0x1.06f59p-6F, 0x1.747062p-9F);
}
inline double atan_tail(double x) {  // 0.05 ULP
  return horner(x, -0x1.555555555551dp-2, 0x1.9999999994b2ap-3, -0x1.249249235b8ddp-3, 0x1.c71c7177f1d86p-4,
                -0x1.745d112838a0ep-4, 0x1.3b1360a94707cp-4, -0x1.110e21d2aa6f8p-4, 0x1.e1b97f3da4f64p-5,
                -0x1.ae55096997cb9p-5, 0x1.82bb6365a8f4dp-5, -0x1.5952abd1e9b9ep-5, 0x1.2b8aa9f506f5cp-5,
                -0x1.e7f86ec5a95ebp-6, 0x1.65cb8622058a2p-6, -0x1.c2ff51fdfd16cp-7, 0x1.d14dfd9d85a16p-8,
                -0x1.73a83b984ef2fp-9, 0x1.aac07ebff3d86p-11, -0x1.37417a0ff51ecp-13, 0x1.af3c2a9a965ccp-17);
}

/// sinh(x) = x + x^3 p(x^2), for |x| up to 1.
inline float sinh_tail(float x) {  // 0.006 ULP
  return horner(x, 0x1.555556p-3F, 0x1.1110eap-7F, 0x1.a01c22p-13F, 0x1.76771ep-19F);
}
inline double sinh_tail(double x) {  // 0.0027 ULP
  return horner(x, 0x1.5555555555556p-3, 0x1.111111111104p-7, 0x1.a01a01a0318d3p-13, 0x1.71de3a4056daap-19,
                0x1.ae646b4cd4e38p-26, 0x1.6118dfb2fe615p-33, 0x1.b52ea7510497dp-41);
}

/// tanh(x) = x + x^3 p(x^2), for |x| up to 0.625.
inline float tanh_tail(float x) {  // 0.076 ULP
  return horner(x, -0x1.555532p-2F, 0x1.1106fep-3F, -0x1.b8378p-5F, 0x1.52095ep-6F, -0x1.7567ecp-8F);
}
inline double tanh_tail(double x) {  // 0.1 ULP
  return horner(x, -0x1.55555555554f9p-2, 0x1.111111110a79dp-3, -0x1.ba1ba1b4d37dep-5, 0x1.664f4772eeaap-6,
                -0x1.226e157319413p-7, 0x1.d6cf12fb7eabfp-9, -0x1.7d67dd1e84383p-10, 0x1.3361643c7a234p-11,
                -0x1.df32372eccf59p-13, 0x1.4345fb3785c34p-14, -0x1.0d1ca4041bdf4p-16);
}

/// erf(x) = x + x p(x^2), for |x| up to 1.
inline float erf_tail(float x) {  // 0.025 ULP
  return horner(x, 0x1.06eba8p-3F, -0x1.81273ep-2F, 0x1.ce2cfp-4F, -0x1.b7f858p-6F, 0x1.53ff92p-8F, -0x1.a3c95cp-11F,
                0x1.48edeep-14F);
}
inline double erf_tail(double x) {  // 0.12 ULP
  return horner(x, 0x1.06eba8214db68p-3, -0x1.812746b0379b1p-2, 0x1.ce2f21a04082ep-4, -0x1.b82ce311eba5fp-6,
                0x1.565bccf79918cp-8, -0x1.c02db00a4932ep-11, 0x1.f9a2b66c1a28p-14, -0x1.f4ca130bd4b37p-17,
                0x1.b97dc7cd14904p-20, -0x1.5bfb9f8386962p-23, 0x1.d6d1129df1c7dp-27, -0x1.aadfed8c5cab7p-31);
}

/// erf(1 + x) = 1 - exp(p(x)), for x from 0 until the result is 1.
inline float log_of_erfc(float x) {  // 0.13 ULP
  return horner(x, -0x1.d97fcp0F, -0x1.51c99ep1F, -0x1.afaec8p-1F, -0x1.53a786p-5F, 0x1.423d3cp-7F, -0x1.d4edap-10F,
                0x1.7290eap-13F);
}
inline double log_of_erfc(double x) {  // 0.018 ULP
  return horner(x, -0x1.d97fbf27aa2a1p0, -0x1.51c9b0006c23bp1, -0x1.afabc11a29379p-1, -0x1.5477f09c29a4ep-5,
                0x1.48c9d3f047d46p-7, -0x1.033f661fa51f2p-9, 0x1.f1b3a2b5195ap-13, 0x1.b8dc9e69bfbe3p-16,
                -0x1.c7a3d9ee0d426p-16, 0x1.4261fe0fb3904p-17, -0x1.144d9ca5f92c1p-19, 0x1.30f24ace64a53p-23,
                0x1.a51a073b84f79p-24, -0x1.c0d2bbbd0eb23p-25, 0x1.0150d32fea26ap-26, -0x1.8ba8d68893f28p-29,
                0x1.9753a1ba45791p-32, -0x1.fe7332141dc4cp-36, 0x1.26ccecb094dcp-40);
}

/// erfc(x) = exp(-x^2) p((x - 4) / (x + 4)) / (1 + 2 x), for x from 0.5 to 28.
inline float scaled_erfc(float x) {  // 0.55 ULP
  return horner(x, 0x1.3ba592p0F, -0x1.1df1c6p-3F, 0x1.f7ef3cp-7F, 0x1.16f372p-4F, -0x1.9dd82ap-4F, 0x1.7fb142p-4F,
                -0x1.0f9f24p-4F, 0x1.32469cp-5F, -0x1.0b412ap-6F, 0x1.323886p-8F, -0x1.1800a4p-11F);
}
inline double scaled_erfc(double x) {  // 0.34 ULP
  return horner(x, 0x1.3ba5916e9fd7fp0, -0x1.1df1ad154a28ep-3, 0x1.f7f5df66fc8bfp-7, 0x1.16ecefcfa532ap-4,
                -0x1.9ddb23c3e40afp-4, 0x1.7fee004e13af1p-4, -0x1.0fb06dfeacbc7p-4, 0x1.3079edf64437p-5,
                -0x1.09623873dbda1p-6, 0x1.49c6729eaf553p-8, -0x1.8d4aa881d9c25p-11, -0x1.a1df3c9caf583p-13,
                0x1.3be13c4300c6cp-13, -0x1.9955c988bddddp-16, -0x1.78b24ae4aeb5p-17, 0x1.7efd53ba4e254p-18,
                0x1.4433174f54513p-22, -0x1.b8578d2342c6bp-21, 0x1.17dd32e818cb8p-24, 0x1.bdcffcfa91586p-24,
                -0x1.8e7c1034d8be3p-27, -0x1.51e480085423bp-27);
}

/// lgamma(1 + x) = x p(x), for |x| up to 0.5.
inline float lgamma_near_1(float x) {  // 0.32 ULP
  return horner(x, -0x1.2788dp-1F, 0x1.a51a62p-1F, -0x1.9a4d38p-2F, 0x1.151696p-2F, -0x1.a8c094p-3F, 0x1.5a696cp-3F,
                -0x1.266b28p-3F, 0x1.0c357ap-3F, -0x1.d8241cp-4F, 0x1.0dfa5ep-4F, -0x1.068abep-4F, 0x1.6e2b24p-3F,
                -0x1.449d62p-3F);
}
inline double lgamma_near_1(double x) {  // 0.16 ULP
  return horner(x, -0x1.2788cfc6fb619p-1, 0x1.a51a6625307d5p-1, -0x1.9a4d55beab30dp-2, 0x1.151322ac7d231p-2,
                -0x1.a8b9c17a9a022p-3, 0x1.5b40cb106d0dfp-3, -0x1.2703a1e2aebadp-3, 0x1.010b369962d0fp-3,
                -0x1.c8066dcc6c587p-4, 0x1.9a01e905ef486p-4, -0x1.748c8b78f8687p-4, 0x1.556a7081f5e94p-4,
                -0x1.3b163af6835d2p-4, 0x1.249b0bc912deep-4, -0x1.117bfe1159d95p-4, 0x1.ffddabfa84f47p-5,
                -0x1.d9e0a2326c9b8p-5, 0x1.c63e0b9e7ab9cp-5, -0x1.e5850bb98d454p-5, 0x1.ab000596d4396p-5,
                -0x1.104647a3474fep-6, 0x1.f2bc96080c454p-6, -0x1.1ecbad1985a6p-3, 0x1.9e554e6e899f6p-4,
                0x1.2b3a35a725a32p-3, -0x1.8ba210b39d662p-4, -0x1.c3cdff45df94p-3, 0x1.7e919d856eda4p-3);
}

/// lgamma(2 + x) = x p(x), for |x| up to 0.5.
inline float lgamma_near_2(float x) {  // 0.26 ULP
  return horner(x, 0x1.b0ee6p-2F, 0x1.4a34ccp-2F, -0x1.13df96p-4F, 0x1.51347ap-6F, -0x1.e470b6p-8F, 0x1.799444p-9F,
                -0x1.2e757p-10F, 0x1.28fafap-11F, -0x1.47878p-12F);
}
inline double lgamma_near_2(double x) {  // 0.12 ULP
  return horner(x, 0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa8p-2, -0x1.13e001a557546p-4, 0x1.51322ac7d7089p-6,
                -0x1.e404fc21dc4b6p-8, 0x1.7add6eaff3597p-9, -0x1.38ac5bfba010ep-10, 0x1.0b36ae9863dc7p-11,
                -0x1.d3fd6b14c42b3p-13, 0x1.a1281cd862ac2p-14, -0x1.78d8e91186e2cp-15, 0x1.57ff691cbd46cp-16,
                -0x1.3d4dea6ab3aadp-17, 0x1.26bf71989bc21p-18, -0x1.08f3a50ceeacap-19, 0x1.e4f61a7fbd59ep-21,
                -0x1.381f9c81e24a4p-21, 0x1.3c1cb627b2b55p-22);
}

/// lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + p(1 / x^2) / x, for x from 8 on.
inline float stirling_tail(float x) {  // 0.00026 ULP
  return horner(x, 0x1.55553ep-4F, -0x1.69ceep-9F);
}
inline double stirling_tail(double x) {  // 0.015 ULP
  return horner(x, 0x1.5555555554a66p-4, -0x1.6c16c11f12a0ap-9, 0x1.a0189e49049e6p-11, -0x1.375f0fc405647p-11,
                0x1.8f02d520dcb03p-11);
}
