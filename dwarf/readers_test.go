package dwarf_test

import (
	std "debug/dwarf"
	"encoding/binary"
	"testing"

	"github.com/go-delve/delve/pkg/dwarf/frame"
	"github.com/go-delve/delve/pkg/dwarf/line"
	"github.com/go-delve/delve/pkg/dwarf/loclist"
	"github.com/go-delve/delve/pkg/dwarf/op"
	"github.com/go-delve/delve/pkg/dwarf/regnum"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf"
	"github.com/ksc/ksc/internal/ksgen"
)

// addressOf puts functions in reverse order.
func addressOf(function int) uint64 { return uint64(1000-function) << 20 }

func TestFramesReadBack(t *testing.T) {
	const sp, fp, lr, d8, at = regnum.ARM64_SP, regnum.ARM64_BP, regnum.ARM64_LR, regnum.ARM64_V0 + 8, 0x5000
	frames := dwarf.NewFrames(asm.ARM64, []dwarf.Function{{CodeSize: 4}, {CodeSize: 400000, Unwind: []asm.UnwindStep{
		{Offset: 4, Kind: asm.FrameAt, Reg: sp, Value: 4096},
		{Offset: 4, Kind: asm.SavedAt, Reg: lr, Value: -8},
		{Offset: 400, Kind: asm.SavedAt, Reg: d8, Value: -24},
		{Offset: 4000, Kind: asm.FrameAt, Reg: fp, Value: 16},
		{Offset: 300000, Kind: asm.Remember},
		{Offset: 300000, Kind: asm.SavedIn, Reg: lr, Value: 17},
		{Offset: 300004, Kind: asm.Recall},
	}}}, dwarf.Relative)
	frames.Resolve(at, func(function int, _ dwarf.Part) uint64 { return addressOf(function) })
	entries, err := frame.Parse(frames.Data, binary.LittleEndian, 0, 8, at)
	require.NoError(t, err)
	require.Len(t, entries, 2)
	rules := func(offset uint64) *frame.FrameContext {
		context, err := entries[1].EstablishFrame(addressOf(1) + offset)
		require.NoError(t, err)
		return context
	}
	assert.Equal(t, addressOf(1)+400000, entries[1].End())
	assert.Equal(t, frame.DWRule{Rule: frame.RuleCFA, Reg: sp}, rules(0).CFA)
	assert.Equal(t, frame.DWRule{Rule: frame.RuleCFA, Reg: sp, Offset: 4096}, rules(3996).CFA)
	assert.Equal(t, frame.DWRule{Rule: frame.RuleCFA, Reg: fp, Offset: 16}, rules(4000).CFA)
	assert.NotContains(t, rules(396).Regs, uint64(d8))
	assert.Equal(t, frame.DWRule{Rule: frame.RuleOffset, Offset: -24}, rules(400).Regs[d8])
	assert.Equal(t, frame.DWRule{Rule: frame.RuleRegister, Reg: 17}, rules(300000).Regs[lr])
	assert.Equal(t, frame.DWRule{Rule: frame.RuleOffset, Offset: -8}, rules(300004).Regs[lr])

	const headerAt = 0x4000
	header := frames.Header(headerAt, at, addressOf)
	require.Len(t, header, frames.HeaderSize())
	words := make([]uint32, 6)
	_, err = binary.Decode(header[4:], binary.LittleEndian, words)
	require.NoError(t, err)
	assert.Equal(t, []uint32{
		at - headerAt - 4, 2,
		uint32(addressOf(1) - headerAt), at + frames.Entries[1] - headerAt,
		uint32(addressOf(0) - headerAt), at + frames.Entries[0] - headerAt,
	}, words)
}

func TestNoSectionsWithoutDebugInformation(t *testing.T) {
	assert.Empty(t, dwarf.Sections([]*asm.Symbol{{CodeSize: 1}}))
}

func TestSectionsReadBack(t *testing.T) {
	for seed := range uint64(20) {
		text, _ := ksgen.Program(seed)
		functions := compile(t, optionsFor(t, linux[0], seed%4 == 0), text)
		sections := map[string][]byte{}
		for _, s := range dwarf.Sections(functions) {
			s.Resolve(addressOf)
			sections[s.Name] = s.Data
		}
		data, err := std.New(sections["debug_abbrev"], nil, nil, sections["debug_info"], sections["debug_line"], nil, sections["debug_ranges"], nil)
		require.NoError(t, err)
		entries := data.Reader()
		next := func() *std.Entry {
			for {
				entry, err := entries.Next()
				if require.NoError(t, err); entry.Tag != 0 {
					return entry
				}
			}
		}
		assert.Equal(t, "p.ks", next().Val(std.AttrName))
		lines := line.ParseAll(sections["debug_line"], nil, nil, 0, false, 8)[0]

		for i, f := range functions {
			if f.Debug == nil {
				continue
			}
			base := addressOf(i)
			for _, row := range f.Debug.Lines {
				assert.Contains(t, lines.LineToPCs("p.ks", int(row.Line)), line.PCStmt{PC: base + uint64(row.Offset), Stmt: row.Statement})
			}
			for _, scope := range f.Debug.Scopes {
				ranges, err := data.Ranges(next())
				require.NoError(t, err)
				require.Len(t, ranges, len(scope.Ranges))
				for i, r := range scope.Ranges {
					assert.Equal(t, [2]uint64{base + uint64(r.Start), base + uint64(r.End)}, ranges[i])
				}
				for _, v := range scope.Variables {
					checkVariable(t, v, next(), loclist.NewDwarf2Reader(sections["debug_loc"], 8), base)
				}
			}
		}
	}
}

func checkVariable(t *testing.T, v asm.Variable, entry *std.Entry, lists *loclist.Dwarf2Reader, base uint64) {
	require.Equal(t, v.Name, entry.Val(std.AttrName))
	offset, isList := entry.Val(std.AttrLocation).(int64)
	for i, l := range v.Pieces[0].Locations {
		expression, _ := entry.Val(std.AttrLocation).([]byte)
		if isList {
			found, err := lists.Find(int(offset), 0, 0, base+uint64(l.End-1), nil)
			require.NoError(t, err)
			expression = found.Instr
		} else if i > 0 {
			return // The rest are out of its scope.
		}
		const frameBase = 1 << 30
		address, pieces, err := op.ExecuteStackProgram(op.DwarfRegisters{FrameBase: frameBase}, expression, 8, nil)
		require.NoError(t, err)
		switch l.Kind {
		case asm.InFrame:
			assert.Equal(t, frameBase+l.Value, address)
		case asm.InRegister:
			assert.Equal(t, []op.Piece{{Kind: op.RegPiece, Val: uint64(l.Value)}}, pieces)
		case asm.Constant:
			assert.Equal(t, uint64(l.Value), binary.LittleEndian.Uint64(pieces[0].Bytes))
		}
	}
}
