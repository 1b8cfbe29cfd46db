package objfile_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/arch/arm64/arm64asm"

	"github.com/ksc/ksc/asm"
	at "github.com/ksc/ksc/internal/asmtest"
	"github.com/ksc/ksc/objfile"
)

func TestDataMayBeOnEitherSideOfCodeButNotTooFar(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		const codeAt, page = int64(1) << 40, 4096
		reach := map[machine]int64{x86: 1 << 31, arm: 1 << 32}[m]
		for distance, fits := range map[int64]bool{-page: true, reach - page: true, reach + page: false, page - reach: true, -page - reach: false} {
			f := m.Func("f", asm.Global, func(b *at.Body) { b.PointTo(b.Result, "cell") })
			image, err := objfile.Link([]*asm.Object{m.Object(f, at.Word("cell", asm.Local, 0))}, objfile.LinkOptions{})
			require.NoError(t, err)
			code := make([]byte, page)
			err = image.Place(objfile.Memory{Addr: uint64(codeAt), Bytes: code}, objfile.Memory{Addr: uint64(codeAt + distance), Bytes: make([]byte, page)})
			if !fits {
				require.ErrorContains(t, err, "out of reach", distance)
				continue
			}
			require.NoError(t, err, distance)
			if field := f.Relocs[0].Offset; m == x86 {
				require.Equal(t, distance, int64(field)+4+int64(int32(binary.LittleEndian.Uint32(code[field:]))))
			} else {
				adrp, err := arm64asm.Decode(code[field:])
				require.NoError(t, err)
				require.Equal(t, arm64asm.PCRel(distance), adrp.Args[1])
			}
		}
	})
}
