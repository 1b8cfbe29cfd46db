package vectorize

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/threads"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/depend"
)

func (c *loopSelector) has(op *ir.Op) string {
	if !c.explains {
		return "has an obstacle"
	} else if call, ok := op.Typed().(ir.Call); ok {
		return "calls " + call.Callee()
	}
	switch def := op.Def(); {
	case def == threads.ShareDef:
		return "holds one that threads share"
	case def == cf.AssertDef, len(op.Regions()) == 1 && depend.EndsByExit(op.Regions()[0].Entry()):
		return "holds a check that may fail"
	case op.Attr(depend.RareAttr) != nil:
		return "holds one whose checks are made in front"
	case op.Has(ir.Exits), slices.ContainsFunc(op.Regions(), func(r *ir.Region) bool { return r.Entry() != nil && isLabelled(r.Entry()) }):
		return "has a way out before the end of an iteration"
	}
	return "has " + op.Name()
}

// isLabelled reports whether a block's first argument is one by which ops exit.
func isLabelled(block *ir.Block) bool {
	if len(block.Args()) > 0 {
		for use := range block.Args()[0].Uses() {
			return use.Op().Has(ir.Exits)
		}
	}
	return false
}

// A verdict is a remark. Of those for one place, which may stand for a whole nest and for copies of it, only the best is made.
type verdict struct {
	passes.Remark
	rank rank
}

type rank uint8

const (
	refused rank = iota + 1
	inLanes
	vectorized
)

func (c *loopSelector) remark(loop *ir.Op, r rank, text string) {
	c.remarks = append(c.remarks, verdict{passes.Remark{Loc: loop.Loc(), Text: text}, r})
}

func (c *loopSelector) report(remarks *passes.Remarks) {
	if !c.explains {
		return
	}
	best := map[passes.Place]verdict{}
	for _, v := range c.remarks {
		if v.rank > best[v.Place()].rank {
			best[v.Place()] = v
		}
	}
	for _, v := range best {
		remarks.Addf(v.Loc, "%s", v.Text)
	}
}

func (p *plan) describe(l layout) string {
	text := fmt.Sprintf("vectorised, %d iterations at a time", l.lanes)
	for _, note := range []struct {
		applies bool
		text    string
	}{
		{p.diverges, "under masks where they part"},
		{len(p.steps) > 0, "combining their results in order"},
		{p.reachesMemory(transposed), "transposing blocks in registers"},
		{p.reachesMemory(apart) || p.reachesMemory(scattered), "reaching some elements one by one"},
		{len(p.hazards)+len(p.pairs) > 0, "if its arrays do not overlap"},
	} {
		if note.applies {
			text += ", " + note.text
		}
	}
	return text
}
