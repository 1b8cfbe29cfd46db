package explore

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
)

// functionDetail is the contents of a function's element.
type functionDetail struct {
	// Places has, for each, the frames that [shownFrames] gives. Place 0 has none.
	Places [][]frame    `json:"places"`
	Lines  listing      `json:"lines"`
	Stages []stageEntry `json:"stages"`
	Code   machineCode  `json:"code"`
}

// A listing is some lines, by columns.
type listing struct {
	Text  []string `json:"text"`
	Op    []int    `json:"op"`
	Place []int    `json:"place"`
}

func (l *listing) append(text string, op, place int) {
	l.Text, l.Op, l.Place = append(l.Text, text), append(l.Op, op), append(l.Place, place)
}

type stageEntry struct {
	Pass    int           `json:"pass"`
	Took    time.Duration `json:"took"`
	IsWhole bool          `json:"isWhole,omitempty"`
	IsIdle  bool          `json:"isIdle,omitempty"`
	Runs    []int32       `json:"runs,omitempty"`
}

// places numbers the locations of one function.
type places struct {
	page    *page
	numbers map[ir.Loc]int
	list    [][]frame
}

func (p *places) index(loc ir.Loc) int {
	n, ok := p.numbers[loc]
	if !ok {
		frames := []frame{}
		for _, l := range shownFrames(loc) {
			frames = append(frames, p.page.frameOf(l))
		}
		n = len(p.list)
		p.numbers[loc] = n
		p.list = append(p.list, frames)
	}
	return n
}

// sourceLines returns [functionEntry.Lines].
func (p *places) sourceLines() (runs [][3]int) {
	set := map[frame]bool{}
	for _, frames := range p.list {
		for _, f := range frames {
			set[frame{f[0], f[1]}] = true
		}
	}
	runs = [][3]int{}
	for _, f := range slices.SortedFunc(maps.Keys(set), func(x, y frame) int { return cmp.Or(x[0]-y[0], x[1]-y[1]) }) {
		if last := len(runs) - 1; last >= 0 && runs[last][0] == f[0] && runs[last][2] == f[1]-1 {
			runs[last][2]++
		} else {
			runs = append(runs, [3]int{f[0], f[1], f[1]})
		}
	}
	return runs
}

// describe also completes the function's entry.
func (p *page) describe(target ksc.Target, h *history, in *targetEntry, entry *functionEntry) *functionDetail {
	var d functionDetail
	places := &places{page: p, numbers: map[ir.Loc]int{}}
	places.index(ir.Loc{})
	for _, l := range h.lines {
		d.Lines.append(l.text, l.op, places.index(l.loc))
	}
	for i, s := range h.stages {
		pass := slices.IndexFunc(in.Passes, func(e passEntry) bool { return e.Name == s.pass.Name })
		d.Stages = append(d.Stages, stageEntry{pass, s.took, s.moduleRun != 0, !h.hasEffect(i), s.runs})
	}
	for _, symbol := range h.symbols {
		d.Code.add(target, symbol, h.loc, places)
		entry.Bytes += symbol.Size()
	}
	d.Places, entry.Lines = places.list, places.sourceLines()
	return &d
}
