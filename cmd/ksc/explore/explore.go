// Package explore shows the compiler at work, as one HTML page that needs no network: the source, the IR
// after each pass and the machine code, with each line linked to what it came from.
//
// The program goes through the real pipeline for each target (build.go). recorder.go watches the passes and machine.go
// reads the back end's trace. index.go and detail.go make JSON of that, and page.go puts it beside the scripts of the folder page.
package explore

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
)

const (
	// maxLines keeps a listing within the height that browsers allow an element.
	maxLines = 500_000
	// maxLinesForBoth is how many different lines of IR a program may have, and be compiled for a second target.
	maxLinesForBoth = 100_000
)

// Write compiles a program as [ksc.Emit] does, and writes the page. If the options
// name neither a target nor a CPU, the page of a small program has the code of both instruction sets.
func Write(w io.Writer, options ksc.Options, inputs ...ksc.Input) (err error) {
	defer ir.Recover(&err, "explore")
	p := newPage(options)
	own := make([]ksc.Input, len(inputs))
	for i, input := range inputs {
		if own[i], err = p.adopt(input); err != nil {
			return err
		}
	}
	hasChoice := options.Target == ksc.Target{} && options.CPU == ksc.DefaultCPU
	options.Target = cmp.Or(options.Target, ksc.DefaultTarget())
	lines, err := p.compile(options, own)
	if err != nil {
		return err
	}
	first := options.Target
	for _, target := range ksc.Targets() {
		if !hasChoice || target.Platform != first.Platform || target == first {
			continue
		}
		options.Target, options.Warn = target, nil
		if lines > maxLinesForBoth {
			err = fmt.Errorf("a program this large gets a page for one target; ask for this one with -target=%s", options.Target)
		} else {
			_, err = p.compile(options, own) // It may fail, as an imported library is for one target.
		}
		if _, isCrash := errors.AsType[*ir.InternalError](err); isCrash {
			return err
		} else if err != nil {
			p.Targets = append(p.Targets, targetEntry{Name: options.Target.String(), Error: err.Error()})
		}
	}
	return p.write(w)
}

// compile adds a target to the page, and returns how many different lines of IR it has had.
func (p *page) compile(options ksc.Options, inputs []ksc.Input) (lines int, err error) {
	b, err := newBuild(options, inputs)
	if err != nil {
		return 0, err
	}
	return b.lines, p.add(b)
}

// adopt lists a source on the page, and returns a copy whose ops will point into it.
func (p *page) adopt(input ksc.Input) (ksc.Input, error) {
	source, ok := input.(*ir.Source)
	if !ok || source == nil {
		return input, nil
	}
	if strings.Count(source.Text, "\n") > maxLines {
		return nil, source.At(maxLines+1, 1).Errorf("a file to explore is limited to %d lines", maxLines)
	}
	source = ir.NewSource(source.Name, source.Text)
	source.IgnoresLocations = true
	p.sourceIndex(source)
	return source, nil
}
