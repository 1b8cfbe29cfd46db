package amd64

// The opcodes on vectors and masks, named without the v that VEX adds. Size is the length of the vector,
// and k is a mask register. An instruction of the form d, a, m may have
// a k as its fourth register, and then leaves the other lanes of a vector d alone. A comment holds for the opcodes that follow it too.
const (
	// Integer arithmetic: d, a, m.

	PADDB = firstVector + iota
	PADDW
	PADDD
	PADDQ
	PSUBB
	PSUBW
	PSUBD
	PSUBQ
	PADDSB
	PADDSW
	PADDUSB
	PADDUSW
	PSUBSB
	PSUBSW
	PSUBUSB
	PSUBUSW
	PMULLW
	PMULLD
	PMULLQ
	PMULUDQ
	PMULDQ
	PMULHUW
	PMADDWD
	PSADBW
	PMADDUBSW
	PMINSB
	PMINSW
	PMINSD
	PMINSQ
	PMINUB
	PMINUW
	PMINUD
	PMINUQ
	PMAXSB
	PMAXSW
	PMAXSD
	PMAXSQ
	PMAXUB
	PMAXUW
	PMAXUD
	PMAXUQ
	PAND
	POR
	PXOR
	PANDN
	PSLLVW
	PSLLVD
	PSLLVQ
	PSRLVW
	PSRLVD
	PSRLVQ
	PSRAVW
	PSRAVD
	PSRAVQ

	// Shifts of all lanes by the low 64 bits of m: d, a, m.

	PSLLW
	PSLLD
	PSLLQ
	PSRLW
	PSRLD
	PSRLQ
	PSRAW
	PSRAD
	PSRAQ

	// Shifts by a constant: d, a, Imm.

	PSLLWI
	PSLLDI
	PSLLQI
	PSRLWI
	PSRLDI
	PSRLQI
	PSRAWI
	PSRADI
	PSRAQI

	// Float arithmetic: d, a, m.

	ADDPS
	ADDPD
	SUBPS
	SUBPD
	MULPS
	MULPD
	DIVPS
	DIVPD
	MINPS
	MINPD
	MAXPS
	MAXPD

	// Three inputs, of which the first is also the result: d, a, b, m.

	FMADD213PS // a*b + m
	FMADD213PD
	FMADD231PS // a + b*m
	FMADD231PD
	FNMADD213PS // m - a*b
	FNMADD213PD
	FNMADD231PS // a - b*m
	FNMADD231PD
	FMSUB213PS // a*b - m
	FMSUB213PD
	FMSUB231PS // b*m - a
	FMSUB231PD
	PTERNLOGD // Imm is the truth table.
	PERMT2W   // b picks from a and m.
	PERMT2D

	// One input: d, m.

	PABSB
	PABSW
	PABSD
	PABSQ
	PLZCNTD
	PLZCNTQ
	SQRTPS
	SQRTPD
	ROUNDPS // With Imm.
	ROUNDPD
	CVTDQ2PS
	CVTTPS2DQ
	CVTUDQ2PS
	CVTTPS2UDQ
	CVTQQ2PD
	CVTTPD2QQ
	CVTUQQ2PD
	CVTTPD2UQQ

	// Changes of width: d, m. Size is that of the wider side.

	PMOVSXBW
	PMOVSXBD
	PMOVSXBQ
	PMOVSXWD
	PMOVSXWQ
	PMOVSXDQ
	PMOVZXBW
	PMOVZXBD
	PMOVZXBQ
	PMOVZXWD
	PMOVZXWQ
	PMOVZXDQ
	CVTPS2PD
	CVTDQ2PD
	CVTPH2PS
	CVTPD2PS
	CVTTPD2DQ
	CVTPS2PH // d, a, Imm
	PMOVWB   // d, a
	PMOVDW
	PMOVQD
	PMOVDB // To a quarter of the width.
	PMOVQW

	// Comparisons that fill lanes: d, a, m.

	PCMPEQB
	PCMPEQW
	PCMPEQD
	PCMPEQQ
	PCMPGTB
	PCMPGTW
	PCMPGTD
	PCMPGTQ
	CMPPS // With the predicate Imm.
	CMPPD

	// Comparisons that set a mask register: k, a, m, Imm.

	PCMPBK
	PCMPWK
	PCMPDK
	PCMPQK
	PCMPUBK
	PCMPUWK
	PCMPUDK
	PCMPUQK
	PTESTMD // Without Imm: whether a and m share a bit.
	PTESTMQ
	PTESTNMD // Whether they do not.
	PTESTNMQ
	CMPPSK
	CMPPDK
	CMPSK // Of one float, like CMPS.

	// Blends, which give m where the mask is set and else a.

	BLENDPS // d, a, m, Imm
	PBLENDW
	PBLENDVBX0 // d, a, m, by the signs in xmm0; not under VEX
	BLENDVPSX0
	BLENDVPDX0
	PBLENDVB // d, a, m, by the signs in b
	BLENDVPS
	PBLENDMB // d, a, m, k
	PBLENDMW
	BLENDMPS
	BLENDMPD

	// Shuffles within each 16 bytes: d, a, m.

	PUNPCKLBW
	PUNPCKLWD
	PUNPCKLDQ
	PUNPCKLQDQ
	PUNPCKHBW
	PUNPCKHWD
	PUNPCKHDQ
	PUNPCKHQDQ
	UNPCKLPS
	UNPCKLPD
	UNPCKHPS
	UNPCKHPD
	PACKSSWB
	PACKUSWB
	PACKUSDW
	PSHUFB
	SHUFPS // With Imm.
	SHUFPD
	PALIGNR
	PSHUFD // d, m, Imm
	PSHUFLW
	PSHUFHW

	// Shuffles of whole registers, of 32 bytes or more.

	PERMQI // d, m, Imm
	PERMW  // d = the lanes of m that a picks
	PERMD
	PERM2F128 // d, a, m, Imm
	SHUFF32X4
	ALIGND
	INSERTF128
	INSERTF32X8
	EXTRACTF128 // d, a, Imm
	EXTRACTF32X8
	STOREF128 // Mem = part Imm of a
	STOREF32X8

	// One value in every lane.

	PBROADCASTB // d, m
	PBROADCASTW
	BROADCASTSS
	BROADCASTSD   // For 32 bytes or more.
	MOVDDUP       // For 16.
	BROADCASTF128 // d, Mem
	PBROADCASTBR  // Vector d, integer a
	PBROADCASTWR
	PBROADCASTDR
	PBROADCASTQR
	ONES  // d = all ones
	ONESZ // The same with EVEX, if Imm is 255.

	// Lane Imm of 16 bytes. Size is that of the lane.

	PINSRB // d = a with the integer m
	PINSRW
	PINSRD     // Also pinsrq.
	INSERTPS   // d = a with the float m; Imm is 16 times the lane
	MOVELANEPS // d, a, b; Imm also has 64 times the lane of b
	PEXTRB     // Integer d, a
	PEXTRW
	PEXTRD
	STORELANEB // Mem = a
	STORELANEW
	STORELANED

	// Between masks and other registers: d, a.

	PMOVMSKB // Integer d = the signs of a
	MOVMSKPS
	MOVMSKPD
	PMOVM2B // Vector d = each bit of k, filling a lane
	PMOVM2W
	PMOVM2D
	PMOVM2Q
	KMOVTOK // k = integer a
	KMOVTOR // Integer d = k

	// All 64 bits of mask registers.

	KMOV   // d, m
	KSTORE // Mem = a
	KNOT   // d, a
	KAND   // d, a, b
	KANDN
	KOR
	KXOR
	KUNPCKBW // The low bits of b, then as many of a.
	KUNPCKWD
	KUNPCKDQ
	KSHIFTR // d, a, Imm
	KZERO   // d
	KONES

	// Moves of the lanes in a mask. Those that set a register clear its other lanes.

	MASKMOVPS // d = Mem, by the signs in a
	MASKMOVPD
	MASKSTOREPS // Mem = a, by the signs in b
	MASKSTOREPD
	MOVZB // d, m, k
	MOVZW
	MOVZPS
	MOVZPD
	EXPANDPS
	EXPANDPD
	STOREKB // Mem = a, k
	STOREKW
	STOREKPS
	STOREKPD
	COMPRESSPS
	COMPRESSPD

	// Accesses whose Mem.Index is a vector of Size bytes. They clear their mask, which no Form can say.

	GATHERDPS // Lanes of a = Mem, by the signs in b; all three registers differ
	GATHERQPS
	GATHERQPD
	GATHERDPSK // The same, by k.
	GATHERQPSK
	GATHERQPDK
	SCATTERDPS // Mem = a, k
	SCATTERQPS
	SCATTERQPD

	ZEROUPPER // Clears all but 16 bytes of the first 16 registers.

	// NumOpcodes is where a client's pseudo-instructions may start.
	NumOpcodes
)
