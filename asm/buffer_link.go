package asm

import (
	"encoding/binary"

	"github.com/ksc/ksc/ir/ints"
)

// Link lays out the function, returns it as a Local symbol, and resets b.
func (b *Buffer) Link(name string, enc Encoding) *Symbol {
	b.relax(enc)
	align := max(b.align, 16)
	codeSize := b.address(b.here())
	poolStart := codeSize
	if len(b.pool) > 0 {
		poolStart = b.poolStart()
	}
	data := make([]byte, int(poolStart)+len(b.pool))
	copy(data[poolStart:], b.pool)
	for _, e := range b.entries {
		binary.LittleEndian.PutUint32(data[poolStart+e.offset:], uint32(b.address(b.labels[e.target])-poolStart-e.table))
	}

	from, to := int32(0), 0
	for i := range b.gaps {
		g := &b.gaps[i]
		to += copy(data[to:], b.Code[from:g.offset])
		if code := data[to : to+int(g.size)]; g.align != 0 {
			enc.PutPadding(code)
		} else {
			enc.PutReach(code, g.inst, b.distance(g))
		}
		from, to = g.offset, to+int(g.size)
	}
	copy(data[to:], b.Code[from:])

	sym := &Symbol{Name: name, Kind: Text, Align: align, Data: data, CodeSize: uint32(codeSize), Handlers: b.handlers()}
	for n := len(b.steps); n > 0 && b.address(b.steps[n-1].place) == codeSize; n-- {
		b.steps = b.steps[:n-1]
	}
	if len(b.steps) > 0 {
		sym.Unwind = make([]UnwindStep, len(b.steps))
	}
	for i, s := range b.steps {
		sym.Unwind[i] = s.UnwindStep
		sym.Unwind[i].Offset = uint32(b.address(s.place))
	}
	for _, f := range b.fields {
		at := b.address(f.place)
		switch f.target.Kind {
		case MemPool:
			enc.PutDistance(data[at:], poolStart+f.target.Disp-at)
		case MemLabel:
			enc.PutDistance(data[at:], b.address(b.labels[f.target.ID])+f.target.Disp-at)
		default:
			if sym.Relocs == nil {
				sym.Relocs = make([]Reloc, 0, len(b.symbols))
			}
			sym.Relocs = append(sym.Relocs, Reloc{uint32(at), f.reloc, f.target.Disp, b.symbols[f.target.ID]})
		}
	}
	b.resolveMarks()
	b.Reset()
	return sym
}

// relax sizes the gaps. Branches start short and only grow. Each round may push
// just one more out of reach, so after some rounds distances are overstated,
// doubly each time, which bounds the number of rounds.
func (b *Buffer) relax(enc Encoding) {
	const exactRounds = 16
	for round, grew := 0, true; grew; round++ {
		growth := int32(0)
		for i := range b.gaps {
			g := &b.gaps[i]
			if g.align != 0 {
				g.size = uint8(-(g.offset + growth) & int32(g.align-1))
			}
			growth += int32(g.size)
			g.growth = growth
		}
		grew = false
		for i := range b.gaps {
			g := &b.gaps[i]
			if g.align != 0 {
				continue
			}
			distance := int64(b.distance(g)) << max(0, round-exactRounds)
			if size := enc.ReachSize(g.inst, int32(max(-1<<30, min(distance, 1<<30)))); size > g.size {
				g.size, grew = size, true
			}
		}
	}
}

// address returns where p ends up, given the present sizes of the gaps.
func (b *Buffer) address(p place) int32 {
	if p == unbound {
		panic("asm: a label is used but never bound")
	}
	if p.gaps == 0 {
		return p.offset
	}
	return p.offset + b.gaps[p.gaps-1].growth
}

func (b *Buffer) distance(g *gap) int32 {
	start := g.offset + g.growth - int32(g.size)
	if g.toPool {
		return b.poolStart() + int32(g.target) - start
	}
	return b.address(b.labels[g.target]) - start
}

func (b *Buffer) poolStart() int32 { return ints.AlignUp(b.address(b.here()), int32(max(b.align, 16))) }

func (b *Buffer) handlers() *Handlers {
	if len(b.sites) == 0 {
		return nil
	}
	h := &Handlers{Sites: make([]CallSite, len(b.sites))}
	for i, s := range b.sites {
		h.Sites[i] = CallSite{uint32(b.address(s.place)), uint32(b.address(b.labels[s.pad])), s.clauses}
	}
	return h
}
