package vectorize

import (
	"fmt"

	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/threads"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

func (c *chooser) has(op *ir.Op) string {
	if !c.explains {
		return "has an obstacle"
	} else if call, ok := op.Typed().(ir.Call); ok {
		return "calls " + call.Callee()
	}
	switch op.Def() {
	case threads.ShareDef:
		return "holds one that threads share"
	case cf.AssertDef:
		return "holds a check that may fail"
	}
	return "has " + op.Name()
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

func (c *chooser) remark(loop *ir.Op, r rank, text string) {
	c.remarks = append(c.remarks, verdict{passes.Remark{Loc: loop.Loc(), Text: text}, r})
}

func (c *chooser) report(remarks *passes.Remarks) {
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
	text := fmt.Sprintf("vectorised, %d passes at a time", l.lanes)
	for _, note := range []struct {
		applies bool
		text    string
	}{
		{p.diverges, "under masks where they part"},
		{len(p.steps) > 0, "combining their results in order"},
		{p.reachesMemory(turned), "transposing blocks in registers"},
		{p.reachesMemory(apart) || p.reachesMemory(scattered), "reaching some elements one by one"},
		{len(p.hazards)+len(p.pairs) > 0, "if its arrays do not overlap"},
	} {
		if note.applies {
			text += ", " + note.text
		}
	}
	return text
}
