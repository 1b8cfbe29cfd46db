package explore

import (
	"slices"
	"sync"
	"time"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
)

// A page is what the scripts read at the start, and the elements that they read on demand.
type page struct {
	Flags   string        `json:"flags"`
	Sources []sourceEntry `json:"sources"`
	Targets []targetEntry `json:"targets"`

	syntax   ksc.Syntax
	mu       sync.Mutex // For the sources.
	sources  map[sourceEntry]int
	indices  map[*ir.Source]int
	elements []string
}

type sourceEntry struct {
	Name      string `json:"name"`
	Text      string `json:"text"`
	IsLibrary bool   `json:"isLibrary"`
	IsMLIR    bool   `json:"isMLIR"`
}

type targetEntry struct {
	Name      string          `json:"name"`
	Error     string          `json:"error,omitempty"`
	Passes    []passEntry     `json:"passes"`
	Functions []functionEntry `json:"functions"`
	Remarks   []remarkEntry   `json:"remarks"`
}

// A passEntry sums all the runs of the passes of one name.
type passEntry struct {
	Name    string        `json:"name"`
	Summary string        `json:"summary"`
	Took    time.Duration `json:"took"`
	Changed int           `json:"changed"` // How many functions.
}

type functionEntry struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Bytes uint64 `json:"bytes"`
	Place frame  `json:"place"`
	// Lines has the source lines that it has code of, at any stage. Each run is a source, a first line and a last.
	Lines [][3]int `json:"lines"`
}

type remarkEntry struct {
	Place    frame  `json:"place"`
	Text     string `json:"text"`
	CallLine int    `json:"callLine"`
}

// A frame is a source, a line and a column. The zero frame is no place.
type frame [3]int

func newPage(options ksc.Options) *page {
	return &page{Flags: flagsOf(options), Sources: []sourceEntry{}, syntax: options.Syntax, sources: map[sourceEntry]int{}, indices: map[*ir.Source]int{}}
}

// sourceIndex goes by contents, since each compilation reads its imports anew.
func (p *page) sourceIndex(s *ir.Source) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i, ok := p.indices[s]; ok {
		return i
	}
	entry := sourceEntry{s.Name, s.Text, s.IsInternal, !s.IsInternal && p.syntax.Of(s) == ksc.MLIRSyntax}
	if _, ok := p.sources[entry]; !ok {
		p.sources[entry] = len(p.Sources)
		p.Sources = append(p.Sources, entry)
	}
	p.indices[s] = p.sources[entry]
	return p.indices[s]
}

// shownFrames returns a location and then the calls that it was inlined at. Code of
// the library belongs to the user's call, unless the function is the library's own.
func shownFrames(loc ir.Loc) (frames []ir.Loc) {
	for ok := true; ok; loc, ok = loc.Caller() {
		if source := loc.Source(); source != nil && source.Text != "" {
			frames = append(frames, loc)
		}
	}
	if len(frames) > 0 && !frames[len(frames)-1].Source().IsInternal {
		frames = slices.DeleteFunc(frames, func(l ir.Loc) bool { return l.Source().IsInternal })
	}
	return frames
}

func (p *page) frameOf(loc ir.Loc) frame {
	if loc.Source() == nil || loc.Source().Text == "" {
		return frame{}
	}
	return frame{p.sourceIndex(loc.Source()), loc.Line(), loc.Column()}
}

func (p *page) add(b *build) error {
	entry := targetEntry{Name: b.target.String(), Passes: totals(b.functions), Functions: []functionEntry{}, Remarks: []remarkEntry{}}
	for _, r := range b.remarks {
		entry.Remarks = append(entry.Remarks, remarkEntry{p.frameOf(r.Loc), r.Text, r.Place().CallLine})
	}
	for _, h := range b.functions {
		entry.Functions = append(entry.Functions, functionEntry{Name: h.name, Kind: kindNames[h.kind()], Place: p.frameOf(h.loc)})
	}
	err := p.addElements(b, &entry)
	p.Targets = append(p.Targets, entry)
	return err
}

// totals lists the passes as they first come in the longest pipeline, and then any others.
func totals(functions []*history) []passEntry {
	list, index, counted := []passEntry{}, map[string]int{}, map[int]bool{}
	for _, h := range slices.SortedStableFunc(slices.Values(functions), func(x, y *history) int { return len(y.stages) - len(x.stages) }) {
		changed := map[int]bool{}
		for n, s := range h.stages {
			i, ok := index[s.pass.Name]
			if !ok {
				i = len(list)
				index[s.pass.Name] = i
				list = append(list, passEntry{Name: s.pass.Name, Summary: s.pass.Summary})
			}
			if s.moduleRun == 0 || !counted[s.moduleRun] {
				list[i].Took += s.took
				counted[s.moduleRun] = true
			}
			if h.hasEffect(n) && !changed[i] && h.kind() != allGlobals {
				list[i].Changed++
				changed[i] = true
			}
		}
	}
	return list
}
